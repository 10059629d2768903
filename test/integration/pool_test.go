package integration

import (
	"context"
	"errors"
	"sync"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// clusters starts every cluster of this package, so that TestMain can stop them all after a Ctrl-C.
var clusters pool

// pool knows the clusters that were started, and the environments that wait to be borrowed. It needs no limit of its
// own, since an environment is started for borrowing only when all others are in use.
type pool struct {
	// starting is held for reading while a cluster starts.
	starting sync.RWMutex

	mu      sync.Mutex
	started []*cluster.Cluster
	idle    []*environment
}

func (p *pool) start(ctx context.Context, apiServerFlags ...string) (*cluster.Cluster, error) {
	p.starting.RLock()
	defer p.starting.RUnlock()
	c, err := cluster.Start(ctx, apiServerFlags...)
	if err != nil {
		return nil, err
	}
	p.add(c)
	return c, nil
}

func (p *pool) startBreakable(ctx context.Context) (*cluster.Breakable, error) {
	p.starting.RLock()
	defer p.starting.RUnlock()
	c, err := cluster.StartBreakable(ctx)
	if err != nil {
		return nil, err
	}
	p.add(c.Cluster)
	return c, nil
}

func (p *pool) add(c *cluster.Cluster) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started = append(p.started, c)
}

// takeIdle returns nil if every environment is in use.
func (p *pool) takeIdle() *environment {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	env := p.idle[0]
	p.idle = p.idle[1:]
	return env
}

func (p *pool) putIdle(env *environment) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, env)
}

// stopIdleWebhooks returns an error unless each of them exits with 0.
func (p *pool) stopIdleWebhooks() (err error) {
	for env := p.takeIdle(); env != nil; env = p.takeIdle() {
		err = errors.Join(err, env.hook.Stop())
	}
	return err
}

// stopAll waits for the clusters that are starting, and stops every cluster. It keeps its lock, so that a test which is
// still running cannot start another before the process exits.
func (p *pool) stopAll() error {
	p.starting.Lock()
	errs := make([]error, len(p.started))
	var stopping sync.WaitGroup
	for i, c := range p.started {
		stopping.Go(func() { errs[i] = c.Stop() })
	}
	stopping.Wait()
	return errors.Join(errs...)
}
