package report

import (
	"fmt"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/terminal"
)

const hazardsTitle = "Hazards, which can end a leader while the API server is up"

// briefHazards returns one sentence for the hazards that have the same fix, and then that fix. Every line starts with the prefix.
func (v View) briefHazards(prefix string) string {
	if len(v.Hazards) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString(prefix + hazardsTitle + ":\n")
	// Hazards with the same fix follow one another.
	for rest := v.Hazards; len(rest) > 0; {
		fix := rest[0].Fix
		sameFix := slices.IndexFunc(rest, func(other audit.Hazard) bool { return other.Fix.Message != fix.Message })
		if sameFix < 0 {
			sameFix = len(rest)
		}
		out.WriteString(wrapped(prefix+"- ", prefix+"  ", terminal.Plain(describeTogether(rest[:sameFix]))))
		out.WriteString(wrapped(prefix+"  ", prefix+"  ", "Fix: "+terminal.Plain(fix.Message)) + indented(prefix+"    ", fix.Lines))
		rest = rest[sameFix:]
	}
	return out.String()
}

func describeTogether(hazards []audit.Hazard) string {
	if len(hazards) == 1 {
		return hazards[0].Message
	}
	var names []string
	leaders := 0
	for _, hazard := range hazards {
		o := hazard.Object
		leaders += len(hazard.Leaders)
		switch {
		case o.Webhook == "":
			names = append(names, o.Name)
		case o.IsUncertain:
			names = append(names, fmt.Sprintf("%s (%s, %s, with conditions that were not evaluated)", o.Name, o.FailurePolicy, o.Timeout))
		default:
			names = append(names, fmt.Sprintf("%s (%s, %s)", o.Name, o.FailurePolicy, o.Timeout))
		}
	}
	if hazards[0].Kind == audit.SharedPriorityLevel {
		return fmt.Sprintf("the priority levels %s make the renewals of %d leaders wait behind other requests", someOf(names), leaders)
	}
	return fmt.Sprintf("%d webhooks intercept renewals, as -o wide shows: %s", len(hazards), someOf(names))
}

// fullHazards returns each hazard with its leaders and its own fix.
func (v View) fullHazards() string {
	if len(v.Hazards) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString(hazardsTitle + ":\n")
	for _, hazard := range v.Hazards {
		out.WriteString(wrapped("- ", "  ", terminal.Plain(hazard.Message)))
		out.WriteString(wrapped("  ", "  ", "Leaders: "+strings.Join(plainLines(hazard.Leaders), ", ")))
		out.WriteString(wrapped("  ", "  ", "Fix: "+terminal.Plain(hazard.Fix.Message)) + indented("    ", hazard.Fix.Lines, plainLines(hazard.Fix.Commands)))
	}
	return out.String()
}

func (v View) hazardsHTML() g.Node {
	item := func(hazard audit.Hazard) g.Node {
		fix := hazard.Fix
		return g.Group{h.Dt(g.Text(terminal.Plain(hazard.Message))), h.Dd(
			h.Details(h.Summary(g.Text("The leaders")), g.Text(strings.Join(plainLines(hazard.Leaders), ", "))),
			g.Text("Fix: "+terminal.Plain(fix.Message)),
			g.If(fix.Lines != nil, preformatted(strings.Join(fix.Lines, "\n"))), g.Map(plainLines(fix.Commands), preformatted),
		)}
	}
	return g.If(len(v.Hazards) > 0, g.Group{h.H2(g.Text(hazardsTitle)), h.Dl(g.Map(v.Hazards, item))})
}
