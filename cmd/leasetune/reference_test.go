package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "write the pages of docs/reference")

// matchReference compares a page of docs/reference with what it should hold, or with -update writes it.
func matchReference(t *testing.T, name, content string) {
	t.Helper()
	const command = "go test ./cmd/leasetune -run Manual -update"
	path, want := "../../docs/reference/"+name, "<!-- This page is written by: "+command+" -->\n\n"+content
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/reference/%s is out of date; run %s", name, command)
	}
}

// cobra's own generator would repeat kubectl's twenty connection flags for each command.
func TestTheManualHasTheCommands(t *testing.T) {
	connection := connectionFlags()
	var index, sections strings.Builder
	for _, cmd := range newRootCommand().Commands() {
		fmt.Fprintf(&index, "| [`%s`](#leasetune-%[1]s) | %s |\n", cmd.Name(), cmd.Short)
		fmt.Fprintf(&sections, "\n## %s\n\n%s\n\n```text\n%s\n```\n\nExamples:\n\n```sh\n%s\n```\n",
			cmd.CommandPath(), cmp.Or(cmd.Long, cmd.Short+"."), cmd.UseLine(), strings.ReplaceAll(strings.TrimSpace(cmd.Example), "\n  ", "\n"))
		own := pflag.NewFlagSet("", pflag.ContinueOnError)
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !connects(cmd) || connection.Lookup(f.Name) == nil {
				own.AddFlag(f)
			}
		})
		if own.HasFlags() {
			fmt.Fprintf(&sections, "\nFlags:\n\n```text\n%s```\n", own.FlagUsages())
		}
		if connects(cmd) {
			sections.WriteString("\nIt also takes [kubectl's connection flags](#connection-flags).\n")
		}
	}
	matchReference(t, "commands.md", "# Commands\n\n"+
		"A command exits with 0 if all is well, with 1 for a *finding*, which is a problem that it detected, and with 2 if it could not run.\n\n"+
		"| Command | Does |\n|---|---|\n"+index.String()+sections.String()+"\n## Connection flags\n\n```text\n"+connection.FlagUsages()+"```\n")
}
