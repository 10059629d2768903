package snapshot

import (
	"cmp"
	"strings"
)

// Notes says what the snapshot lacks of the leaders, and how that affects a report.
func (s *Snapshot) Notes() (notes []string) {
	ifForbidden := func(part Part, consequence string) {
		notes = AppendRefusal(notes, consequence, s.Forbidden[part])
	}
	ifForbidden(Policies, "Policies, your own dialects and the labels of namespaces may be left out")
	if s.Policies.Note != "" {
		notes = append(notes, s.Policies.Note)
	}
	ifForbidden(Owners, "What manages a workload is not known, so a fix may not suit it")
	ifForbidden(SystemLeases, "Leases in kube-system are left out")
	ifForbidden(Locks, "Leaders that lock a ConfigMap or an Endpoints object may be left out")
	ifForbidden(Pods, "No holder is known, so each Lease is judged by its duration alone")
	ifForbidden(Writers, "A Pod whose Lease is in another namespace may not be taken for its holder")
	ifForbidden(Priorities, "Whether renewals share a priority level with other requests was not checked")
	ifForbidden(Webhooks, "Admission webhooks that intercept Leases may be left out")
	ifForbidden(NamespaceLabels, "A webhook is taken to select every namespace")
	return AppendRefusal(notes, "The record of outages is left out", cmp.Or(s.Forbidden[Outages], s.recordFault))
}

// AppendWhyMissed adds a note if the policy lists one of the namespaces, and the webhook is not called for its Pods.
func (s *Snapshot) AppendWhyMissed(notes, namespaces []string) []string {
	if why := s.Reach.WhyMissed(s.Policies, namespaces); why != "" {
		return append(notes, "Some Pods get no timers: "+why)
	}
	return notes
}

// AppendRefusal adds a note of one line that says what follows from a refusal, unless the refusal is nil.
func AppendRefusal(notes []string, consequence string, refusal error) []string {
	if refusal == nil {
		return notes
	}
	return append(notes, consequence+": "+strings.ReplaceAll(refusal.Error(), "\n", "; "))
}
