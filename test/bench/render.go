package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

const renderRounds = 3

// renderCost is what render takes for one input, with the time as a median.
type renderCost struct {
	megabytesPerSecond float64
	// memory is the peak, as a multiple of the input's size.
	memory float64
}

// rendered is one shape of input. The baseline is zero where none is given.
type rendered struct {
	shape         string
	own, baseline renderCost
}

// renderInputs returns Deployments of varied Pods, as separate documents and as kubectl get prints them.
func renderInputs(n int) (documents, list []byte, err error) {
	list = []byte("apiVersion: v1\nitems:\n")
	for i := range n {
		pod := variedPod(i)
		deployment := appsv1.Deployment{
			TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("controller-", i), Generation: int64(i)},
		}
		deployment.Spec.Template = corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels, Annotations: pod.Annotations}, Spec: pod.Spec}
		text, err := yaml.Marshal(deployment)
		if err != nil {
			return nil, nil, err
		}
		documents = fmt.Appendf(documents, "---\n%s", text)
		list = fmt.Appendf(list, "- %s\n", strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", "\n  "))
	}
	return documents, append(list, "kind: List\n"...), nil
}

// timeRender runs leasetune and any baseline by turns.
func timeRender(ctx context.Context, p programs, deployments int) ([]rendered, error) {
	progress("Timing render")
	documents, list, err := renderInputs(deployments)
	if err != nil {
		return nil, err
	}
	results := []rendered{{shape: "Documents"}, {shape: "A List"}}
	for i, input := range [][]byte{documents, list} {
		costs := map[string][]renderCost{}
		for range renderRounds {
			for _, program := range slices.DeleteFunc([]string{p.leasetune, p.baseline}, func(path string) bool { return path == "" }) {
				cost, err := renderOnce(ctx, program, input, deployments)
				if err != nil {
					return nil, fmt.Errorf("%s render: %w", program, err)
				}
				costs[program] = append(costs[program], cost)
			}
		}
		results[i].own, results[i].baseline = medianCost(costs[p.leasetune]), medianCost(costs[p.baseline])
	}
	return results, nil
}

func renderOnce(ctx context.Context, program string, input []byte, deployments int) (renderCost, error) {
	cmd := exec.CommandContext(ctx, program, "render", "-f", "-")
	cmd.Stdin = bytes.NewReader(input)
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return renderCost{}, err
	}
	took, size := time.Since(start), float64(len(input))
	if changed := bytes.Count(out, []byte("--leader-election-lease-duration=75s")); changed != deployments {
		return renderCost{}, fmt.Errorf("%d of %d Deployments have their timers", changed, deployments)
	}
	// Linux counts the peak in KiB.
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024
	return renderCost{size / 1e6 / took.Seconds(), peak / size}, nil
}

func medianCost(costs []renderCost) renderCost {
	if costs == nil {
		return renderCost{}
	}
	slices.SortFunc(costs, func(a, b renderCost) int { return cmp.Compare(a.megabytesPerSecond, b.megabytesPerSecond) })
	return costs[len(costs)/2]
}

func (c renderCost) cells() string {
	if c == (renderCost{}) {
		return "|"
	}
	return fmt.Sprintf("%.1f MB/s | %.0f×", c.megabytesPerSecond, c.memory)
}

func (r report) renderTable() string {
	var rows []string
	for _, input := range r.rendered {
		rows = append(rows, input.shape+" | "+input.own.cells()+" | "+input.baseline.cells())
	}
	return section(english.Sprintf("Render\n\n`render` changes each of %d Deployments.", r.deployments),
		"Input | Speed | Peak memory, to its size | The baseline's speed | Its memory", rows)
}
