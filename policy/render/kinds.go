package render

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// inheritance says how an object's own annotations reach its Pods in a cluster.
type inheritance int

const (
	// ignored annotations never reach the Pods.
	ignored inheritance = iota
	// inherited annotations are passed on by the webhook. The template's own annotations override them.
	inherited
	// copied annotations overwrite each template's own annotations, as OLM does from version 0.18.
	copied
)

// kind says where the objects of one kind describe their Pods.
type kind struct {
	// templates are JSON pointers, in which a * stands for every item of a list.
	templates   []string
	annotations inheritance
}

func templatesAt(pointers ...string) kind {
	return kind{templates: pointers}
}

const (
	specTemplate = "/spec/template"
	kruise       = "apps.kruise.io"
)

var namespaceKind = schema.GroupKind{Kind: "Namespace"}

var kinds = map[schema.GroupKind]kind{
	{Kind: "Pod"}:                        templatesAt(""),
	{Kind: "PodTemplate"}:                templatesAt("/template"),
	{Kind: "ReplicationController"}:      templatesAt(specTemplate),
	{Group: "apps", Kind: "DaemonSet"}:   {templates: []string{specTemplate}, annotations: inherited},
	{Group: "apps", Kind: "Deployment"}:  {templates: []string{specTemplate}, annotations: inherited},
	{Group: "apps", Kind: "ReplicaSet"}:  templatesAt(specTemplate),
	{Group: "apps", Kind: "StatefulSet"}: {templates: []string{specTemplate}, annotations: inherited},
	{Group: "batch", Kind: "CronJob"}:    templatesAt("/spec/jobTemplate/spec/template"),
	{Group: "batch", Kind: "Job"}:        templatesAt(specTemplate),

	{Group: "argoproj.io", Kind: "Experiment"}: templatesAt("/spec/templates/*/template"),
	{Group: "argoproj.io", Kind: "Rollout"}:    templatesAt(specTemplate),

	// Older manifests give a DeploymentConfig the apiVersion v1.
	{Kind: "DeploymentConfig"}:                             templatesAt(specTemplate),
	{Group: "apps.openshift.io", Kind: "DeploymentConfig"}: templatesAt(specTemplate),

	{Group: kruise, Kind: "AdvancedCronJob"}: templatesAt(
		"/spec/template/broadcastJobTemplate/spec/template",
		"/spec/template/jobTemplate/spec/template",
	),
	{Group: kruise, Kind: "BroadcastJob"}: templatesAt(specTemplate),
	{Group: kruise, Kind: "CloneSet"}:     templatesAt(specTemplate),
	{Group: kruise, Kind: "DaemonSet"}:    templatesAt(specTemplate),
	{Group: kruise, Kind: "StatefulSet"}:  templatesAt(specTemplate),
	{Group: kruise, Kind: "UnitedDeployment"}: templatesAt(
		"/spec/template/advancedStatefulSetTemplate/spec/template",
		"/spec/template/cloneSetTemplate/spec/template",
		"/spec/template/deploymentTemplate/spec/template",
		"/spec/template/statefulSetTemplate/spec/template",
	),

	{Group: "operators.coreos.com", Kind: "ClusterServiceVersion"}: {templates: []string{"/spec/install/spec/deployments/*/spec/template"}, annotations: copied},
}

// hasTemplateAt reports whether a JSON pointer leads to one of the kind's Pod templates.
func (k kind) hasTemplateAt(pointer string) bool {
	return slices.ContainsFunc(k.templates, func(pattern string) bool {
		matches, _ := path.Match(pattern, pointer)
		return matches
	})
}

// currentAPIVersion returns the right apiVersion for a built-in kind that is written with the wrong group, such as a
// Deployment in extensions. For any other kind it returns "".
func currentAPIVersion(written schema.GroupKind) string {
	_, isKnown := kinds[written]
	isCoreOrExtensions := written.Group == "" || written.Group == "extensions"
	if isKnown || !isCoreOrExtensions {
		return ""
	}
	for _, group := range []string{"", "apps", "batch"} {
		if _, ok := kinds[schema.GroupKind{Group: group, Kind: written.Kind}]; ok {
			return strings.TrimPrefix(group+"/v1", "/")
		}
	}
	return ""
}
