package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/timers"
)

func addPolicyNamespaceFlag(flags *pflag.FlagSet, namespace *string) {
	flags.StringVar(namespace, "policy-namespace", policy.DefaultNamespace, "Namespace of the cluster's policy")
}

func checkNamespace(flag, namespace string) error {
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		return fmt.Errorf("%s %q is not a namespace's name; write one such as leasetune-system", flag, namespace)
	}
	return nil
}

// outputFlag is the -o flag, which selects JSON instead of text.
type outputFlag struct {
	isJSON bool
}

func (o *outputFlag) add(flags *pflag.FlagSet) {
	flags.VarP(o, "output", "o", "Output format: json")
}

func (o *outputFlag) String() string { return "" }
func (o *outputFlag) Type() string   { return "string" }

func (o *outputFlag) Set(format string) error {
	o.isJSON = format == "json"
	if !o.isJSON {
		return errors.New("write json, or leave it out")
	}
	return nil
}

func printJSON[T any](out io.Writer, report T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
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
