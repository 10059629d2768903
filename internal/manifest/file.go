package manifest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is text in UTF-8, with LF line ends and no byte order mark. Messages call it by its name.
type File struct {
	Name, Text string
}

// cleaner makes every line end in LF, and drops the byte order marks that cat leaves between files.
var cleaner = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// newFile takes a file's bytes as an editor or a shell saved them. Its errors start with the name.
func newFile(name string, data []byte) (File, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w; save it as UTF-8", name, err)
	}
	text := cleaner.Replace(string(data))
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return File{}, fmt.Errorf("%s:%d: this is not UTF-8 text; save it as UTF-8", name, number)
		}
	}
	return File{name, text}, nil
}
