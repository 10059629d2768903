package timers

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/leasetune/leasetune/policy/text"
)

var bareNumber = regexp.MustCompile(`^[1-9][0-9]{0,4}(\.[0-9]{1,3})?$`)

// Parse reads a positive Go duration of at most 24 hours, forgiving space and quotes around it.
// The error has no subject: the caller puts the name of the key in front of it.
func Parse(value string) (time.Duration, error) {
	value = text.Clean(value)
	d, err := time.ParseDuration(value)
	switch {
	case value == "":
		return 0, errors.New("is empty; write a duration such as 60s")
	case bareNumber.MatchString(value) && isAllowed(value+"s"):
		return 0, fmt.Errorf("%s has no unit; write %ss", text.Quote(value), value)
	case err != nil:
		return 0, fmt.Errorf("%s is not a duration; write %s", text.Quote(value), respell(value))
	case d <= 0:
		return 0, fmt.Errorf("%s is not positive; write a duration such as 60s", text.Quote(value))
	case d > Longest:
		return 0, fmt.Errorf("%s is over 24h; lower it", text.Quote(value))
	}
	return d, nil
}

// isAllowed reports whether Parse would accept a value that an error is about to suggest.
func isAllowed(suggestion string) bool {
	d, err := time.ParseDuration(suggestion)
	return err == nil && d > 0 && d <= Longest
}

// respell suggests the duration that value resembles. It is only ever a suggestion: 1M may have meant a month.
func respell(value string) string {
	plain := strings.ToLower(strings.ReplaceAll(text.Clip(value), " ", ""))
	if isAllowed(plain) {
		return plain
	}
	return "a number and a unit (ms, s, m or h), such as 60s"
}

// Format writes a duration in seconds (68.5s, where Go would write 1m8.5s), or one under a second as Go does.
func Format(d time.Duration) string {
	if d != 0 && d.Abs() < time.Second {
		return d.String()
	}
	return Seconds(d).String()
}

// Seconds is a duration that is always written in seconds, so that figures can be compared at a glance.
// In JSON it is a number.
type Seconds time.Duration

// MarshalJSON implements json.Marshaler.
func (s Seconds) MarshalJSON() ([]byte, error) {
	exact := strconv.FormatFloat(time.Duration(s).Seconds(), 'f', 9, 64)
	return []byte(strings.TrimSuffix(strings.TrimRight(exact, "0"), ".")), nil
}

// String returns the number with its unit, as in 0.5s.
func (s Seconds) String() string {
	if d := time.Duration(s); d%time.Second == 0 {
		return strconv.FormatInt(int64(d/time.Second), 10) + "s"
	}
	number, _ := s.MarshalJSON()
	return string(number) + "s"
}

// RoundUp returns the least multiple of unit that is at least d.
func RoundUp(d, unit time.Duration) time.Duration {
	return (d + unit - 1).Truncate(unit)
}
