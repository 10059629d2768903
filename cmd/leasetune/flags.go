package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/timers"
)

func addPolicyNamespaceFlag(flags *pflag.FlagSet, namespace *string) {
	flags.StringVar(namespace, "policy-namespace", policy.DefaultNamespace, "Namespace of the cluster's policy")
}

func addHangingFlag(flags *pflag.FlagSet, hanging *bool) {
	flags.BoolVar(hanging, "hanging", false, "Judge for the worst case, which is a dark path: nothing that is sent in the outage is ever answered")
}

func checkNamespace(flag, namespace string) error {
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		return fmt.Errorf("%s %q is not a namespace's name; write one such as leasetune-system", flag, namespace)
	}
	return nil
}

// outputFormat is a value of the -o flag. It is empty for text.
type outputFormat string

const (
	asJSON   outputFormat = "json"
	asWide   outputFormat = "wide"
	asHTML   outputFormat = "html"
	asPlan   outputFormat = "plan"
	asValues outputFormat = "values"
)

// outputFlag is the -o flag. Every command that has it offers JSON.
type outputFlag struct {
	format outputFormat
	// others are the formats that the command offers besides.
	others []outputFormat
}

func (o *outputFlag) add(flags *pflag.FlagSet) {
	flags.VarP(o, "output", "o", "Output format: "+o.choices())
}

func (o *outputFlag) choices() string {
	choices := []string{string(asJSON)}
	for _, format := range o.others {
		choices = append(choices, string(format))
	}
	return strings.Join(choices, "|")
}

func (o *outputFlag) String() string { return string(o.format) }
func (o *outputFlag) Type() string   { return "string" }

func (o *outputFlag) Set(format string) error {
	o.format = outputFormat(format)
	if o.format == asJSON || slices.Contains(o.others, o.format) {
		return nil
	}
	return fmt.Errorf("write %s, or leave it out", o.choices())
}

func printJSON[T any](out io.Writer, report T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// printNotes prints what a command could not look at.
func printNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		cmd.PrintErrln(terminal.Plain(note))
	}
}

// durationFlag parses a duration as a policy does, and gives the same error messages.
type durationFlag time.Duration

func (d *durationFlag) Type() string { return "duration" }

func (d *durationFlag) String() string {
	if *d == 0 {
		return ""
	}
	return timers.Format(time.Duration(*d))
}

func (d *durationFlag) Set(value string) error {
	parsed, err := timers.Parse(value)
	*d = durationFlag(parsed)
	return err
}
