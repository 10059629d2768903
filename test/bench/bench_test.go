package main

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// This judges no figure. It shows that every contender gives the right answer, and that the report reaches the manual.
func TestASmallRun(t *testing.T) {
	if runtime.GOOS != "linux" && os.Getenv("CI") != "true" {
		t.Skip("the benchmark needs Linux's /proc")
	}
	dir := t.TempDir()
	build := func(command string) string { return must(cluster.Build(t.Context(), dir, command)) }
	r, err := run(t.Context(), programs{build("cmd/leasetune"), build("test/bench/floor"), build("test/bench/defaulter")},
		sizes{rounds: 10, growthRounds: 2, admissions: 1000, policies: 2, fullPolicies: 2, renderBytes: 64 << 10})
	if errors.Is(err, errNoCEL) && os.Getenv("CI") != "true" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}

	if err := r.writeManual(dir); err != nil {
		t.Fatal(err)
	}
	before := string(must(os.ReadFile("../../docs/reference/benchmark.md")))
	after, chart := string(must(os.ReadFile(filepath.Join(dir, "benchmark.md")))), string(must(os.ReadFile(filepath.Join(dir, "benchmark.svg"))))
	if !strings.HasPrefix(before, pageHead) || strings.Count(after, "\n") != strings.Count(before, "\n") {
		t.Errorf("the page has another shape than docs/reference/benchmark.md; run make bench BENCH_FLAGS=-update:\n%s", after)
	}
	for _, want := range []string{"| 20 namespace policies | ", "| 500 custom dialects | ", "| 200 rules | ", "In 1,000 admissions among ", "among 2 namespace policies of 64 KiB",
		"| A JSON List | ", "| leasetune | " + milliseconds(r.standings.leasetune.median)} {
		if !strings.Contains(after, want) {
			t.Errorf("the page lacks %q:\n%s", want, after)
		}
	}
	if !strings.Contains(chart, ">"+r.standings.leasetune.resident.String()+"<") {
		t.Errorf("the chart lacks leasetune's memory:\n%s", chart)
	}
}

func TestTheSoakSeesWrongAnswers(t *testing.T) {
	p, sent := &editedPolicy{home: "tenant"}, newPod(2)
	p.written.Store(5)
	mixed := timersOf(4)
	mixed.Retry = timersOf(5).Retry
	for name, tc := range map[string]struct {
		flags  []string
		source string
		right  bool
	}{
		"the oldest edition that is allowed": {flags: flagsFor(timersOf(4)), source: "tenant", right: true},
		"the newest edition":                 {flags: flagsFor(timersOf(5)), source: "tenant", right: true},
		"an edition that was replaced":       {flags: flagsFor(timersOf(3)), source: "tenant"},
		"an edition that is not yet written": {flags: flagsFor(timersOf(6)), source: "tenant"},
		"a mixture of two editions":          {flags: flagsFor(mixed), source: "tenant"},
		"another namespace's policy":         {flags: flagsFor(timersOf(5)), source: "tenant-2"},
		"no timers":                          {source: "tenant"},
	} {
		admitted := sent.DeepCopy()
		admitted.Annotations[statusKey] = `{"source":"` + tc.source + `/leasetune-policy"}`
		admitted.Spec.Containers[1] = corev1.Container{Args: append(admitted.Spec.Containers[1].Args, tc.flags...)}
		if err := p.followed(sent, admitted, 4); (err == nil) != tc.right {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOnlyLinearGrowthMeetsTheTargetsOfRender(t *testing.T) {
	quarter, linear := renderCost{cpu: time.Second, peak: 100}, renderCost{cpu: 4 * time.Second, peak: 400}
	for name, tc := range map[string]struct {
		whole      renderCost
		wantMissed []string
	}{
		"linear time and memory": {whole: linear},
		"quadratic time":         {whole: renderCost{cpu: 16 * time.Second, peak: 400}, wantMissed: []string{"CPU of `render` with four times the input"}},
		"quadratic memory": {
			whole: renderCost{cpu: 4 * time.Second, peak: 1600}, wantMissed: []string{"Memory of `render` with four times the input", "Peak memory of `render`"},
		},
	} {
		r := report{
			endurance: endurance{resident: []mebibytes{1}},
			rendered:  []rendered{{quarter: quarter, whole: linear}, {quarter: quarter, whole: tc.whole}, {quarter: quarter, whole: linear}},
		}
		var missed []string
		for _, target := range r.targets() {
			if strings.Contains(target.name, "`render`") && !target.met() {
				missed = append(missed, target.name)
			}
		}
		if !slices.Equal(missed, tc.wantMissed) {
			t.Errorf("%s: missed %q, want %q", name, missed, tc.wantMissed)
		}
	}
}

func TestPercentile(t *testing.T) {
	var times []time.Duration
	for d := time.Duration(200); d > 0; d-- {
		times = append(times, d)
	}
	if median, p99, only := percentile(times, 50), percentile(times, 99), percentile(times[:1], 50); median != 100 || p99 != 198 || only != 200 {
		t.Errorf("got %d, %d and %d", median, p99, only)
	}
}
