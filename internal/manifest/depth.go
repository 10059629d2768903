package manifest

import "fmt"

// maxDepth bounds how deeply the mappings and lists of a document may nest. Changed JSON is printed with an indent for
// each level, so without a bound the output would grow with the square of the input.
const maxDepth = 200

var tooDeep = fmt.Sprintf("mappings and lists are nested over %d deep here; nest them less deeply", maxDepth)

// findTooDeep returns the offset at which JSON values first nest too deeply. It stops at a syntax error.
func findTooDeep(values []byte) (offset int, found bool) {
	for decoder := newTokenReader(values); ; {
		if _, err := decoder.ReadToken(); err != nil {
			return 0, false
		}
		if decoder.StackDepth() > maxDepth {
			return int(decoder.InputOffset()), true
		}
	}
}

// sumOfDepths adds up the depth of every token of a JSON value. Indenting the value takes no more indents than that.
func sumOfDepths(value []byte) (sum int) {
	for decoder := newTokenReader(value); ; sum += decoder.StackDepth() {
		if _, err := decoder.ReadToken(); err != nil {
			return sum
		}
	}
}
