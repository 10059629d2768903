package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
	"github.com/leasetune/leasetune/policy/internal/text"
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
func (r *restart) wantedPods(ctx context.Context, l liveWorkload, pods []corev1.Pod) (wanted int, err error) {
	if !r.isOtherKind {
		return int(l.replicas), nil
	}
	isCounted := map[types.UID]bool{}
	for _, pod := range pods {
		uid := metav1.GetControllerOf(&pod).UID
		if isCounted[uid] {
			continue
		}
		controller, err := r.controllerOf(ctx, &pod)
		if err != nil {
			return 0, err
		}
		isCounted[uid] = true
		wanted += int(*controller.wantedPods())
	}
	return wanted, nil
}

// controllerOf reads a Pod's controller. It returns an obstacle unless the controller exists, will replace an evicted
// Pod, and says how many Pods it wants and what they are.
func (r *restart) controllerOf(ctx context.Context, pod *corev1.Pod) (c podController, err error) {
	owner := metav1.GetControllerOf(pod)
	advice := "so it is not evicted; replace it through its " + text.Quote(owner.Kind)
	notRecreated := obstacle{fmt.Errorf("nothing is sure to create its Pod %s again, %s", pod.Name, advice)}
	resourcePath, err := r.pathOfReplicating(pod.Namespace, owner)
	if err != nil {
		return c, err
	}
	if resourcePath == "" || pod.Spec.RestartPolicy != corev1.RestartPolicyAlways {
		return c, notRecreated
	}
	answer := r.cluster.Client.Discovery().RESTClient().Get().AbsPath(resourcePath).Name(owner.Name).SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx)
	switch err := answer.Error(); {
	case audit.LacksPermission(err):
		return c, obstacle{audit.Explained(err)}
	case apierrors.IsNotFound(err):
		return c, notRecreated
	case err != nil:
		return c, audit.Explained(err)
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

// pathOfReplicating returns the API path of the owner's resource, or "" unless that kind replaces an evicted Pod. That
// is assumed of a DaemonSet, and of any kind with a scale subresource. A Job is neither, and would count an eviction as
// a failure.
func (r *restart) pathOfReplicating(namespace string, owner *metav1.OwnerReference) (string, error) {
	version, err := schema.ParseGroupVersion(owner.APIVersion)
	if err != nil {
		return "", nil //nolint:nilerr // The API server serves no such kind.
	}
	served, err := r.cluster.Client.Discovery().ServerResourcesForGroupVersion(version.String())
	if apierrors.IsNotFound(err) {
		return "", nil
	} else if err != nil {
		return "", audit.Explained(err)
	}
	i := slices.IndexFunc(served.APIResources, func(res metav1.APIResource) bool { return res.Kind == owner.Kind && !strings.Contains(res.Name, "/") })
	if i < 0 {
		return "", nil
	}
	resource := served.APIResources[i].Name
	scales := slices.ContainsFunc(served.APIResources, func(res metav1.APIResource) bool { return res.Name == resource+"/scale" })
	if !scales && owner.Kind != string(audit.DaemonSet) {
		return "", nil
	}
	root := "/apis"
	if version.Group == corev1.GroupName {
		root = "/api"
	}
	return path.Join(root, version.String(), "namespaces", namespace, resource), nil
}

// isDeleted reports whether a workload that was not found has been deleted, and its Pods will follow it.
//
// A Deployment is only inferred from the name of its Pods' ReplicaSet. That ReplicaSet may live on with no Deployment,
// as after kubectl delete --cascade=orphan, and a ReplicaSet that cannot be read is taken to.
func (p *Plan) isDeleted(ctx context.Context, w audit.Workload) bool {
	if w.Kind != audit.Deployment {
		return true
	}
	replicaSets := map[string]bool{}
	err := kube.Each(ctx, p.cluster.Client.CoreV1().Pods(w.Namespace).List, metav1.ListOptions{FieldSelector: audit.Unfinished}, func(pod *corev1.Pod) {
		if w.Owns(pod) && pod.DeletionTimestamp == nil {
			replicaSets[metav1.GetControllerOf(pod).Name] = true
		}
	})
	if err != nil {
		return false
	}
	for name := range replicaSets {
		set, err := p.cluster.Client.AppsV1().ReplicaSets(w.Namespace).Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return false
		}
		owner := metav1.GetControllerOf(set)
		if owner == nil || owner.Kind != string(audit.Deployment) {
			return false
		}
	}
	return true
}
