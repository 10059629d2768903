package rollout

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/retry"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
)

var (
	errUndone        = obstacle{errors.New("its owner undoes the revision that would restart it; run leasetune rollout with --evict")}
	errPolicyChanged = errors.New("its policy has changed since this began; run leasetune rollout again")
	errDeleted       = errors.New("it has been deleted")
)

// obstacle is an error that prevents the restart of one workload before any harm is done, so the run continues with the
// next workload.
type obstacle struct{ error }

// restart is one step of a plan, as it runs.
type restart struct {
	*Plan
	*Step
	Options
	record restartRecord
	// oldPods are the Pods that the workload had when it was restarted. It is nil if an earlier run began the restart.
	oldPods    []types.UID
	isEvicting bool
	// steadySince is the time since which the Pods have been ready, and restarts is their total restart count at that
	// time.
	steadySince time.Time
	restarts    int32
}

// restartRecord is the value of the leasetune.io/rollout annotation. It lets a later run resume the restart, and lists
// the Leases that the old Pods held.
type restartRecord struct {
	// Timers is a digest of the timers that the restart should apply, and of the policies that they come from.
	Timers string                 `json:"timers"`
	Leases []types.NamespacedName `json:"leases,omitempty"`
	// Revision is the value that leasetune.io/revision was given.
	Revision string `json:"revision,omitempty"`
}

// run restarts the workload. It returns an error if the result is Failed or CannotRestart.
func (r *restart) run(ctx context.Context) (Result, error) {
	result, err := r.restart(ctx)
	_, isObstacle := errors.AsType[obstacle](err)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return Failed, errors.New("interrupted; run leasetune rollout again to carry on")
	case errors.Is(err, errDeleted):
		return Deleted, nil
	case isObstacle:
		return CannotRestart, err
	}
	return Failed, err
}

func (r *restart) restart(ctx context.Context) (result Result, err error) {
	if err := r.checkPolicies(ctx); err != nil {
		return Failed, err
	}
	if r.needsEviction {
		return r.evictAll(ctx)
	}
	// A conflict may mean that another run has just begun the same restart. Reading the workload again shows whether it
	// has.
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		result, err = r.beginUnlessBegun(ctx)
		return err
	})
	if err == nil && result == Restarted {
		err = r.finish(ctx)
	}
	if errors.Is(err, errUndone) && r.mayEvict {
		r.Progress(r.Workload, "its owner undoes the revision")
		return r.evictAll(ctx)
	}
	return result, err
}

// beginUnlessBegun reads the workload again, since the plan may be out of date, and begins a restart if one is needed.
// It returns Restarted if there is a restart to wait for.
func (r *restart) beginUnlessBegun(ctx context.Context) (Result, error) {
	l, pods, err := r.readWorkload(ctx)
	if err != nil {
		return Failed, err
	}
	isBegun := kube.IsRestarting(l.Meta)
	r.record = restartRecord{}
	if isBegun {
		// An annotation that cannot be parsed still shows that a restart was begun.
		_ = json.Unmarshal([]byte(l.Meta.Annotations[inject.RolloutKey]), &r.record)
	}
	isBehind := !l.InStep() || slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return r.outdatedContainers(&pod, l) != "" })
	isRollingOutSameTimers := r.record.Timers == r.digest() && l.pending != ""

	switch {
	case l.obstacle != "" && isBegun:
		return Failed, fmt.Errorf("its restart has not succeeded, and %s; to give up on it, remove its annotation %s", l.obstacle, inject.RolloutKey)
	case l.obstacle != "":
		return Failed, obstacle{errors.New(l.obstacle)}
	case !isBehind && !isBegun:
		return Current, nil
	case !isBehind || isRollingOutSameTimers:
		r.Progress(r.Workload, "carrying on with its restart")
		return Restarted, nil
	}
	err = r.begin(ctx, l, pods)
	if refused, ok := errors.AsType[obstacle](err); ok && isBegun && !errors.Is(err, errUndone) {
		// The earlier restart may have left the workload broken, so the obstacle becomes a failure, which halts the
		// run.
		return Failed, refused.error
	}
	return Restarted, err
}

// begin changes the workload's revision, once a dry run has shown that the new Pods will get their timers.
func (r *restart) begin(ctx context.Context, l liveWorkload, pods []corev1.Pod) error {
	r.record.Timers = r.digest()
	r.record.Revision = newRevision()
	r.noteLeases()
	encoded, err := json.Marshal(r.record)
	if err != nil {
		return err
	}
	change := annotations{inject.RevisionKey: &r.record.Revision, inject.RolloutKey: new(string(encoded))}
	if err := r.proveRevision(ctx, change, pods); err != nil {
		return err
	}
	if _, err := r.annotate(ctx, change, l.Meta.ResourceVersion); err != nil {
		return err
	}
	if l.warning == "" {
		r.Progress(r.Workload, "restarting")
	} else {
		r.Progress(r.Workload, "restarting; "+l.warning)
	}
	r.oldPods = uidsOf(pods)
	return nil
}

func newRevision() string {
	return time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
}

func uidsOf(pods []corev1.Pod) (uids []types.UID) {
	for _, pod := range pods {
		uids = append(uids, pod.UID)
	}
	return uids
}

// noteLeases records the Leases that the workload held when the plan was made, so that the restart waits for them.
func (r *restart) noteLeases() {
	for _, row := range r.rows {
		if row.Lease == nil {
			continue
		}
		name := types.NamespacedName{Namespace: row.Lease.Namespace, Name: row.Lease.Name}
		if !slices.Contains(r.record.Leases, name) {
			r.record.Leases = append(r.record.Leases, name)
		}
	}
}

// finish waits for the restart, and then removes the leasetune.io/rollout annotation.
func (r *restart) finish(ctx context.Context) error {
	err := r.await(ctx, r.pendingRollout)
	if err != nil && !errors.Is(err, errUndone) {
		return err
	}
	if _, err := r.annotate(ctx, annotations{inject.RolloutKey: nil}, ""); err != nil {
		return err
	}
	if err == nil {
		r.Progress(r.Workload, "done")
	}
	return err
}

// checkPolicies returns errPolicyChanged if a policy or the namespace's opt-in has changed since the plan was made, so
// that a run does not apply timers that are out of date.
func (r *restart) checkPolicies(ctx context.Context) error {
	now, err := r.cluster.ReadPolicies(ctx)
	if err != nil {
		return err
	}
	isEdited := now.Digest(r.Namespace) != r.policies.Digest(r.Namespace)
	isRelabelled := now.For(r.Namespace).OptedIn != r.policies.For(r.Namespace).OptedIn
	if isEdited || isRelabelled {
		return errPolicyChanged
	}
	return nil
}

// digest hashes the wanted timers. It covers the policies' data too, since a corrected dialect may set the same
// durations through different flags.
func (r *restart) digest() string {
	text := []byte(r.policies.Digest(r.Namespace))
	for _, row := range r.rows {
		if row.Wanted != nil {
			text = fmt.Appendln(text, row.Container, row.Wanted)
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// readWorkload returns the workload, and its Pods that are neither finished nor terminating. For a workload of another
// kind, l is the zero value.
func (r *restart) readWorkload(ctx context.Context) (l liveWorkload, pods []corev1.Pod, err error) {
	options := metav1.ListOptions{FieldSelector: audit.Unfinished}
	if !r.isOtherKind {
		l, err = r.get(ctx, r.Workload)
		if apierrors.IsNotFound(err) || (err == nil && l.Meta.DeletionTimestamp != nil) {
			return l, nil, errDeleted
		} else if err != nil {
			return l, nil, err
		}
		options.LabelSelector = metav1.FormatLabelSelector(l.selector)
	}
	err = kube.Each(ctx, r.cluster.Client.CoreV1().Pods(r.Namespace).List, options, func(pod *corev1.Pod) {
		switch {
		case !r.Owns(pod):
		case pod.DeletionTimestamp != nil:
			l.terminatingPod = pod.Name
		default:
			pods = append(pods, *pod)
		}
	})
	return l, pods, err
}

// annotations are changes to a workload's annotations. A nil value removes the annotation.
type annotations map[string]*string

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
	options := &metav1.PatchOptions{FieldManager: audit.FieldManager, DryRun: dryRun}
	l, err := request(ctx, r.Workload, r.cluster.Client.AppsV1().RESTClient().Patch(types.MergePatchType).VersionedParams(options, scheme.ParameterCodec).Body(patch))
	if apierrors.IsNotFound(err) {
		return l, errDeleted
	}
	return l, err
}
