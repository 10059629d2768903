package integration

import (
	"flag"
	"sync"
	"testing"
	"time"
)

// The tests run in three stages.
//
//  1. Those that call none of the functions below run one after another. That is for a test that needs an idle CPU, and
//     for one that counts a webhook's calls or reads its log. Later tests leave workloads behind, whose controllers may
//     still try to create Pods.
//  2. Those that call parallelWhileQuiet run side by side.
//  3. Those that call parallelFirst or parallel run side by side, a few at a time.

// These limits suit two cores, also with the race detector. The flag -parallel replaces both.
const (
	defaultQuietTurns = 8
	defaultTurns      = 4
)

var (
	// quietTurns holds a value for each test that runs in the second stage, and turns does so for the third.
	quietTurns, turns chan struct{}
	// quietTests counts the tests of the second stage that have not ended.
	quietTests sync.WaitGroup
)

// setUpTurns takes the limit of -parallel over from the testing package, which resumes tests in no fixed order, and
// would count those that only wait for their stage.
func setUpTurns() error {
	quietLimit, limit := defaultQuietTurns, defaultTurns
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "test.parallel" {
			limit = max(1, f.Value.(flag.Getter).Get().(int))
			quietLimit = limit
		}
	})
	quietTurns, turns = make(chan struct{}, quietLimit), make(chan struct{}, limit)
	return flag.Set("test.parallel", "10000")
}

// parallelWhileQuiet is for a test that mostly waits, and that counts on things happening within some seconds. Such tests
// run before those that keep the CPU busy.
func parallelWhileQuiet(t *testing.T) {
	t.Helper()
	quietTests.Add(1)
	t.Cleanup(quietTests.Done)
	t.Parallel()
	defer logWait(t, time.Now())
	takeTurn(t, quietTurns)
}

// parallelFirst is for the longest tests of the third stage. They take their turns before that stage begins, so that none
// of them is left to run alone at its end.
func parallelFirst(t *testing.T) {
	t.Helper()
	t.Parallel()
	defer logWait(t, time.Now())
	takeTurn(t, turns)
	quietTests.Wait()
}

// parallel is what most tests call, in place of t.Parallel.
func parallel(t *testing.T) {
	t.Helper()
	t.Parallel()
	defer logWait(t, time.Now())
	quietTests.Wait()
	takeTurn(t, turns)
}

func takeTurn(t *testing.T, of chan struct{}) {
	of <- struct{}{}
	t.Cleanup(func() { <-of })
}

// logWait tells how much of the duration that go test reports was not the test's own.
func logWait(t *testing.T, since time.Time) {
	t.Helper()
	t.Logf("It waited %s for its turn.", time.Since(since).Round(time.Second))
}
