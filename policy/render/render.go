// Package render writes timers into manifests, as the webhook would into their Pods.
package render

import (
	"cmp"
	"fmt"

	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/render/internal/manifest"
)

// File is a name, and text in UTF-8 with LF line ends and no byte order mark.
type File = manifest.File

// NewFile takes a file's bytes as an editor or a shell saved them. Its errors start with the name.
func NewFile(name string, data []byte) (File, error) {
	return manifest.NewFile(name, data)
}

// Options stand in for the cluster.
type Options struct {
	// Policies hold the ConfigMaps. One with no namespace, or in PolicyNamespace, is the cluster's.
	Policies        []File
	PolicyNamespace string
	// Namespace is that of the objects that name none.
	Namespace string
	// Profile opts in whatever names no profile. It may be empty.
	Profile string
}

// Result is what a user is to see.
type Result struct {
	Manifests string
	// Messages has a line for each skip, each problem of a policy, and whatever else may not be as its author meant.
	Messages []string
	// Incomplete is set where something was skipped, or a policy is invalid.
	Incomplete bool
}

func (r *Result) report(about *manifest.Object, messages ...string) {
	for _, message := range messages {
		r.Messages = append(r.Messages, fmt.Sprintf("%s: %s", about, message))
	}
}

// Render returns the files with the timers written in. An error means that they could not be read or written at all.
func Render(files []File, o Options) (*Result, error) {
	r := &Result{}
	policies, err := readPolicies(o, r)
	if err != nil {
		return nil, err
	}
	stream, err := manifest.Parse(files...)
	if err != nil {
		return nil, err
	}
	labelled := labelledNamespaces(stream)
	anyOptedIn := false
	for _, object := range stream.Objects {
		name := cmp.Or(object.Namespace, o.Namespace)
		if isPolicy(object) && !policies.has(name) && !policies.has(cmp.Or(object.Namespace, o.PolicyNamespace)) {
			r.report(object, "a policy among the manifests is not used; pass it as --policy too")
		}
		w, err := readWorkload(object)
		if err != nil && (o.Profile != "" || labelled[name] || object.Mentions("leasetune.io/")) {
			return nil, err
		}
		var plan inject.ManifestPlan
		if err == nil && w != nil {
			plan = inject.PlanManifest(w.inherits, w.template, inject.Namespace{Policies: policies.view(name), OptedIn: labelled[name]}, o.Profile)
			object.Patch(w.pointer, plan.Patch)
		}
		if why := unreachable(object, w, o.Profile != ""); why != "" && !plan.OptedIn {
			plan.OptedIn, plan.Skipped, plan.Warnings = true, true, append(plan.Warnings, why)
		}
		r.report(object, plan.Warnings...)
		r.Incomplete, anyOptedIn = r.Incomplete || plan.Skipped, anyOptedIn || plan.OptedIn
	}
	switch {
	case anyOptedIn:
		policies.reportUnused(r)
	case o.Profile == "":
		r.Messages = append(r.Messages, "no Pod or workload is opted in, so nothing changes; annotate one with "+inject.ProfileKey+", or pass --profile")
	default:
		r.Messages = append(r.Messages, "the input holds no Pod or workload that has not opted out, so nothing changes; pass one, as a document or in a List")
	}
	r.Manifests, err = stream.Print()
	return r, err
}
