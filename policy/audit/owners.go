package audit

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
)

// owner holds the parts of a Deployment, a StatefulSet or a DaemonSet that the audit needs.
type owner struct {
	*inject.Owner
	labels       labels.Set
	manager      manager
	isRestarting bool
	// isRolledOut is set if all of the workload's Pods were created from its current template.
	isRolledOut bool
}

// forPod returns the owner by whose annotations a Pod is judged. It returns nil for a Pod that has no such owner.
func (o *owner) forPod(pod *corev1.Pod) *inject.Owner {
	switch {
	case o == nil:
		return nil
	case o.isRolledOut:
		return o.AsAdmitted(pod)
	}
	return o.Owner
}

// longName is the length above which a Deployment's name may be truncated in the names of its ReplicaSets.
const longName = 240

// owners are the workloads that pass their annotations on to their Pods.
type owners struct {
	byName map[Workload]*owner
	// longNamed has the selector of each Deployment that has a long name.
	longNamed map[Workload]labels.Selector
}

// workloadOf is like WorkloadOf, but also knows the Deployments whose names their ReplicaSets cut short.
func (o owners) workloadOf(pod *corev1.Pod) Workload {
	named := WorkloadOf(pod)
	if len(named.Name) <= longName {
		return named
	}
	for w, selector := range o.longNamed {
		if selector.Matches(labels.Set(pod.Labels)) && w.Owns(pod) {
			return w
		}
	}
	return named
}

func (o owners) add(kind Kind, meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec, observedGeneration int64, hasOldPods bool) {
	if meta.DeletionTimestamp != nil {
		return
	}
	o.byName[Workload{Namespace: meta.Namespace, Kind: kind, Name: meta.Name}] = &owner{
		Owner:        inject.Owner{Meta: meta, Template: template}.Trimmed(),
		labels:       meta.Labels,
		manager:      managerOf(meta),
		isRestarting: kube.IsRestarting(meta),
		isRolledOut:  meta.Generation == 1 || (observedGeneration >= meta.Generation && !hasOldPods),
	}
}

func (o owners) addDeployment(d *appsv1.Deployment) {
	o.add(Deployment, &d.ObjectMeta, &d.Spec.Template, d.Status.ObservedGeneration, d.Status.UpdatedReplicas < d.Status.Replicas)
	if len(d.Name) <= longName {
		return
	}
	if selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector); err == nil {
		o.longNamed[Workload{Namespace: d.Namespace, Kind: Deployment, Name: d.Name}] = selector
	}
}

func (o owners) addStatefulSet(s *appsv1.StatefulSet) {
	o.add(StatefulSet, &s.ObjectMeta, &s.Spec.Template, s.Status.ObservedGeneration, s.Status.UpdatedReplicas < s.Status.Replicas)
}

func (o owners) addDaemonSet(d *appsv1.DaemonSet) {
	hasOldPods := d.Status.UpdatedNumberScheduled < max(d.Status.CurrentNumberScheduled, d.Status.DesiredNumberScheduled)
	o.add(DaemonSet, &d.ObjectMeta, &d.Spec.Template, d.Status.ObservedGeneration, hasOldPods)
}

// readOwners continues after an authorization error, so the result has whatever could be read.
func (c Cluster) readOwners(ctx context.Context) (owners, error) {
	o := owners{byName: map[Workload]*owner{}, longNamed: map[Workload]labels.Selector{}}
	apps := c.Client.AppsV1()
	all := metav1.ListOptions{}
	err := kube.Each(ctx, apps.Deployments(c.Namespace).List, all, o.addDeployment)
	if err != nil && !kube.LacksPermission(err) {
		return o, err
	}
	return o, errors.Join(err,
		kube.Each(ctx, apps.StatefulSets(c.Namespace).List, all, o.addStatefulSet),
		kube.Each(ctx, apps.DaemonSets(c.Namespace).List, all, o.addDaemonSet),
	)
}
