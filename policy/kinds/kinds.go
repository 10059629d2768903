// Package kinds has the one table of the kinds of object that describe Pods. The webhook, render, status and rollout all
// read it, so a new kind is one row.
package kinds

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Inheritance says how an object's own annotations reach its Pods in a cluster.
type Inheritance int

const (
	// Ignored annotations never reach the Pods.
	Ignored Inheritance = iota
	// Inherited annotations are passed on by the webhook. The template's own annotations override them.
	Inherited
	// Copied annotations overwrite each template's own annotations, as OLM does from version 0.18.
	Copied
)

// Kind is one row of the table. The zero value stands for a kind that leasetune does not know.
type Kind struct {
	Group, Name string
	// Resource and ShortName are the other names by which kubectl knows the kind. Only a kind that leasetune rollout
	// takes by those names has them.
	Resource, ShortName string
	// Templates are JSON pointers to the kind's Pod templates, in which a * stands for every item of a list.
	Templates   []string
	Annotations Inheritance
	// RevisionOf names the kind that makes one of these for each of its templates, and names it with the template's hash.
	RevisionOf string
	// ReusesPodNames is set if a Pod that replaces another gets the same name.
	ReusesPodNames bool
}

const kruise = "apps.kruise.io"

var inSpec = []string{"/spec/template"}

// Kubernetes' own kinds come first, so that Named finds them before a custom kind of the same name.
var table = []Kind{
	{Name: "Pod", Resource: "pods", ShortName: "po", Templates: []string{""}},
	{Name: "PodTemplate", Templates: []string{"/template"}},
	{Name: "ReplicationController", Templates: inSpec},
	{Group: "apps", Name: "DaemonSet", Resource: "daemonsets", ShortName: "ds", Templates: inSpec, Annotations: Inherited},
	{Group: "apps", Name: "Deployment", Resource: "deployments", ShortName: "deploy", Templates: inSpec, Annotations: Inherited},
	// A Deployment would not recognize a ReplicaSet whose template the webhook had patched, and would create another.
	{Group: "apps", Name: "ReplicaSet", Resource: "replicasets", ShortName: "rs", Templates: inSpec, RevisionOf: "Deployment"},
	{Group: "apps", Name: "StatefulSet", Resource: "statefulsets", ShortName: "sts", Templates: inSpec, Annotations: Inherited, ReusesPodNames: true},
	{Group: "batch", Name: "CronJob", Templates: []string{"/spec/jobTemplate/spec/template"}},
	{Group: "batch", Name: "Job", Templates: inSpec},

	{Group: "argoproj.io", Name: "Experiment", Templates: []string{"/spec/templates/*/template"}},
	{Group: "argoproj.io", Name: "Rollout", Templates: inSpec},

	{Group: "apps.openshift.io", Name: "DeploymentConfig", Templates: inSpec},
	// Older manifests give a DeploymentConfig the apiVersion v1.
	{Name: "DeploymentConfig", Templates: inSpec},

	{Group: kruise, Name: "AdvancedCronJob", Templates: []string{
		"/spec/template/broadcastJobTemplate/spec/template",
		"/spec/template/jobTemplate/spec/template",
	}},
	{Group: kruise, Name: "BroadcastJob", Templates: inSpec},
	{Group: kruise, Name: "CloneSet", Templates: inSpec},
	{Group: kruise, Name: "DaemonSet", Templates: inSpec},
	{Group: kruise, Name: "StatefulSet", Templates: inSpec, ReusesPodNames: true},
	{Group: kruise, Name: "UnitedDeployment", Templates: []string{
		"/spec/template/advancedStatefulSetTemplate/spec/template",
		"/spec/template/cloneSetTemplate/spec/template",
		"/spec/template/deploymentTemplate/spec/template",
		"/spec/template/statefulSetTemplate/spec/template",
	}},

	{Group: "operators.coreos.com", Name: "ClusterServiceVersion", Templates: []string{"/spec/install/spec/deployments/*/spec/template"}, Annotations: Copied},
}

// All yields every row. The caller must not change their lists.
func All() iter.Seq[Kind] {
	return slices.Values(table)
}

// Of returns the row of a kind.
func Of(kind schema.GroupKind) Kind {
	return first(func(k Kind) bool { return k.Group == kind.Group && k.Name == kind.Kind })
}

// Named returns the first row with that name, whatever its group.
func Named(name string) Kind {
	return first(func(k Kind) bool { return k.Name == name })
}

func first(fits func(Kind) bool) Kind {
	if i := slices.IndexFunc(table, fits); i >= 0 {
		return table[i]
	}
	return Kind{}
}
