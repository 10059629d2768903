package report

import (
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/reason"
)

// Notices returns what stands in a plan's way, or must be known about it, with a blank line between two notices.
func Notices(notices []audit.Notice) string {
	var paragraphs []string
	for _, notice := range notices {
		paragraphs = append(paragraphs, wrapped("", "", terminal.Plain(notice.Message))+indented("  ", plainLines(notice.Commands)))
	}
	return strings.Join(paragraphs, "\n")
}

var howToApply = map[audit.PlanForm]string{
	audit.AsManifest: "Apply it with kubectl apply --server-side",
	audit.AsValues:   "Give these values to the chart",
}

// PlanComments returns the YAML comments that start a plan. They name no Pod, so that a plan in git does not change with
// each restart.
func (v View) PlanComments(form audit.PlanForm) string {
	after := v.Summary
	after.Verdicts, after.Fixable = map[audit.Verdict]int{audit.Survives: after.SurviveWithPlan}, 0
	var out strings.Builder
	out.WriteString("# With this plan, " + after.String() + ".\n")
	out.WriteString("# " + howToApply[form] + ", and then restart the workloads with leasetune rollout.\n")
	unhelped := slices.DeleteFunc(slices.Clone(v.Elections), func(e *audit.Election) bool { return e.Fix == nil || e.Fix.InPlan })
	all := shareAdvice(unhelped, func(e *audit.Election) (string, advice) {
		key, a := inBrief(e)
		if e.Fix.Kind == audit.FixNoLeader || e.Fix.Kind == audit.FixKind(reason.Unrecognized) {
			a.commands = nil
		}
		return key, a
	})
	unknown := slices.DeleteFunc(slices.Clone(v.Elections), func(e *audit.Election) bool { return e.Verdict != audit.Unknown || e.VerdictWithPlan != audit.Unknown })
	if len(unknown) > 0 {
		all = append(all, &advice{elections: unknown, message: "whether it survives is not known; describe its program in dialects.yaml"})
	}
	if len(all) > 0 {
		out.WriteString("#\n# The plan is not enough for these leaders:\n")
	}
	for _, a := range all {
		out.WriteString("#\n")
		for _, e := range a.elections {
			name := e.Namespace + " " + lockOf(e)
			if e.Workload != nil {
				name += ", of " + workloadOf(e)
			}
			out.WriteString("# " + terminal.Plain(name) + "\n")
		}
		out.WriteString(wrapped("#   ", "#   ", a.message) + indented("#     ", a.lines, a.firstCommands(maxCommands)))
	}
	if len(v.Hazards) > 0 {
		out.WriteString("#\n" + v.briefHazards("# "))
	}
	return out.String()
}
