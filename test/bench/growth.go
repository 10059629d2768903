package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// sized is a race of leasetune and the floor at one size.
type sized struct {
	// pods is how many each contender got.
	size, pods                  int
	noWebhook, floor, leasetune result
}

// growth is one dimension at its usual size, and at a large one.
type growth struct {
	unit         string
	usual, large sized
}

// growths has each dimension.
type growths struct {
	containers, atOnce, rules, dialects, policies growth
}

func (g growths) all() []growth {
	return []growth{g.policies, g.dialects, g.rules, g.containers, g.atOnce}
}

// load is what a race sends.
type load struct {
	rounds, containers, atOnce int
	// isByLabel is set where leasetune's Pod has no annotation, and is in a labelled namespace.
	isByLabel bool
}

// raceGrowth leaves the cluster with the most dialects and policies, so it comes after the other races of the default install.
func (a *arena) raceGrowth(ctx context.Context, s sizes) (g growths, err error) {
	plain, byLabel := load{s.growthRounds, 2, 1, false}, load{s.growthRounds, 2, 1, true}
	for _, dimension := range []struct {
		into         *growth
		unit         string
		usual, large int
		prepare      func(size int) (load, error)
	}{
		{into: &g.containers, unit: "containers", usual: 10, large: 100, prepare: func(n int) (load, error) { return load{max(1, s.growthRounds*5/n), n, 1, false}, nil }},
		{into: &g.atOnce, unit: "requests at once", usual: 10, large: 100, prepare: func(n int) (load, error) { return load{max(1, s.growthRounds*2/n), 2, n, false}, nil }},
		{into: &g.rules, unit: "rules", usual: 0, large: 200, prepare: func(n int) (load, error) { return byLabel, a.setRules(ctx, n) }},
		{into: &g.dialects, unit: "custom dialects", usual: 50, large: 500, prepare: func(n int) (load, error) { return plain, a.setDialects(ctx, n) }},
		{into: &g.policies, unit: "namespace policies", usual: s.policies, large: 10 * s.policies, prepare: func(n int) (load, error) { return plain, a.setPolicies(ctx, n) }},
	} {
		*dimension.into = growth{unit: dimension.unit, usual: sized{size: dimension.usual}, large: sized{size: dimension.large}}
		for _, row := range []*sized{&dimension.into.usual, &dimension.into.large} {
			progress("Racing with %d %s", row.size, dimension.unit)
			l, err := dimension.prepare(row.size)
			if err == nil {
				err = a.raceAt(ctx, l, row)
			}
			if err != nil {
				return g, fmt.Errorf("with %d %s: %w", row.size, dimension.unit, err)
			}
		}
	}
	return g, nil
}

func (a *arena) raceAt(ctx context.Context, l load, into *sized) error {
	if err := a.restartLeasetune(ctx); err != nil {
		return err
	}
	contenders := a.yardsticks(newPod(l.containers))
	if l.isByLabel {
		contenders[2].namespace, contenders[2].pod = labelledNamespace, newPodWithoutProfile()
	}
	results, err := a.race(ctx, l.rounds, l.atOnce, contenders)
	if err == nil {
		into.pods, into.noWebhook, into.floor, into.leasetune = l.rounds*l.atOnce, results[0], results[1], results[2]
	}
	return err
}

// setRules gives the cluster's policy n rules, and waits until the last one decides. Each of the others matches the
// Pod in all but its selector, which is tried last.
func (a *arena) setRules(ctx context.Context, n int) error {
	data := map[string]string{"preset": "default"}
	if n == 0 {
		return a.writePolicy(ctx, cluster.Namespace, data)
	}
	for i := range n - 1 {
		data["rules.yaml"] += fmt.Sprintf("- {programs: [kube-vip, 'csi-*'], namespaces: ['label*'], selector: {matchLabels: {team: t%d}}, profile: fast}\n", i)
	}
	data["rules.yaml"] += "- {programs: ['csi-*'], profile: default}\n"
	if err := a.writePolicy(ctx, cluster.Namespace, data); err != nil {
		return err
	}
	return cluster.Poll(ctx, func() error {
		admitted, err := a.dryRun(ctx, labelledNamespace, newPodWithoutProfile())
		if err == nil && !strings.Contains(admitted.Annotations[statusKey], fmt.Sprintf(`"rule":%d,`, n)) {
			err = fmt.Errorf("the last rule does not decide: %s", admitted.Annotations[statusKey])
		}
		return err
	})
}

// setDialects gives the cluster's policy n dialects, and waits until the last one works.
func (a *arena) setDialects(ctx context.Context, n int) error {
	var file strings.Builder
	for i := range n {
		fmt.Fprintf(&file, "- {name: op-%d, images: [acme/op-%[1]d], binaries: [manager], speaks: leader-election, versions: '>=1.2.0'}\n", i)
	}
	if err := a.writePolicy(ctx, cluster.Namespace, map[string]string{"preset": "default", "dialects.yaml": file.String()}); err != nil {
		return err
	}
	return a.awaitFlag(ctx, leasetuneNamespace, fmt.Sprintf("acme/op-%d:v1.2.3", n-1), "--leader-election-renew-deadline=65s")
}

// setPolicies takes the dialects away, gives n namespaces a policy of two profiles, and waits until the last one works.
func (a *arena) setPolicies(ctx context.Context, n int) error {
	var writes errgroup.Group
	writes.SetLimit(8)
	writes.Go(func() error { return a.writePolicy(ctx, cluster.Namespace, map[string]string{"preset": "default"}) })
	for i := range n {
		writes.Go(func() error {
			return a.writePolicy(ctx, fmt.Sprint("tenant-", i),
				map[string]string{"leaseDuration": "137s", "renewDeadline": "107s", "retryPeriod": "26s", "ci.preset": "fast"})
		})
	}
	if err := writes.Wait(); err != nil {
		return err
	}
	return a.awaitFlag(ctx, fmt.Sprint("tenant-", n-1), "csi-attacher", "--leader-election-lease-duration=137s")
}

func (a *arena) awaitFlag(ctx context.Context, namespace, image, flag string) error {
	pod := newPod(2)
	pod.Spec.Containers[1].Image = image
	return cluster.Poll(ctx, func() error {
		admitted, err := a.dryRun(ctx, namespace, pod)
		if err == nil && !slices.Contains(admitted.Spec.Containers[1].Args, flag) {
			err = fmt.Errorf("%s in %s does not get %s", image, namespace, flag)
		}
		return err
	})
}
