package manifest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	kubeyaml "sigs.k8s.io/yaml"
)

func FuzzToJSONIsWhatKubectlReads(f *testing.F) {
	for word := range strings.FieldsSeq(`y N yes Off oN ~ null Null true 0777 0o17 0x1F 0b11 -0b11 1_000 _1 +1 -.5 1e3 .inf .NaN 1.10 12:30 2026-03-01
		2026-03-01T12:00:00Z 10m 18446744073709551616 --v=2 "yes" '1' !!str !!int << = <a>& é - ... ---`) {
		f.Add(fmt.Sprintf("b: %s\na: [%[1]s]\n", word))
		f.Add(word + ": a\n")
	}
	f.Add("a: |\n  x\n\n  y\nb: >-\n  1\nc: 1\n  2\n\n  3\nd:\n")
	f.Add("a: 1\nb: 2\na: 3\n")
	f.Add("a: &x {b: 1}\nc: {<<: *x}\n")
	f.Add("a: ! 1\n")
	f.Add("a: [000:]\n")
	f.Add("a: 1\n\n  - 2\n")
	f.Fuzz(func(t *testing.T, text string) {
		root, err := parseYAML(text)
		if err != nil || root == nil || newAliasBudget(len(text)).spend(root) != nil {
			return
		}
		want, wantErr := kubeyaml.YAMLToJSON([]byte(text))
		got, err := toJSON(text, root)
		if (err != nil) != (wantErr != nil) || err == nil && cmp.Diff(decoded(t, want), decoded(t, got)) != "" {
			t.Errorf("%q gives %s, %v, want %s, %v", text, got, err, want, wantErr)
		}
	})
}

func decoded(t *testing.T, value []byte) (v any) {
	t.Helper()
	if err := json.Unmarshal(value, &v); err != nil {
		t.Fatalf("%s: %v", value, err)
	}
	return v
}

// objectsOf describes the objects of one document, read in pieces or whole.
func objectsOf(text string, pieces func(*document) []*document) (all []string, err error) {
	s, d := &Stream{}, &document{file: "f", line: 1, text: text}
	d.pieces = pieces(d)
	if err := s.add(d, newAliasBudget(len(text))); err != nil {
		return nil, err
	}
	for _, o := range s.Objects {
		var value any
		err = json.Unmarshal(o.value, &value)
		all = append(all, fmt.Sprint(o, o.Kind, value, err))
	}
	printed, err := s.Print()
	return append(all, printed), err
}

var listsThatSplit = map[string]bool{
	"apiVersion: v1\nitems:\n- kind: Pod\n  a: |+\n    - b\n\n# c\n- kind: Job\nkind: List\nmetadata: {}\n": true,
	"kind: DeploymentList\nitems:\n  - {metadata: {name: a}}\n  - \n    metadata: {name: b}\n  - 1\n":       true,
	"items:\n- kind: List\n  items:\n  - kind: Pod\nkind: List\n":                                           true,
	"kind: List\nitems:\n- a: \"b\n- kind: Pod\n  c\"\n":                                                    false,
	"kind: List\na: \"\nitems:\n- kind: Pod\nb\"\n":                                                         false,
	"kind: List\nitems:\n- &a {kind: Pod}\n- *a\n":                                                          false,
	"kind: List\nitems:\n- kind: Pod\nitems:\n":                                                             false,
	"kind: List\nitems:\n  - kind: Pod\n- kind: Job\n":                                                      false,
	"kind: List\nitems:\n- kind: Pod\n-\n  kind: Job\n":                                                     false,
	"kind: Other\nitems:\n- kind: Pod\n":                                                                    false,
}

func TestWhichListsAreSplit(t *testing.T) {
	for text, want := range listsThatSplit {
		if got := (&document{text: text}).splitList() != nil; got != want {
			t.Errorf("that %q is split is %v", text, got)
		}
	}
}

func FuzzAListReadsAlikeInPieces(f *testing.F) {
	for text := range listsThatSplit {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, written string) {
		file, err := NewFile("f", []byte(written))
		if err != nil {
			return
		}
		for _, d := range split(file) {
			got, err := objectsOf(d.text, (*document).splitList)
			want, wantErr := objectsOf(d.text, func(*document) []*document { return nil })
			if diff := cmp.Diff(want, got); diff != "" || (err != nil) != (wantErr != nil) {
				t.Errorf("%q: %v, want %v (-whole +in pieces):\n%s", d.text, err, wantErr, diff)
			}
		}
	})
}
