package manifest

import (
	"fmt"
	"strings"
)

// A parsed document takes hundreds of bytes for each of its values, and every document is kept until all are printed.
// These limits keep the two together under 1 GiB. A whole chart fits into one document, as a KRM function gets it.
const (
	maxDocumentMiB = 8
	maxAliasedMiB  = 2
	maxValues      = 800_000
	maxObjects     = 200_000
	maxJSONMiB     = 96
)

const splitIt = "if it is a List, pass its items as separate documents"

var tooManyObjects = fmt.Sprintf("the input has over %d documents and items of Lists; pass fewer at a time", maxObjects)

// checkSize refuses a document before it is parsed.
func (d *document) checkSize() error {
	// A JSON value has been given a line end.
	if len(d.text)-len("\n") > maxDocumentMiB<<20 {
		return d.errorAt(1, fmt.Sprintf("this document is over %d MiB; %s", maxDocumentMiB, splitIt))
	}
	if mostValuesIn(d.text) > maxValues {
		return d.errorAt(1, fmt.Sprintf("this document has over %d values, by its commas, colons, dashes and brackets; %s", maxValues, splitIt))
	}
	return nil
}

// mostValuesIn bounds the values of a document, in YAML or JSON. Each but the first follows one of these marks.
func mostValuesIn(text string) (count int) {
	for _, mark := range []string{",", ":", "[", "{", "?", "- ", "-\t", "-\n", "-\u0085", "-\u2028", "-\u2029"} {
		count += strings.Count(text, mark)
	}
	return count
}
