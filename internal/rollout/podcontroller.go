package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/text"
)

// podController is the object that would create a Pod again, such as its ReplicaSet. It has the fields that Kubernetes'
// own controllers have in common, and that custom resources copy from them.
type podController struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas             *int32                         `json:"replicas"`
		Template             corev1.PodTemplateSpec         `json:"template"`
		VolumeClaimTemplates []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates"`
	} `json:"spec"`
	Status struct {
		DesiredNumberScheduled *int32 `json:"desiredNumberScheduled"`
	} `json:"status"`
}

// wantedPods returns how many Pods the controller wants. It is nil if the controller does not say.
func (c podController) wantedPods() *int32 {
	return cmp.Or(c.Spec.Replicas, c.Status.DesiredNumberScheduled)
}

// wantedPods returns how many Pods the workload wants. For a workload of another kind it asks the Pods' controllers.
func (r *restart) wantedPods(ctx context.Context) (wanted int, err error) {
	if !r.isOtherKind {
		return int(r.live.Wanted), nil
	}
	for _, pod := range onePerController(r.live.pods) {
		controller, err := r.controllerOf(ctx, &pod)
		if err != nil {
			return 0, err
		}
		wanted += int(*controller.wantedPods())
	}
	return wanted, nil
}

// onePerController returns the first Pod of each controller.
func onePerController(pods []corev1.Pod) (firsts []corev1.Pod) {
	for _, pod := range pods {
		isSibling := func(first corev1.Pod) bool {
			return metav1.GetControllerOf(&first).UID == metav1.GetControllerOf(&pod).UID
		}
		if !slices.ContainsFunc(firsts, isSibling) {
			firsts = append(firsts, pod)
		}
	}
	return firsts
}

// controllerOf reads a Pod's controller. It returns an obstacle unless the controller exists, will replace an evicted
// Pod, and says how many Pods it wants and what they are.
func (r *restart) controllerOf(ctx context.Context, pod *corev1.Pod) (c podController, err error) {
	owner := metav1.GetControllerOf(pod)
	advice := "so it is not evicted; replace it through its " + text.Quote(owner.Kind)
	notRecreated := obstacle{fmt.Errorf("nothing is sure to create its Pod %s again, %s", pod.Name, advice)}
	kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)
	served, err := r.cluster.Client.Discovery().ServerResourcesForGroupVersion(kind.GroupVersion().String())
	if apierrors.IsNotFound(err) {
		return c, notRecreated
	} else if err != nil {
		return c, kube.Explained(err)
	}
	resource := replicatingResource(served.APIResources, owner.Kind)
	if resource == "" || pod.Spec.RestartPolicy != corev1.RestartPolicyAlways {
		return c, notRecreated
	}
	answer := r.cluster.Client.Discovery().RESTClient().Get().AbsPath(dynamic.LegacyAPIPathResolverFunc(kind), kind.Group, kind.Version).
		Namespace(pod.Namespace).Resource(resource).Name(owner.Name).SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx)
	switch err := answer.Error(); {
	case kube.LacksPermission(err):
		return c, obstacle{kube.Explained(err)}
	case apierrors.IsNotFound(err):
		return c, notRecreated
	case err != nil:
		return c, kube.Explained(err)
	}
	body, _ := answer.Raw()
	if json.Unmarshal(body, &c) != nil || c.wantedPods() == nil || len(c.Spec.Template.Spec.Containers) == 0 {
		return c, obstacle{fmt.Errorf("the controller of its Pod %s has no spec.replicas and spec.template to show what would replace it, %s", pod.Name, advice)}
	}
	if c.UID != owner.UID || c.DeletionTimestamp != nil {
		return c, notRecreated
	}
	return c, nil
}

// replicatingResource returns the resource of a kind, or "" unless that kind replaces an evicted Pod. That is assumed
// of a DaemonSet, and of any kind with a scale subresource. A Job is neither, and would count an eviction as a failure.
func replicatingResource(served []metav1.APIResource, kind string) string {
	for _, resource := range served {
		isOfKind := resource.Kind == kind && !strings.Contains(resource.Name, "/")
		isItsScale := func(sub metav1.APIResource) bool { return sub.Name == resource.Name+"/scale" }
		if isOfKind && (kind == string(workload.DaemonSet) || slices.ContainsFunc(served, isItsScale)) {
			return resource.Name
		}
	}
	return ""
}

// mayHaveOrphanedReplicaSet reports whether the Pods of a workload that was not found may be there to stay.
//
// A Deployment is only inferred from the name of its Pods' ReplicaSet. That ReplicaSet may live on with no Deployment,
// as after kubectl delete --cascade=orphan. A ReplicaSet that cannot be read counts as such an orphan.
func (p *Plan) mayHaveOrphanedReplicaSet(ctx context.Context, w workload.Workload) bool {
	if w.Kind != workload.Deployment {
		return false
	}
	var live liveWorkload
	err := p.listPods(ctx, w, &live)
	return err != nil || slices.ContainsFunc(onePerController(live.pods), func(pod corev1.Pod) bool {
		set, err := p.cluster.Client.AppsV1().ReplicaSets(w.Namespace).Get(ctx, metav1.GetControllerOf(&pod).Name, metav1.GetOptions{})
		if err != nil {
			return !apierrors.IsNotFound(err)
		}
		owner := metav1.GetControllerOf(set)
		return owner == nil || owner.Kind != string(workload.Deployment)
	})
}
