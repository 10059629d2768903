package election

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/policy/internal/text"
)

// Form is a way to write a holderIdentity, such as {host}_{uuid}.
type Form struct {
	written string
	pattern *regexp.Regexp
}

// placeholders maps each to what it matches. docs/dialects.md explains them.
var placeholders = map[string]string{
	"{host}":   `(?P<host>[^_]+)`,
	"{node}":   `(?P<node>[^_]+)`,
	"{lease}":  `(?P<lease>.+)`,
	"{uuid}":   `.+`,
	"{random}": `[A-Za-z0-9]+`,
	"{number}": `[0-9]+`,
}

const maxFormLength = 253

var formPiece = regexp.MustCompile(`\{[^{}]*\}|[^{}]+|.`)

// Usual are the forms that any program may have: those of controller-runtime, and of client-go's examples.
var Usual = []Form{mustParse("{host}"), mustParse("{host}_{uuid}")}

func mustParse(written string) Form {
	f, err := ParseForm(written)
	if err != nil {
		panic(err)
	}
	return f
}

// ParseForm reads a form. Its error reads on from the form's own text.
func ParseForm(written string) (Form, error) {
	if written == "" || len(written) > maxFormLength {
		return Form{}, fmt.Errorf("is empty, or over %d bytes; write a form such as {host}-leader", maxFormLength)
	}
	if strings.Count(written, "{host}")+strings.Count(written, "{node}") > 1 || strings.Count(written, "{lease}") > 1 {
		return Form{}, errors.New("names its holder or its Lease twice; keep one")
	}
	var pattern strings.Builder
	for _, piece := range formPiece.FindAllString(written, -1) {
		switch matched, isPlaceholder := placeholders[piece]; {
		case isPlaceholder:
			pattern.WriteString(matched)
		case strings.ContainsAny(piece, "{}"):
			return Form{}, fmt.Errorf("holds %s, which is no placeholder; %s", text.Quote(piece), text.Advise(piece, slices.Sorted(maps.Keys(placeholders))))
		default:
			pattern.WriteString(regexp.QuoteMeta(piece))
		}
	}
	compiled, err := regexp.Compile("^" + pattern.String() + "$")
	if err != nil {
		return Form{}, errors.New("is not plain text; write a form such as {host}-leader")
	}
	return Form{written, compiled}, nil
}

// String returns the form as it was written.
func (f Form) String() string {
	return f.written
}

// Identity is whom a holderIdentity names. At most one field is set, and some forms name nobody.
type Identity struct {
	// Host is the host name that the program saw: its Pod's, or on the host's network its node's.
	Host string
	// Node is the name of its node, whatever its network.
	Node string
}

// Match reads the holderIdentity of a Lease, if that has this form.
func (f Form) Match(holderIdentity, leaseName string) (Identity, bool) {
	match := f.pattern.FindStringSubmatch(holderIdentity)
	if match == nil {
		return Identity{}, false
	}
	group := func(name string) string {
		if i := f.pattern.SubexpIndex(name); i >= 0 {
			return Normal(match[i])
		}
		return ""
	}
	if lease := group("lease"); lease != "" && lease != Normal(leaseName) {
		return Identity{}, false
	}
	return Identity{Host: group("host"), Node: group("node")}, true
}

// Normal returns a name as it is compared: in lower case, and with dashes for dots, as the CSI sidecars write it.
func Normal(name string) string {
	return strings.ReplaceAll(strings.ToLower(name), ".", "-")
}

// NamesNobody reports whether the form has neither a host nor a node in it.
func (f Form) NamesNobody() bool {
	return !strings.Contains(f.written, "{host}") && !strings.Contains(f.written, "{node}")
}

// NamesNode reports whether the form has the name of the node, whatever the Pod's network.
func (f Form) NamesNode() bool {
	return strings.Contains(f.written, "{node}")
}

// HasRandomPart reports whether an identity of this form is new at each start of the program.
func (f Form) HasRandomPart() bool {
	return strings.Contains(f.written, "{uuid}") || strings.Contains(f.written, "{random}") || strings.Contains(f.written, "{number}")
}
