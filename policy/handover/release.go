package handover

import (
	"context"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/holder"
)

// cluster is what a releaser needs from the API server.
type cluster interface {
	// isOptedIn reports whether a Pod is opted in.
	isOptedIn(p *pod) bool
	// listNamesakes lists the Pods that may write the same holder identity as a suspect. It reads from the API server,
	// not a cache.
	listNamesakes(ctx context.Context, s suspect) ([]*pod, error)
	// mayUpdate reports whether a Pod's ServiceAccount may update a Lease.
	mayUpdate(ctx context.Context, p *pod, lease *coordinationv1.Lease) (bool, error)
	update(ctx context.Context, lease *coordinationv1.Lease) error
}

// outcome is the result of considering a Lease. The holder is nil if no Pod that the Lease names seems to have
// terminated.
type outcome struct {
	holder  *pod
	refusal refusal
}

// releaser releases the Leases of holders that have ended.
type releaser struct {
	cluster  cluster
	memory   *memory
	isDryRun bool
}

func isHeld(lease *coordinationv1.Lease) bool {
	return holder.IdentityOf(lease) != "" && holder.IsElection(lease)
}

// releaseIfSafe releases a Lease if every rule allows it. If the record is out of date, the update fails with a
// conflict.
func (r releaser) releaseIfSafe(ctx context.Context, rec record) (o outcome, err error) {
	if !isHeld(rec.Lease) {
		return outcome{}, nil
	}
	known := r.memory.find(holder.KeysOf(rec.Lease, dialect.Builtin()))
	for _, p := range known {
		if !p.seemsEnded {
			continue
		}
		s := rec.suspect(p)
		if s.tie.Certainty == holder.OfNothing || s.tie.IsGone {
			continue
		}
		why, err := r.check(ctx, rec, s, known)
		if err != nil {
			return outcome{}, err
		}
		if why == "" {
			return outcome{holder: p}, r.release(ctx, rec.Lease)
		}
		// If several Pods have the same name, report the refusal of the Pod that passed the most rules.
		if slices.Index(refusals, why) > slices.Index(refusals, o.refusal) {
			o = outcome{p, why}
		}
	}
	return o, nil
}

// check applies the rules to a suspect, starting with the rules that need no request.
func (r releaser) check(ctx context.Context, rec record, s suspect, known []*pod) (refusal, error) {
	if !r.cluster.isOptedIn(s.pod) {
		return notOptedIn, nil
	}
	if why := rec.judge(s); why != "" {
		return why, nil
	}
	// The watch may lag, and not yet show another Pod with this identity. A list made after the record was read
	// includes every Pod that can have written the record, unless that Pod has been deleted.
	if s.tie.Naming != holder.UniqueName {
		present, err := r.cluster.listNamesakes(ctx, s)
		if err != nil {
			return "", err
		}
		known = slices.Concat(present, known)
	}
	for _, rival := range rec.rivals(s, known) {
		// A rival that the identity names always blocks the release. Any other rival blocks it if the rival's
		// ServiceAccount may update the Lease.
		if rival.isNamed() {
			return mayBeAnothers, nil
		}
		if may, err := r.mayUpdate(ctx, rival.pod, rec.Lease); err != nil || may {
			return mayBeAnothers, err
		}
	}
	if may, err := r.mayUpdate(ctx, s.pod, rec.Lease); err != nil || !may {
		return notItsPermission, err
	}
	return "", nil
}

func (r releaser) mayUpdate(ctx context.Context, p *pod, lease *coordinationv1.Lease) (bool, error) {
	if p.serviceAccount == "" {
		return false, nil
	}
	return r.cluster.mayUpdate(ctx, p, lease)
}

// release writes the same record as client-go's elector does when it releases a Lease. The update keeps the
// resourceVersion that was judged, so the API server rejects it if anyone has written the Lease since.
func (r releaser) release(ctx context.Context, judged *coordinationv1.Lease) error {
	if r.isDryRun {
		return nil
	}
	released, now := judged.DeepCopy(), metav1.NowMicro()
	released.Spec.HolderIdentity, released.Spec.LeaseDurationSeconds = new(""), new(int32(1))
	released.Spec.AcquireTime, released.Spec.RenewTime = &now, &now
	return r.cluster.update(ctx, released)
}
