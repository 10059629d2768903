package manifest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gomodules.xyz/jsonpatch/v2"
)

type patch = []jsonpatch.Operation

var (
	op       = jsonpatch.NewOperation
	variable = map[string]string{"name": "ON", "value": "75"}

	appendWord = patch{op("add", "/c/0/args/1", "--t=5s")}
	// joinWords makes one word of a flag and its value.
	joinWords = patch{op("remove", "/c/0/args/1", nil), op("replace", "/c/0/args/0", "--t=5s")}
	addArgs   = patch{op("add", "/c/0/args", []string{"--t=5s"})}
)

func patched(text string, p patch) (string, error) {
	s, err := Parse(File{Name: "f.yaml", Text: text})
	if err != nil {
		return "", err
	}
	s.Objects[0].Patch("", p)
	return s.Print()
}

// Each text is written as a diff: lines that start with "<" are only in the input, and those with ">" only in the output.
var layouts = []struct {
	name  string
	patch patch
	text  string
}{
	{name: "comments, spacing and folded text stay", patch: appendWord, text: `
# head
z:     'odd   spacing'   # é
a: >
    folded

      text 🙂

c:
    -   args:
            # why
            - -v # verbose
>            - --t=5s
            # - --off

        image: x
`},
	{name: "words are quoted as their neighbors are", patch: appendWord, text: `
c:
- args:
  - "-v"
>  - "--t=5s"
`},
	{name: "words are added before the first item", patch: patch{op("add", "/c/0/args/0", "--a"), op("add", "/c/0/args/1", "--b")}, text: `
c:
- args:
>  - --a
>  - --b
  - in.yaml
`},
	{name: "comments outlive their words", patch: joinWords, text: `
c:
- args:
<  - --t # the flag
<  - 20s # the value
>  - --t=5s # the flag
>  # the value
  - -v
`},
	{name: "a word is added after a block scalar", patch: appendWord, text: `
c:
- args:
  - |
    text

    # more text
>  - --t=5s

  image: x
`},
	{name: "a word is added after a block scalar that keeps its blank lines", patch: appendWord, text: `
c:
- args:
  - |+
    text

>  - --t=5s
  image: x
`},
	{name: "a word is added after an item whose dash has a line of its own", patch: appendWord, text: `
c:
- args:
  -
    -v
>  - --t=5s
`},
	{name: "a new list is indented as the list of containers is", patch: addArgs, text: `
c:
  - name: a
    image: x # pinned
>    args:
>      - --t=5s
    ports: []
`},
	{name: "an empty list is filled", patch: addArgs, text: `
c:
<- args: [] # none yet
>- args: # none yet
>  - --t=5s
  image: x
`},
	{name: "an empty list on many lines is filled", patch: addArgs, text: `
c:
<- args: [ # none
<    # --off,
<  ]
>- args: # none
>    # --off,
>  - --t=5s
  image: x
`},
	{name: "a word is added after a quoted word that is not indented", patch: appendWord, text: `
c:
- args:
  - &word "one
  # word"
>  - "--t=5s"
`},
	{name: "a comment between a dash and its word stays", patch: joinWords, text: `
c:
- args:
<  - # why
<    "--t #"
<  - it's # what
>  - --t=5s # why
>  # what
`},
	{name: "a comment on the last word of a flow list stays with that word", patch: appendWord, text: `
c:
- args: [
    --x=a:'b, # last
>    "--t=5s",
  ] # it's
`},
	{name: "a comment in an empty flow list stays", patch: addArgs, text: `
<c: [{args: [ # why
< ]}]
>c: [{ # why
>     args: ["--t=5s"]}]
`},
	{name: "a null list is filled", patch: addArgs, text: `
c:
- image: x
  args:
>  - --t=5s
  # - --off
`},
	{name: "variables are replaced, added and removed", patch: patch{op("replace", "/c/0/env/0", variable), op("add", "/c/0/env/-", variable), op("remove", "/c/0/env/1", nil)}, text: `
c:
- env:
<  - name: "ON"
<    # from the chart
<    valueFrom: {fieldRef: {fieldPath: x}} # why
<  - {name: "ON"}
>    # from the chart
>  - name: "ON"
>    value: "75" # why
>  - name: "ON"
>    value: "75"
`},
	{name: "a word is added to a flow list", patch: appendWord, text: `
c:
<- args: ['é, ''it'' ]'] # x
>- args: ['é, ''it'' ]', "--t=5s"] # x
`},
	{name: "words are joined in a flow list on many lines", patch: joinWords, text: `
c:
- args: [
<    --t, # the flag
<    20s, # the value
>     # the value
>    "--t=5s", # the flag
    "a\"]",
  ]
`},
	{name: "lists are added to a flow mapping", patch: append(patch{op("add", "/c/0/env", []map[string]string{variable})}, addArgs...), text: `
<c: [{image: r/x:1, args: ~, name: it's}]
>c: [{image: r/x:1, env: [{"name": "ON", "value": "75"}], args: ["--t=5s"], name: it's}]
`},
	{name: "the last of two equal keys is edited", patch: appendWord, text: `
c:
- args: [a]
<  args: [b]
>  args: [b, "--t=5s"]
`},
	{name: "anchors elsewhere stay", patch: appendWord, text: `
labels: &labels {a: b}
c:
<- {labels: *labels, args: [a]}
>- {labels: *labels, args: [a, "--t=5s"]}
`},
	{name: "an edit to an anchor reaches no alias", patch: appendWord, text: `
c:
- args: &args
  - a,b # why
>  - --t=5s
<- args: *args # the same
>- args: ["a,b"] # the same
`},
	{name: "an edit to an alias reaches no anchor", patch: appendWord, text: `
base: &base
  args: [yes]
  none:
c:
<- <<: *base
>- <<: {args: [yes, "--t=5s"], none: null}
  image: x
`},
	{name: "a list is added beside merged keys", patch: addArgs, text: `
base: &base {image: x}
c:
- name: a
  <<: *base
>  args:
>  - --t=5s
`},
	{name: "JSON keeps its indent, escapes and numbers", patch: appendWord, text: `
{
	"z": "<\/a> \ud83d\ude42",
	"n": 12345678901234567890.0,
	"c": [
		{
			"args": [
<				"-v"
>				"-v",
>				"--t=5s"
			]
		}
	]
}
`},
	{name: "JSON on one line stays on one line", patch: addArgs, text: `
<{"z":1,"c":[{"image":"x"}]}
>{"z":1,"c":[{"image":"x","args":["--t=5s"]}]}
`},
}

// side returns one side of a diff: the unmarked lines, and those marked with own. It drops the lines marked with other.
func side(diff string, own, other byte) string {
	var text strings.Builder
	for line := range strings.Lines(diff[1:]) {
		if line[0] != other {
			text.WriteString(strings.TrimPrefix(line, string(own)))
		}
	}
	return text.String()
}

func TestAPatchChangesOnlyItsOwnText(t *testing.T) {
	for _, tc := range layouts {
		got, err := patched(side(tc.text, '<', '>'), tc.patch)
		if diff := cmp.Diff(side(tc.text, '>', '<'), got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", tc.name, err, diff)
		}
	}
}

func TestALayoutThatCannotBeEditedIsRefused(t *testing.T) {
	const want = "f.yaml:1: the timers cannot be written without disturbing the document that starts here; " +
		"write its containers' command, args and env as plain lists, one item a line"
	if got, err := patched("c:\n- ? image\n  : x\n", addArgs); err == nil || err.Error() != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzPatch(f *testing.F) {
	for i, tc := range layouts {
		f.Add(side(tc.text, '<', '>'), uint8(i))
	}
	f.Add("c:\n- args:\r  -", uint8(0))
	f.Fuzz(func(t *testing.T, text string, which uint8) {
		file, err := newFile("standard input", []byte(text))
		if err != nil {
			return
		}
		s, err := Parse(file)
		if err != nil && !strings.HasPrefix(err.Error(), "standard input:") {
			t.Errorf("%v names no file", err)
		}
		if err != nil || len(s.Objects) == 0 {
			return
		}
		s.Objects[0].Patch("", layouts[int(which)%len(layouts)].patch)
		out, err := s.Print()
		if err != nil {
			return
		}
		if again, err := Parse(File{Name: "out.yaml", Text: out}); err != nil || len(again.Objects) != len(s.Objects) {
			t.Errorf("%q cannot be read again: %v", out, err)
		}
	})
}
