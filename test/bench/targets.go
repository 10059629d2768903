package main

// sameWithin is how far two figures may differ and still count as the same. Two races of one size differ by up to that.
const sameWithin = 1.1

// These guard against getting worse. Each is a little above what the same code measures on different machines.
const (
	maxAddedLatency = 1.45
	maxCPU          = 2.4
	maxResidentMiB  = 48
)

// maxRenderGrowth bounds what four times the input costs render. Linear growth gives 4, and quadratic growth 16.
// The rest allows for the moments at which the garbage collector happens to run.
const maxRenderGrowth = 6

// target is a figure with a limit.
type target struct {
	name        string
	got, atMost float64
	unit        string
}

func (t target) met() bool {
	return t.got <= t.atMost
}

func ratio[T ~int64 | ~float64](a, b T) float64 {
	return float64(a) / float64(b)
}

// latency and cpu are relative to the floor in the same race, which cancels the machine's drift between races.
func (s sized) latency() float64 { return ratio(s.leasetune.added, s.floor.added) }
func (s sized) cpu() float64     { return ratio(s.leasetune.cpu, s.floor.cpu) }

func (r report) targets() []target {
	times := func(name string, got, atMost float64) target { return target{name, got, atMost, "×"} }
	s, g, memory := r.standings, r.growths, r.endurance.resident
	targets := []target{
		times("Added latency, to the floor's", ratio(s.leasetune.added, s.floor.added), maxAddedLatency),
		times("CPU a Pod, to the floor's", ratio(s.leasetune.cpu, s.floor.cpu), maxCPU),
		{"Resident memory", float64(s.leasetune.resident), maxResidentMiB, " MiB"},
		times("A Pod that is not opted in, to no webhook", ratio(s.notOptedIn.median, s.noWebhook.median), 1.15),
		times("With `all-namespaces`, added latency of a Pod that gets nothing, to the floor's", r.unrecognized.latency(), 1.3),
	}
	if r.quick {
		return targets
	}
	ready, peak := r.full.worst()
	renderCPU, renderMemory := steepestGrowth(r.rendered)
	return append(targets,
		times("Added latency with different Pods, to the floor's", r.varied.latency(), maxAddedLatency),
		times("CPU a Pod with different Pods, to the floor's", r.varied.cpu(), maxCPU),
		target{"Resident memory with different Pods", float64(r.varied.leasetune.resident), maxResidentMiB, " MiB"},
		times("CPU of `render` with four times the input", renderCPU, maxRenderGrowth),
		times("Memory of `render` with four times the input", renderMemory, maxRenderGrowth),
		target{"Peak memory of `render`", float64(greatestPeak(r.rendered)), 1024, " MiB"},
		times("With `labelled-only`, a Pod elsewhere, to no webhook", ratio(r.bystander.labelledOnly, r.bystander.uninstalled), 1.02),
		times("Added latency with ten times the policies", g.policies.large.latency()/g.policies.usual.latency(), sameWithin),
		times("CPU a Pod with ten times the policies", g.policies.large.cpu()/g.policies.usual.cpu(), sameWithin),
		times("Added latency with ten times the dialects", g.dialects.large.latency()/g.dialects.usual.latency(), sameWithin),
		times("CPU a Pod with ten times the dialects", g.dialects.large.cpu()/g.dialects.usual.cpu(), sameWithin),
		times("Added latency with 200 rules, to that with none", g.rules.large.latency()/g.rules.usual.latency(), sameWithin),
		times("Added latency with ten times the containers", ratio(g.containers.large.leasetune.added, g.containers.usual.leasetune.added), 10),
		times("CPU a Pod with ten times the containers", ratio(g.containers.large.leasetune.cpu, g.containers.usual.leasetune.cpu), 10),
		times("Memory at the end of the soak, to that after a fifth", ratio(memory[len(memory)-1], memory[0]), sameWithin),
		target{"Peak memory among full policies", float64(peak), float64(r.full.limit), " MiB"},
		target{"Ready among full policies, after", ready.Seconds(), 15, " s"},
	)
}
