package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// chartWorkload is a line of testdata/fleet.jsonl, which has the 31 leaders of 16 popular charts. A model wrote it from
// the charts' values and the programs' source.
type chartWorkload struct {
	Kind, Namespace, Name, HelmRelease string
	Replicas                           int32
	HostNetwork                        bool
	Containers                         []corev1.Container
	Leases                             []chartLease
}

type chartLease struct {
	Namespace, Name, Holder, Container string
	Seconds                            int32
}

// installCharts creates the workloads, plays their kubelet and their electors, and waits until each has renewed its Leases.
// The function that it returns stops playing the electors.
func (env *environment) installCharts(tb testing.TB) (stopElecting func()) {
	tb.Helper()
	env.needs(tb, "kube-controller-manager")
	env.addNode(tb)
	file, err := os.ReadFile("testdata/fleet.jsonl")
	check(tb, err)
	var workloads []chartWorkload
	for line := range strings.Lines(string(file)) {
		var w chartWorkload
		check(tb, json.Unmarshal([]byte(line), &w))
		w.create(tb, env)
		workloads = append(workloads, w)
	}
	repeat(tb, func(ctx context.Context) {
		env.readyPods(ctx, metav1.NamespaceAll, func(*corev1.Pod) bool { return false })
	})
	eventually(tb, func() error { return env.elect(tb.Context(), workloads) })
	// An error here only means that a workload is between two Pods.
	electing, stopElecting := context.WithCancel(tb.Context())
	repeat(tb, func(context.Context) { _ = env.elect(electing, workloads) })
	// audit recommends the handover only for a Lease that has been renewed since it was acquired.
	eventually(tb, func() error {
		leases, err := env.Client.CoordinationV1().Leases("").List(tb.Context(), metav1.ListOptions{})
		check(tb, err)
		for _, lease := range leases.Items {
			if lease.Spec.RenewTime.Equal(lease.Spec.AcquireTime) {
				return fmt.Errorf("%s has not been renewed", lease.Name)
			}
		}
		return nil
	})
	return stopElecting
}

func (w chartWorkload) create(tb testing.TB, env *environment) {
	tb.Helper()
	_, err := env.Client.CoreV1().Namespaces().Create(tb.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Namespace}}, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		check(tb, err)
	}
	meta := metav1.ObjectMeta{Name: w.Name}
	if w.HelmRelease != "" {
		meta.Annotations = stringMap{"meta.helm.sh/release-name": w.HelmRelease}
	}
	selector := &metav1.LabelSelector{MatchLabels: stringMap{"app": w.Name}}
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: selector.MatchLabels},
		Spec:       corev1.PodSpec{Containers: w.Containers, HostNetwork: w.HostNetwork, NodeName: "node", TerminationGracePeriodSeconds: new(int64(0))},
	}
	if w.Kind == "StatefulSet" {
		set := &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{Replicas: &w.Replicas, Selector: selector, Template: template}}
		check(tb, errorOf(env.Client.AppsV1().StatefulSets(w.Namespace).Create(tb.Context(), set, metav1.CreateOptions{})))
		return
	}
	deployment := &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: &w.Replicas, Selector: selector, Template: template}}
	check(tb, errorOf(env.Client.AppsV1().Deployments(w.Namespace).Create(tb.Context(), deployment, metav1.CreateOptions{})))
}

// elect gives each Lease to the oldest running Pod of its workload. It returns an error if some workload has none.
func (env *environment) elect(ctx context.Context, workloads []chartWorkload) (incomplete error) {
	pods, err := env.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Running"})
	if err != nil {
		return err
	}
	held, err := env.Client.CoordinationV1().Leases("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	slices.SortStableFunc(pods.Items, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for _, w := range workloads {
		i := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Namespace == w.Namespace && pod.Labels["app"] == w.Name })
		if i < 0 {
			incomplete = fmt.Errorf("%s has no running Pod", w.Name)
			continue
		}
		for _, l := range w.Leases {
			if err := l.renew(ctx, env, held.Items, &pods.Items[i]); err != nil {
				return err
			}
		}
	}
	return incomplete
}

// renew writes the Lease as the Pod would, unless the Pod has done so in the last two seconds.
func (l chartLease) renew(ctx context.Context, env *environment, held []coordinationv1.Lease, pod *corev1.Pod) error {
	random := fmt.Sprintf("%010d", crc32.ChecksumIEEE([]byte(pod.UID)))
	identity := strings.NewReplacer("{pod}", pod.Name, "{node}", pod.Spec.NodeName, "{uuid}", string(pod.UID), "894a96a4ed", random, "1798377056750", random).Replace(l.Holder)
	now := new(metav1.NowMicro())
	spec := coordinationv1.LeaseSpec{HolderIdentity: &identity, LeaseDurationSeconds: new(l.secondsIn(pod)), AcquireTime: now, RenewTime: now}
	leases := env.Client.CoordinationV1().Leases(l.Namespace)
	i := slices.IndexFunc(held, func(other coordinationv1.Lease) bool { return other.Namespace == l.Namespace && other.Name == l.Name })
	if i < 0 {
		return errorOf(leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: l.Name}, Spec: spec}, metav1.CreateOptions{}))
	}
	lease := &held[i]
	if *lease.Spec.HolderIdentity == identity {
		if time.Since(lease.Spec.RenewTime.Time) < 2*time.Second {
			return nil
		}
		spec.AcquireTime = lease.Spec.AcquireTime
	}
	lease.Spec = spec
	return errorOf(leases.Update(ctx, lease, metav1.UpdateOptions{}))
}

// secondsIn returns the lease that the webhook has given the holder's container, or else the program's own.
func (l chartLease) secondsIn(pod *corev1.Pod) int32 {
	var status struct {
		Containers []struct {
			Name   string
			Timers struct{ LeaseDuration string }
		}
	}
	// A Pod that has no status has no timers from the webhook.
	_ = json.Unmarshal([]byte(pod.Annotations[statusKey]), &status)
	for _, c := range status.Containers {
		if seconds, err := strconv.ParseInt(strings.TrimSuffix(c.Timers.LeaseDuration, "s"), 10, 32); err == nil && c.Name == l.Container {
			return int32(seconds)
		}
	}
	return l.Seconds
}
