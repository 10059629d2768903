package cmdline

import "testing"

func TestRuns(t *testing.T) {
	root := Syntax{Binaries: []string{"ctl"}, Parser: Cobra}
	agent := Syntax{Binaries: []string{"ctl"}, Subcommand: []string{"agent"}, Parser: Cobra}
	plain := Syntax{Binaries: []string{"ctl"}, Parser: PFlag}
	for _, tc := range []struct {
		syntax Syntax
		line   string
		want   bool
	}{
		{syntax: Syntax{}, line: "/other | webhook", want: true},
		{syntax: root, line: "|", want: true},
		{syntax: root, line: "| --v=2", want: true},
		{syntax: root, line: "| ctl --v 2", want: true},
		{syntax: root, line: "/go-runner /usr/bin/ctl |", want: true},
		{syntax: root, line: "sh -c | anything", want: true},
		{syntax: root, line: "/other |", want: false},
		{syntax: root, line: "| /other", want: false},
		{syntax: root, line: "| webhook", want: false},
		{syntax: root, line: "ctl | --v=2 webhook", want: false},
		{syntax: root, line: "ctl | -- webhook", want: true},
		{syntax: plain, line: "ctl | --v=2 extra", want: true},
		{syntax: agent, line: "| /ctl agent --v=2", want: true},
		{syntax: agent, line: "| agent", want: true},
		{syntax: agent, line: "ctl | --v=2 agent", want: true},
		{syntax: agent, line: "agent |", want: false},
		{syntax: agent, line: "| /ctl hub", want: false},
		{syntax: agent, line: "| /other agent", want: false},
		{syntax: agent, line: "ctl |", want: false},
		{syntax: agent, line: "ctl | --name agent", want: false},
	} {
		if got := Parse(split(tc.line)).Runs(tc.syntax); got != tc.want {
			t.Errorf("%q runs %+v: got %v", tc.line, tc.syntax, got)
		}
	}
}

func TestHasFlags(t *testing.T) {
	for line, want := range map[string]bool{
		"/ctl -a=1 | --b_c 2":      true,
		"/ctl | --a=1":             false,
		"/ctl | --a=1 -- --b-c=2":  false,
		"sh x.sh | --a=1 --b-c=2":  false,
		"/ctl | --a=1 --x=--b-c=2": false,
	} {
		if got := Parse(split(line)).HasFlags("--a", "--b-c"); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
