package election

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/policy/text"
)

// Form is a way to write a holderIdentity, such as {host}_{uuid}.
type Form struct {
	written string
	pattern *regexp.Regexp
}

// placeholders maps each placeholder of a form to the regular expression that it stands for. The comment on Holders in
// dialect.Entry explains them.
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

// Usual are the forms that any program may have. They are the forms of client-go's examples and of controller-runtime.
var Usual = []Form{mustParse("{host}"), mustParse("{host}_{uuid}")}

func mustParse(written string) Form {
	f, err := ParseForm(written)
	if err != nil {
		panic(err)
	}
	return f
}

// ParseForm parses a form. The error has no subject: the caller puts the form's text in front of it.
func ParseForm(written string) (Form, error) {
	if written == "" || len(written) > maxFormLength {
		return Form{}, fmt.Errorf("is empty, or over %d bytes; write a form such as {host}-leader", maxFormLength)
	}
	if strings.Count(written, "{host}")+strings.Count(written, "{node}") > 1 || strings.Count(written, "{lease}") > 1 {
		return Form{}, errors.New("names its holder or its Lease twice; keep one")
	}
	var pattern strings.Builder
	for _, piece := range formPiece.FindAllString(written, -1) {
		expression, isPlaceholder := placeholders[piece]
		switch {
		case isPlaceholder:
			pattern.WriteString(expression)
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
	return Form{written: written, pattern: compiled}, nil
}

// Identity is the host or the node that a holderIdentity names. At most one field is set, and some forms set neither.
type Identity struct {
	// Host is the hostname that the program saw: the Pod's hostname, or the node's if the Pod uses hostNetwork.
	Host string
	// Node is the name of the Pod's node, with or without hostNetwork.
	Node string
}

// Match parses the holderIdentity of a Lease, and reports whether the holderIdentity has this form.
func (f Form) Match(holderIdentity, leaseName string) (Identity, bool) {
	match := f.pattern.FindStringSubmatch(holderIdentity)
	if match == nil {
		return Identity{}, false
	}
	group := func(name string) string {
		if i := f.pattern.SubexpIndex(name); i >= 0 {
			return Normalize(match[i])
		}
		return ""
	}
	if lease := group("lease"); lease != "" && lease != Normalize(leaseName) {
		return Identity{}, false
	}
	return Identity{Host: group("host"), Node: group("node")}, true
}

// Normalize returns a name in the form in which names are compared: in lower case, and with dashes for dots, as the
// CSI sidecars write names.
func Normalize(name string) string {
	return strings.ReplaceAll(strings.ToLower(name), ".", "-")
}

// IsUsual reports whether any program may write the form.
func (f Form) IsUsual() bool {
	return slices.ContainsFunc(Usual, func(usual Form) bool { return usual.written == f.written })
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
