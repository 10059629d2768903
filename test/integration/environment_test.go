package integration

import (
	"testing"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// environment is a cluster and its webhook. Only one test uses it at a time, so that test may stop the webhook or edit
// the cluster's policy.
type environment struct {
	*cluster.Cluster
	// hook is nil where a test installs leasetune itself, with Helm.
	hook *cluster.Webhook
}

// borrowEnvironment returns an environment that other tests use before and after this one. Their namespaces stay, and
// each test must undo whatever else it changes.
func borrowEnvironment(t *testing.T) *environment {
	t.Helper()
	env := clusters.takeIdle()
	if env == nil {
		c, err := clusters.start(t.Context())
		check(t, err)
		env = install(t, c)
	}
	t.Cleanup(func() {
		// A test that has failed may have left the environment broken.
		if t.Failed() {
			check(t, env.Stop())
			return
		}
		check(t, env.hook.Running())
		clusters.putIdle(env)
	})
	return env
}

// newEnvironment is for a test that looks at every namespace, and so would see what other tests have left, or that makes
// a change which it does not undo.
func newEnvironment(tb testing.TB, apiServerFlags ...string) *environment {
	tb.Helper()
	return install(tb, newCluster(tb, apiServerFlags...))
}

// newCluster returns a cluster without leasetune, which is stopped when the test ends.
func newCluster(tb testing.TB, apiServerFlags ...string) *cluster.Cluster {
	tb.Helper()
	c, err := clusters.start(tb.Context(), apiServerFlags...)
	check(tb, err)
	tb.Cleanup(func() { check(tb, c.Stop()) })
	return c
}

func install(tb testing.TB, c *cluster.Cluster) *environment {
	tb.Helper()
	hook, err := c.Install(tb.Context(), binary)
	check(tb, err)
	return &environment{Cluster: c, hook: hook}
}
