package main

import (
	"fmt"
	"strings"

	"github.com/leasetune/leasetune/policy/kinds"
)

// workloadNames takes TYPE/NAME ... or TYPE NAME ..., as kubectl does. It returns each as leasetune status prints it.
func workloadNames(args []string) (names []string, err error) {
	if len(args) > 1 && !strings.Contains(strings.Join(args, ""), "/") {
		for _, name := range args[1:] {
			names = append(names, kindOf(args[0])+"/"+name)
		}
		return names, nil
	}
	for _, arg := range args {
		kind, name, _ := strings.Cut(arg, "/")
		if kind == "" || name == "" {
			return nil, fmt.Errorf("%q names no workload; write one such as deployment/NAME", arg)
		}
		names = append(names, kindOf(kind)+"/"+name)
	}
	return names, nil
}

// kindOf returns the kind that one of kubectl's names for it stands for, in lower case.
func kindOf(written string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(written), ".apps"), ".v1")
	for kind := range kinds.All() {
		if kind.Resource != "" && (name == kind.Resource || name == kind.ShortName) {
			return strings.ToLower(kind.Name)
		}
	}
	return name
}
