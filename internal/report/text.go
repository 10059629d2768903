package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/leasetune/leasetune/internal/audit"
	"github.com/leasetune/leasetune/internal/terminal"
)

// width is where sentences are wrapped. Tables and commands are never wrapped.
const width = 120

// wrapped breaks a text into lines. The first line and the other lines each have a prefix, and both prefixes are equally long.
func wrapped(first, others, text string) string {
	return first + strings.ReplaceAll(wordwrap.WrapString(text, uint(width-len(first))), "\n", "\n"+others) + "\n"
}

func wrappedIfAny(text string) string {
	if text == "" {
		return ""
	}
	return wrapped("", "", text)
}

func wrappedEach(texts []string) string {
	var out strings.Builder
	for _, text := range texts {
		out.WriteString(wrapped("", "", text))
	}
	return out.String()
}

func indented(prefix string, lines ...[]string) string {
	var out strings.Builder
	for _, line := range slices.Concat(lines...) {
		out.WriteString(prefix + line + "\n")
	}
	return out.String()
}

// Headline returns the count. In a preview, the previewed count comes first.
func (v View) Headline() string {
	return indented("", v.previewedCount(), []string{v.count()})
}

// Text returns the report at a glance: the count, a short row for each leader, the advice, and the plan.
func (v View) Text() string {
	advice, numbers := v.numberedAdvice(maxCommands)
	paragraphs := []string{v.Headline(), wrappedEach(v.latestOutage())}
	for _, s := range v.sections {
		rows := terminal.NewTable("NAMESPACE", "LEASE", "SURVIVES", "ON LOSS", "VERDICT", "FIX")
		for _, row := range s.rows {
			e := row.Election
			survives, _ := figures(e)
			rows.Add(e.Namespace, nameOf(e), survives, string(e.OnLoss), string(e.Verdict), fixCell(e, numbers[e]))
		}
		paragraphs = append(paragraphs, s.heading()+rows.Text(0))
	}
	return v.finish(append(paragraphs, advice, v.briefHazards("")))
}

// numberedAdvice returns each piece of advice once, with at most some of its commands, and the number that it has for each leader.
func (v View) numberedAdvice(commands int) (string, map[*audit.Election]int) {
	numbers := map[*audit.Election]int{}
	var explained strings.Builder
	for i, a := range shareAdvice(v.Elections, inBrief) {
		for _, e := range a.elections {
			numbers[e] = i + 1
		}
		number := fmt.Sprintf("%d. ", i+1)
		margin := strings.Repeat(" ", len(number))
		explained.WriteString(wrapped(number, margin, a.sentence()))
		explained.WriteString(indented(margin+"  ", a.lines, a.firstCommands(commands)))
	}
	return explained.String(), numbers
}

func fixCell(e *audit.Election, number int) string {
	var parts []string
	if e.Fix != nil && e.Fix.InPlan {
		parts = append(parts, "plan")
	}
	if number > 0 {
		parts = append(parts, strconv.Itoa(number))
	}
	return strings.Join(parts, ",")
}

func (s section) heading() string {
	if s.title == "" {
		return ""
	}
	return s.title + ":\n"
}

// WideText is like Text, with every column and every command.
func (v View) WideText() string {
	advice, numbers := v.numberedAdvice(math.MaxInt)
	paragraphs := []string{v.Headline(), wrappedEach(v.latestOutage())}
	for _, s := range v.sections {
		rows := terminal.NewTable(append(slices.Clone(s.headings), "FIX")...)
		for _, row := range s.rows {
			rows.Add(append(slices.Clone(row.cells), fixCell(row.Election, numbers[row.Election]))...)
		}
		paragraphs = append(paragraphs, s.heading()+rows.Text(0))
	}
	return v.finish(append(paragraphs, advice, v.fullHazards(), wrappedIfAny(describeDeadConnections(v.Elections))))
}

// finish adds what follows the tables, and puts a blank line between the paragraphs.
func (v View) finish(paragraphs []string) string {
	paragraphs = append(paragraphs, wrappedEach(v.remarks), indented("", v.preview()))
	if sentence, commands := v.plan(); commands != nil {
		paragraphs = append(paragraphs, wrapped("", "", sentence)+indented("  ", commands))
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n")
}
