package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/timers"
)

// byFigure collects the names of Leases under a figure that they share.
type byFigure map[timers.Seconds][]string

func (b byFigure) add(figure timers.Seconds, e *audit.Election) {
	b[figure] = append(b[figure], e.Namespace+"/"+nameOf(e))
}

// sentence names every Lease, those with the largest figure first. It returns "" if there are none.
func (b byFigure) sentence(start, beforeFigure string) string {
	if len(b) == 0 {
		return ""
	}
	var groups []string
	for _, figure := range slices.Backward(slices.Sorted(maps.Keys(b))) {
		groups = append(groups, fmt.Sprintf("%s %s %s", strings.Join(b[figure], ", "), beforeFigure, figure))
	}
	return start + strings.Join(groups, "; ") + "."
}

// describeOverlaps names each leader with a negative margin. Those whose margin rests on an assumption are named apart.
func describeOverlaps(elections []*audit.Election) []string {
	known, assumed := byFigure{}, byFigure{}
	for _, e := range elections {
		switch {
		case e.Margin == nil || *e.Margin >= 0 || hasExpired(e):
		case e.IsOverlapAssumed:
			assumed.add(-*e.Margin, e)
		default:
			known.add(-*e.Margin, e)
		}
	}
	return []string{
		known.sentence("These leaders may overlap with their successors when they are cut off: ", "by"),
		assumed.sentence("These leaders may overlap only if they release their Leases, which is not known: ", "by"),
	}
}

func describeSlowTakeovers(elections []*audit.Election) string {
	slow := byFigure{}
	for _, e := range elections {
		if e.ExceedsFailover != nil {
			slow.add(*e.ExceedsFailover, e)
		}
	}
	return slow.sentence("A takeover can exceed the policy's failover: ", "can take over")
}

// describeDeadConnections names each leader whose timers do not outlive a dead connection. It returns "" if there is none.
func describeDeadConnections(elections []*audit.Election) string {
	var names []string
	for _, e := range elections {
		if e.OutlivesDeadConnection != nil && !*e.OutlivesDeadConnection && !hasExpired(e) {
			names = append(names, e.Namespace+"/"+nameOf(e))
		}
	}
	if names == nil {
		return ""
	}
	return terminal.Plain(fmt.Sprintf("These leaders do not outlive a connection that dies in silence, as when one of several API servers vanishes: %s. "+
		`See "A dead connection" in docs/why-leaders-die.md.`, strings.Join(names, ", ")))
}
