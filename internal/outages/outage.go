// Package outages is the record of real outages: what an entry says, and how the entries are kept in a ConfigMap.
// Package recorder writes the record, and an audit shows it.
package outages

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/timers"
)

// Outcome is what became of a leader in a real outage.
type Outcome string

const (
	// Lost means that the leader's container ended, or its Lease changed hands or was not renewed again.
	Lost Outcome = "Lost"
	// Saved means that the leader survived with timers from leasetune, and its own timers were sure to end it.
	Saved Outcome = "Saved"
	// Survived means that the leader still leads, and nothing proves that leasetune was the reason.
	Survived Outcome = "Survived"
)

// Outcomes returns all outcomes in the order of an outage's leaders.
func Outcomes() []Outcome {
	return []Outcome{Lost, Saved, Survived}
}

// Outage is a time in which the API server was away, or in which several leaders could not renew their Leases.
type Outage struct {
	// Start is when the outage began, by the controller's clock.
	Start time.Time `json:"start"`
	// End is when the outage was over.
	End time.Time `json:"end"`
	// Leaders are those that led when the outage began. The lost leaders come first, and then the saved ones.
	Leaders []Leader `json:"leaders"`
	// Omitted counts, by outcome, the leaders whose names did not fit into the record.
	Omitted map[Outcome]int `json:"omitted,omitempty"`
}

// Leader is the holder of one Lease in an outage.
type Leader struct {
	Namespace string `json:"namespace"`
	// Name is the Lease's name.
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// RenewedAfter is the number of seconds from the start of the outage until the leader, or its successor, renewed the Lease again.
	// It is absent if the controller did not see that renewal.
	RenewedAfter int `json:"renewedAfterSeconds,omitempty"`
	// OwnLimit is set for a saved leader. It is the shortest outage, in seconds, that was sure to end the leader with its own timers.
	OwnLimit int `json:"ownLimitSeconds,omitempty"`
}

func (l Leader) String() string {
	return l.Namespace + "/" + l.Name
}

// New returns an outage with its times in whole seconds, and its leaders in order.
func New(start, end time.Time, leaders []Leader) Outage {
	slices.SortFunc(leaders, func(a, b Leader) int {
		return cmp.Or(cmp.Compare(slices.Index(Outcomes(), a.Outcome), slices.Index(Outcomes(), b.Outcome)), cmp.Compare(a.String(), b.String()))
	})
	return Outage{Start: start.UTC().Round(time.Second), End: end.UTC().Round(time.Second), Leaders: append([]Leader{}, leaders...)}
}

// Length returns how long the outage lasted.
func (o Outage) Length() timers.Seconds {
	return timers.Seconds(o.End.Sub(o.Start))
}

// Count returns how many leaders had an outcome, whether or not the record names them.
func (o Outage) Count(outcome Outcome) int {
	count := o.Omitted[outcome]
	for _, l := range o.Leaders {
		if l.Outcome == outcome {
			count++
		}
	}
	return count
}

// String says when the outage was, and what became of the leaders.
func (o Outage) String() string {
	lost, saved, survived := o.Count(Lost), o.Count(Saved), o.Count(Survived)
	text := fmt.Sprintf("An outage began at %s and lasted %s. It ended %d of %s, and leasetune saved %d.",
		o.Start.Format("2006-01-02 15:04:05 MST"), o.Length(), lost, terminal.Count(lost+saved+survived, "leader"), saved)
	if survived > 0 {
		text += fmt.Sprintf(" The other %d survived.", survived)
	}
	return text
}
