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

// HandoverScope says what must terminate before the handover component releases a Lease.
type HandoverScope string

// The scopes.
const (
	// HandoverOfContainer means that the Lease is released when the holder's container, or its Pod, terminates.
	HandoverOfContainer HandoverScope = "Container"
	// HandoverOfPod means that the Lease is released only when the whole Pod terminates, because it is not certain
	// which container holds the Lease.
	HandoverOfPod HandoverScope = "Pod"
)

// longLease is the shortest lease duration for which the audit recommends the handover component.
const longLease = 30 * time.Second

// readHandover finds out whether the handover component is ready and releases Leases. If the caller may not list its
// Deployment, the component is assumed to be absent.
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

// describeHandover fills in the handover fields of e. It reports whether the Lease is long, and could be released by
// the handover component but currently would not be.
func (s *scan) describeHandover(e *Election, l tiedLease) (lacksHandover bool) {
	scope := possibleScope(l)
	if scope == "" {
		return false
	}
	isServed := s.handover != nil && s.handover.Serves(l.pod.Namespace)
	if !isServed || !inject.IsOptedIn(l.pod.Annotations, s.policies.For(l.pod.Namespace).OptedIn) {
		return holder.DurationOf(l.Lease) >= longLease
	}
	e.Handover = scope
	if triple, isKnown := e.Timers.Triple(); isKnown {
		e.TakeoverWithHandover = new(timers.Seconds(triple.Guarantees().Handover()))
	}
	return false
}

func (s *scan) recommendHandover(withoutHandover int) string {
	if withoutHandover == 0 {
		return ""
	}
	way := "install the handover (deploy/components/handover, or handover.enabled in the chart), and opt their Pods in"
	if s.handover != nil {
		way = "opt their Pods in to the handover, with a namespace's label or an annotation"
	}
	return fmt.Sprintf("Leases of %s or more that a successor must wait out after a crash: %d. For a takeover in seconds, %s.", timers.Format(longLease), withoutHandover, way)
}
