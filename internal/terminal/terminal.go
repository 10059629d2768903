// Package terminal prints tables, and makes text from a cluster safe to show and to paste into a shell.
package terminal

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// IsTerminal reports whether reading would wait for someone to type.
func IsTerminal(stdin io.Reader) bool {
	file, ok := stdin.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Plain quotes text that has unprintable characters or is not UTF-8, so that text from a cluster cannot control the user's terminal.
func Plain(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// ClipTo shortens text that has more bytes than the limit, and marks the cut with an ellipsis.
func ClipTo(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Count returns a number with its noun, as in "1 Lease" and "2 Leases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var shellWord = regexp.MustCompile(`^[A-Za-z0-9_./][A-Za-z0-9_./:=@,+-]*$`)

// IsShellWord reports whether a word is safe in a shell command without quoting. Text from a cluster must pass this
// check before it goes into a printed command.
func IsShellWord(word string) bool {
	return shellWord.MatchString(word)
}

// ShellWord returns text as one word of a POSIX shell's command, in quotes if it needs them.
func ShellWord(text string) string {
	if IsShellWord(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
