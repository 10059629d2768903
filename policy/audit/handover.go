package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/holder"
	"github.com/leasetune/leasetune/policy/internal/kube"
	"github.com/leasetune/leasetune/policy/timers"
)

// HandoverScope says at whose end the component handover releases a Lease.
type HandoverScope string

// The scopes.
const (
	// HandoverOfContainer is at the end of the holder's container, or of its Pod.
	HandoverOfContainer HandoverScope = "Container"
	// HandoverOfPod is only at the end of the whole Pod, since the container is not sure.
	HandoverOfPod HandoverScope = "Pod"
)

// longLease is the duration from which waiting out a Lease is worth avoiding.
const longLease = 30 * time.Second

// readHandover finds out whether the component is at work. Without the right to look, it is taken not to be.
func (s *scan) readHandover(ctx context.Context) error {
	h, err := kube.Cluster(s.Cluster).FindHandover(ctx)
	if h != nil && h.Status.ReadyReplicas > 0 && !h.IsDryRun() {
		s.handover = h
	}
	if kube.LacksPermission(err) {
		return nil
	}
	return err
}

// possibleScope returns the scope that a Lease would have if its Pod were opted in, or "" if it would have none.
func possibleScope(l tiedLease) HandoverScope {
	switch {
	case l.candidate == nil || l.hasRunOut || l.workload.Kind == StaticPod || holder.IsCoordinated(l.Lease):
		return ""
	case l.holder.Certainty == holder.OfContainer && !l.holder.IsInferred:
		return HandoverOfContainer
	case l.holder.Certainty == holder.OfWorkload:
		return ""
	}
	return HandoverOfPod
}

// describeHandover says which takeover applies. It reports whether the Lease is long, and lacks a handover that it could have.
func (s *scan) describeHandover(e *Election, l tiedLease) (isWanting bool) {
	scope := possibleScope(l)
	if scope == "" {
		return false
	}
	if s.handover == nil || !s.handover.Serves(l.pod.Namespace) || !inject.IsOptedIn(l.pod.Annotations, s.policies.For(l.pod.Namespace).OptedIn) {
		return holder.DurationOf(l.Lease) >= longLease
	}
	e.Handover = scope
	if triple, isKnown := e.Timers.Triple(); isKnown {
		e.TakeoverWithHandover = new(timers.Seconds(triple.Guarantees().Handover()))
	}
	return false
}

func (s *scan) recommendHandover(wanting int) string {
	if wanting == 0 {
		return ""
	}
	way := "run deploy/components/handover, and opt their Pods in"
	if s.handover != nil {
		way = "opt their Pods in to the handover, with a namespace's label or an annotation"
	}
	return fmt.Sprintf("Leases of %s or more that a successor must wait out after a crash: %d. For a takeover in seconds, %s.", timers.Format(longLease), wanting, way)
}
