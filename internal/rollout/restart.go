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
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/inject"
)

var (
	errUndone        = obstacle{errors.New("its owner undoes the revision that would restart it; run leasetune rollout with --evict")}
	errPolicyChanged = failure{errors.New("its policy has changed since the rollout began; run leasetune rollout again")}
	errDeleted       = failure{errors.New("it has been deleted")}
	errInterrupted   = errors.New("the rollout was interrupted; run leasetune rollout again to carry on")
)

// obstacle is an error that prevents the restart of one workload before any harm is done, so the run continues with the
// next workload.
type obstacle struct{ error }

func isObstacle(err error) bool {
	return errors.As(err, &obstacle{})
}

// restart is one step of a plan, as it runs.
type restart struct {
	*Plan
	*Step
	Options
	// live is the workload as it was last read.
	live   liveWorkload
	record restartRecord
	// oldPods are the Pods that the workload had when it was restarted. It is nil if an earlier run began the restart.
	oldPods    []types.UID
	isEvicting bool
	// hasRestarted stays unset if the workload turns out to have the policy's timers already.
	hasRestarted bool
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

// run restarts the workload, with a new revision where that works, and else by eviction.
func (r *restart) run(ctx context.Context) error {
	if err := r.checkPolicies(ctx); err != nil {
		return err
	}
	if r.needsEviction {
		return r.evictAll(ctx)
	}
	// A conflict may mean that another run has just begun the same restart. Reading the workload again shows whether it
	// has.
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return r.beginUnlessBegun(ctx) })
	if err == nil && r.hasRestarted {
		err = r.finish(ctx)
	}
	if errors.Is(err, errUndone) && r.mayEvict {
		r.Progress(r.Workload, "its owner undoes the revision")
		return r.evictAll(ctx)
	}
	return err
}

// beginUnlessBegun reads the workload again, since the plan may be out of date, and begins a restart if one is needed.
func (r *restart) beginUnlessBegun(ctx context.Context) error {
	if err := r.read(ctx); err != nil {
		return err
	}
	isBegun := kube.IsRestarting(r.live.Meta)
	r.record = restartRecord{}
	if isBegun {
		// An annotation that cannot be parsed still shows that a restart was begun.
		_ = json.Unmarshal([]byte(r.live.Meta.Annotations[inject.RolloutKey]), &r.record)
	}
	isNeeded, err := needsRevision(r.live, isBegun, r.record.Timers == r.digest())
	r.hasRestarted = isNeeded || isBegun
	if err != nil || !r.hasRestarted {
		return err
	}
	if !isNeeded {
		r.Progress(r.Workload, "carrying on with its restart")
		return nil
	}
	err = r.begin(ctx)
	if refused, ok := errors.AsType[obstacle](err); ok && isBegun && !errors.Is(err, errUndone) {
		// The earlier restart may have left the workload broken, so the obstacle becomes a failure, which halts the
		// run.
		return refused.error
	}
	return err
}

// needsRevision decides whether to give a workload a new revision. isBegun says that an earlier restart has yet to
// succeed, and hasSameTimers that this earlier restart applies the timers that are wanted now.
func needsRevision(live liveWorkload, isBegun, hasSameTimers bool) (bool, error) {
	switch {
	case live.obstacle != "" && isBegun:
		return false, fmt.Errorf("its restart has not succeeded, and %s; to give up on it, remove its annotation %s", live.obstacle, inject.RolloutKey)
	case live.obstacle != "":
		return false, obstacle{errors.New(live.obstacle)}
	case hasSameTimers && live.pendingUpdate() != "":
		return false, nil
	}
	return !live.InStep() || slices.ContainsFunc(live.pods, live.isBehind), nil
}

// begin changes the workload's revision, once a dry run has shown that the new Pods will get their timers.
func (r *restart) begin(ctx context.Context) error {
	r.record.Timers = r.digest()
	r.record.Revision = newRevision()
	r.noteLeases()
	encoded, err := json.Marshal(r.record)
	if err != nil {
		return err
	}
	change := annotations{inject.RevisionKey: r.record.Revision, inject.RolloutKey: string(encoded)}
	if err := r.proveRevision(ctx, change); err != nil {
		return err
	}
	if _, err := r.annotate(ctx, change, r.live.Meta.ResourceVersion); err != nil {
		return err
	}
	if r.live.warning == "" {
		r.Progress(r.Workload, "restarting")
	} else {
		r.Progress(r.Workload, "restarting; "+r.live.warning)
	}
	r.oldPods = uidsOf(r.live.pods)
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
	err := r.awaitNewPods(ctx, func() (string, error) { return pendingRollout(r.live, r.record.Revision) })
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
