package text

import (
	"strings"
	"testing"
)

func TestQuoteKeepsTextOnOneShortLine(t *testing.T) {
	for word, want := range map[string]string{
		"fast":                  `"fast"`,
		"a\nb\x1b[2J\"":         `"a\nb\x1b[2J\""`,
		strings.Repeat("é", 99): `"` + strings.Repeat("é", 31) + `..."`,
	} {
		if got := Quote(word); got != want {
			t.Errorf("Quote(%q) = %s, want %s", word, got, want)
		}
	}
}

func TestAdvise(t *testing.T) {
	sidecars := []string{"csi-attacher", "attacher", "resizer"}
	for _, tc := range []struct {
		word    string
		choices []string
		want    string
	}{
		{word: "atacher", choices: sidecars, want: `write "attacher"`},
		{word: "RESIZER", choices: sidecars, want: `write "resizer"`},
		{word: "lease", choices: []string{"leaseDuration", "preset"}, want: `write "leaseDuration"`},
		{word: "manager", choices: sidecars, want: `write one of "csi-attacher", "attacher", "resizer"`},
		{word: "manager", choices: []string{"proxy"}, want: `write "proxy"`},
		{word: "manager", choices: strings.Split("abcdefghij", ""), want: `write one of "a", "b", "c", "d", "e", "f", "g", "h", ...`},
	} {
		if got := Advise(tc.word, tc.choices); got != tc.want {
			t.Errorf("Advise(%q, %q) = %s, want %s", tc.word, tc.choices, got, tc.want)
		}
	}
}
