package inject

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// catalogContainers returns a container for each entry with the leader-election timers, and for each way in which its
// versions behave.
func catalogContainers(t *testing.T) (all []corev1.Container) {
	t.Helper()
	edges := regexp.MustCompile(`\d+\.\d+(\.\d+)?`)
	for _, e := range dialect.Catalog() {
		d, _ := dialect.Builtin().Named(e.Name)
		if !d.HasTriple() {
			continue
		}
		tags := []string{"latest"}
		for _, edge := range edges.FindAllString(fmt.Sprint(e.Versions, e.Outage, e.Harm), -1) {
			tags = append(tags, "v"+semver.MustParse(edge).String())
		}
		seen := map[election.Program]bool{}
		for _, tag := range tags {
			c := d.Example(tag)
			c.Name = "main"
			if program := Programs(newPod(nil, c), dialect.Builtin())[0]; program.recognition.dialect == d && !seen[program.Model()] {
				seen[program.Model()] = true
				all = append(all, c)
			}
		}
		if len(seen) == 0 {
			t.Errorf("no version of %s is tried", e.Name)
		}
	}
	return all
}

// varied gives some containers a probe, and some timers of their own.
func varied(t *testing.T, c corev1.Container, random *rand.Rand) corev1.Container {
	t.Helper()
	if random.IntN(2) == 0 {
		c.LivenessProbe = cilium(1 + random.Int32N(12)).LivenessProbe
	}
	if random.IntN(3) == 0 {
		return c
	}
	retry := time.Duration(1+random.IntN(20)) * time.Second
	renew := retry * time.Duration(3+random.IntN(12))
	own := timers.Triple{Lease: renew + time.Duration(1+random.IntN(60))*time.Second, Renew: renew, Retry: retry}
	pod := newPod(nil, c)
	r := Programs(pod, dialect.Builtin())[0].recognition
	r.annotated = true
	return apply(t, pod, Plan{Patch: append(patch{}, planContainer(r, policy.Profile{Timers: own.Values()}).patch...)}).Spec.Containers[0]
}

// risingGoals returns goals that differ only in the outage, from the shortest to the longest.
func risingGoals(random *rand.Rand) (goals []election.Goal) {
	var base election.Goal
	if random.IntN(2) == 0 {
		base.Failover = time.Duration(14+random.IntN(400)) * time.Second
	}
	if names := timers.PresetNames(); random.IntN(4) == 0 {
		base.Start, _ = timers.Preset(names[random.IntN(len(names))])
	}
	outages := []time.Duration{time.Second, 12 * time.Second, time.Minute, time.Hour}
	for range 12 {
		outages = append(outages, time.Duration(1+random.IntN([]int{300, 1200, 9000}[random.IntN(3)]))*100*time.Millisecond)
	}
	slices.Sort(outages)
	for _, base.Survive = range outages {
		if base.Unmet() == nil {
			goals = append(goals, base)
		}
	}
	return goals
}

func namespaceWith(goal election.Goal) Namespace {
	data := policy.GoalData("default", goal)
	if !goal.Start.IsZero() {
		for name, d := range goal.Start.Values() {
			data[string(name)] = timers.Format(d)
		}
	}
	return Namespace{Policies: clusterPolicy(data)}
}

// brokenPromise returns the first of a goal's promises that a program's timers break, in the order of those promises.
func brokenPromise(p election.Program, goal election.Goal, got timers.Triple, warnings string) string {
	own := p.Own.Longest
	g, had := p.Guarantees(got), p.Guarantees(own)
	stays := p.Own.IsCertain() && got.Renew == own.Renew && got.Retry == own.Retry
	isDerived := !p.Shape.Lease.CanBeSet() || !p.Shape.Renew.CanBeSet()
	isFromScratch := !stays && !isDerived && goal.Start.IsZero() && p.Own.IsCertain()
	survives := g.Outage
	if p.Probe.Exists() {
		survives = min(survives, p.Probe.Survives())
	}
	switch {
	case got != own && (got.Values().Validate() != nil || p.Elector.Refusal(got) != nil):
		return "the timers are invalid"
	case got != own && p.MaxLease != 0 && got.Lease > p.MaxLease:
		return "the lease harms it"
	case (stays || isDerived) && g.Overlap() > p.OwnOverlap(), !stays && !isDerived && g.Overlap() > 0:
		return "two leaders overlap"
	case isFromScratch && g.Margin < 5*time.Second:
		return "the margin has less than 5s to spare"
	case goal.IsExceededBy(g.Failover) && (got != own || !strings.Contains(warnings, "it keeps its own timers")):
		return "it exceeds the written failover"
	case g.Outage < had.Outage && !goal.IsExceededBy(had.Failover):
		return "it has less than it had"
	case got.Lease < own.Lease.Truncate(time.Second) && !goal.IsExceededBy(had.Failover) && (p.MaxLease == 0 || own.Lease <= p.MaxLease):
		return "its lease is shortened"
	case had.Outage >= goal.Survive && p.Own.IsCertain() && goal.Start.IsZero() && !goal.IsExceededBy(had.Failover) && (!stays || got.Lease < own.Lease):
		return "timers that outlive the outage do not stay"
	case goal.Start.IsZero() && g.Failover > max(goal.MaxFailover(), had.Failover):
		return "its takeover exceeds both three times the outage and its own"
	case goal.Start.IsZero() && p.Own.IsCertain() && got.Lease > own.Lease && g.Failover > goal.MaxFailover():
		return "its lease grows beyond three times the outage"
	case isFromScratch && p.Shape.Retry.CanBeSet() && (got.Retry < time.Second || got.Retry > 5*time.Second):
		return "the retry period is out of bounds"
	case got != own && isDerived && got.Retry >= 2*time.Minute:
		return "a derived retry period is too long"
	case (survives < goal.Survive) != strings.Contains(warnings, "short of the goal"):
		return "the status is wrong about falling short"
	case isFromScratch && survives < goal.Survive && !p.Probe.Defeats(goal.Survive) && hasRoomForMore(p, goal, got):
		return "it falls short though its limits allow more"
	}
	return ""
}

// hasRoomForMore reports whether the shortest safe timers that outlive more are within the limits.
func hasRoomForMore(p election.Program, goal election.Goal, got timers.Triple) bool {
	retry := cmp.Or(p.Shape.Retry.Fixed, time.Second)
	longer := timers.Triple{Renew: timers.RoundUp(p.Guarantees(got).Outage+1, retry) + retry, Retry: retry}
	for longer.Lease = longer.Renew; p.Guarantees(longer).Margin < 5*time.Second; {
		longer.Lease += time.Second
	}
	return p.Guarantees(longer).Failover <= goal.MaxFailover() && (p.MaxLease == 0 || longer.Lease <= p.MaxLease)
}

func TestEveryProgramUnderARangeOfGoals(t *testing.T) {
	random := rand.New(rand.NewPCG(31, 31))
	seen := map[string]int{}
	for _, plain := range catalogContainers(t) {
		for _, c := range []corev1.Container{plain, varied(t, plain, random), varied(t, plain, random), varied(t, plain, random)} {
			p := Programs(newPod(nil, c), dialect.Builtin())[0].Model()
			var before time.Duration
			for _, goal := range risingGoals(random) {
				ns := namespaceWith(goal)
				fail := func(format string, args ...any) {
					t.Fatalf("%s %q %v under %s from %s: %s", c.Image, c.Args, c.Env, goal, goal.Start, fmt.Sprintf(format, args...))
				}
				// admit checks that a second pass is empty.
				patched, _ := admit(t, newPod(optedIn, c), ns)
				in := Inspect(patched, nil, ns).Containers[0]
				if in.Skip != nil {
					seen[string(in.Skip.Reason)]++
					if in.Skip.Reason != expectedSkip(p) && (!slices.Contains([]reason.Code{reason.InvalidTimers, reason.UnknownTimers}, in.Skip.Reason) || p.Own.IsCertain()) {
						fail("it is skipped with %v", in.Skip)
					}
					continue
				}
				got, _ := in.Wanted.Triple()
				if promise := brokenPromise(p, goal, got, strings.Join(in.Warnings, "\n")); promise != "" || expectedSkip(p) != "" || !in.Current {
					fail("it gets %s, is current: %t, and %s", got, in.Current, promise)
				}
				if outage := p.Guarantees(got).Outage; outage < before {
					fail("it survives %s with %s, and survived %s under a shorter goal", outage, got, before)
				} else if !p.Probe.Exists() {
					before = outage
				}
				// render writes no status, so its second pass takes the fitted timers for the program's own.
				rendered := &corev1.PodTemplateSpec{ObjectMeta: newPod(optedIn).ObjectMeta, Spec: patched.Spec}
				if again := PlanManifest(Owner{Meta: nil, Template: rendered}, ns, "").Patch; len(again) > 0 {
					fail("it gets %s, and rendering it again gives %v", got, again)
				}
				seen[fmt.Sprint("stays: ", got == p.Own.Longest, ", warned: ", len(in.Warnings) > 0)]++
			}
		}
	}
	for _, kind := range []string{
		"UnsafeTimers", "CountsOwnLease", "Rejoins", "stays: true, warned: true", "stays: true, warned: false", "stays: false, warned: true", "stays: false, warned: false",
	} {
		if seen[kind] < 30 {
			t.Errorf("the generator is lopsided, and has too few of %q: %v", kind, seen)
		}
	}
}

func expectedSkip(p election.Program) reason.Code {
	switch {
	case p.MaxLease != 0 && p.MaxLease <= 15*time.Second:
		return reason.UnsafeTimers
	case p.OnLoss == election.Rejoins && p.MaxLease == 0:
		return reason.Rejoins
	case p.Standby == election.CountsOwnLease:
		return reason.CountsOwnLease
	}
	return ""
}
