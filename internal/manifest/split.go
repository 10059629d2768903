package manifest

import (
	"iter"
	"regexp"
	"strings"
)

// separator matches the start of a line between documents, or of a %YAML directive.
// YAML allows neither inside a document, so a file can be split without parsing it.
var separator = regexp.MustCompile(`^(?:---|\.\.\.|%YAML[ \t]+[\d.]+)(?:[ \t]*\n|[ \t]*$|[ \t]+)`)

// split returns the documents of a file that are not blank, each ending in a newline.
func split(file File) iter.Seq[*document] {
	return func(yield func(*document) bool) {
		start, startLine := 0, 1
		endAt := func(end int) (goesOn bool) {
			text := file.Text[start:end]
			if strings.TrimSpace(text) == "" {
				return true
			}
			if !strings.HasSuffix(text, "\n") {
				text += "\n"
			}
			return yield(&document{file: file.Name, line: startLine, text: text, opensFile: start == len("---\n")})
		}
		offset, number := 0, 1
		for line := range strings.Lines(file.Text) {
			if marker := separator.FindString(line); marker != "" {
				if !endAt(offset) {
					return
				}
				start, startLine = offset+len(marker), number+strings.Count(marker, "\n")
			}
			offset, number = offset+len(line), number+1
		}
		endAt(len(file.Text))
	}
}
