package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/policy"
)

// The names of leasetune's mutating webhooks. They stay the same under any overlay, unlike the name of their configuration.
const (
	AnnotatedPodWebhook  = "pods.leasetune.io"
	LabelledPodWebhook   = "namespace-pods.leasetune.io"
	UnlabelledPodWebhook = "unlabelled-pods.leasetune.io"
	WorkloadWebhook      = "workloads.leasetune.io"
)

// AllNamespaces names the component with which the webhook is called for unlabelled namespaces, for use in a sentence.
const AllNamespaces = "the component all-namespaces (allNamespaces.enabled in the chart)"

// Reach maps the name of each of leasetune's mutating webhooks to the namespaces for which the API server calls it. A
// webhook with no rules is never called, and is left out. Reach is empty if leasetune is not installed.
type Reach map[string]labels.Selector

// ReadReach lists the webhook configurations.
func (c Cluster) ReadReach(ctx context.Context) (Reach, error) {
	reach := Reach{}
	return reach, Each(ctx, c.Client.AdmissionregistrationV1().MutatingWebhookConfigurations().List, metav1.ListOptions{}, reach.Add)
}

// Add records leasetune's webhooks, if the configuration has any.
func (r Reach) Add(configuration *admissionv1.MutatingWebhookConfiguration) {
	for _, w := range configuration.Webhooks {
		isOurs := slices.Contains([]string{AnnotatedPodWebhook, LabelledPodWebhook, UnlabelledPodWebhook, WorkloadWebhook}, w.Name)
		if selector, err := metav1.LabelSelectorAsSelector(w.NamespaceSelector); err == nil && isOurs && len(w.Rules) > 0 {
			r[w.Name] = selector
		}
	}
}

// IsInstalled reports whether the API server calls leasetune for any Pod.
func (r Reach) IsInstalled() bool {
	return r[LabelledPodWebhook] != nil
}

// HasAllNamespaces reports whether the component all-namespaces is installed.
func (r Reach) HasAllNamespaces() bool {
	return r[UnlabelledPodWebhook] != nil
}

// IsLabelledOnly reports whether the component labelled-only is installed.
func (r Reach) IsLabelledOnly() bool {
	return r.IsInstalled() && r[AnnotatedPodWebhook] == nil
}

// Calls reports whether the API server calls a webhook for a namespace with these labels.
func (r Reach) Calls(webhook string, namespace labels.Set) bool {
	return r[webhook] != nil && r[webhook].Matches(namespace)
}

// SeesEveryPod reports whether leasetune is called for the Pods of a namespace even if they have no annotation.
func (r Reach) SeesEveryPod(namespace labels.Set) bool {
	return r.Calls(LabelledPodWebhook, namespace) || r.Calls(UnlabelledPodWebhook, namespace)
}

// LeavesOut reports whether no label would have leasetune called for a namespace, as with the component without-kube-system.
func (r Reach) LeavesOut(namespace labels.Set) bool {
	return r.IsInstalled() && !r.Calls(LabelledPodWebhook, labels.Merge(namespace, labels.Set{policy.InjectLabel: "enabled"}))
}

// WhyMissed explains why the Pods of some namespaces get no timers, though the cluster's policy lists those namespaces. It
// returns "" if the webhook sees every Pod of each.
func (r Reach) WhyMissed(policies Policies, namespaces []string) string {
	var leftOut []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		switch set := policies.LabelsOf(name); {
		case policies.OptIn(name) != policy.ByPolicy || r.SeesEveryPod(set):
		case r.IsInstalled() && !r.HasAllNamespaces():
			return fmt.Sprintf("the policy has the key %s, but the webhook is called only for annotated Pods and labelled namespaces, "+
				"so it misses all other Pods; install %s", policy.NamespacesKey, AllNamespaces)
		case r.IsInstalled():
			leftOut = append(leftOut, name)
		}
	}
	if leftOut == nil {
		return ""
	}
	return fmt.Sprintf("the policy's key %s covers %s, but the webhook's namespaceSelector leaves that out, as with the component without-kube-system; "+
		"to accept that, label it %s=disabled", policy.NamespacesKey, strings.Join(leftOut, ", "), policy.InjectLabel)
}
