package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// demo runs commands and shows what came of them.
type demo struct {
	cluster *cluster.Breakable
	binary  string
	// pods are those shown so far, oldest first.
	pods []*corev1.Pod
	// scheduler is nil until the real program runs.
	scheduler *cluster.Process
}

// run prints a kubectl command as a shell would take it, and runs it. No argument may hold a space.
func (d *demo) run(ctx context.Context, command string) (cluster.Output, error) {
	args := strings.Fields(command)
	shown := slices.Clone(args)
	for i, arg := range shown {
		if strings.HasPrefix(arg, "{") {
			shown[i] = "'" + arg + "'"
		}
	}
	fmt.Println("$ kubectl", strings.Join(shown, " "))
	return d.cluster.Kubectl(ctx, "", args...)
}

// kubectl runs a command that must succeed, and shows its warnings.
func (d *demo) kubectl(ctx context.Context, command string) error {
	out, err := d.run(ctx, command)
	if err == nil {
		fmt.Print(indent(out.Stderr))
	}
	return err
}

// leasetune prints a command, and what it prints. It fails unless that ends with the status.
func (d *demo) leasetune(ctx context.Context, command string, status int) error {
	fmt.Println("$ leasetune", command)
	cmd := exec.CommandContext(ctx, d.binary, strings.Fields(command)...)
	cmd.Env = []string{"KUBECONFIG=" + d.cluster.Kubeconfig}
	output, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return err
	}
	// A drill's progress is shown as it comes.
	for lines := bufio.NewScanner(output); lines.Scan(); {
		fmt.Print(indent(lines.Text() + "\n"))
	}
	err = cmd.Wait()
	if cmd.ProcessState.ExitCode() != status {
		return errors.Join(fmt.Errorf("leasetune %s did not end with %d", command, status), err)
	}
	return nil
}

// retire does the kubelet's part of a rollout, and the ReplicaSets' if there are none, until only the newest Pod is left.
func (d *demo) retire(ctx context.Context, newest *corev1.Pod) error {
	const ready = `{"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}}`
	pods := d.cluster.Client.CoreV1().Pods("default")
	others := metav1.ListOptions{FieldSelector: "metadata.name!=" + newest.Name}
	_, err := pods.Patch(ctx, newest.Name, types.MergePatchType, []byte(ready), metav1.PatchOptions{}, "status")
	if err == nil && !d.cluster.Has("kube-controller-manager") {
		err = pods.DeleteCollection(ctx, metav1.DeleteOptions{}, others)
	}
	if err != nil {
		return err
	}
	return cluster.Poll(ctx, func() error {
		left, err := pods.List(ctx, others)
		if err == nil && len(left.Items) > 0 {
			err = errors.New("an old Pod is left")
		}
		return err
	})
}

// showNewPod prints the command line of the Deployment's next Pod, which must have just these timer flags.
func (d *demo) showNewPod(ctx context.Context, timerFlags ...string) error {
	if !d.cluster.Has("kube-controller-manager") {
		if len(d.pods) == 0 {
			fmt.Println("  (There is no kube-controller-manager here, so the demo makes each Pod from the Deployment's template.)")
		}
		if _, err := d.createPod(ctx); err != nil {
			return err
		}
	}
	var pod *corev1.Pod
	if err := cluster.Poll(ctx, func() (err error) {
		pod, err = d.newPod(ctx)
		return err
	}); err != nil {
		return err
	}
	d.pods = append(d.pods, pod)

	line := commandLine(pod)
	own := min(2, len(line))
	fmt.Println("  new Pod:", strings.Join(line[:own], " "))
	if len(line) > own {
		fmt.Println("          ", strings.Join(line[own:], " "))
	}
	return errors.Join(hasFlags(pod, timerFlags), d.retire(ctx, pod))
}

func (d *demo) newPod(ctx context.Context) (*corev1.Pod, error) {
	list, err := d.cluster.Client.CoreV1().Pods("default").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, pod := range list.Items {
		if !slices.ContainsFunc(d.pods, func(shown *corev1.Pod) bool { return shown.UID == pod.UID }) {
			return &pod, nil
		}
	}
	return nil, errors.New("the Deployment has no new Pod")
}

// createPod makes a Pod from the Deployment's template, as its ReplicaSet would.
func (d *demo) createPod(ctx context.Context, dryRun ...string) (*corev1.Pod, error) {
	deployment, err := d.cluster.Client.AppsV1().Deployments("default").Get(ctx, "scheduler", metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	pod := &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec}
	pod.GenerateName = "scheduler-"
	return d.cluster.Client.CoreV1().Pods("default").Create(ctx, pod, metav1.CreateOptions{DryRun: dryRun})
}

func commandLine(pod *corev1.Pod) []string {
	return slices.Concat(pod.Spec.Containers[0].Command, pod.Spec.Containers[0].Args)
}

func indent(text string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
	}
	return indented.String()
}
