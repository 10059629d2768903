package main

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// report is all that one run measured.
type report struct {
	machine string
	sizes
	standings    standings
	growths      growths
	endurance    endurance
	full         fullPolicies
	bystander    bystander
	varied       sized
	unrecognized sized
	rendered     []rendered
}

func (a *arena) describeMachine(ctx context.Context) (string, error) {
	server, err := a.client.Discovery().ServerVersionWithContext(ctx)
	if err != nil {
		return "", err
	}
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return "", fmt.Errorf("%w; the benchmark needs Linux's /proc", err)
	}
	model := runtime.GOARCH
	if cpus, err := proc.CPUInfo(); err == nil && len(cpus) > 0 && cpus[0].ModelName != "" {
		model += ", " + cpus[0].ModelName
	}
	return fmt.Sprintf("kube-apiserver %s and %s, on %d cores (%s)", server.GitVersion, runtime.Version(), runtime.NumCPU(), model), nil
}

// english groups the digits of large numbers.
var english = message.NewPrinter(language.English)

func milliseconds(d time.Duration) string {
	return english.Sprintf("%.2f ms", d.Seconds()*1e3)
}

func microseconds(d time.Duration) string {
	return english.Sprintf("%d µs", d.Microseconds())
}

func (m mebibytes) String() string {
	return fmt.Sprintf("%.1f MiB", float64(m))
}

// cells leaves the CPU time and the memory empty where no webhook is called.
func (r result) cells() string {
	times := fmt.Sprintf("%s | %s | %s | ", milliseconds(r.median), milliseconds(r.p99), milliseconds(r.added))
	if r.usage == (usage{}) {
		return times + "|"
	}
	return times + microseconds(r.cpu) + " | " + r.resident.String()
}

// markdown returns the tables, as the manual holds them.
func (r report) markdown() string {
	sections := []string{r.contenderTable()}
	if !r.quick {
		sections = append(sections, r.growthTable(), r.endurance.table(), r.full.table(), r.renderTable())
	}
	return strings.Join(append(sections, r.targetTable()), "\n")
}

// section returns a part of the page that ends in a table. Its first column holds names, and the others figures.
func section(head, columns string, rows []string) string {
	rule := "|---|" + strings.Repeat("--:|", strings.Count(columns, "|"))
	return fmt.Sprintf("## %s\n\n| %s |\n%s\n| %s |\n", head, columns, rule, strings.Join(rows, " |\n| "))
}

func (r report) contenderTable() string {
	var rows []string
	for _, c := range r.standings.all() {
		rows = append(rows, c.name+" | "+c.cells())
	}
	return section(english.Sprintf("Against the alternatives\n\n%d Pods each, with %s.", r.rounds, r.machine),
		"Contender | Median | p99 | Added | CPU a Pod | Memory", rows)
}

func (s sized) cells(unit string) string {
	return english.Sprintf("%d %s | %d | %s | %s | %s | %s", s.size, unit, s.pods,
		milliseconds(s.noWebhook.median), s.leasetune.cells(), milliseconds(s.floor.added), microseconds(s.floor.cpu))
}

func (r report) growthTable() string {
	rows := []string{r.varied.cells("different Pods")}
	for _, dimension := range r.growths.all() {
		rows = append(rows, dimension.usual.cells(dimension.unit), dimension.large.cells(dimension.unit))
	}
	return section("Growth", "With | Pods | No webhook | Median | p99 | Added | CPU a Pod | Memory | The floor adds | Its CPU", rows)
}

func (e endurance) table() string {
	var rows []string
	for i, resident := range e.resident {
		rows = append(rows, english.Sprintf("%d | %s", (i+1)*e.admissions/len(e.resident), resident))
	}
	return section(english.Sprintf("Soak\n\nIn %d admissions among %d policy edits, no answer was wrong. Each took %s of CPU.",
		e.admissions, e.edits, microseconds(e.cpu)), "After | Memory", rows)
}

func (r report) targetTable() string {
	var rows []string
	for _, t := range r.targets() {
		verdict := "met"
		if !t.met() {
			verdict = "**missed**"
		}
		rows = append(rows, fmt.Sprintf("%s | %.2f%s | %v%[3]s | %[5]s", t.name, t.got, t.unit, t.atMost, verdict))
	}
	return section("Targets", "Figure | Measured | At most | Result", rows)
}
