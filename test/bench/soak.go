package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/timers"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

const (
	soakCallers = 4
	// soakParts is how often the memory is read.
	soakParts = 5
	// One Pod in skipEvery is not recognized, and so causes an Event.
	skipEvery = 20
	statusKey = "leasetune.io/status"
)

// endurance is the result of a soak in which every answer was right.
type endurance struct {
	admissions, edits int
	// cpu is for one admission, with its share of the edits.
	cpu time.Duration
	// resident is the memory after each of soakParts equal parts.
	resident []mebibytes
}

// editedPolicy is a policy that changes under load. Its editions are numbered, and each has timers of its own.
type editedPolicy struct {
	// home holds the ConfigMap, and podNamespace the Pods that follow it.
	home, podNamespace string
	// An answer must be of an edition from the last that was seen to the last that was written.
	seen, written atomic.Int64
}

// timersOf differs in all three timers from one edition to the next, so that a mixture of two is wrong too.
func timersOf(edition int64) timers.Triple {
	step := time.Duration(edition)
	return timers.Triple{Lease: (100 + 2*step) * time.Second, Renew: (60 + step) * time.Second, Retry: time.Second + step*time.Millisecond}
}

// followed returns an error unless the Pod got the timers of one of this policy's editions, from oldest on.
func (p *editedPolicy) followed(sent, admitted *corev1.Pod, oldest int64) error {
	if status := admitted.Annotations[statusKey]; !strings.Contains(status, `"source":"`+p.home+"/") {
		return fmt.Errorf("a Pod in %s has the status %s", p.podNamespace, status)
	}
	var err error
	for edition := p.written.Load(); edition >= oldest; edition-- {
		if err = gained(sent, admitted, 1, flagsFor(timersOf(edition))); err == nil {
			return nil
		}
	}
	return fmt.Errorf("a Pod in %s has no edition since %d: %w", p.podNamespace, oldest, err)
}

// soak is admissions among policy edits.
type soak struct {
	*arena
	caller   caller
	pod      *corev1.Pod
	policies []*editedPolicy
}

// runSoak leaves the cluster's policy at the preset default, and no other.
func (a *arena) runSoak(ctx context.Context, admissions int) (e endurance, err error) {
	s := soak{arena: a, pod: newPod(2), policies: []*editedPolicy{{home: cluster.Namespace, podNamespace: leasetuneNamespace}}}
	if s.caller, err = a.newCaller(); err != nil {
		return e, err
	}
	for i := range 9 {
		s.policies = append(s.policies, &editedPolicy{home: fmt.Sprint("edited-", i), podNamespace: fmt.Sprint("edited-", i)})
	}
	for _, p := range s.policies {
		if err := s.edit(ctx, p); err != nil {
			return e, err
		}
	}
	var done atomic.Bool
	var edits int
	work, workCtx := errgroup.WithContext(ctx)
	work.Go(func() (err error) {
		for ; err == nil && !done.Load(); edits++ {
			err = s.edit(workCtx, s.policies[edits%len(s.policies)])
		}
		return err
	})
	work.Go(func() (err error) {
		defer done.Store(true)
		e, err = s.measure(workCtx, admissions)
		return err
	})
	if err = work.Wait(); err != nil {
		return e, err
	}
	e.edits = edits
	for _, p := range s.policies {
		err = errors.Join(err, a.client.CoreV1().ConfigMaps(p.home).Delete(ctx, policy.ConfigMapName, metav1.DeleteOptions{}))
	}
	return e, errors.Join(err, a.writePolicy(ctx, cluster.Namespace, map[string]string{"preset": "default"}))
}

// edit writes a policy's next edition, and waits until a Pod gets it.
func (s soak) edit(ctx context.Context, p *editedPolicy) error {
	next := p.written.Add(1)
	t := timersOf(next)
	if err := s.writePolicy(ctx, p.home, map[string]string{
		"leaseDuration": t.Lease.String(), "renewDeadline": t.Renew.String(), "retryPeriod": t.Retry.String(),
	}); err != nil {
		return err
	}
	return cluster.Poll(ctx, func() error {
		admitted, err := s.caller.admit(ctx, p.podNamespace, s.pod)
		if err != nil {
			return err
		}
		if err = p.followed(s.pod, admitted, next); err == nil {
			p.seen.Store(next)
		}
		return err
	})
}

func (s soak) measure(ctx context.Context, admissions int) (e endurance, err error) {
	start, err := usageOf(s.hook.Process)
	if err != nil {
		return e, err
	}
	for range soakParts {
		calls, callCtx := errgroup.WithContext(ctx)
		calls.SetLimit(soakCallers)
		for range admissions / soakParts {
			n := e.admissions
			calls.Go(func() error { return s.ask(callCtx, n) })
			e.admissions++
		}
		if err := calls.Wait(); err != nil {
			return e, err
		}
		now, err := usageOf(s.hook.Process)
		if err != nil {
			return e, err
		}
		e.cpu, e.resident = (now.cpu-start.cpu)/time.Duration(e.admissions), append(e.resident, now.resident)
	}
	return e, nil
}

// ask sends the nth Pod, and checks the answer. Its owner and image are new, so whatever kept them would grow.
func (s soak) ask(ctx context.Context, n int) error {
	p, pod, unknown := s.policies[n/skipEvery%len(s.policies)], s.pod.DeepCopy(), n%skipEvery == 0
	pod.OwnerReferences[0].Name = fmt.Sprint("owner-", n)
	pod.Spec.Containers[1].Image += fmt.Sprint("-build.", n)
	if unknown {
		pod.Spec.Containers[1].Image = fmt.Sprint("acme/unknown-", n)
	}
	oldest := p.seen.Load()
	admitted, err := s.caller.admit(ctx, p.podNamespace, pod)
	switch {
	case err != nil:
		return err
	case !unknown:
		return p.followed(pod, admitted, oldest)
	case !strings.Contains(admitted.Annotations[statusKey], `"reason":"Unrecognized"`):
		return fmt.Errorf("an unknown image has the status %s", admitted.Annotations[statusKey])
	}
	return gained(pod, admitted, 0, nil)
}
