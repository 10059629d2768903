// Package karpenter runs Karpenter's own lifecycle controller against a real API server, with the shipped component.
// The cloud is Karpenter's fake one, and the clock is the test's.
package karpenter

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/karpenter/pkg/apis"
	v1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider/fake"
	"sigs.k8s.io/karpenter/pkg/controllers/nodeclaim/lifecycle"
	"sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/karpenter/pkg/state/nodepoolhealth"
	"sigs.k8s.io/karpenter/pkg/test"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const policy = `
apiVersion: v1
kind: ConfigMap
metadata: {name: leasetune-policy, namespace: leasetune-system}
data:
  slow.timer.registrationTTL: 30m
  quick.timer.registrationTTL: 4m
  rules.yaml: |
    - {nodePools: [gpu], profile: slow}
    - {nodePools: [web], profile: quick}
`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is a control plane with Karpenter's kinds, and leasetune.
type world struct {
	*cluster.Cluster
	hook *cluster.Webhook
	// live reads from the API server. cached reads as Karpenter does, with the indexes that it needs.
	live, cached client.Client
}

func newWorld(t *testing.T) *world {
	t.Helper()
	log.SetLogger(logr.Discard())
	ctx := t.Context()
	binary, err := cluster.Build(ctx, t.TempDir(), "cmd/leasetune")
	check(t, err)
	w := &world{}
	w.Cluster, err = cluster.Start(ctx)
	check(t, err)
	t.Cleanup(func() { check(t, w.Stop()) })
	w.hook, err = w.Install(ctx, binary)
	check(t, err)
	check(t, w.hook.Apply(ctx, "deploy/examples/karpenter"))
	w.setPolicy(t, policy)
	_, err = envtest.InstallCRDs(w.Config, envtest.CRDInstallOptions{CRDs: apis.CRDs})
	check(t, err)

	watched, err := cache.New(w.Config, cache.Options{})
	check(t, err)
	check(t, watched.IndexField(ctx, &corev1.Node{}, "spec.providerID", func(o client.Object) []string {
		return []string{o.(*corev1.Node).Spec.ProviderID}
	}))
	go func() { _ = watched.Start(ctx) }()
	if !watched.WaitForCacheSync(ctx) {
		t.Fatal("the cache did not start")
	}
	w.live, err = client.New(w.Config, client.Options{})
	check(t, err)
	w.cached, err = client.New(w.Config, client.Options{Cache: &client.CacheOptions{Reader: watched}})
	check(t, err)
	for _, name := range []string{"gpu", "web", "other"} {
		check(t, w.live.Create(ctx, test.NodePool(v1.NodePool{ObjectMeta: metav1.ObjectMeta{Name: name}})))
	}
	return w
}

// setPolicy restarts the webhook, which is ready only once it has read the policy.
func (w *world) setPolicy(t *testing.T, manifest string) {
	t.Helper()
	_, err := w.Kubectl(t.Context(), manifest, "apply", "-f", "-")
	check(t, errors.Join(err, w.hook.Stop(), w.hook.Start(t.Context())))
}

// claim is a NodeClaim with a controller and a clock of its own.
type claim struct {
	*v1.NodeClaim
	t          *testing.T
	world      *world
	clock      *clocktesting.FakeClock
	controller *lifecycle.Controller
}

// launch creates a claim, and has Karpenter launch a machine for it.
func (w *world) launch(t *testing.T, pool string) *claim {
	t.Helper()
	c := &claim{t: t, world: w, NodeClaim: test.NodeClaim(v1.NodeClaim{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{v1.NodePoolLabelKey: pool}}})}
	check(t, w.live.Create(t.Context(), c.NodeClaim))
	c.clock = clocktesting.NewFakeClock(c.CreationTimestamp.Time)
	c.controller = lifecycle.NewController(c.clock, w.cached, fake.NewCloudProvider(), test.NewEventRecorder(), nodepoolhealth.NewState(), nil)
	if c.reconcileAt(0); !c.StatusConditions().Get(v1.ConditionTypeLaunched).IsTrue() {
		t.Fatalf("it is not launched: %+v", c.Status)
	}
	return c
}

// reconcileAt runs the controller once, at that age of the claim. It returns when the controller asks to run again.
func (c *claim) reconcileAt(age time.Duration) time.Duration {
	c.t.Helper()
	ctx := options.ToContext(c.t.Context(), test.Options())
	c.clock.SetTime(c.CreationTimestamp.Add(age))
	c.read(ctx)
	result, err := c.controller.Reconcile(ctx, c.DeepCopy())
	check(c.t, err)
	c.read(ctx)
	return result.RequeueAfter
}

func (c *claim) read(ctx context.Context) {
	c.t.Helper()
	stored := &v1.NodeClaim{}
	check(c.t, c.world.live.Get(ctx, client.ObjectKeyFromObject(c), stored))
	c.NodeClaim = stored
}

// livesFor checks that Karpenter keeps the claim until just before its TTL, sets its timer for that, and then deletes it.
func (c *claim) livesFor(ttl time.Duration) {
	c.t.Helper()
	if next := c.reconcileAt(ttl - time.Minute); c.DeletionTimestamp != nil || next != time.Minute {
		c.t.Fatalf("a minute before %s its deletion is at %v, and the controller waits for %s", ttl, c.DeletionTimestamp, next)
	}
	if c.reconcileAt(ttl); c.DeletionTimestamp == nil {
		c.t.Errorf("it still lives after %s", ttl)
	}
}

// joinAt has the claim's node appear at that age.
func (c *claim) joinAt(age time.Duration) {
	c.t.Helper()
	node := test.Node(test.NodeOptions{ProviderID: c.Status.ProviderID, Taints: []corev1.Taint{v1.UnregisteredNoExecuteTaint}})
	check(c.t, c.world.live.Create(c.t.Context(), node))
	check(c.t, cluster.Poll(c.t.Context(), func() error { return c.world.cached.Get(c.t.Context(), client.ObjectKeyFromObject(node), node) }))
	c.reconcileAt(age)
}

func (c *claim) hasRegisteredAt(age time.Duration) {
	c.t.Helper()
	registered := c.StatusConditions().Get(v1.ConditionTypeRegistered)
	if !registered.IsTrue() || !registered.LastTransitionTime.Time.Equal(c.CreationTimestamp.Add(age)) || c.DeletionTimestamp != nil {
		c.t.Errorf("it was created at %s, has %+v, and its deletion is at %v", c.CreationTimestamp, registered, c.DeletionTimestamp)
	}
}

// writes counts the writes to the status of any NodeClaim, as the API server does. That includes those that change nothing.
func (w *world) writes(t *testing.T) string {
	t.Helper()
	out, err := w.Kubectl(t.Context(), "", "get", "--raw=/metrics")
	check(t, err)
	for line := range strings.Lines(out.Stdout) {
		if strings.HasPrefix(line, "apiserver_request_total{") && strings.Contains(line, `resource="nodeclaims",scope="resource",subresource="status",verb="PATCH"`) {
			return line
		}
	}
	t.Fatal("the API server has counted no write")
	return ""
}

func TestKarpenterKeepsToTheTTL(t *testing.T) {
	w := newWorld(t)
	for pool, ttl := range map[string]time.Duration{"gpu": 30 * time.Minute, "web": 4 * time.Minute, "other": 15 * time.Minute} {
		t.Run(fmt.Sprintf("a claim of the pool %s lives for %s", pool, ttl), func(t *testing.T) { w.launch(t, pool).livesFor(ttl) })
	}

	t.Run("a node that joins after 20 minutes registers, with the true time", func(t *testing.T) {
		c := w.launch(t, "gpu")
		c.reconcileAt(19 * time.Minute)
		c.joinAt(20 * time.Minute)
		c.hasRegisteredAt(20 * time.Minute)

		w.setPolicy(t, strings.Replace(policy, "30m", "1m", 1))
		defer w.setPolicy(t, policy)
		c.reconcileAt(time.Hour)
		c.hasRegisteredAt(20 * time.Minute)
	})

	t.Run("the writes to a waiting claim stop", func(t *testing.T) {
		for _, pool := range []string{"gpu", "web"} {
			c := w.launch(t, pool)
			c.reconcileAt(time.Second)
			version, writes := c.ResourceVersion, w.writes(t)
			for age := 10 * time.Second; age < 4*time.Minute; age += 10 * time.Second {
				c.reconcileAt(age)
			}
			if after := w.writes(t); c.ResourceVersion != version || after != writes {
				t.Errorf("%s went from the version %s to %s, and from %s to %s", pool, version, c.ResourceVersion, writes, after)
			}
		}
	})

	t.Run("an edit of the policy leaves a waiting claim its deadline", func(t *testing.T) {
		c := w.launch(t, "gpu")
		c.reconcileAt(time.Second)
		w.setPolicy(t, strings.Replace(policy, "30m", "1m", 1))
		defer w.setPolicy(t, policy)
		c.livesFor(30 * time.Minute)
	})

	t.Run("with the webhook down, claims go on as they do without it", func(t *testing.T) {
		check(t, w.hook.Stop())
		w.launch(t, "gpu").livesFor(15 * time.Minute)
		c := w.launch(t, "web")
		c.joinAt(10 * time.Minute)
		c.hasRegisteredAt(10 * time.Minute)
	})
}
