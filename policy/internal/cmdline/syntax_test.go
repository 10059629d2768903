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
		{Syntax{}, "/other | webhook", true},
		{root, "|", true},
		{root, "| --v=2", true},
		{root, "| ctl --v 2", true},
		{root, "/go-runner /usr/bin/ctl |", true},
		{root, "sh -c | anything", true},
		{root, "/other |", false},
		{root, "| /other", false},
		{root, "| webhook", false},
		{root, "ctl | --v=2 webhook", false},
		{root, "ctl | -- webhook", true},
		{plain, "ctl | --v=2 extra", true},
		{agent, "| /ctl agent --v=2", true},
		{agent, "| agent", true},
		{agent, "ctl | --v=2 agent", true},
		{agent, "agent |", false},
		{agent, "| /ctl hub", false},
		{agent, "| /other agent", false},
		{agent, "ctl |", false},
		{agent, "ctl | --name agent", false},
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
