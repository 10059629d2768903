package kube

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// WorkloadWebhook is the name of the webhook for Deployments, StatefulSets and DaemonSets.
const WorkloadWebhook = "workloads.leasetune.io"

// IsLeftOut reports whether the webhook's selector leaves a namespace out, as with the components labelled-only and
// without-kube-system. It reports false if that cannot be read.
func (c Cluster) IsLeftOut(ctx context.Context, namespace string) bool {
	var namespaceLabels labels.Set
	byName := metav1.ListOptions{FieldSelector: "metadata.name=" + namespace}
	if err := Each(ctx, c.Client.CoreV1().Namespaces().List, byName, func(ns *corev1.Namespace) { namespaceLabels = ns.Labels }); err != nil {
		return false
	}
	isLeftOut := false
	configurations := c.Client.AdmissionregistrationV1().MutatingWebhookConfigurations()
	err := Each(ctx, configurations.List, metav1.ListOptions{}, func(configuration *admissionv1.MutatingWebhookConfiguration) {
		for _, w := range configuration.Webhooks {
			if selector, err := metav1.LabelSelectorAsSelector(w.NamespaceSelector); err == nil && w.Name == WorkloadWebhook {
				isLeftOut = !selector.Matches(namespaceLabels)
			}
		}
	})
	return err == nil && isLeftOut
}
