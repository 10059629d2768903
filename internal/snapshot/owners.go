package snapshot

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
)

// Owner is a Deployment, a StatefulSet or a DaemonSet. Of its metadata it has the labels, the annotations and the owner
// references, and of its template it has what a plan reads. The zero value stands for a workload of any other kind.
type Owner struct {
	workload.Object
	// IsRestarting is set if a restart by leasetune rollout has yet to succeed.
	IsRestarting bool
	// HasPods is set if it has a Pod that is neither finished nor terminating.
	HasPods bool
}

// longName is the length above which a Deployment's name may be truncated in the names of its ReplicaSets.
const longName = 240

// readOwners continues after an authorization error, so that the snapshot has whatever could be read.
func (s *Snapshot) readOwners(ctx context.Context, client kubernetes.Interface) error {
	s.Owners = map[workload.Workload]Owner{}
	apps, all := client.AppsV1(), metav1.ListOptions{}
	err := kube.Each(ctx, apps.Deployments(s.Namespace).List, all, func(d *appsv1.Deployment) { s.addOwner(workload.ObjectOf(d)) })
	if err != nil && !kube.LacksPermission(err) {
		return err
	}
	return errors.Join(err,
		kube.Each(ctx, apps.StatefulSets(s.Namespace).List, all, func(set *appsv1.StatefulSet) { s.addOwner(workload.ObjectOf(set)) }),
		kube.Each(ctx, apps.DaemonSets(s.Namespace).List, all, func(set *appsv1.DaemonSet) { s.addOwner(workload.ObjectOf(set)) }),
	)
}

func (s *Snapshot) addOwner(o workload.Object) {
	whole := o.Meta
	s.addAnnotatedProfiles(whole.Annotations)
	s.addAnnotatedProfiles(o.Template.Annotations)
	o.Owner = *o.Trimmed()
	o.Meta.Labels, o.Meta.OwnerReferences = whole.Labels, whole.OwnerReferences
	if o.Workload.Kind == workload.Deployment && len(whole.Name) > longName {
		s.longNamed = append(s.longNamed, o)
	}
	if whole.DeletionTimestamp == nil {
		o.Selector = nil
		s.Owners[o.Workload] = Owner{Object: o, IsRestarting: kube.IsRestarting(whole)}
	}
}

// workloadOf is like workload.Of, but also knows the Deployments whose names their ReplicaSets cut short.
func (s *Snapshot) workloadOf(pod *corev1.Pod) workload.Workload {
	named := workload.Of(pod)
	if len(named.Name) <= longName {
		return named
	}
	for _, o := range s.longNamed {
		selector, err := metav1.LabelSelectorAsSelector(o.Selector)
		if err == nil && selector.Matches(labels.Set(pod.Labels)) && o.Workload.Owns(pod) {
			return o.Workload
		}
	}
	return named
}

// Inspect compares a workload's Pod with the Pod that would replace it under the snapshot's policies.
func (s *Snapshot) Inspect(w workload.Workload, pod *corev1.Pod) inject.Inspection {
	return s.Owners[w].Inspect(pod, s.Policies.For(w.Namespace))
}
