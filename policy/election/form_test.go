package election

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatAnIdentityNames(t *testing.T) {
	const noMatch = "no match"
	for _, tc := range []struct{ form, identity, want string }{
		{"{host}", "pod-a", "host pod-a, node "},
		{"{host}", "Node1.Example.com", "host node1-example-com, node "},
		{"{host}", "pod-a_1234", noMatch},
		{"{host}", "", noMatch},
		{"{host}_{uuid}", "pod-a_12_34", "host pod-a, node "},
		{"{host}_{uuid}", "pod-a_", noMatch},
		{"{node}-{random}", "node-1-aB3", "host , node node-1"},
		{"{node}-{random}", "node-1-a.b", noMatch},
		{"{number}-{number}-{lease}", "1700-8081-disks.example.com", "host , node "},
		{"{number}-{number}-{lease}", "1700-8081-other.example.com", noMatch},
		{"{number}-{number}-{lease}", "17x0-8081-disks.example.com", noMatch},
		{"a.b/{host}", "a.b/pod-a", "host pod-a, node "},
		{"a.b/{host}", "axb/pod-a", noMatch},
		{"{host}-leader", "pod-a-leader-2", noMatch},
	} {
		got := noMatch
		if named, ok := mustParse(tc.form).Match(tc.identity, "disks-example-com"); ok {
			got = fmt.Sprintf("host %s, node %s", named.Host, named.Node)
		}
		if got != tc.want {
			t.Errorf("%s of %q gives %q, want %q", tc.form, tc.identity, got, tc.want)
		}
	}
}

func TestTheKindsOfForm(t *testing.T) {
	type kind struct{ isUsual, namesNobody, namesNode, hasRandomPart bool }
	for written, want := range map[string]kind{
		"{host}":           {isUsual: true},
		"{host}_{uuid}":    {isUsual: true, hasRandomPart: true},
		"{host}-leader":    {},
		"{node}":           {namesNode: true},
		"{node}-{random}":  {namesNode: true, hasRandomPart: true},
		"{number}-{lease}": {namesNobody: true, hasRandomPart: true},
	} {
		f := mustParse(written)
		if got := (kind{f.IsUsual(), f.NamesNobody(), f.NamesNode(), f.HasRandomPart()}); got != want {
			t.Errorf("%s is %+v, want %+v", written, got, want)
		}
	}
}

func TestAnInvalidFormIsRefused(t *testing.T) {
	for written, want := range map[string]string{
		"":                       "is empty, or over 253 bytes; write a form such as {host}-leader",
		strings.Repeat("a", 254): "is empty, or over 253 bytes; write a form such as {host}-leader",
		"{host}-{node}":          "names its holder or its Lease twice; keep one",
		"{lease}{lease}":         "names its holder or its Lease twice; keep one",
		"{hots}":                 `holds "{hots}", which is no placeholder; write "{host}"`,
		"\xff{host}":             "is not plain text; write a form such as {host}-leader",
	} {
		if _, err := ParseForm(written); fmt.Sprint(err) != want {
			t.Errorf("%.20q gives %v, want %s", written, err, want)
		}
	}
}
