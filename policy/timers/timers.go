// Package timers holds the durations that leasetune sets, and the rules that they must meet.
package timers

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/leasetune/leasetune/policy/internal/text"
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

// MarshalJSON implements json.Marshaler.
func (v Values) MarshalJSON() ([]byte, error) {
	formatted := make(map[Name]string, len(v))
	for name, d := range v {
		formatted[name] = Format(d)
	}
	return json.Marshal(formatted)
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
