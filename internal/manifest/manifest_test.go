package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestStreams(t *testing.T) {
	for name, tc := range map[string]struct {
		files []string
		want  string
	}{
		"empty documents are left out":        {files: []string{"---\n\n---\na: 1\n---\n---  \nb: 2\n...\n---"}, want: "a: 1\n---\nb: 2\n"},
		"an opening marker stays":             {files: []string{"---\na: 1"}, want: "---\na: 1\n"},
		"comments and lists stay":             {files: []string{"# only\n--- # why\n- a\n---\ntext\n"}, want: "# only\n---\n# why\n- a\n---\ntext\n"},
		"dashes inside a value split nothing": {files: []string{"a: |\n  ---\n----: b\n"}, want: "a: |\n  ---\n----: b\n"},
		"a directive is left out":             {files: []string{"%YAML 1.2\n---\na: 1\n"}, want: "a: 1\n"},
		"files are kept apart":                {files: []string{"a: 1", "", "b: 2"}, want: "a: 1\n---\nb: 2\n"},
		"JSON stays JSON":                     {files: []string{`{"a": 1} {"b": 2}`, `{"c": 3}`}, want: "{\"a\": 1}\n{\"b\": 2}\n{\"c\": 3}\n"},
		"JSON among YAML is YAML":             {files: []string{`{"a": 1}`, "b: 2"}, want: "---\n{\"a\": 1}\n---\nb: 2\n"},
		"YAML that resembles JSON is read":    {files: []string{`{"a": b}`}, want: "{\"a\": b}\n"},
	} {
		var files []File
		for _, text := range tc.files {
			files = append(files, File{Text: text})
		}
		s, err := Parse(files...)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, err := s.Print(); err != nil || got != tc.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, tc.want)
		}
	}
}

func TestObjects(t *testing.T) {
	s, err := Parse(File{Name: "f", Text: `kind: [not, a, name]
---
apiVersion: v1
kind: List
items:
- {apiVersion: batch/v1, kind: Job, metadata: {name: "a\nb"}}
- apiVersion: apps/v1
  kind: DeploymentList
  items:
  - metadata: {name: c}
---
{"kind": "Pod"}
{"kind": "AllowList"}
`})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, o := range s.Objects {
		got = append(got, fmt.Sprintf("%s %q at %q", o, o.Kind.Group, o.pointer))
	}
	if diff := cmp.Diff([]string{
		`f:1 "" at ""`, `f:6: Job "a\nb" "batch" at "/items/0"`, `f:10: Deployment "c" "apps" at "/items/1/items/0"`,
		`f:12: Pod "" "" at ""`, `f:13: AllowList "" "" at ""`,
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMappingsUnderAHugeKeyAreNotAllLocated(t *testing.T) {
	text := `{"` + strings.Repeat("k", 100_000) + `": [` + strings.Repeat(`{"spec": {"containers": []}},`, 1000) + "{}]}"
	s, err := Parse(File{Name: "f", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	if found := len(s.Objects[0].PartsWith("spec", "containers")); found == 0 || found > 2*maxPointerGrowth {
		t.Errorf("it finds %d, each with a pointer of 100 KB", found)
	}
}

func TestYAMLIsReadAsKubectlReadsIt(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"YAML 1.1's booleans":    {text: "a: [yes, Off, 'on']\n", want: `{"a":[true,false,"on"]}`},
		"an octal number":        {text: "a: 0644\n", want: `{"a":420}`},
		"a timestamp":            {text: "a: 2026-03-01\n", want: `{"a":"2026-03-01"}`},
		"keys that are not text": {text: "1: a\non: b\n", want: `{"1":"a","true":"b"}`},
		"a repeated key":         {text: "a: 1\na: 2\n", want: `{"a":2}`},
		"a merge key":            {text: "a: &x {b: 1}\nc: {<<: *x}\n", want: `{"a":{"b":1},"c":{"b":1}}`},
	} {
		s, err := Parse(File{Name: "f", Text: tc.text})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := string(s.Objects[0].value); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestBrokenFilesNameTheLine(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	for i := range 60 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	notYAML := func(line int, problem string) string {
		return fmt.Sprintf("f:%d: this is not valid YAML (%s); correct it", line, problem)
	}
	// Each text starts on line 3.
	for text, want := range map[string]string{
		"a: b: c\n":                          notYAML(3, "mapping values are not allowed in this context"),
		"a:\n  b: 1\n  c: 2\n d: 3\n":        notYAML(6, "did not find expected key"),
		"a:\n  - b\n  - c\n  d: 3\n":         notYAML(6, "did not find expected '-' indicator"),
		"a:\n  b: 1\n\tc: 2\n":               notYAML(5, "found a tab character that violates indentation"),
		"a: 1\nb: [1, 2\nc: 3\nd: 4\n":       notYAML(4, "did not find expected ',' or ']'"),
		"a: 1\nb: \"open\nc: 3\n":            notYAML(4, "found unexpected end of stream"),
		"a: 1\nb\nc: 3\n":                    notYAML(4, "could not find expected ':'"),
		"a: 1\nb: *none\n":                   notYAML(4, "unknown anchor 'none' referenced"),
		"a: 1\nb: \x1b\n":                    notYAML(4, "control characters are not allowed"),
		"  a: 1\nb: 2\n":                     notYAML(4, "did not find expected <document start>"),
		"{\"a\": 1}\n{\"a\": 1\n\"b\": 2}\n": `f:5: this is not valid JSON (invalid character '"' after object key:value pair); correct it`,
		"{\"a\":\n[1\n":                      "f:4: this is not valid JSON (unexpected EOF); correct it",
		"a: .inf\n":                          `f:3: this document has no JSON form ("json: unsupported value: +Inf"); correct it`,

		bomb.String():  "f:19: aliases expand the file by more than 1 MiB; write the values out",
		"a: &a [*a]\n": "f:3: aliases expand the file by more than 1 MiB; write the values out",
		strings.Repeat("a: &a "+strings.Repeat("x", 1000)+"\nb: ["+strings.Repeat("*a,", 400)+"]\n---\n", 3): "f:10: aliases expand " +
			"the file by more than 1 MiB; write the values out",
		strings.Repeat("{kind: List, items: [", 5) + strings.Repeat("]}", 5): `f:3: List "": Lists are nested over 4 deep; put the items in one List`,
	} {
		if _, err := Parse(File{Name: "f", Text: "good: 1\n---\n" + text}); err == nil || err.Error() != want {
			t.Errorf("%.60q:\ngot  %v\nwant %s", text, err, want)
		}
	}
}
