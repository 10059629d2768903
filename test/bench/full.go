package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const maxPolicySize = 64 << 10

// shape is a way to fill a policy with as many keys as fit.
type shape struct {
	name    string
	isValid bool
	item    func(i int) (key, value string)
}

// An invalid policy can be stored only while the webhook is down, but then every replica has to read it.
var shapes = []shape{
	{"Profiles of one key", true, func(i int) (string, string) { return numeral(i, lowerCase) + ".preset", "fast" }},
	{"Invalid: the most profiles", false, func(i int) (string, string) { return numeral(i, lowerCase) + ".", "" }},
	{"Invalid: the most keys", false, func(i int) (string, string) { return numeral(i, lowerCase+"ABCDEFGHIJKLMNOPQRSTUVWXYZ-_"), "" }},
}

const lowerCase = "0123456789abcdefghijklmnopqrstuvwxyz"

// numeral writes a number with the given digits, the least significant first.
func numeral(n int, digits string) string {
	if n < len(digits) {
		return digits[n : n+1]
	}
	return numeral(n%len(digits), digits) + numeral(n/len(digits), digits)
}

func (s shape) fill() map[string]string {
	data := map[string]string{}
	for i, room := 0, maxPolicySize; ; i++ {
		key, value := s.item(i)
		room -= len(key) + len(value)
		if room < 0 {
			return data
		}
		data[key] = value
	}
}

// start is what it takes a new replica to read many policies of one shape.
type start struct {
	shape string
	keys  int
	// ready is the time from the start of the process, and cpu what it has used by then.
	ready, cpu time.Duration
	peak       mebibytes
}

// fullPolicies has a start for each shape, and the memory limit of the shipped Deployment.
type fullPolicies struct {
	count  int
	starts []start
	limit  mebibytes
}

// readFullPolicies has a cluster of its own, so that the policies of the other races do not count.
func readFullPolicies(ctx context.Context, p programs, count int) (f fullPolicies, err error) {
	c, err := startCluster(ctx)
	if err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	a, err := newArena(ctx, c, p)
	if err != nil {
		return f, err
	}
	deployment, err := a.client.AppsV1().Deployments(cluster.Namespace).Get(ctx, "leasetune", metav1.GetOptions{})
	if err != nil {
		return f, err
	}
	f.count, f.limit = count, mebibytes(deployment.Spec.Template.Spec.Containers[0].Resources.Limits.Memory().Value())/(1<<20)
	for _, s := range shapes {
		progress("Starting among %d full policies: %s", count, s.name)
		measured, err := a.startAmong(ctx, count, s)
		if err != nil {
			return f, fmt.Errorf("%s: %w", s.name, err)
		}
		f.starts = append(f.starts, measured)
	}
	return f, nil
}

func (a *arena) startAmong(ctx context.Context, count int, s shape) (start, error) {
	if err := a.hook.Stop(); err != nil {
		return start{}, err
	}
	data := s.fill()
	var writes errgroup.Group
	writes.SetLimit(2)
	for i := range count {
		writes.Go(func() error { return a.writePolicy(ctx, fmt.Sprint("tenant-", i), data) })
	}
	if err := writes.Wait(); err != nil {
		return start{}, err
	}

	began := time.Now()
	if err := a.hook.Launch(); err != nil {
		return start{}, err
	}
	if err := cluster.Poll(ctx, func() error { return a.hook.Probe(ctx, "/readyz") }); err != nil {
		return start{}, err
	}
	measured := start{shape: s.name, keys: len(data), ready: time.Since(began)}

	metrics, err := a.hook.Metrics(ctx)
	if want := fmt.Sprintf("leasetune_policies{scope=\"namespace\",valid=\"%t\"} %d\n", s.isValid, count); err == nil && !strings.Contains(metrics, want) {
		err = fmt.Errorf("the replica is ready, and its metrics lack %s", want)
	}
	if err != nil {
		return start{}, err
	}
	used, err := usageOf(a.hook.Process)
	if err != nil {
		return start{}, err
	}
	measured.cpu = used.cpu
	measured.peak, err = peakMemoryOf(a.hook.Process)
	return measured, err
}

// worst returns the longest time and the highest peak of any shape.
func (f fullPolicies) worst() (ready time.Duration, peak mebibytes) {
	for _, s := range f.starts {
		ready, peak = max(ready, s.ready), max(peak, s.peak)
	}
	return ready, peak
}

func (f fullPolicies) table() string {
	var rows []string
	for _, s := range f.starts {
		rows = append(rows, english.Sprintf("%s | %d | %.1f s | %.1f s | %s", s.shape, s.keys, s.ready.Seconds(), s.cpu.Seconds(), s.peak))
	}
	return section(english.Sprintf("Full policies\n\nA replica starts among %d namespace policies of 64 KiB each.", f.count),
		"Shape | Keys in each | Ready after | CPU | Peak memory", rows)
}
