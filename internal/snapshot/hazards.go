package snapshot

import (
	"context"
	"errors"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"

	"github.com/leasetune/leasetune/internal/hazard"
	"github.com/leasetune/leasetune/internal/kube"
)

// Hazards are what a renewal must pass inside the API server.
type Hazards struct {
	Priorities hazard.Priorities
	Webhooks   []hazard.Webhook
	// NamespaceLabels are read only if a webhook selects by them, and kept only for the namespaces that have a Lease.
	NamespaceLabels map[string]labels.Set
}

func (s *Snapshot) readHazards(ctx context.Context, client kubernetes.Interface) error {
	err := s.readPriorities(ctx, client)
	if apierrors.IsNotFound(err) {
		// A cluster can turn that API off.
		s.Forbidden[Priorities] = err
	} else if err := s.unlessOptional(Priorities, err); err != nil {
		return err
	}
	admission, all := client.AdmissionregistrationV1(), metav1.ListOptions{}
	s.Reach = kube.Reach{}
	mutatingErr := kube.Each(ctx, admission.MutatingWebhookConfigurations().List, all, func(c *admissionv1.MutatingWebhookConfiguration) {
		s.Hazards.Webhooks = append(s.Hazards.Webhooks, hazard.MutatingWebhooks(c)...)
		s.Reach.Add(c)
	})
	validatingErr := kube.Each(ctx, admission.ValidatingWebhookConfigurations().List, all, func(c *admissionv1.ValidatingWebhookConfiguration) {
		s.Hazards.Webhooks = append(s.Hazards.Webhooks, hazard.ValidatingWebhooks(c)...)
	})
	if err := errors.Join(s.unlessOptional(Reach, mutatingErr), s.unlessOptional(Webhooks, mutatingErr), s.unlessOptional(Webhooks, validatingErr)); err != nil {
		return err
	}
	if !slices.ContainsFunc(s.Hazards.Webhooks, hazard.Webhook.SelectsNamespaces) {
		return nil
	}
	s.Hazards.NamespaceLabels = map[string]labels.Set{}
	for _, l := range s.Leases {
		s.Hazards.NamespaceLabels[l.Namespace] = nil
	}
	return s.unlessOptional(NamespaceLabels, kube.Each(ctx, client.CoreV1().Namespaces().List, all, func(ns *corev1.Namespace) {
		if _, hasLease := s.Hazards.NamespaceLabels[ns.Name]; hasLease {
			s.Hazards.NamespaceLabels[ns.Name] = labels.Merge(ns.Labels, nil)
		}
	}))
}

func (s *Snapshot) readPriorities(ctx context.Context, client kubernetes.Interface) error {
	var schemas []flowcontrolv1.FlowSchema
	var levels []flowcontrolv1.PriorityLevelConfiguration
	flowcontrol, all := client.FlowcontrolV1(), metav1.ListOptions{}
	err := kube.Each(ctx, flowcontrol.FlowSchemas().List, all, func(schema *flowcontrolv1.FlowSchema) { schemas = append(schemas, *schema) })
	if err != nil {
		return err
	}
	err = kube.Each(ctx, flowcontrol.PriorityLevelConfigurations().List, all, func(level *flowcontrolv1.PriorityLevelConfiguration) { levels = append(levels, *level) })
	s.Hazards.Priorities = hazard.NewPriorities(schemas, levels)
	return err
}
