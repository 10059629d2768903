package handover

import (
	"context"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/internal/holder"
)

// cluster is what a release asks of the API server.
type cluster interface {
	// asks reports whether a Pod is opted in.
	asks(p *pod) bool
	// podsLike lists, as they are now, the Pods that may write the same identity as a suspect.
	podsLike(ctx context.Context, s suspect) ([]*pod, error)
	// mayUpdate reports whether a Pod's ServiceAccount may update a Lease.
	mayUpdate(ctx context.Context, p *pod, lease *coordinationv1.Lease) (bool, error)
	update(ctx context.Context, lease *coordinationv1.Lease) error
}

// outcome is what came of looking at a Lease. Its holder is nil where no Pod that it names seems to have ended.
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

// consider releases a Lease if every rule allows it. The record may be out of date, and then the update is refused.
func (r releaser) consider(ctx context.Context, rec record) (o outcome, err error) {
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
		// Among several Pods of one name, the one that got furthest says the most.
		if slices.Index(refusals, why) > slices.Index(refusals, o.refusal) {
			o = outcome{p, why}
		}
	}
	return o, nil
}

// check applies the rules, those first that need no request.
func (r releaser) check(ctx context.Context, rec record, s suspect, known []*pod) (refusal, error) {
	if !r.cluster.asks(s.pod) {
		return notOptedIn, nil
	}
	if why := rec.judge(s); why != "" {
		return why, nil
	}
	// The watch may be late, and not yet show another Pod with this identity. A list that is made after the record was
	// read has each Pod that can have written it, unless that is gone.
	if s.tie.Naming != holder.UniqueName {
		present, err := r.cluster.podsLike(ctx, s)
		if err != nil {
			return "", err
		}
		known = slices.Concat(present, known)
	}
	for _, rival := range rec.rivals(s, known) {
		// A rival that nothing ties to the Lease is ruled out only by having no right to write it.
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

// release writes what client-go's elector does. The resourceVersion stays the one that was judged, so the API server
// refuses the update if anyone has written the Lease since.
func (r releaser) release(ctx context.Context, judged *coordinationv1.Lease) error {
	if r.isDryRun {
		return nil
	}
	released, now := judged.DeepCopy(), metav1.NowMicro()
	released.Spec.HolderIdentity, released.Spec.LeaseDurationSeconds = new(""), new(int32(1))
	released.Spec.AcquireTime, released.Spec.RenewTime = &now, &now
	return r.cluster.update(ctx, released)
}
