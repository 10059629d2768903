package manifest

import (
	"regexp"
	"strings"
)

// separator matches the start of a line between documents, or of a %YAML directive.
// YAML allows neither inside a document, so a file can be split without parsing it.
var separator = regexp.MustCompile(`^(?:---|\.\.\.|%YAML[ \t]+[\d.]+)(?:[ \t]*\n|[ \t]*$|[ \t]+)`)

// split returns the documents of a file that are not blank, each ending in a newline.
func split(file File) []*document {
	var documents []*document
	start, startLine := 0, 1
	endAt := func(end int) {
		if text := file.Text[start:end]; strings.TrimSpace(text) != "" {
			if !strings.HasSuffix(text, "\n") {
				text += "\n"
			}
			documents = append(documents, &document{file: file.Name, line: startLine, text: text, opensFile: start == len("---\n")})
		}
	}
	offset, number := 0, 1
	for line := range strings.Lines(file.Text) {
		if marker := separator.FindString(line); marker != "" {
			endAt(offset)
			start, startLine = offset+len(marker), number+strings.Count(marker, "\n")
		}
		offset, number = offset+len(line), number+1
	}
	endAt(len(file.Text))
	return documents
}
