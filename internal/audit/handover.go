package audit

import (
	"fmt"
	"time"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/release"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/timers"
)

// HandoverScope says what must terminate before the handover component releases a Lease.
type HandoverScope string

// The scopes.
const (
	// HandoverOfContainer means that the Lease is released when the holder's container, or its Pod, terminates.
	HandoverOfContainer HandoverScope = "Container"
	// HandoverOfPod means that the Lease is released only when the whole Pod terminates, because more than one of
	// its containers could hold the Lease.
	HandoverOfPod HandoverScope = "Pod"
)

// longLease is the shortest lease duration for which the audit recommends the handover component.
const longLease = 30 * time.Second

// hasHandover reports whether the handover component is ready and releases Leases. If the caller may not list its
// Deployment, the component is assumed to be absent.
func (a auditor) hasHandover() bool {
	return a.Handover != nil && a.Handover.Status.ReadyReplicas > 0 && !a.Handover.IsDryRun()
}

// scopeIfOptedIn asks the handover's own rules what would have to terminate for a Lease to be released, if its Pod were
// opted in. It returns "" if they would keep the Lease either way.
func (a auditor) scopeIfOptedIn(l snapshot.Lease) HandoverScope {
	if l.Pod == nil || l.Lock != "" || l.HasRunOut || l.Holder.Certainty == holder.OfWorkload {
		return ""
	}
	c := a.CaseOf(l)
	switch {
	case c.Pod == nil:
		return ""
	case a.Namespace != "" && c.Naming() == holder.NodeName:
		// The Pods of other namespaces were not read, and some of them are sure to be on the same node.
		return ""
	case release.Judge(c.SupposeContainerEnded()) == "":
		return HandoverOfContainer
	case release.Judge(c.SupposePodEnded()) == "":
		return HandoverOfPod
	}
	return ""
}

// describeHandover fills in the handover fields of e. It reports whether the Lease is long, and could be released by
// the handover component but currently would not be.
func (a auditor) describeHandover(e *leader) (lacksHandover bool) {
	l := e.lease
	scope := a.scopeIfOptedIn(l)
	if scope == "" {
		return false
	}
	isServed := a.hasHandover() && a.Handover.Serves(l.Pod.Namespace)
	if !isServed || !a.CaseOf(l).Pod.IsOptedIn(a.Policies.OptIn(l.Pod.Namespace)) {
		return holder.DurationOf(l.Lease) >= longLease
	}
	e.Handover = scope
	if e.Takeover != nil {
		e.TakeoverWithHandover = new(timers.Seconds(e.program.Election.Guarantees(e.timers).Handover))
	}
	return false
}

func (a auditor) recommendHandover(withoutHandover int) string {
	if withoutHandover == 0 {
		return ""
	}
	way := "install the handover (deploy/components/handover, or handover.enabled in the chart), and opt their Pods in"
	if a.hasHandover() {
		way = "opt their Pods in to the handover, with a namespace's label or an annotation"
	}
	leaders := terminal.Count(withoutHandover, "leader") + " need"
	if withoutHandover == 1 {
		leaders += "s"
	}
	return fmt.Sprintf("%s over %s to fail over after a crash. For a takeover in seconds, %s.", leaders, timers.Format(longLease), way)
}
