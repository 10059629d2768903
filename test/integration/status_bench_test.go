package integration

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// addPods creates opted-in Pods of about 5 KiB, two for each owner.
func addPods(b *testing.B, from, to int) {
	const workers = 16
	var work sync.WaitGroup
	for worker := range workers {
		work.Go(func() {
			for i := from + worker; i < to; i += workers {
				pod := skippedPod("owner-" + strconv.Itoa(i/2))
				pod.Name, pod.Spec.Containers[0].Image = "pod-"+strconv.Itoa(i), attacherImage
				for n := range 30 {
					pod.Spec.Containers[0].Env = append(pod.Spec.Containers[0].Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", n), Value: strings.Repeat("x", 50)})
				}
				if _, err := control.Client.CoreV1().Pods("default").Create(b.Context(), pod, metav1.CreateOptions{}); err != nil {
					b.Error(err)
				}
			}
		})
	}
	work.Wait()
}

// BenchmarkStatus runs the real binary. Its peak memory is right on Linux, where Maxrss is in KiB.
func BenchmarkStatus(b *testing.B) {
	created := 0
	for _, pods := range []int{1_000, 10_000} {
		addPods(b, created, pods)
		created = pods
		b.Run(fmt.Sprint("pods=", pods), func(b *testing.B) {
			var peak int64
			before := podReads(b)
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), binary, "status", "-A", "--kubeconfig", control.Kubeconfig)
				if out, _ := cmd.Output(); strings.Count(string(out), "\n") <= pods/2 {
					b.Fatalf("it ends with %v, and prints %.200s", cmd.ProcessState, out)
				}
				peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			b.ReportMetric(float64(peak)/1024, "peak-MiB")
			b.ReportMetric(float64(podReads(b)-before)/float64(b.N), "pod-requests/op")
		})
	}
}

// podReads returns how many requests for Pods the API server has answered, as it counts them.
func podReads(b *testing.B) (sum int) {
	metrics, err := control.Client.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="pods".*verb="(?:GET|LIST)".* (\d+)$`).FindAllSubmatch(metrics, -1) {
		n, _ := strconv.Atoi(string(match[1]))
		sum += n
	}
	return sum
}
