package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	evanphx "github.com/evanphx/json-patch/v5"
	"gomodules.xyz/jsonpatch/v2"
)

const (
	// maxIndent bounds the indent of one level, which every line of changed JSON repeats.
	maxIndent = 8
	// maxGrowth bounds all the indents of a document, as a multiple of its size. Real manifests stay under 10.
	maxGrowth = 32
)

var (
	jsonStart   = regexp.MustCompile(`^\s*\{\s*"`)
	firstIndent = regexp.MustCompile(`\n([ \t]*)\S`)
)

// splitJSON returns a document for each JSON value in the text. It returns neither documents nor an error where the
// text does not look like JSON. JSON is not left to the YAML library, which refuses some of its escapes.
func (d *document) splitJSON() ([]*document, error) {
	if !jsonStart.MatchString(d.text) {
		return nil, nil
	}
	var values []*document
	decoder := json.NewDecoder(strings.NewReader(d.text))
	previousStart, line := 0, d.line
	for len(values) <= maxObjects {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			return nil, d.jsonError(int(decoder.InputOffset()), err)
		}
		start := int(decoder.InputOffset()) - len(value)
		line += strings.Count(d.text[previousStart:start], "\n")
		previousStart = start
		values = append(values, &document{file: d.file, line: line, text: string(value) + "\n", isJSON: true, value: value})
	}
	// That is enough for the caller to refuse them.
	return values, nil
}

// jsonError finds the line of the fault in the value that starts at an offset.
func (d *document) jsonError(start int, err error) error {
	end := len(d.text)
	unmarshalErr := json.Unmarshal([]byte(d.text[start:]), new(json.RawMessage))
	if syntaxError, ok := errors.AsType[*json.SyntaxError](unmarshalErr); ok {
		end = start + int(syntaxError.Offset)
	}
	return d.errorAt(1+strings.Count(d.text[:end-1], "\n"), fmt.Sprintf("this is not valid JSON (%v); correct it", err))
}

// applyPatch keeps the order of keys and the spelling of values.
func applyPatch(value []byte, patch []jsonpatch.Operation) ([]byte, error) {
	encoded, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	decoded, err := evanphx.DecodePatch(encoded)
	if err != nil {
		return nil, err
	}
	return decoded.ApplyWithOptions(value, &evanphx.ApplyOptions{EscapeHTML: false})
}

// indentLike returns compact JSON with the indentation of the original. It stays on one line if the original was, or
// if it has so many deep values that the indents would dwarf it.
func indentLike(original string, compact []byte) (string, error) {
	match := firstIndent.FindStringSubmatch(original)
	if match == nil {
		return string(compact) + "\n", nil
	}
	indent := match[1][:min(len(match[1]), maxIndent)]
	if len(indent)*sumOfDepths(compact) > maxGrowth*len(compact) {
		return string(compact) + "\n", nil
	}
	var out bytes.Buffer
	err := json.Indent(&out, compact, "", indent)
	return out.String() + "\n", err
}
