package yamllist

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/leasetune/leasetune/policy/text"
)

// Problems collects what is wrong with one item of a list. The caller puts the item's place in front of each problem.
type Problems []string

// Addf adds a formatted problem.
func (p *Problems) Addf(format string, args ...any) {
	*p = append(*p, fmt.Sprintf(format, args...))
}

// AddUnknown adds a problem for each unknown field of a mapping, and suggests one of the known fields. prefix names the
// mapping, and is empty for the item itself.
func (p *Problems) AddUnknown(prefix string, unknown map[string]yaml.Node, known ...string) {
	for _, field := range slices.Sorted(maps.Keys(unknown)) {
		p.Addf("%s%s is not a field; %s", prefix, text.Quote(field), text.Advise(field, known))
	}
}

// CheckChoice reports whether a field's value is one of the choices, and adds a problem if it is not.
func CheckChoice[T ~string](p *Problems, field string, value T, choices []T) bool {
	if slices.Contains(choices, value) {
		return true
	}
	var words []string
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	p.Addf("%s %s is not known; %s", field, text.Quote(string(value)), text.Advise(string(value), words))
	return false
}
