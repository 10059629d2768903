package audit

import (
	"strings"

	"github.com/leasetune/leasetune/internal/snapshot"
)

// notesOf says what a snapshot lacks, and how that affects the report.
func notesOf(s *snapshot.Snapshot) (notes []string) {
	ifForbidden := func(part snapshot.Part, consequence string) {
		notes = appendRefusal(notes, consequence, s.Forbidden[part])
	}
	ifForbidden(snapshot.Policies, "Policies, your own dialects and the labels of namespaces may be left out")
	if s.Policies.Note != "" {
		notes = append(notes, s.Policies.Note)
	}
	ifForbidden(snapshot.Owners, "What manages a workload is not known, so a fix may not suit it")
	ifForbidden(snapshot.SystemLeases, "Leases in kube-system are left out")
	ifForbidden(snapshot.Locks, "Leaders that lock a ConfigMap or an Endpoints object may be left out")
	ifForbidden(snapshot.Pods, "No holder is known, so each Lease is judged by its duration alone")
	ifForbidden(snapshot.Writers, "A Pod whose Lease is in another namespace may not be taken for its holder")
	ifForbidden(snapshot.Priorities, "Whether renewals share a priority level with other requests was not checked")
	ifForbidden(snapshot.Webhooks, "Admission webhooks that intercept Leases may be left out")
	ifForbidden(snapshot.NamespaceLabels, "A webhook is taken to select every namespace")
	return notes
}

func appendWhyMissed(notes []string, why string) []string {
	if why == "" {
		return notes
	}
	return append(notes, "Some Pods get no timers: "+why)
}

// appendRefusal adds a note of one line that says what follows from a refusal, unless that is nil.
func appendRefusal(notes []string, consequence string, refusal error) []string {
	if refusal == nil {
		return notes
	}
	return append(notes, consequence+": "+strings.ReplaceAll(refusal.Error(), "\n", "; "))
}
