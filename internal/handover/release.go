package handover

import (
	"context"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/release"
	"github.com/leasetune/leasetune/policy/dialect"
)

const (
	// probeInterval is the longest pause between two dry runs that show the API server to be in reach.
	probeInterval = time.Second
	// maxProbeDelay is how late the answer to such a dry run may be. A longer delay could also have held up a renewal.
	maxProbeDelay = time.Second
)

// cluster is what a releaser needs from the API server.
type cluster interface {
	// dialects returns the cluster's own dialects in front of the built-in ones.
	dialects() *dialect.Set
	isOptedIn(p *release.PodState) bool
	// listPodsWithSameName lists the Pods that may share one kind of name with a Pod. It reads from the API server,
	// not a cache.
	listPodsWithSameName(ctx context.Context, p *release.PodState, naming holder.Naming) ([]*release.PodState, error)
	// mayWrite reports whether a ServiceAccount may update or patch a Lease.
	mayWrite(ctx context.Context, account types.NamespacedName, lease *coordinationv1.Lease) (bool, error)
	// update fails with a conflict, in a dry run too, if the Lease has been written since its resourceVersion.
	update(ctx context.Context, lease *coordinationv1.Lease, dryRun ...string) error
}

// judgment is the result of considering a Lease. The holder is nil if no Pod that the Lease names seems to have
// terminated.
type judgment struct {
	holder  *release.PodState
	refusal release.Refusal
}

// releaser gathers the facts that release.Judge needs, and releases a Lease if they allow it.
type releaser struct {
	cluster  cluster
	pods     podMemory
	leases   leaseMemory
	isDryRun bool
}

// releaseIfSafe releases a Lease if every rule allows it. That takes as long as the Lease must be seen to be silent.
// If anyone writes the Lease meanwhile, it fails with a conflict. An error comes with a holder only if the release
// itself has failed.
func (r releaser) releaseIfSafe(ctx context.Context, held heldLease) (j judgment, err error) {
	for _, p := range r.pods.find(held.holderKeys) {
		if !p.SeemsEnded {
			continue
		}
		c := release.Case{
			Lease: held.lease, Neighbors: r.leases.neighborsOf(held.lease), Renewals: held.renewals,
			Pod: p, IsOptedIn: r.cluster.isOptedIn(p), Dialects: r.cluster.dialects(),
		}
		if !c.Concerns() {
			continue
		}
		why, err := r.judge(ctx, c)
		switch {
		case err != nil:
			return judgment{}, err
		case why == "" && r.isDryRun:
			return judgment{holder: p}, nil
		case why == "":
			return judgment{holder: p}, r.cluster.update(ctx, asReleased(held.lease))
		case slices.Index(release.Refusals(), why) > slices.Index(release.Refusals(), j.refusal):
			// If several Pods have the same name, report the refusal of the Pod that passed the most rules.
			j = judgment{holder: p, refusal: why}
		}
	}
	return j, nil
}

// judge applies the rules. It makes a request only once the case has passed every rule that comes before it.
func (r releaser) judge(ctx context.Context, c release.Case) (why release.Refusal, err error) {
	if why := release.Judge(c); why != release.PodMayNotUpdate {
		return why, nil
	}
	// The watch may lag, and not yet show another Pod with this identity. A list made after the Lease was read includes
	// every Pod that can have written the Lease, unless that Pod has been deleted. The list comes before the silence,
	// during which a StatefulSet may replace the holder by a Pod of the same name.
	if naming := c.Naming(); naming != holder.UniqueName {
		c.Others, err = r.cluster.listPodsWithSameName(ctx, c.Pod, naming)
		if err != nil {
			return "", err
		}
	}
	c.Others = append(c.Others, r.pods.find(c.KeysOfRivals())...)
	c.MayWrite = map[types.NamespacedName]bool{}
	for _, account := range c.ServiceAccounts() {
		c.MayWrite[account], err = r.cluster.mayWrite(ctx, account, c.Lease)
		if err != nil {
			return "", err
		}
	}
	if why := release.Judge(c); why != release.NotSeenSilent {
		return why, nil
	}
	c.Silence, err = r.observeSilence(ctx, c.Lease, c.NeededSilence())
	if err != nil {
		return "", err
	}
	return release.Judge(c), nil
}

// observeSilence returns for how long, up to the needed time, a Lease was not written although the API server would
// have accepted a write.
//
// A quiet watch does not show that, since a watch is just as quiet while the API server is away. So observeSilence
// repeats the release as a dry run. A dry run passes admission as a renewal does, reads the Lease from etcd, and fails
// if the Lease has been written. The observation ends early if an answer is late.
func (r releaser) observeSilence(ctx context.Context, lease *coordinationv1.Lease, needed time.Duration) (silence time.Duration, err error) {
	var firstAnswer time.Time
	for due := time.Now(); ; {
		if err := r.cluster.update(ctx, asReleased(lease), metav1.DryRunAll); err != nil {
			return 0, err
		}
		answered := time.Now()
		if answered.Sub(due) > maxProbeDelay {
			return silence, nil
		}
		if firstAnswer.IsZero() {
			firstAnswer = answered
		}
		// The API server read the Lease at some time between the request and its answer, so the silence is
		// counted from the first answer to the latest request.
		silence = due.Sub(firstAnswer)
		if silence >= needed {
			return silence, nil
		}
		pause := min(probeInterval, max(needed-answered.Sub(firstAnswer), 0))
		due = answered.Add(pause)
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// asReleased returns the same record as client-go's elector writes when it releases a Lease. It keeps the
// resourceVersion that was judged, so the API server rejects it if anyone has written the Lease since.
func asReleased(judged *coordinationv1.Lease) *coordinationv1.Lease {
	released, now := judged.DeepCopy(), metav1.NowMicro()
	released.Spec.HolderIdentity, released.Spec.LeaseDurationSeconds = new(""), new(int32(1))
	released.Spec.AcquireTime, released.Spec.RenewTime = &now, &now
	return released
}
