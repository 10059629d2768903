package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// timeLimit is several times what a run takes on two cores.
const timeLimit = 45 * time.Minute

// sizes says how much a run does.
type sizes struct {
	rounds, growthRounds, admissions int
	// policies is the usual number of namespace policies.
	policies int
	// fullPolicies is how many a replica has to read that are at the size limit.
	fullPolicies int
	// renderBytes is the size of the largest input that render is given.
	renderBytes int
	// quick ends the run after the race between all contenders.
	quick bool
}

func main() {
	s := sizes{rounds: 3000, growthRounds: 1000, admissions: 100_000, policies: 200, fullPolicies: 300, renderBytes: 64 << 20}
	flag.BoolVar(&s.quick, "quick", false, "run only the race between the contenders")
	bin := flag.String("bin", "bin", "folder with the programs leasetune, floor and defaulter")
	update := flag.Bool("update", false, "write the figures and the chart into docs")
	flag.Parse()
	if flag.NArg() > 0 || s.quick && *update {
		progress("bench: give -quick, -update or neither; the manual needs a whole run")
		os.Exit(2)
	}
	log.SetLogger(logr.Discard())

	// The signals stay caught to the end, so that a second Ctrl-C cannot cut the clean-up short.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	r, err := run(ctx, programs{filepath.Join(*bin, "leasetune"), filepath.Join(*bin, "floor"), filepath.Join(*bin, "defaulter")}, s)
	if err == nil {
		fmt.Print(r.markdown())
		if *update {
			err = r.writeManual("docs/reference")
		}
	}
	switch {
	case ctx.Err() != nil:
		progress("bench: interrupted")
		os.Exit(130)
	case err != nil:
		progress("bench: %v", err)
		os.Exit(2)
	case slices.ContainsFunc(r.targets(), func(t target) bool { return !t.met() }):
		progress("bench: a target is missed; if the machine was busy, run it again on an idle one")
		os.Exit(1)
	}
}

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}

// run returns an error for any wrong answer, and none for a slow one.
func run(ctx context.Context, p programs, s sizes) (r report, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	if s.quick {
		return runRaces(ctx, p, s)
	}
	// This comes first, since Linux starts a child's peak memory at its parent's.
	rendered, err := timeRender(ctx, p.leasetune, s.renderBytes)
	if err != nil {
		return r, err
	}
	if r, err = runRaces(ctx, p, s); err != nil {
		return r, err
	}
	r.rendered = rendered
	if r.bystander, err = timeBystander(ctx, p, s.rounds); err != nil {
		return r, err
	}
	r.full, err = readFullPolicies(ctx, p, s.fullPolicies)
	return r, err
}

func runRaces(ctx context.Context, p programs, s sizes) (r report, err error) {
	progress("Starting a control plane on loopback")
	c, err := startCluster(ctx)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	a, err := newArena(ctx, c, p)
	if err != nil {
		return r, err
	}
	if r.machine, err = a.describeMachine(ctx); err != nil {
		return r, err
	}
	progress("Racing the contenders")
	r.sizes = s
	if r.standings, err = a.raceAll(ctx, s.rounds); err != nil {
		return r, err
	}
	if !s.quick {
		if r.varied, err = a.raceVaried(ctx, s.rounds); err != nil {
			return r, err
		}
		progress("Soaking")
		if r.endurance, err = a.runSoak(ctx, s.admissions); err != nil {
			return r, err
		}
		if r.growths, err = a.raceGrowth(ctx, s); err != nil {
			return r, err
		}
	}
	progress("Racing a Pod that gets nothing, with all-namespaces")
	r.unrecognized, err = a.raceUnrecognized(ctx, s.rounds)
	return r, err
}
