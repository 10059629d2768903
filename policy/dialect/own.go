package dialect

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

// OverDefaults returns each of a program's defaults, with the timers of its spec written over them. It leaves out the
// triples with which no elector would start.
func OverDefaults(written timers.Values, defaults []timers.Triple) (possible []timers.Triple) {
	if triple, isWhole := written.Triple(); isWhole {
		defaults = []timers.Triple{triple}
	}
	for _, t := range defaults {
		if len(written) > 0 {
			values := t.Values()
			maps.Copy(values, written)
			t, _ = values.Triple()
		}
		if t.CanElect() && !slices.Contains(possible, t) {
			possible = append(possible, t)
		}
	}
	return possible
}

// OwnTimers returns the timers that the program in a container runs with, if its spec has those that are written.
//
// The dialect's defaults are certain only for its own images and versions. Otherwise they, or the catalog's, or the usual
// 15s/10s/2s where the spec has some timers, only say what the program may have, and must not be given less than.
func (d *Dialect) OwnTimers(c *corev1.Container, written timers.Values) election.Own {
	_, isWhole := written.Triple()
	defaults := d.election.Defaults
	isKnown := isWhole || (defaults != nil && d.lists(c.Image) && d.Describes(c.Image))
	if defaults == nil && !isWhole {
		if listed := d.catalogEntryFor(c); listed != nil {
			defaults = listed.election.Defaults
		}
		if usual, _ := timers.Preset("kubernetes"); defaults == nil && slices.ContainsFunc(timers.TripleNames(), written.Has) {
			defaults = []timers.Triple{usual}
		}
	}
	if !isKnown {
		defaults = leavingRoomFor(written, defaults)
	}
	possible := OverDefaults(written, defaults)
	if possible == nil {
		return election.Own{}
	}
	slices.SortFunc(possible, func(a, b timers.Triple) int {
		return cmp.Or(cmp.Compare(a.Renew, b.Renew), cmp.Compare(a.Lease, b.Lease))
	})
	own := election.Own{Longest: possible[len(possible)-1]}
	if isKnown {
		own.Shortest = possible[0]
	}
	return own
}

// leavingRoomFor lengthens guessed defaults that are too short for the timers of a spec. The program starts with those
// timers, so its real defaults are longer than the guess.
func leavingRoomFor(written timers.Values, guesses []timers.Triple) (lengthened []timers.Triple) {
	for _, t := range guesses {
		t.Renew = max(t.Renew, timers.MaxJitter(written[timers.RetryPeriod]).Truncate(time.Second)+time.Second)
		t.Lease = max(t.Lease, cmp.Or(written[timers.RenewDeadline], t.Renew)+time.Second)
		lengthened = append(lengthened, t)
	}
	return lengthened
}
