package detect

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

// family groups the flags that look like timers and share a prefix. Such flags configure the same mechanism.
type family map[timers.Name][]helpFlag

var (
	// timerEndings match the end of a flag's plain name, in this order. What comes before is its prefix.
	timerEndings = []struct {
		timer  timers.Name
		ending *regexp.Regexp
	}{
		{timers.RenewDeadline, regexp.MustCompile(`(lease)?renew(al)?(deadline|duration)?$`)},
		{timers.RetryPeriod, regexp.MustCompile(`(lease)?retry(period|interval|duration)?$`)},
		{timers.LeaseDuration, regexp.MustCompile(`(lease(duration|ttl)?|duration|ttl)$`)},
	}
	punctuation = regexp.MustCompile(`[-_.]`)
	unitEnding  = regexp.MustCompile(`(seconds|secs|milliseconds|millis|ms)$`)

	electionPrefix = regexp.MustCompile(`(leader|leadership|elect|election)$`)
	aboutElection  = regexp.MustCompile(`(?i)leader|\belect|acting master`)
	aboutTime      = regexp.MustCompile(`(?i)duration|deadline|period|ttl`)
	deprecated     = regexp.MustCompile(`(?i:^\W*deprecated)|\bDEPRECATED\b`)

	statedDefault = regexp.MustCompile(`\(default "?([^\s")]+)"?\)`)
	number        = regexp.MustCompile(`^(u?int\d*|float\d*|\d+)$`)
	inMillis      = regexp.MustCompile(`(?i)milli|\bms\b|[a-z](?-i:Ms\b)`)
	inSeconds     = regexp.MustCompile(`(?i)\bsec(ond)?s\b|[a-z](?-i:Sec(ond)?s\b)`)
	inOtherUnits  = regexp.MustCompile(`(?i)minute|hour|micro|nano`)
)

// plainName returns the flag's name in lower case, without its punctuation or a unit.
func (f helpFlag) plainName() string {
	return unitEnding.ReplaceAllString(punctuation.ReplaceAllString(strings.ToLower(f.name), ""), "")
}

// elections returns the families that configure a leader election, in the order of the help. Programs also lease
// addresses, renew certificates and retry requests. So a flag's prefix must mention an election, unless the flag has no
// prefix or has client-go's name for a timer. In addition, some flag of the family must suggest an election.
func (h help) elections() []family {
	var all []family
	byPrefix, seen := map[string]family{}, map[string]bool{}
	for _, f := range h.flags {
		timer, prefix := f.timer()
		if timer == "" || seen[f.name] {
			continue
		}
		hasUnrelatedPrefix := prefix != "" && !electionPrefix.MatchString(prefix)
		if hasUnrelatedPrefix && !f.hasClientGoName() {
			continue
		}
		if byPrefix[prefix] == nil {
			byPrefix[prefix] = family{}
			all = append(all, byPrefix[prefix])
		}
		seen[f.name] = true
		byPrefix[prefix][timer] = append(byPrefix[prefix][timer], f)
	}
	return slices.DeleteFunc(all, func(flags family) bool {
		return !slices.ContainsFunc(flags.all(), helpFlag.suggestsElection)
	})
}

func (f helpFlag) suggestsElection() bool {
	return f.isAboutElection() || strings.HasSuffix(f.plainName(), "renewdeadline")
}

// timer returns the timer that the flag may set, if any, and the flag's prefix.
func (f helpFlag) timer() (timer timers.Name, prefix string) {
	name := f.plainName()
	if !f.takesTime() || deprecated.MatchString(f.usage) {
		return "", ""
	}
	for _, t := range timerEndings {
		at := t.ending.FindStringIndex(name)
		if at == nil {
			continue
		}
		// A bare name such as --ttl or --retry needs some other sign that it belongs to an election.
		hasPrefix := at[0] > 0
		if hasPrefix || strings.HasPrefix(name, "lease") || f.hasClientGoName() || f.isAboutElection() {
			return t.timer, name[:at[0]]
		}
	}
	return "", ""
}

func (f helpFlag) hasClientGoName() bool {
	return slices.ContainsFunc(timers.TripleNames(), func(name timers.Name) bool { return strings.HasSuffix(f.plainName(), strings.ToLower(string(name))) })
}

func (f helpFlag) isAboutElection() bool {
	return aboutElection.MatchString(f.name + " " + f.usage)
}

// takesTime reports whether the flag's value may be a length of time, as opposed to a boolean or a name.
func (f helpFlag) takesTime() bool {
	_, known := f.unit()
	isNamedLikeTime := f.value != "" && aboutTime.MatchString(f.name)
	return known || number.MatchString(f.value) || isNamedLikeTime
}

// unit returns the flag's unit as a dialect entry writes it. The flag's type takes precedence over its description,
// since the CSI sidecars describe their flags in seconds but take Go durations.
func (f helpFlag) unit() (unit string, known bool) {
	value := strings.Trim(f.value, `"`)
	example := value
	if match := statedDefault.FindStringSubmatch(f.usage); match != nil {
		example = match[1]
	}
	_, err := time.ParseDuration(example)
	isExampleDuration := err == nil && example != "0"
	if value == "duration" || isExampleDuration {
		return "", true
	}
	prose := f.name + " " + f.usage
	isNumber := number.MatchString(value) || number.MatchString(example)
	saysMillis := inMillis.MatchString(prose)
	saysSeconds := inSeconds.MatchString(prose)
	switch {
	case !isNumber, inOtherUnits.MatchString(prose), saysMillis == saysSeconds:
		return "", false
	case saysMillis:
		return "milliseconds", true
	}
	return "seconds", true
}

func (flags family) all() []helpFlag {
	return slices.Concat(flags[timers.LeaseDuration], flags[timers.RenewDeadline], flags[timers.RetryPeriod])
}

// genericEndings follow the name of a generic dialect in its flags.
var genericEndings = map[timers.Name]string{timers.LeaseDuration: "-lease-duration", timers.RenewDeadline: "-renew-deadline", timers.RetryPeriod: "-retry-period"}

// speaks reports whether the flags of a generic dialect are all there, and take durations.
func (flags family) speaks(generic string) bool {
	for name, ending := range genericEndings {
		if !slices.ContainsFunc(flags[name], func(f helpFlag) bool {
			unit, known := f.unit()
			return f.name == "--"+generic+ending && known && unit == ""
		}) {
			return false
		}
	}
	return true
}
