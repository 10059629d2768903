package rollout

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/kinds"
)

// send sends a request about a workload, and reads the workload from the answer. It returns errDeleted if there is none.
func (p *Plan) send(ctx context.Context, w workload.Workload, request *rest.Request) (liveWorkload, error) {
	object, err := request.Namespace(w.Namespace).Resource(kinds.Named(string(w.Kind)).Resource).Name(w.Name).Do(ctx).Get()
	if apierrors.IsNotFound(err) {
		err = errDeleted
	}
	return liveWorkloadOf(object, p.policies.For(w.Namespace)), kube.Explained(err)
}

// get reads a workload without its Pods. It sends no request for a kind that a new revision cannot restart.
func (p *Plan) get(ctx context.Context, w workload.Workload) (liveWorkload, error) {
	if !workload.PassesAnnotationsOn(w.Kind) {
		return liveWorkload{}, nil
	}
	return p.send(ctx, w, p.cluster.Client.AppsV1().RESTClient().Get())
}

// listPods adds the workload's Pods to live.
func (p *Plan) listPods(ctx context.Context, w workload.Workload, live *liveWorkload) error {
	options := metav1.ListOptions{FieldSelector: kube.Unfinished}
	if live.Selector != nil {
		options.LabelSelector = metav1.FormatLabelSelector(live.Selector)
	}
	return kube.Each(ctx, p.cluster.Client.CoreV1().Pods(w.Namespace).List, options, func(pod *corev1.Pod) {
		switch {
		case !w.Owns(pod):
		case pod.DeletionTimestamp != nil:
			live.terminatingPod = pod.Name
		default:
			live.pods = append(live.pods, *pod)
		}
	})
}

// read replaces r.live with the workload and its Pods as they are now. After an error, r.live is as it was.
func (r *restart) read(ctx context.Context) (err error) {
	live := liveWorkload{namespace: r.policies.For(r.Namespace)}
	if !r.isOtherKind {
		live, err = r.get(ctx, r.Workload)
		if err != nil {
			return err
		} else if live.Meta.DeletionTimestamp != nil {
			return errDeleted
		}
	}
	if err := r.listPods(ctx, r.Workload, &live); err != nil {
		return err
	}
	r.live = live
	return nil
}

// annotations are changes to a workload's annotations. Each value is a string, or nil to remove the annotation.
type annotations map[string]any

// annotate patches the workload's annotations. If a resourceVersion is given and is out of date, the patch fails with a
// conflict.
func (r *restart) annotate(ctx context.Context, change annotations, resourceVersion string, dryRun ...string) (liveWorkload, error) {
	type metadata struct {
		Annotations     annotations `json:"annotations"`
		ResourceVersion string      `json:"resourceVersion,omitempty"`
	}
	patch, err := json.Marshal(map[string]metadata{"metadata": {change, resourceVersion}})
	if err != nil {
		return liveWorkload{}, err
	}
	options := &metav1.PatchOptions{FieldManager: kube.FieldManager, DryRun: dryRun}
	return r.send(ctx, r.Workload, r.cluster.Client.AppsV1().RESTClient().Patch(types.MergePatchType).VersionedParams(options, scheme.ParameterCodec).Body(patch))
}
