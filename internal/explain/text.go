package explain

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/leasetune/leasetune/policy/election"
)

// Text returns the report in plain words. It leaves out Problems and NearestValid, which the caller prints to stderr.
func (r *Report) Text() string {
	if r.layout == sideBySide {
		return r.table()
	}
	var parts []string
	for _, p := range r.Profiles {
		if r.layout == toPaste {
			parts = append(parts, strings.ReplaceAll(p.goal(), ", ", "\n")+"\n")
		}
		if p.Program != "" {
			parts = append(parts, p.wordsForProgram())
		} else {
			parts = append(parts, p.words())
		}
	}
	for _, left := range r.LeftAlone {
		parts = append(parts, fmt.Sprintf("%s%s is left alone (%s): %s\n", left.Program, under(left.Name, left.Source), left.Reason, left.Message))
	}
	for _, note := range r.Notes {
		parts = append(parts, note+"\n")
	}
	if r.Answers != nil {
		parts = append(parts, strings.Join(r.Answers, "\n")+"\n")
	}
	return strings.Join(parts, "\n")
}

func (p Profile) triple() string {
	return fmt.Sprintf("%s/%s/%s", p.Lease, p.Renew, p.Retry)
}

// goal returns the profile's goal as a policy states it, or "" if it has none.
func (p Profile) goal() string {
	if p.Survive == 0 {
		return ""
	}
	return election.Goal{Survive: time.Duration(p.Survive), Failover: time.Duration(p.MaxFailover)}.String()
}

// under names a profile after a program's name. The goal of a command line has no name.
func under(name, source string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf(" under %s (%s)", name, source)
}

func (p Profile) wordsForProgram() string {
	lines := []string{fmt.Sprintf("%s%s gets %s", p.Program, under(p.Name, p.Source), p.triple())}
	if goal := p.goal(); goal != "" {
		lines[0] += " for " + goal
	}
	for _, warning := range p.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	lines = append(append(lines, ""), p.Reasons...)
	lines = append(lines, "", fmt.Sprintf("It survives %s in which the API server is down, stalls, or cannot reach etcd.", p.Outage))
	if p.deadConnection != "" {
		lines = append(lines, p.deadConnection)
	}
	lines = append(lines,
		fmt.Sprintf("After a crash, a standby leads within %s. With leasetune's handover it leads within %s, unless a node is lost.", p.Failover, p.Handover))
	return strings.Join(lines, "\n") + "\n"
}

func (p Profile) writes() string {
	digits := 1
	if p.WritesPerMinute < 1 {
		digits = 3
	}
	scale := math.Pow10(digits)
	return strconv.FormatFloat(math.Round(p.WritesPerMinute*scale)/scale, 'f', -1, 64)
}

func (p Profile) words() string {
	var out strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	if p.Name != "" {
		say("%s (%s): %s", p.Name, p.Source, cmp.Or(p.goal(), p.triple()))
	} else {
		say("%s", cmp.Or(p.goal(), p.triple()))
	}
	if p.goal() != "" {
		say("A program that never releases its Lease gets %s, which is described below.", p.triple())
		if p.WithRelease != "" {
			say("One whose release can hang for the whole renew deadline gets %s, and survives %s.", p.WithRelease, p.outageWithRelease)
		}
		say("To see what one program gets, name it, as in: leasetune explain kube-scheduler")
	}
	for _, warning := range p.Warnings {
		say("Warning: %s", warning)
	}

	say("\nWhen the API server is down, stalls, or cannot reach etcd, a leader survives %s.", p.Outage)
	out.WriteString(p.outageTimeline())
	if p.deadConnection != "" {
		say("%s", p.deadConnection)
	}

	say("\nAfter a crash, a standby leads within %s.", p.Failover)
	out.WriteString(p.takeoverTimeline())
	say("If the program releases its Lease as it stops, which not all do, a standby leads within %s.", p.AfterRelease)
	say("With leasetune's handover it leads within %s of any end that the kubelet reports. A lost node still costs the whole lease.", p.Handover)

	say("\nA leader that is cut off %s.", margin(p.Margin))
	if p.goal() == "" {
		say("If it also tries to release its Lease, and hangs in that, it %s.", margin(p.ReleasingMargin))
	}
	say("\nLease writes a minute: %s", p.writes())
	return out.String()
}

func margin(m seconds) string {
	switch {
	case m > 0:
		return fmt.Sprintf("stops at least %s before a standby leads", m)
	case m == 0:
		return "stops by the time that a standby leads, with nothing to spare"
	}
	return fmt.Sprintf("may still run %s after a standby leads", -m)
}

const timelineWidth = 48

// timeline is the length of a time axis that starts at 0. It draws each span of time on that axis as a row of text.
type timeline seconds

func (t timeline) column(at seconds) int {
	return int(math.Round(float64(at) / float64(t) * (timelineWidth - 1)))
}

func (t timeline) span(from, to seconds) string {
	if to <= from {
		return ""
	}
	return strings.Repeat(" ", t.column(from)) + strings.Repeat("=", max(t.column(to)-t.column(from), 1))
}

func row(label, picture, figure string) string {
	return fmt.Sprintf("  %-24s |%-*s| %s\n", label, timelineWidth, picture, figure)
}

func (p Profile) outageTimeline() string {
	t := timeline(p.Renew)
	tries := []byte(strings.Repeat(" ", timelineWidth))
	for at := seconds(0); at < p.Outage; at += p.Retry {
		tries[t.column(at)] = 'x'
	}
	tries[t.column(p.Outage)] = 'o'
	return row("the API server is away", t.span(0, p.Outage), p.Outage.String()) +
		row("the leader tries", string(tries), fmt.Sprintf("every %s: x fails, o must succeed", p.Retry)) +
		row("until it gives up", t.span(0, p.Renew), p.Renew.String())
}

func (p Profile) takeoverTimeline() string {
	t := timeline(p.Failover)
	return row("it sees the last renewal", t.span(0, p.AfterRelease), "up to "+p.AfterRelease.String()) +
		row("it waits out the lease", t.span(p.AfterRelease, p.AfterRelease+p.Lease), p.Lease.String()) +
		row("it looks again", t.span(p.AfterRelease+p.Lease, p.Failover), "up to "+p.AfterRelease.String())
}

func yesOrNo(isSo bool) string {
	if isSo {
		return "yes"
	}
	return "no"
}

func (r *Report) table() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range []struct {
		label string
		cell  func(Profile) string
	}{
		{"", func(p Profile) string { return p.Name }},
		{"Goal", func(p Profile) string { return cmp.Or(p.goal(), "-") }},
		{"lease/renew/retry", Profile.triple},
		{"Outage survived", func(p Profile) string { return p.Outage.String() }},
		{"  a dead connection", func(p Profile) string { return yesOrNo(*p.OutlivesDeadConnection) }},
		{"  a dark path (1)", func(p Profile) string { return p.HangingOutage.String() }},
		{"Takeover after a crash", func(p Profile) string { return p.Failover.String() }},
		{"  after a release", func(p Profile) string { return p.AfterRelease.String() }},
		{"  with handover (2)", func(p Profile) string { return p.Handover.String() }},
		{"Margin against two leaders", func(p Profile) string { return p.Margin.String() }},
		{"  if a release hangs (3)", func(p Profile) string { return p.ReleasingMargin.String() }},
		{"Lease writes a minute", Profile.writes},
	} {
		cells := []string{row.label}
		for _, p := range r.Profiles {
			cells = append(cells, row.cell(p))
		}
		// Writing to a strings.Builder never fails.
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
	out.WriteString("\n(1) The worst case, in which nothing that is sent in the outage is ever answered.\n" +
		"(2) Where the kubelet reports the leader's end. A lost node still costs the whole lease.\n" +
		"(3) Only for a program that releases its Lease as it stops. A goal gives such a program a longer lease.\n")
	for _, p := range r.Profiles {
		for _, warning := range p.Warnings {
			fmt.Fprintf(&out, "Warning: %s: %s\n", p.Name, warning)
		}
	}
	return out.String()
}
