//go:build outage

package outage

import (
	"errors"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

// client-go would by then wait for up to a minute before it tries to watch the policies again.
func TestAnEditOfThePolicyCountsSoonAfterAnOutage(t *testing.T) {
	t.Parallel()
	ctx := interruptible(t)
	s := newSite(ctx, t, must(cluster.Start(ctx)))
	hook := must(s.Install(ctx, must(cluster.Build(ctx, t.TempDir(), "cmd/leasetune"))))
	link := must(s.NewLink(ctx, hook.Kubeconfig))
	t.Cleanup(link.Cut)
	check(t, errors.Join(hook.Stop(), hook.Start(ctx, "--kubeconfig="+link.Kubeconfig)))

	link.Cut()
	s.lastUntil(t, time.Now().Add(47*time.Second))
	check(t, link.Restore(ctx))
	must(s.Kubectl(ctx, "", "create", "configmap", policy.ConfigMapName, "-n", cluster.Namespace, "--from-literal=preset=fast"))
	edited := time.Now()
	s.await(t, "a Pod gets the new timers", func() bool {
		pod, err := s.Client.CoreV1().Pods("default").Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "attacher", Annotations: map[string]string{"leasetune.io/profile": "default"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "csi-attacher:v4.10.0", Args: []string{"--leader-election"}}}},
		}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		check(t, err)
		return slices.Contains(pod.Spec.Containers[0].Args, "--leader-election-lease-duration=6s")
	})
	took := time.Since(edited)
	t.Logf("Pods got the new timers after %.1f s.", took.Seconds())
	if took > 10*time.Second {
		t.Error("that is more than a few seconds")
	}
}
