package cmdline

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leasetune/leasetune/policy/reason"
)

var wanted = []Flag{{Name: "--lease-for", Value: "75s"}, {Name: "--retry", Value: "5s"}}

// split reads "command words | args words".
func split(line string) (command, args []string) {
	before, after, _ := strings.Cut(line, "|")
	return strings.Fields(before), strings.Fields(after)
}

func apply(command, args []string, edits []Edit) ([]string, []string) {
	lists := map[Field][]string{Command: slices.Clone(command), Args: slices.Clone(args)}
	for _, e := range edits {
		if e.Remove {
			lists[e.Field] = slices.Delete(lists[e.Field], e.Index, e.Index+1)
		}
		lists[e.Field] = slices.Insert(lists[e.Field], e.Index, e.Insert...)
	}
	return lists[Command], lists[Args]
}

func TestSet(t *testing.T) {
	// In want, NEW stands for both flags.
	for _, tc := range []struct {
		name       string
		syntax     Syntax
		line, want string
	}{
		{name: "last in args", line: "/ctl | --v=2", want: "/ctl | --v=2 NEW"},
		{name: "last in command", line: "/ctl --v=2 |", want: "/ctl --v=2 NEW |"},
		{name: "after a boolean", line: "| --elect", want: "| --elect NEW"},
		{name: "the ENTRYPOINT alone", syntax: Syntax{Entrypoint: true}, line: "|", want: "| NEW"},
		{name: "the binary is the first arg", line: "| /ctl", want: "| /ctl NEW"},
		{name: "between subcommand and dashes", line: "| run --v=2 -- extra", want: "| run --v=2 NEW -- extra"},
		{name: "before a boolean's stray value", line: "| --v=2 --elect true", want: "| --v=2 NEW --elect true"},
		{name: "before a positional word", line: "/ctl | --v=2 extra --x=1", want: "/ctl | --v=2 NEW extra --x=1"},
		{name: "before a leading file", line: "/ctl | /etc/ctl.yaml", want: "/ctl | NEW /etc/ctl.yaml"},
		{name: "before the ENTRYPOINT's file", line: "| ctl.yaml", want: "| NEW ctl.yaml"},
		{name: "not between a flag and its value", line: "/ctl --config | x", want: "/ctl NEW --config | x"},
		{name: "pflag reads on", syntax: Syntax{Parser: PFlag}, line: "| --elect true 2>&1", want: "| --elect true 2>&1 NEW"},
		{name: "kingpin wants its subcommand first", syntax: Syntax{Parser: Kingpin}, line: "/ctl | --c x serve", want: "/ctl | --c x serve NEW"},
		{name: "Go's flag package with no subcommand", syntax: Syntax{Parser: GoFlag}, line: "/ctl | extra", want: "/ctl | NEW extra"},
		{name: "Go's flag package with a subcommand", syntax: Syntax{Parser: GoFlag, Subcommand: []string{"run"}}, line: "/ctl | run", want: "/ctl | run NEW"},

		{name: "tini", line: "tini -- /ctl |", want: "tini -- /ctl NEW |"},
		{name: "tini with options", line: "/sbin/tini -g -p SIGKILL -- | /ctl -- x", want: "/sbin/tini -g -p SIGKILL -- | /ctl NEW -- x"},
		{name: "dumb-init", line: "| dumb-init --rewrite 15:3 -- /ctl", want: "| dumb-init --rewrite 15:3 -- /ctl NEW"},
		{name: "go-runner", line: "/go-runner --log-file /x --also-stdout /ctl --v=2 |", want: "/go-runner --log-file /x --also-stdout /ctl --v=2 NEW |"},
		{name: "env", line: "env -u A B=c tini -- /ctl |", want: "env -u A B=c tini -- /ctl NEW |"},
		{name: "an unknown wrapper, with a flag to go by", line: "/wrap | /ctl --retry=1s", want: "/wrap | /ctl --retry=5s --lease-for=75s"},
		{name: "a script that is the binary", syntax: Syntax{Binaries: []string{"run.sh"}}, line: "/run.sh |", want: "/run.sh NEW |"},
		{name: "a path given to a known binary", syntax: Syntax{Binaries: []string{"ctl"}}, line: "/ctl | --v=2 /data", want: "/ctl | --v=2 NEW /data"},

		{name: "existing flags stay in place", line: "| --retry=1s --v=2 --lease-for=9s --x", want: "| --retry=5s --v=2 --lease-for=75s --x"},
		{name: "existing flags stay in place after a value", line: "| --c x --retry 1s --lease-for 9s", want: "| --c x --retry=5s --lease-for=75s"},
		{name: "flags in both command and args", line: "/ctl -lease-for 20s | --retry=3s", want: "/ctl --lease-for=75s | --retry=5s"},
		{name: "a flag in command with its value in args", line: "/ctl --lease-for | 20s", want: "/ctl --lease-for=75s | --retry=5s"},
		{name: "repeated flags", line: "| --retry=1s --retry 2s -retry=3s --v=2", want: "| --retry=5s --v=2 --lease-for=75s"},
		{name: "a variable as the value", line: "| --lease-for=$(L) --retry $(R)", want: "| NEW"},
		{name: "a negative value", line: "| --lease-for -1s", want: "| NEW"},
		{name: "a missing value", line: "| --lease-for --v=2 --retry", want: "| --lease-for=75s --v=2 --retry=5s"},
		{name: "underscores, known parser", syntax: Syntax{Parser: Cobra}, line: "| --lease_for=1s", want: "| NEW"},
		{name: "underscores, unknown parser", line: "| --lease_for=1s", want: "| --lease_for=75s --retry=5s"},
		{name: "a flag with a longer name", line: "| --retry-max=1s", want: "| --retry-max=1s NEW"},
		{name: "a word after the dashes is no flag", line: "| --v=2 -- --retry=1s", want: "| --v=2 NEW -- --retry=1s"},
		{name: "beside a timer flag after a subcommand", line: "/ctl | --v=2 serve --retry=1s", want: "/ctl | --v=2 serve --retry=5s --lease-for=75s"},
		{name: "an unread flag moves to where it is read", line: "| --elect true --retry=1s", want: "| NEW --elect true"},
		{name: "a flag moves to where Go's flag package reads it", syntax: Syntax{Parser: GoFlag}, line: "| --v=2 extra --retry=1s", want: "| --v=2 NEW extra"},
		{name: "a later flag moves to join the first", line: "| --lease-for=1s --b word --retry=1s", want: "| NEW --b word"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			command, args := split(tc.line)
			edits, skip := Parse(command, args).Set(wanted, tc.syntax)
			if skip != nil {
				t.Fatal(skip)
			}
			command, args = apply(command, args, edits)
			got := strings.Join(slices.Concat(command, []string{"|"}, args), " ")
			if want := strings.Replace(tc.want, "NEW", "--lease-for=75s --retry=5s", 1); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			if again, skip := Parse(command, args).Set(wanted, tc.syntax); again != nil || skip != nil {
				t.Errorf("a second pass gives %v, %v", again, skip)
			}
		})
	}
}

func TestSetSkips(t *testing.T) {
	shell := func(name string) *reason.Skip {
		return &reason.Skip{Reason: reason.ShellCommand, Message: "it runs through " + name +
			", where leasetune cannot set flags; make the controller itself the command, or set the timers in the script"}
	}
	wrapped := &reason.Skip{Reason: reason.ShellCommand, Message: `its command may be a wrapper around "ctl", so leasetune cannot ` +
		"tell where flags go; write one of the timer flags where it belongs, or name the program in its dialect's binaries"}
	for _, tc := range []struct {
		command, args []string
		want          *reason.Skip
	}{
		{command: []string{"/bin/bash", "-ec"}, args: []string{"exec /ctl"}, want: shell(`"bash"`)},
		{command: []string{"/usr/bin/env", "sh", "-c", "/ctl"}, want: shell(`"sh"`)},
		{command: []string{"env", "-S", "/ctl --v=2"}, want: shell("env -S")},
		{command: []string{"tini", "--", "/entrypoint.sh"}, args: []string{"--retry=1s"}, want: shell(`"entrypoint.sh"`)},
		{command: []string{"python3.12", "-m", "ctl"}, want: shell(`"python3.12"`)},
		{command: []string{`C:\Windows\powershell.exe`, "ctl"}, want: shell(`"powershell"`)},
		{command: nil, args: []string{"sh", "-c", "/ctl"}, want: shell(`"sh"`)},
		{command: nil, args: []string{"-ec", "exec /ctl"}, want: shell("the image's shell")},
		{command: []string{"catatonit", "--", "/ctl"}, want: wrapped},
		{command: []string{"nice", "-n", "5", "/ctl"}, want: wrapped},
		{command: nil, args: []string{"--", "/ctl"}, want: wrapped},
		{command: []string{"tini", "/ctl"}, want: &reason.Skip{
			Reason: reason.ShellCommand, Message: `tini would take the flags for its own and exit; write "--" between it and the program`,
		}},
		{command: []string{"/go-runner", "--log-file"}, want: &reason.Skip{
			Reason: reason.NoCommand, Message: "its command ends before it names a program; add the program to the command",
		}},
		{command: nil, want: &reason.Skip{
			Reason:  reason.NoCommand,
			Message: "it has neither command nor args, and new args would replace the image's CMD; write the program's command into the container",
		}},
	} {
		edits, skip := Parse(tc.command, tc.args).Set(wanted, Syntax{})
		if diff := cmp.Diff(tc.want, skip); diff != "" || edits != nil {
			t.Errorf("%q %q: edits %v, skip (-want +got):\n%s", tc.command, tc.args, edits, diff)
		}
	}
}
