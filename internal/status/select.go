package status

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/internal/workload"
)

// Select returns the part of a status about the workloads that match the selector and, if names are given, have one of
// the names. Names have the format of Workload.String. A name that no workload has is an error.
func (s *Status) Select(names []string, selector labels.Selector) (*Status, error) {
	for _, name := range names {
		exists := false
		for w := range s.labels {
			exists = exists || w.String() == name
		}
		if !exists {
			return nil, fmt.Errorf("there is no %q here; name a workload as leasetune status does, and its namespace with -n", name)
		}
	}
	isLeftOut := func(w workload.Workload) bool {
		matchesNames := len(names) == 0 || slices.Contains(names, w.String())
		return !matchesNames || !selector.Matches(s.labels[w])
	}
	part := *s
	part.Rows = slices.DeleteFunc(slices.Clone(s.Rows), func(r *Row) bool { return isLeftOut(r.Workload) })
	part.Changes = slices.DeleteFunc(slices.Clone(s.Changes), func(c Change) bool { return isLeftOut(c.Workload) })
	part.Restarting = slices.DeleteFunc(slices.Clone(s.Restarting), isLeftOut)
	return &part, nil
}
