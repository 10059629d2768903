// Package render writes timers into manifests, as the webhook would into their Pods.
package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/manifest"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/reason"
)

// Options stand in for the cluster.
type Options struct {
	// Policies are the files that hold the policy ConfigMaps. A ConfigMap with no namespace, or in PolicyNamespace, is the
	// cluster's policy.
	Policies        []manifest.File
	PolicyNamespace string
	// Namespace is the namespace of the objects that do not name their own.
	Namespace string
	// Profile, unless it is empty, is given to every Pod and workload that is not annotated with a profile.
	Profile string
	// Inject acts as if every namespace were labelled, unless its Namespace among the manifests is exempt. Profile is then
	// the profile that the label gives, and a skip makes the result Incomplete only if the skipped workload is annotated.
	Inject bool
}

// Result is the rendered manifests, and the messages for the user.
type Result struct {
	Manifests string
	// Messages has a line for each skip, each problem of a policy, and anything else that the author may not have intended.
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
func Render(files []manifest.File, o Options) (*Result, error) {
	r := &Result{}
	policies, err := readPolicies(o, r)
	if err != nil {
		return nil, err
	}
	stream, err := manifest.Parse(files...)
	if err != nil {
		return nil, err
	}
	run := renderer{Options: o, Result: r, policies: policies, labelled: labelledNamespaces(stream)}
	for _, object := range stream.Objects {
		if err := run.render(object); err != nil {
			return nil, err
		}
	}
	switch {
	case run.anyOptedIn:
		policies.reportUnused(r)
	case o.Inject && run.withoutTimers != nil:
		run.checkProfile()
		r.Messages = append(r.Messages, run.withoutTimers...)
	case o.Inject:
		run.checkProfile()
		r.Messages = append(r.Messages, "the input holds no program that leasetune recognizes and that has not opted out, so nothing changes; see leasetune dialects")
	case o.Profile == "":
		r.Messages = append(r.Messages, "no Pod or workload is opted in, so nothing changes; annotate one with "+inject.ProfileKey+", or pass --profile")
	default:
		r.Messages = append(r.Messages, "the input holds no Pod or workload that has not opted out, so nothing changes; pass one, as a document or in a List")
	}
	r.Manifests, err = stream.Print()
	return r, err
}

// renderer goes through the objects of one stream.
type renderer struct {
	Options
	*Result
	policies givenPolicies
	// labelled has the Namespaces among the manifests that have the label leasetune.io/inject.
	labelled   map[string]policy.Label
	anyOptedIn bool
	containers int
	// withoutTimers has a line for each recognized leader whose timers cannot be set. They explain why nothing changes.
	withoutTimers []string
}

// render records the patch of one object, and reports what the object's author should know.
func (r *renderer) render(object *manifest.Object) error {
	namespace := cmp.Or(object.Namespace, r.Namespace)
	if isPolicy(object) {
		isPassed := r.policies.has(namespace) || r.policies.has(cmp.Or(object.Namespace, r.PolicyNamespace))
		if !isPassed {
			r.report(object, "a policy among the manifests is not used; pass it as --policy too")
		}
	}
	label := r.labelled[namespace]
	if r.Inject {
		label = cmp.Or(label, policy.Enabled)
	}
	ns := inject.NewNamespace(r.policies.view(namespace), label)
	// --profile acts as an annotation on each workload. With --inject it is instead the profile that the label gives.
	var profile string
	if r.Inject {
		ns.Profile = r.Profile
	} else {
		profile = r.Profile
	}
	allOptedIn := ns.OptedIn || profile != ""

	// An object that cannot be decoded is an error only if it may be meant to get timers.
	workloads, err := readWorkloads(object)
	switch {
	case err == nil:
	case r.Inject && !asksForTimers(object):
		r.Messages = append(r.Messages, err.Error())
	case mayHoldOptIn(object) || allOptedIn:
		return err
	}
	for i := range workloads {
		w := &workloads[i]
		if r.containers += len(w.template.Spec.Containers) + len(w.template.Spec.InitContainers); r.containers > maxContainers {
			return fmt.Errorf("%s: the input has over %d containers; pass fewer at a time", object, maxContainers)
		}
		r.policies.markUsed(namespace)
		w.plan = inject.PlanManifest(w.asOwner(), ns, profile)
		w.part.Patch("", w.plan.Patch)
		r.report(object, w.plan.Warnings...)
		r.anyOptedIn = r.anyOptedIn || w.plan.OptedIn
		if r.Inject && !r.anyOptedIn {
			r.noteWithoutTimers(object, w, ns)
		}
		if w.plan.Skipped {
			r.countSkip(w.plan.Annotated || isUnknownProfile(w.plan.Skips))
		}
	}
	r.reportUnreachable(object, workloads, inject.Namespace{Policies: ns.Policies, OptedIn: allOptedIn})
	return nil
}

func (r *renderer) noteWithoutTimers(object *manifest.Object, w *workload, ns inject.Namespace) {
	profile, _ := policy.Preset(policy.DefaultProfile)
	for _, program := range inject.Programs(&corev1.Pod{Spec: w.template.Spec}, ns.Policies.Dialects()) {
		skip := program.Try(profile).Skip
		if skip != nil && skip.Reason == reason.NotConfigurable && program.Election.Elector != election.NoElector {
			r.withoutTimers = append(r.withoutTimers, fmt.Sprintf("%s: %s", object, inject.Skip{Container: program.Container.Name, Skip: *skip}))
		}
	}
}

// asksForTimers reports whether the object holds an annotation of leasetune's, other than one that opts out.
func asksForTimers(object *manifest.Object) bool {
	return slices.ContainsFunc(settingsOf(object, inject.OptInKeys()...), func(s setting) bool { return s.value != policy.NoProfile })
}

// labelIsRedundant reports whether a leasetune.io/inject on the object would only repeat an opt-in that a flag or a labelled
// Namespace already makes. kustomize's commonLabels copies a Namespace's label to every other object.
func (r *renderer) labelIsRedundant(object *manifest.Object) bool {
	switch {
	case r.Inject || r.Profile != "":
		return true
	case object.Kind == namespaceKind:
		return r.labelled[object.Name] == policy.Enabled
	}
	return slices.Contains(slices.Collect(maps.Values(r.labelled)), policy.Enabled)
}

// checkProfile reports a --profile that cannot be resolved. It is called if no Pod was opted in, because then no skip
// has reported the problem.
func (r *renderer) checkProfile() {
	if r.Profile == "" || r.Profile == policy.NoProfile {
		return
	}
	if _, skip := r.policies.view(r.Namespace).Resolve(r.Profile); skip != nil {
		r.Messages = append(r.Messages, "--profile: "+skip.Message)
		r.Incomplete = true
	}
}

// countSkip makes the result incomplete, unless it was only --inject that asked for the timers.
func (r *renderer) countSkip(wasAskedFor bool) {
	if wasAskedFor || !r.Inject {
		r.Incomplete = true
	}
}

// isUnknownProfile reports whether the Pod was skipped because no policy has its profile. That counts even with --inject,
// since an unknown --profile would leave every Pod without timers.
func isUnknownProfile(skips []inject.Skip) bool {
	return len(skips) > 0 && skips[0].Reason == reason.UnknownProfile
}
