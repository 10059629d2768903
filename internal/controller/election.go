package controller

import (
	"context"

	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/policy/timers"
)

// WhileLeading runs the controller whenever this process holds the lock, until ctx ends. After a lost election it competes again.
// controller-runtime's own election would end the process, and with it the recording of the outage.
func (c *Controller) WhileLeading(ctx context.Context, lock resourcelock.Interface, t timers.Triple) error {
	for ctx.Err() == nil {
		terms := make(chan context.Context, 1)
		elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
			Lock: lock, LeaseDuration: t.Lease, RenewDeadline: t.Renew, RetryPeriod: t.Retry, ReleaseOnCancel: true,
			Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(term context.Context) { terms <- term }, OnStoppedLeading: func() {}},
		})
		if err != nil {
			return err
		}
		// The election outlasts the work, so that the Lease is released only once a rollout has stopped.
		electing, stopElecting := context.WithCancel(context.WithoutCancel(ctx))
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			elector.Run(electing)
		}()
		select {
		case <-ctx.Done():
		case term := <-terms:
			err = c.lead(ctx, term)
		}
		stopElecting()
		<-stopped
		if err != nil {
			return err
		}
	}
	return nil
}

// lead runs the controller until the process or the term ends.
func (c *Controller) lead(ctx, term context.Context) error {
	working, stopWorking := context.WithCancel(term)
	defer stopWorking()
	defer context.AfterFunc(ctx, stopWorking)()
	err := c.Start(working)
	if ctx.Err() == nil {
		log.Log.Info("Lost the election. Rollouts and the status stop until it is won again, and the recording goes on")
	}
	return err
}
