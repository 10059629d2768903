// Package timers holds the durations that leasetune sets, and the rules that they must meet.
package timers

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/leasetune/leasetune/policy/text"
)

// Name names a timer: one of the leader-election triple, or any other that a dialect maps.
type Name string

// The leader-election triple.
const (
	LeaseDuration Name = "leaseDuration"
	RenewDeadline Name = "renewDeadline"
	RetryPeriod   Name = "retryPeriod"
)

// RegistrationTTL is how long a new node may take to join the cluster.
const RegistrationTTL Name = "registrationTTL"

// DeadConnection is how soon client-go drops a connection to the API server on which nothing arrives.
const DeadConnection Name = "deadConnection"

// TripleNames returns the names of the leader-election timers, longest timer first.
func TripleNames() []Name {
	return []Name{LeaseDuration, RenewDeadline, RetryPeriod}
}

// InTriple reports whether n is a leader-election timer.
func (n Name) InTriple() bool {
	return n == LeaseDuration || n == RenewDeadline || n == RetryPeriod
}

var namePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,62}$`)

// Validate refuses a name that could not be part of a policy key, or that is one of the triple in the wrong case.
func (n Name) Validate() error {
	if !namePattern.MatchString(string(n)) {
		return fmt.Errorf("%s is not a timer's name; write letters, digits and dashes, such as registrationTTL", text.Quote(string(n)))
	}
	for _, name := range TripleNames() {
		if n != name && strings.EqualFold(string(n), string(name)) {
			return fmt.Errorf("%q is in the wrong case; write %s", n, name)
		}
	}
	return nil
}

// Values maps each timer to its duration. In JSON each duration is a string, as Format writes it.
type Values map[Name]time.Duration

// Has reports whether the timer is among the values.
func (v Values) Has(name Name) bool {
	_, ok := v[name]
	return ok
}

// OnlyTriple returns the leader-election timers among the values, in a new map.
func (v Values) OnlyTriple() Values {
	return v.filtered(true)
}

// WithoutTriple returns the other timers, in a new map.
func (v Values) WithoutTriple() Values {
	return v.filtered(false)
}

func (v Values) filtered(inTriple bool) Values {
	kept := Values{}
	for name, d := range v {
		if name.InTriple() == inTriple {
			kept[name] = d
		}
	}
	return kept
}

// MarshalJSON implements json.Marshaler. A valid name needs no escaping, and each Pod's status holds several Values.
func (v Values) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, 80), '{')
	for i, name := range slices.Sorted(maps.Keys(v)) {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, `"`+string(name)+`":"`+Format(v[name])+`"`...)
	}
	return append(out, '}'), nil
}

// UnmarshalJSON implements json.Unmarshaler. It refuses a name that is not valid, and takes any duration.
func (v *Values) UnmarshalJSON(data []byte) error {
	var formatted map[Name]string
	if err := json.Unmarshal(data, &formatted); err != nil {
		return err
	}
	*v = make(Values, len(formatted))
	for name, value := range formatted {
		d, err := time.ParseDuration(value)
		if err = errors.Join(err, name.Validate()); err != nil {
			return err
		}
		(*v)[name] = d
	}
	return nil
}

// Triple is a full set of leader-election timers.
type Triple struct {
	Lease, Renew, Retry time.Duration
}

// Triple returns the leader-election timers in v, and whether all three are there.
func (v Values) Triple() (Triple, bool) {
	lease, hasLease := v[LeaseDuration]
	renew, hasRenew := v[RenewDeadline]
	retry, hasRetry := v[RetryPeriod]
	return Triple{Lease: lease, Renew: renew, Retry: retry}, hasLease && hasRenew && hasRetry
}

// Values returns the triple by name, in a new map.
func (t Triple) Values() Values {
	return Values{LeaseDuration: t.Lease, RenewDeadline: t.Renew, RetryPeriod: t.Retry}
}

// IsZero reports whether the triple holds no timers.
func (t Triple) IsZero() bool {
	return t == Triple{}
}

// String writes the triple as 137s/107s/26s.
func (t Triple) String() string {
	return Format(t.Lease) + "/" + Format(t.Renew) + "/" + Format(t.Retry)
}

// ParseTriple reads a triple as String writes it. It returns the timers that it could read, and everything that is wrong
// with the triple. The Values are nil if the text does not have three parts.
func ParseTriple(written string) (Values, []Violation) {
	parts := strings.Split(written, "/")
	if len(parts) != len(TripleNames()) {
		return nil, nil
	}
	values := Values{}
	var unreadable []Violation
	for i, name := range TripleNames() {
		if d, err := Parse(parts[i]); err != nil {
			unreadable = append(unreadable, Violation{Timer: name, Message: err.Error()})
		} else {
			values[name] = d
		}
	}
	return values, append(unreadable, values.Validate()...)
}
