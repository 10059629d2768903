package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// differentDeployments is how many Deployments an input has before it repeats them.
const differentDeployments = 1000

// renderCost is what one run of render takes.
type renderCost struct {
	// cpu is user and system time together.
	cpu  time.Duration
	peak mebibytes
}

// rendered is what one shape of input costs at three sizes.
type rendered struct {
	shape                string
	size                 int
	quarter, half, whole renderCost
}

// inputShape is a way to write many Deployments into one file.
type inputShape struct {
	name                  string
	head, separator, tail string
	deployments           []string
}

// listShare is how much smaller than render's limit for all input its limit for one document is.
const listShare = 8

// inputShapes has Deployments of varied Pods, as separate documents and as kubectl get prints them.
func inputShapes() ([]inputShape, error) {
	var documents, items, values []string
	for i := range differentDeployments {
		pod := variedPod(i)
		deployment := appsv1.Deployment{
			TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("controller-", i), Generation: int64(i)},
		}
		deployment.Spec.Template = corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels, Annotations: pod.Annotations}, Spec: pod.Spec}
		asYAML, yamlErr := yaml.Marshal(deployment)
		asJSON, jsonErr := json.MarshalIndent(deployment, "", "    ")
		if err := errors.Join(yamlErr, jsonErr); err != nil {
			return nil, err
		}
		documents = append(documents, string(asYAML))
		items = append(items, "- "+strings.ReplaceAll(strings.TrimSpace(string(asYAML)), "\n", "\n  ")+"\n")
		values = append(values, string(asJSON))
	}
	return []inputShape{
		{name: "YAML documents", separator: "---\n", deployments: documents},
		{name: "A YAML List", head: "apiVersion: v1\nitems:\n", tail: "kind: List\n", deployments: items},
		{name: "JSON documents", separator: "\n", deployments: values},
		{name: "A JSON List", head: "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n", separator: ",\n", tail: "],\n    \"kind\": \"List\"\n}\n", deployments: values},
	}, nil
}

// fill returns an input with as many Deployments as fit into a size in bytes, and their number. The input is never
// held whole, since Linux starts a child's peak memory at its parent's.
func (s inputShape) fill(size int) (input io.Reader, count int) {
	pieces := []io.Reader{strings.NewReader(s.head)}
	room := size - len(s.head) - len(s.tail)
	for separator := ""; ; separator = s.separator {
		deployment := s.deployments[count%len(s.deployments)]
		room -= len(separator) + len(deployment)
		if room < 0 {
			return io.MultiReader(append(pieces, strings.NewReader(s.tail))...), count
		}
		pieces = append(pieces, strings.NewReader(separator), strings.NewReader(deployment))
		count++
	}
}

// timeRender runs render over each shape of input, at a quarter, half and the whole of the most that it takes in that shape.
func timeRender(ctx context.Context, program string, mostBytes int) ([]rendered, error) {
	progress("Timing render")
	shapes, err := inputShapes()
	if err != nil {
		return nil, err
	}
	var results []rendered
	for _, shape := range shapes {
		size := mostBytes
		if isList := shape.head != ""; isList {
			size /= listShare
		}
		quarter, quarterErr := renderOnce(ctx, program, shape, size/4)
		half, halfErr := renderOnce(ctx, program, shape, size/2)
		whole, wholeErr := renderOnce(ctx, program, shape, size)
		if err := errors.Join(quarterErr, halfErr, wholeErr); err != nil {
			return nil, fmt.Errorf("render, with %s: %w", shape.name, err)
		}
		results = append(results, rendered{shape: shape.name, size: size, quarter: quarter, half: half, whole: whole})
	}
	return results, nil
}

func renderOnce(ctx context.Context, program string, shape inputShape, size int) (renderCost, error) {
	input, deployments := shape.fill(size)
	cmd := exec.CommandContext(ctx, program, "render", "-f", "-")
	cmd.Stdin = input
	out, err := cmd.StdoutPipe()
	if err != nil {
		return renderCost{}, err
	}
	if err := cmd.Start(); err != nil {
		return renderCost{}, err
	}
	changed, lines := 0, bufio.NewScanner(out)
	for lines.Scan() {
		changed += strings.Count(lines.Text(), "--leader-election-lease-duration=75s")
	}
	// If a line was too long to scan, render would otherwise wait for ever to write the rest.
	_ = out.Close()
	if err := errors.Join(lines.Err(), cmd.Wait()); err != nil {
		return renderCost{}, err
	}
	if changed != deployments {
		return renderCost{}, fmt.Errorf("%d of %d Deployments have their timers", changed, deployments)
	}
	state := cmd.ProcessState
	// Linux counts the peak in KiB.
	return renderCost{cpu: state.UserTime() + state.SystemTime(), peak: mebibytes(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}, nil
}

// steepestGrowth returns the most that any shape costs at the whole size, as a multiple of its cost at a quarter.
func steepestGrowth(results []rendered) (cpu, memory float64) {
	for _, r := range results {
		cpu = max(cpu, ratio(r.whole.cpu, r.quarter.cpu))
		memory = max(memory, ratio(r.whole.peak, r.quarter.peak))
	}
	return cpu, memory
}

func greatestPeak(results []rendered) (peak mebibytes) {
	for _, r := range results {
		peak = max(peak, r.whole.peak)
	}
	return peak
}

func (c renderCost) cells() string {
	return english.Sprintf("%.1f s | %.0f MiB", c.cpu.Seconds(), float64(c.peak))
}

func (r report) renderTable() string {
	var rows []string
	for _, input := range r.rendered {
		size := fmt.Sprintf("%g MiB", float64(input.size)/(1<<20))
		rows = append(rows, strings.Join([]string{input.shape, size, input.quarter.cells(), input.half.cells(), input.whole.cells()}, " | "))
	}
	return section("Render\n\n`render` changes every Deployment of its input. The whole input is as large as `render` allows for its shape.",
		"Input | Whole size | CPU for a quarter | Peak memory | CPU for half | Peak memory | CPU for the whole | Peak memory", rows)
}
