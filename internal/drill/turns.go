package drill

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leasetune/leasetune/internal/terminal"
)

var errHalted = errors.New("another leader was lost first, so this one was not drilled")

// RunInTurns drills one leader at a time until one has survived, and then several at once. Once a leader is lost, no further outage
// begins. Like Run, it returns an error only if no drill could start, and removes its objects even if ctx has ended.
func (d *Drill) RunInTurns(ctx context.Context, atOnce int, progress func(message string)) (*Report, error) {
	if d.subjects == nil {
		return d.report(nil), nil
	}
	if err := d.checkAndClear(ctx); err != nil {
		return nil, err
	}
	n := &narrator{tell: progress, beganAt: time.Now(), saidAt: time.Now()}
	defer n.keepReminding(ctx)()

	var isHalted atomic.Bool
	results, ended := make([]Result, len(d.subjects)), make(chan int)
	var trials sync.WaitGroup
	defer trials.Wait()
	started, done, limit := 0, 0, 1
	for done < len(d.subjects) {
		for ; started < len(d.subjects) && started-done < limit; started++ {
			i := started
			t := &trial{subject: d.subjects[i], cluster: d.cluster, length: d.length, isHalted: &isHalted, narrator: narrator{tell: func(string) {}}}
			trials.Go(func() {
				results[i] = t.run(ctx)
				ended <- i
			})
		}
		n.await(fmt.Sprintf("%s, with %d of %d done", terminal.Count(started-done, "drill"), done, len(d.subjects)), time.Time{})
		r := results[<-ended]
		if done++; r.Outcome == Survived {
			limit = atOnce
		}
		if r.Outcome != NotStarted {
			n.say(fmt.Sprintf("%d of %d: %s/%s: %s: %s", done, len(d.subjects), r.Namespace, r.Name, r.Outcome, r.Message))
		}
	}
	return d.report(results), nil
}
