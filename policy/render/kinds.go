package render

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// inheritance is what an object's own annotations mean for its Pods in a cluster.
type inheritance int

const (
	// ignored annotations never reach the Pods.
	ignored inheritance = iota
	// inherited annotations are passed on by the webhook, and those of the template win.
	inherited
	// copied annotations are written over those of each template, as OLM does from 0.18.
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
	{Group: "apps", Kind: "DaemonSet"}:   {[]string{specTemplate}, inherited},
	{Group: "apps", Kind: "Deployment"}:  {[]string{specTemplate}, inherited},
	{Group: "apps", Kind: "ReplicaSet"}:  templatesAt(specTemplate),
	{Group: "apps", Kind: "StatefulSet"}: {[]string{specTemplate}, inherited},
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

	{Group: "operators.coreos.com", Kind: "ClusterServiceVersion"}: {[]string{"/spec/install/spec/deployments/*/spec/template"}, copied},
}

// hasTemplateAt reports whether a JSON pointer leads to one of the kind's Pod templates.
func (k kind) hasTemplateAt(pointer string) bool {
	return slices.ContainsFunc(k.templates, func(pattern string) bool {
		matches, _ := path.Match(pattern, pointer)
		return matches
	})
}

// currentAPIVersion returns what to write for one of Kubernetes' own kinds in a group that no longer has it, or "".
func currentAPIVersion(written schema.GroupKind) string {
	if _, isKnown := kinds[written]; isKnown || written.Group != "" && written.Group != "extensions" {
		return ""
	}
	for _, group := range []string{"", "apps", "batch"} {
		if _, ok := kinds[schema.GroupKind{Group: group, Kind: written.Kind}]; ok {
			return strings.TrimPrefix(group+"/v1", "/")
		}
	}
	return ""
}
