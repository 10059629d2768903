package integration

import (
	"context"
	"flag"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var mostPods = flag.Int("pods", 10_000, "How many Pods BenchmarkStatusAndAudit ends with")

// addPods creates opted-in Pods of about 5 KiB, two for each owner. One in ten holds a Lease.
func (env *environment) addPods(b *testing.B, from, to int) {
	const workers = 16
	var work sync.WaitGroup
	for worker := range workers {
		work.Go(func() {
			for i := from + worker; i < to; i += workers {
				if err := env.addPod(b.Context(), i); err != nil {
					b.Error(err)
				}
			}
		})
	}
	work.Wait()
}

func (env *environment) addPod(ctx context.Context, i int) error {
	pod := skippedPod("owner-" + strconv.Itoa(i/2))
	pod.Name, pod.Spec.Containers[0].Image = "pod-"+strconv.Itoa(i), attacherImage
	for n := range 30 {
		pod.Spec.Containers[0].Env = append(pod.Spec.Containers[0].Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", n), Value: strings.Repeat("x", 50)})
	}
	if _, err := env.Client.CoreV1().Pods("default").Create(ctx, pod, metav1.CreateOptions{}); err != nil || i%10 != 0 {
		return err
	}
	return errorOf(env.Client.CoordinationV1().Leases("default").Create(ctx, &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new(pod.Name + "_uuid"), LeaseDurationSeconds: new(int32(75))},
	}, metav1.CreateOptions{}))
}

// BenchmarkStatusAndAudit runs the real binary. Its peak memory is right on Linux, where Maxrss is in KiB.
func BenchmarkStatusAndAudit(b *testing.B) {
	env := newEnvironment(b)
	created := 0
	for _, pods := range []int{*mostPods / 10, *mostPods} {
		env.addPods(b, created, pods)
		created = pods
		b.Run(fmt.Sprint("status/pods=", pods), func(b *testing.B) { env.measure(b, "status", " Current\n", pods/2) })
		// The longer need makes each Lease Exposed, so that its fix is worked out too.
		b.Run(fmt.Sprint("audit/pods=", pods), func(b *testing.B) { env.measure(b, "audit --survive=2m", " Exposed ", pods/10) })
	}
}

func BenchmarkAuditOfTheCharts(b *testing.B) {
	env := newEnvironment(b)
	env.installCharts(b)
	b.Run("text", func(b *testing.B) { env.measure(b, "audit", " Exposed ", 26) })
	b.Run("plan", func(b *testing.B) { env.measure(b, "audit -o values", "  namespaces: '*'\n", 1) })

	check(b, errorOf(env.Client.CoreV1().Namespaces().Create(b.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "tenant"}}, metav1.CreateOptions{})))
	victims, err := env.Client.CoreV1().Pods("cert-manager").List(b.Context(), metav1.ListOptions{})
	check(b, err)
	env.newTenant(b, "tenant").doItsWorst(victims.Items[0].Name)
	b.Run("beside a tenant", func(b *testing.B) { env.measure(b, "audit -o wide", " pod/repeated ", 1) })
}

// measure expects the command to print that many rows with that text.
func (env *environment) measure(b *testing.B, command, text string, rows int) {
	var peak int64
	lists, gets := env.reads(b, "LIST"), env.reads(b, "GET")
	for b.Loop() {
		cmd := exec.CommandContext(b.Context(), binary, append(strings.Fields(command), "-A", "--kubeconfig", env.Kubeconfig)...)
		if out, _ := cmd.Output(); strings.Count(string(out), text) != rows {
			b.Fatalf("it ends with %v, and prints %.400s", cmd.ProcessState, out)
		}
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(float64(peak)/1024, "peak-MiB")
	b.ReportMetric(float64(env.reads(b, "LIST")-lists)/float64(b.N), "pages/op")
	b.ReportMetric(float64(env.reads(b, "GET")-gets)/float64(b.N), "gets/op")
}

// reads returns how many requests for Pods and Leases the API server has answered, as it counts them.
func (env *environment) reads(b *testing.B, verb string) (sum int) {
	metrics, err := env.Client.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	pattern := regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="(?:pods|leases)".*verb="` + verb + `".* (\d+)$`)
	for _, match := range pattern.FindAllSubmatch(metrics, -1) {
		n, _ := strconv.Atoi(string(match[1]))
		sum += n
	}
	return sum
}
