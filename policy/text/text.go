// Package text cleans and matches users' words, and puts them into one-line messages.
package text

import (
	"path"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// maxWord is the length of a DNS label, so no valid name is ever cut.
	maxWord = 63
	// maxListed bounds a list of choices, since messages end up in a 4 KiB annotation.
	maxListed = 8
)

// Clip shortens a word that is too long to be a name.
func Clip(word string) string {
	if len(word) <= maxWord {
		return word
	}
	return strings.ToValidUTF8(word[:maxWord], "") + "..."
}

// Quote returns word clipped, in quotes, and with its control characters escaped.
func Quote(word string) string {
	return strconv.Quote(Clip(word))
}

// Nearest returns the choice that word is most likely a misspelling of, if any is close.
func Nearest(word string, choices []string) (string, bool) {
	word = strings.ToLower(Clip(word))
	var nearest string
	least := -1
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		distance := levenshtein.ComputeDistance(word, lower)
		isTypo := distance <= max(2, len(word)/3)
		isFragment := len(word) >= 4 && strings.Contains(lower, word)
		near := isTypo || isFragment
		if near && (least < 0 || distance < least) {
			nearest, least = choice, distance
		}
	}
	return nearest, least >= 0
}

// Advise says what to write in place of word: the nearest choice, or a list of the choices if none is near.
func Advise(word string, choices []string) string {
	if nearest, ok := Nearest(word, choices); ok {
		return "write " + Quote(nearest)
	}
	if len(choices) == 1 {
		return "write " + Quote(choices[0])
	}
	return "write one of " + List(choices)
}

// List quotes the first few words and joins them with commas.
func List(words []string) string {
	var quoted []string
	for i, word := range words {
		if i == maxListed {
			quoted = append(quoted, "...")
			break
		}
		quoted = append(quoted, Quote(word))
	}
	return strings.Join(quoted, ", ")
}

// Clean drops what editors and templates leave around a value: space, line ends, a byte order mark and quotes.
func Clean(value string) string {
	return strings.Trim(value, " \t\r\n\u00a0\ufeff\"'“”‘’")
}

// MatchesAny reports whether any pattern matches any name. In a pattern, * stands for any text. The caller has checked
// that the patterns hold no other special character.
func MatchesAny(patterns []string, names ...string) bool {
	for _, pattern := range patterns {
		for _, name := range names {
			if matches, _ := path.Match(pattern, name); matches {
				return true
			}
		}
	}
	return false
}
