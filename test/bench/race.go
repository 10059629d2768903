package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/timers"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

// contender is one way through the API server.
type contender struct {
	name, namespace string
	pod             *corev1.Pod
	// sidecars is how many of the Pod's containers must get the timers.
	sidecars int
	// process is nil where no webhook is called.
	process *cluster.Process
	// varied, unless it is nil, has Pods to send by turns in place of pod.
	varied *podCycle
}

// podCycle gives out more Pods than any cache of leasetune's holds, again and again.
type podCycle struct {
	pods []*corev1.Pod
	sent atomic.Int64
}

func newPodCycle() *podCycle {
	c := &podCycle{}
	for n := range 1000 {
		c.pods = append(c.pods, variedPod(n))
	}
	return c
}

func (c *podCycle) next() *corev1.Pod {
	return c.pods[int(c.sent.Add(1))%len(c.pods)]
}

// result is what a Pod costs with one contender.
type result struct {
	name        string
	median, p99 time.Duration
	// added is how far the median lies above that of the race's first contender.
	added time.Duration
	// usage has the webhook's CPU time for one Pod, and its memory at the end. It is zero where there is none.
	usage
}

// standings are the results of the race between all contenders.
type standings struct {
	noWebhook, notOptedIn, cel, floor, leasetune, defaulter result
}

func (s standings) all() []result {
	return []result{s.noWebhook, s.notOptedIn, s.cel, s.floor, s.leasetune, s.defaulter}
}

// yardsticks returns no webhook and the floor, which are in every race, and then leasetune.
func (a *arena) yardsticks(pod *corev1.Pod) []contender {
	return []contender{
		{"No webhook", noWebhookNamespace, pod, 0, nil, nil},
		{"The floor", floorNamespace, pod, 1, a.floor, nil},
		{"leasetune", leasetuneNamespace, pod, len(pod.Spec.Containers) - 1, a.hook.Process, nil},
	}
}

func (a *arena) raceAll(ctx context.Context, rounds int) (standings, error) {
	pod, notOptedIn := newPod(2), newPodWithoutProfile()
	r, err := a.race(ctx, rounds, 1, append(a.yardsticks(pod),
		contender{"leasetune, Pod not opted in", leasetuneNamespace, notOptedIn, 0, nil, nil},
		contender{"MutatingAdmissionPolicy", celNamespace, pod, 1, nil, nil},
		contender{"controller-runtime's defaulter", defaulterNamespace, pod, 1, a.defaulter, nil},
	))
	if err != nil {
		return standings{}, err
	}
	return standings{noWebhook: r[0], floor: r[1], leasetune: r[2], notOptedIn: r[3], cel: r[4], defaulter: r[5]}, nil
}

// raceVaried races leasetune against the floor with a different Pod each time.
func (a *arena) raceVaried(ctx context.Context, rounds int) (sized, error) {
	contenders := a.yardsticks(newPod(2))
	for i := range contenders {
		contenders[i].varied = newPodCycle()
	}
	results, err := a.race(ctx, rounds, 1, contenders)
	if err != nil {
		return sized{}, err
	}
	return sized{size: len(contenders[0].varied.pods), pods: rounds, noWebhook: results[0], floor: results[1], leasetune: results[2]}, nil
}

// raceUnrecognized races a Pod that gets nothing against the floor, with the component all-namespaces and a policy that lists
// every namespace. It leaves the cluster that way, so it comes last.
func (a *arena) raceUnrecognized(ctx context.Context, rounds int) (sized, error) {
	if err := a.hook.Apply(ctx, "deploy/examples/all-namespaces"); err != nil {
		return sized{}, err
	}
	if err := errors.Join(a.confineLeasetune(ctx), a.writePolicy(ctx, cluster.Namespace, map[string]string{policy.NamespacesKey: "*"})); err != nil {
		return sized{}, err
	}
	// A Pod that gets nothing cannot show that the webhook is called for it, so one that gets timers shows that first.
	witness := contender{name: "A Pod in a listed namespace", namespace: leasetuneNamespace, pod: newPodWithoutProfile(), sidecars: 1}
	if err := cluster.Poll(ctx, func() error { return a.admit(ctx, witness, new(time.Duration)) }); err != nil {
		return sized{}, err
	}
	contenders := a.yardsticks(newPod(2))
	contenders[2].pod, contenders[2].sidecars = newPodWithoutProfile(), 0
	contenders[2].pod.Spec.Containers[1].Image = "registry.example.com/acme/proxy:v2.4.1"
	results, err := a.race(ctx, rounds, 1, contenders)
	if err != nil {
		return sized{}, err
	}
	return sized{pods: rounds, noWebhook: results[0], floor: results[1], leasetune: results[2]}, nil
}

// race measures the contenders side by side, after a tenth as many rounds to warm up.
func (a *arena) race(ctx context.Context, rounds, atOnce int, contenders []contender) ([]result, error) {
	for _, c := range contenders {
		// The API server takes a moment to notice a configuration.
		if err := cluster.Poll(ctx, func() error { return a.admit(ctx, c, new(time.Duration)) }); err != nil {
			return nil, err
		}
	}
	if _, err := a.interleave(ctx, rounds/10, atOnce, contenders); err != nil {
		return nil, err
	}
	before, err := usages(contenders)
	if err != nil {
		return nil, err
	}
	times, err := a.interleave(ctx, rounds, atOnce, contenders)
	if err != nil {
		return nil, err
	}
	after, err := usages(contenders)
	if err != nil {
		return nil, err
	}
	results := make([]result, len(contenders))
	for i, c := range contenders {
		median := percentile(times[i], 50)
		results[i] = result{
			name: c.name, median: median, p99: percentile(times[i], 99), added: median - percentile(times[0], 50),
			usage: usage{cpu: (after[i].cpu - before[i].cpu) / time.Duration(len(times[i])), resident: after[i].resident},
		}
	}
	return results, nil
}

// interleave gives each contender a turn in each round, in a new order, so that whatever else happens on the machine
// falls on all alike. A turn is atOnce requests together. It returns the times of each contender.
func (a *arena) interleave(ctx context.Context, rounds, atOnce int, contenders []contender) ([][]time.Duration, error) {
	random := rand.New(rand.NewPCG(1, 1))
	times := make([][]time.Duration, len(contenders))
	for range rounds {
		for _, i := range random.Perm(len(contenders)) {
			var requests errgroup.Group
			turn := make([]time.Duration, atOnce)
			for n := range turn {
				requests.Go(func() error { return a.admit(ctx, contenders[i], &turn[n]) })
			}
			if err := requests.Wait(); err != nil {
				return nil, err
			}
			times[i] = append(times[i], turn...)
		}
	}
	return times, nil
}

// admit times one dry run, and then checks what came back.
func (a *arena) admit(ctx context.Context, c contender, took *time.Duration) error {
	if c.varied != nil {
		c.pod = c.varied.next()
	}
	// The client writes the kind into the object that it sends.
	pod := *c.pod
	start := time.Now()
	admitted, err := a.dryRun(ctx, c.namespace, &pod)
	*took = time.Since(start)
	if err == nil {
		preset, _ := timers.Preset(policy.DefaultProfile)
		err = gained(c.pod, admitted, c.sidecars, flagsFor(preset))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	return nil
}

// percentile returns the least of the times that p percent do not exceed.
func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*p+99)/100-1]
}
