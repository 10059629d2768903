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
	"github.com/leasetune/leasetune/policy/internal/kube"
)

var (
	errUndone        = obstacle{errors.New("its owner undoes the revision that would restart it; run leasetune rollout with --evict")}
	errPolicyChanged = errors.New("its policy has changed since this began; run leasetune rollout again")
	errDeleted       = errors.New("it has been deleted")
)

// obstacle keeps one workload from being restarted, and has harmed nothing. So the run goes on.
type obstacle struct{ error }

// restart is one step of a plan, as it runs.
type restart struct {
	*Plan
	*Step
	Options
	mark mark
	// oldPods are those that it had when it was restarted. It is nil where an earlier run did that.
	oldPods    []types.UID
	isEvicting bool
	// steadySince is since when its Pods have been ready, with restarts restarts of their containers.
	steadySince time.Time
	restarts    int32
}

// mark is the value of leasetune.io/rollout. It lets a later run carry on, and knows the Leases that the old Pods held.
type mark struct {
	// Timers is a digest of those that the restart is to give, and of their policies.
	Timers string                 `json:"timers"`
	Leases []types.NamespacedName `json:"leases,omitempty"`
	// Revision is the value that leasetune.io/revision was given.
	Revision string `json:"revision,omitempty"`
}

// run returns an error beside Failed and CannotRestart.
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
	// A conflict may mean that another run has just begun the same restart, which a second look shows.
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

// beginUnlessBegun looks at the workload again, since the plan may be old by now.
// It returns Restarted where there is a restart to wait for.
func (r *restart) beginUnlessBegun(ctx context.Context) (Result, error) {
	l, pods, err := r.look(ctx)
	if err != nil {
		return Failed, err
	}
	isBegun := kube.IsRestarting(l.Meta)
	r.mark = mark{}
	if isBegun {
		// A mark that cannot be read still says that a restart was begun.
		_ = json.Unmarshal([]byte(l.Meta.Annotations[inject.RolloutKey]), &r.mark)
	}
	isBehind := !l.InStep() || slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return r.behind(&pod, l) != "" })

	switch {
	case l.obstacle != "" && isBegun:
		return Failed, fmt.Errorf("its restart has not succeeded, and %s; to give up on it, remove its annotation %s", l.obstacle, inject.RolloutKey)
	case l.obstacle != "":
		return Failed, obstacle{errors.New(l.obstacle)}
	case !isBehind && !isBegun:
		return Current, nil
	case !isBehind || r.mark.Timers == r.digest() && l.pending != "":
		r.Progress(r.Workload, "carrying on with its restart")
		return Restarted, nil
	}
	err = r.begin(ctx, l, pods)
	if refused, ok := errors.AsType[obstacle](err); ok && isBegun && !errors.Is(err, errUndone) {
		// The earlier restart may have left it broken, so this halts the run.
		return Failed, refused.error
	}
	return Restarted, err
}

// begin changes the workload's revision, once a dry run has shown that its new Pods will be right.
func (r *restart) begin(ctx context.Context, l live, pods []corev1.Pod) error {
	r.mark.Timers, r.mark.Revision = r.digest(), newRevision()
	r.noteLeases()
	mark, err := json.Marshal(r.mark)
	if err != nil {
		return err
	}
	change := annotations{inject.RevisionKey: &r.mark.Revision, inject.RolloutKey: new(string(mark))}
	if err := r.proveRevision(ctx, change, pods); err != nil {
		return err
	}
	if _, err := r.annotate(ctx, change, l.Meta.ResourceVersion); err != nil {
		return err
	}
	r.Progress(r.Workload, "restarting")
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

// noteLeases adds the Leases that the workload held when the plan was made to those to wait for.
func (r *restart) noteLeases() {
	for _, row := range r.rows {
		if row.Lease == nil {
			continue
		}
		if name := (types.NamespacedName{Namespace: row.Lease.Namespace, Name: row.Lease.Name}); !slices.Contains(r.mark.Leases, name) {
			r.mark.Leases = append(r.mark.Leases, name)
		}
	}
}

// finish waits for the restart, and then takes the mark off.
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

// checkPolicies keeps a run from working towards timers that are already out of date.
func (r *restart) checkPolicies(ctx context.Context) error {
	now, err := r.cluster.ReadPolicies(ctx)
	if err != nil {
		return err
	}
	if now.Digest(r.Namespace) != r.policies.Digest(r.Namespace) || now.For(r.Namespace).OptedIn != r.policies.For(r.Namespace).OptedIn {
		return errPolicyChanged
	}
	return nil
}

// digest covers the policies' data too, since a mended dialect gives the same durations through other flags.
func (r *restart) digest() string {
	text := []byte(r.policies.Digest(r.Namespace))
	for _, row := range r.rows {
		if row.Wanted != nil {
			text = fmt.Appendln(text, row.Container, row.Wanted)
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// look returns the workload, and those of its Pods that run or are to. A workload of another kind is the zero value.
func (r *restart) look(ctx context.Context) (l live, pods []corev1.Pod, err error) {
	options := metav1.ListOptions{FieldSelector: audit.Unfinished}
	if !r.isOtherKind {
		l, err = r.get(ctx, r.Workload)
		if apierrors.IsNotFound(err) || err == nil && l.Meta.DeletionTimestamp != nil {
			return l, nil, errDeleted
		} else if err != nil {
			return l, nil, err
		}
		options.LabelSelector = metav1.FormatLabelSelector(l.selector)
	}
	err = kube.Each(ctx, r.cluster.Client.CoreV1().Pods(r.Namespace).List, options, func(pod *corev1.Pod) {
		if pod.DeletionTimestamp == nil && r.Owns(pod) {
			pods = append(pods, *pod)
		}
	})
	return l, pods, err
}

// annotations are to be set on a workload, apart from those that are nil, which are to be removed.
type annotations map[string]*string

// annotate is refused with a conflict if a resourceVersion is given, and the workload no longer has it.
func (r *restart) annotate(ctx context.Context, change annotations, resourceVersion string, dryRun ...string) (live, error) {
	type metadata struct {
		Annotations     annotations `json:"annotations"`
		ResourceVersion string      `json:"resourceVersion,omitempty"`
	}
	patch, err := json.Marshal(map[string]metadata{"metadata": {change, resourceVersion}})
	if err != nil {
		return live{}, err
	}
	options := &metav1.PatchOptions{FieldManager: audit.FieldManager, DryRun: dryRun}
	l, err := request(ctx, r.Workload, r.cluster.Client.AppsV1().RESTClient().Patch(types.MergePatchType).VersionedParams(options, scheme.ParameterCodec).Body(patch))
	if apierrors.IsNotFound(err) {
		return l, errDeleted
	}
	return l, err
}
