package audit

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/leasetune/leasetune/internal/outages"
	"github.com/leasetune/leasetune/internal/snapshot"
)

// addOutages copies the record into the report. The report of one namespace keeps only the leaders of that namespace, and those
// whose Leases it lists.
func (r *Report) addOutages(s *snapshot.Snapshot) {
	r.Outages = slices.Clone(s.Outages)
	if s.Namespace == "" {
		return
	}
	listed := sets.Set[types.NamespacedName]{}
	for _, e := range r.Elections {
		listed.Insert(types.NamespacedName{Namespace: e.Namespace, Name: e.Name})
	}
	if slices.ContainsFunc(r.Outages, func(o outages.Outage) bool { return o.Omitted != nil }) {
		r.Notes = append(r.Notes, "The record of outages has no room for the name of every leader, so only an audit with -A counts them all")
	}
	for i, o := range r.Outages {
		r.Outages[i].Omitted = nil
		r.Outages[i].Leaders = slices.DeleteFunc(slices.Clone(o.Leaders), func(l outages.Leader) bool {
			return l.Namespace != s.Namespace && !listed.Has(types.NamespacedName{Namespace: l.Namespace, Name: l.Name})
		})
	}
}
