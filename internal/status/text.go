package status

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/terminal"
)

// Layout is what the text of a status takes from the command line.
type Layout struct {
	// HiddenColumns is how many leading columns a table leaves out.
	HiddenColumns int
	// Program is the name by which leasetune was run, which differs for a kubectl plugin.
	Program string
	// SameFlags completes the sentence that introduces a command.
	SameFlags string
}

// run returns the end of a sentence that tells the user to run a leasetune command, and that command.
func (l Layout) run(command string) string {
	return fmt.Sprintf("run this%s:\n  %s\n", l.SameFlags, terminal.Plain(l.Program+strings.TrimPrefix(command, "leasetune")))
}

// Text returns the tables and the advice of a status. It leaves out the Notes, which the caller prints to stderr.
func (s *Status) Text(l Layout) string {
	rows, advice := describeRows(s.Rows)
	if s.snapshot.IsPreview {
		advice += DescribeChanges(s.Changes)
	} else if slices.ContainsFunc(s.Rows, func(r *Row) bool { return r.State.IsBehind() }) {
		advice += "To restart what is Stale or Missed, " + l.run(s.rolloutCommand())
	}

	var out strings.Builder
	if len(s.Rows) > 0 {
		out.WriteString(rows.Text(l.HiddenColumns))
	}
	if advice != "" {
		out.WriteString("\n" + advice)
	}
	if len(s.NodeClaims) > 0 {
		startSection(&out)
		out.WriteString(describeClaims(s.NodeClaims, s.snapshot.IsPreview))
	}
	if len(s.Candidates) > 0 {
		found := terminal.NewTable("NAMESPACE", "NOT OPTED IN", "CONTAINERS", "TO OPT IT IN")
		for _, candidate := range s.Candidates {
			found.Add(candidate.Namespace, candidate.String(), strings.Join(candidate.Containers, ","), howToOptIn(candidate))
		}
		startSection(&out)
		out.WriteString(found.Text(l.HiddenColumns))
	}
	if s.UncoveredLeases > 0 {
		startSection(&out)
		fmt.Fprintf(&out, "This list leaves out %s of workloads that are not opted in. To see whether a leader is at risk, %s",
			terminal.Count(s.UncoveredLeases, "Lease"), l.run(s.snapshot.Leasetune("audit", s.snapshot.Namespace, "")))
	}
	return out.String()
}

// rolloutCommand returns the command that restarts what is Stale or Missed.
func (s *Status) rolloutCommand() string {
	var evict string
	if slices.ContainsFunc(s.Rows, func(r *Row) bool { return r.State.IsBehind() && s.snapshot.NeedsEviction(r.Workload) }) {
		evict = "--evict"
	}
	return s.snapshot.Leasetune("rollout", s.snapshot.Namespace, evict)
}

// describeRows returns the table of opted-in containers, and the lines of advice that go below the table.
func describeRows(all []*Row) (*terminal.Table, string) {
	rows := terminal.NewTable("NAMESPACE", "WORKLOAD", "CONTAINER", "PROFILE", "SOURCE", "WANTED", "RUNNING", "PODS", "LEASE", "STATE")
	var advice strings.Builder
	for _, r := range all {
		name := strings.TrimSpace(r.Namespace + " " + terminal.Plain(r.String()) + " " + r.Container)
		var lease string
		if r.Lease != nil {
			lease = fmt.Sprintf("%ds", r.Lease.Seconds)
		}
		if r.Lease != nil && r.Lease.Disagrees {
			fmt.Fprintf(&advice, "%s: its Lease %s/%s lasts %s, so the program ignores its timers; look for a config file or a variable that overrides them\n",
				name, r.Lease.Namespace, r.Lease.Name, lease)
			lease += "(!)"
		}
		state := string(r.State)
		if r.UnsafeRestart != "" {
			fmt.Fprintf(&advice, "%s: do not restart its Pods one at a time: %s\n", name, terminal.Plain(r.UnsafeRestart))
		}
		if r.Skip != nil {
			state += "(" + string(r.Reason) + ")"
			fmt.Fprintf(&advice, "%s: %s\n", name, terminal.Plain(r.Message))
		}
		for _, warning := range r.Warnings {
			fmt.Fprintf(&advice, "%s: %s\n", name, terminal.Plain(warning))
		}
		rows.Add(r.Namespace, r.String(), r.Container, profileOf(r.Profile, r.Rule), r.Source, formatTimers(r.Wanted), formatTimers(r.Running),
			fmt.Sprintf("%d/%d", r.CurrentPods, r.Pods), lease, state)
	}
	return rows, advice.String()
}

// startSection writes a blank line, unless nothing has been written yet.
func startSection(out *strings.Builder) {
	if out.Len() > 0 {
		out.WriteString("\n")
	}
}

func profileOf(name string, rule int) string {
	if rule == 0 {
		return name
	}
	return fmt.Sprintf("%s (rule %d)", name, rule)
}

func howToOptIn(c Candidate) string {
	if c.Advice != "" && c.Command != "" {
		return c.Advice + ": " + c.Command
	}
	return c.Advice + c.Command
}
