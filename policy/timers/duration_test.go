package timers

import (
	"testing"
	"time"
)

func TestParseForgivesWhatSurroundsAValue(t *testing.T) {
	for _, value := range []string{"90s", "1m30s", "1.5m", " 90s ", "90s\n", "90s\r\n", `"90s"`, "'90s'\n", `90s"`, "\ufeff90s", "“90s”"} {
		if got, err := Parse(value); got != 90*time.Second || err != nil {
			t.Errorf("Parse(%q) = %v, %v; want 90s", value, got, err)
		}
	}
}

func TestParseRefusesWithTheFix(t *testing.T) {
	for value, want := range map[string]string{
		"":         "is empty; write a duration such as 60s",
		"60":       `"60" has no unit; write 60s`,
		"1.5":      `"1.5" has no unit; write 1.5s`,
		"1M":       `"1M" is not a duration; write 1m`,
		"60 s":     `"60 s" is not a duration; write 60s`,
		"1d":       `"1d" is not a duration; write a number and a unit (ms, s, m or h), such as 60s`,
		"1s\n2s":   `"1s\n2s" is not a duration; write a number and a unit (ms, s, m or h), such as 60s`,
		"0":        `"0" is not positive; write a duration such as 60s`,
		"-5s":      `"-5s" is not positive; write a duration such as 60s`,
		"24h0m1ms": `"24h0m1ms" is over 24h; lower it`,
	} {
		if _, err := Parse(value); err == nil || err.Error() != want {
			t.Errorf("Parse(%q): got %v, want %s", value, err, want)
		}
	}
}

func TestFormatRoundTrips(t *testing.T) {
	for d, want := range map[time.Duration]string{
		137 * time.Second:       "137s",
		24 * time.Hour:          "86400s",
		7500 * time.Millisecond: "7.5s",
		100 * time.Millisecond:  "100ms",
	} {
		if got := Format(d); got != want {
			t.Errorf("Format(%v) = %s, want %s", d, got, want)
		}
		if back, err := Parse(want); back != d || err != nil {
			t.Errorf("Parse(%s) = %v, %v; want %v", want, back, err, d)
		}
	}
}
