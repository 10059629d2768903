package main

import (
	"cmp"
	"fmt"
	"strings"
)

// kindsByAlias maps kubectl's short and plural resource names to the kinds that they stand for.
var kindsByAlias = map[string]string{
	"deploy": "deployment", "deployments": "deployment",
	"sts": "statefulset", "statefulsets": "statefulset",
	"ds": "daemonset", "daemonsets": "daemonset",
	"rs": "replicaset", "replicasets": "replicaset",
	"po": "pod", "pods": "pod",
}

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

func kindOf(written string) string {
	kind := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(written), ".apps"), ".v1")
	return cmp.Or(kindsByAlias[kind], kind)
}
