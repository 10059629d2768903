package policy

import (
	"fmt"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy/text"
)

const (
	// NamespacesKey is the key of the cluster's policy that lists the namespaces which it opts in.
	NamespacesKey = "namespaces"
	// InjectLabel is the label with which a namespace opts its Pods in, or exempts itself from the policy's list.
	InjectLabel = "leasetune.io/inject"
)

// Label is what a namespace says through leasetune.io/inject.
type Label int

// The states of the label.
const (
	// Unlabelled means that the namespace does not have the label, so the policy decides.
	Unlabelled Label = iota
	// Enabled means that the label has the value "enabled".
	Enabled
	// Exempt means that the label has any other value.
	Exempt
)

// LabelOf reads leasetune.io/inject from the labels of a namespace.
func LabelOf(labels map[string]string) Label {
	switch value, hasLabel := labels[InjectLabel]; {
	case !hasLabel:
		return Unlabelled
	case value == "enabled":
		return Enabled
	}
	return Exempt
}

// OptIn says whether the Pods of a namespace get timers without an annotation, and why.
type OptIn int

// The ways in which a namespace is opted in.
const (
	NotOptedIn OptIn = iota
	ByLabel
	ByPolicy
)

// OptIn decides whether the view's namespace is opted in, given its label.
func (v View) OptIn(label Label) OptIn {
	switch {
	case label == Enabled:
		return ByLabel
	case label == Unlabelled && v.Cluster != nil && text.MatchesAny(v.Cluster.namespaces, v.namespaceName):
		return ByPolicy
	}
	return NotOptedIn
}

// ListsNamespaces reports whether the cluster's policy has a valid namespaces key with at least one name.
func (v View) ListsNamespaces() bool {
	return v.Cluster != nil && len(v.Cluster.namespaces) > 0
}

// SplitNamespaces returns the words in the value of the key namespaces.
func SplitNamespaces(value string) []string {
	return strings.FieldsFunc(text.Clean(value), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// readNamespaces opts nothing in if any word is at fault, since the author may have meant that word as an exception.
func (p *Policy) readNamespaces(value string) {
	patterns := SplitNamespaces(value)
	for _, pattern := range patterns {
		if len(validation.IsDNS1123Label(strings.ReplaceAll(pattern, "*", "x"))) > 0 {
			p.clusterProblems = append(p.clusterProblems, fmt.Sprintf(
				"%s holds %s, which is not the name of a namespace; write names with commas, spaces or lines between them, and * for any text",
				NamespacesKey, text.Quote(pattern)))
			return
		}
	}
	p.namespaces = patterns
}
