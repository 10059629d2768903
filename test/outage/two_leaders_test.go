//go:build outage

package outage

import (
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

func (b *bench) lease(t *testing.T, name string) coordinationv1.LeaseSpec {
	t.Helper()
	lease, err := b.Client.CoordinationV1().Leases(metav1.NamespaceSystem).Get(b.ctx, name, metav1.GetOptions{})
	check(t, err)
	return lease.Spec
}

// partition is a leader under the profile default that has been cut off silently, and whose standby has taken over.
type partition struct {
	link   *cluster.Link
	leader *cluster.Process
	// cutAt is when the link went silent, just after a renewal. stoppedAt is zero if the leader still ran at the takeover.
	cutAt, stoppedAt time.Time
	// successor is the Lease as the standby took it.
	successor coordinationv1.LeaseSpec
}

func (b *bench) partition(t *testing.T, p program, lease string) partition {
	t.Helper()
	cut := partition{link: b.link(t)}
	cut.leader = b.start(t, p, "default", lease, cut.link.Kubeconfig)
	b.nextWrite(t, lease)
	b.start(t, p, "default", lease, b.Kubeconfig)
	before := b.nextWrite(t, lease)
	cut.cutAt = time.Now()
	check(t, cut.link.Silence(b.ctx))
	b.await(t, "the standby leads", func() bool {
		if cut.stoppedAt.IsZero() && cut.leader.Running() != nil {
			cut.stoppedAt = time.Now()
		}
		cut.successor = b.lease(t, lease)
		return *cut.successor.HolderIdentity != *before.HolderIdentity
	})
	return cut
}

// cutOff expects a leader whose release hangs to stop before its successor starts.
func (b *bench) cutOff(t *testing.T, p program, lease string) {
	cut := b.partition(t, p, lease)
	tookOver := cut.successor.AcquireTime.Time
	if cut.stoppedAt.IsZero() || !cut.stoppedAt.Before(tookOver) {
		b.await(t, "the old leader stops", func() bool { return cut.leader.Running() != nil })
		t.Fatalf("it ran for %.1f s beside its successor", time.Since(tookOver).Seconds())
	}
	// Without a release that hangs, it would have stopped after a retry period and a renew deadline, and the test would prove nothing.
	const withoutAHang, longestHandshake = 70 * time.Second, 10 * time.Second
	if ran := cut.stoppedAt.Sub(cut.cutAt); ran < withoutAHang+longestHandshake+5*time.Second {
		t.Errorf("it stopped after %s, so its release did not hang:\n%s", ran, cut.leader.Log())
	}
	t.Logf("with a lease of %ds it stopped after %.1f s, and its successor led after %.1f s",
		*cut.successor.LeaseDurationSeconds, cut.stoppedAt.Sub(cut.cutAt).Seconds(), tookOver.Sub(cut.cutAt).Seconds())
}

// cutHeals expects no late release to clear the successor's Lease, which would let the restarted leader lead beside it.
func (b *bench) cutHeals(t *testing.T, p program, lease string) {
	cut := b.partition(t, p, lease)
	b.await(t, "a second has passed", func() bool { return time.Since(cut.successor.AcquireTime.Time) > time.Second })
	check(t, cut.link.Heal())
	isKept := func() {
		t.Helper()
		if now := b.lease(t, lease); ptr.Deref(now.HolderIdentity, "") != *cut.successor.HolderIdentity || !now.AcquireTime.Equal(cut.successor.AcquireTime) {
			t.Fatalf("the successor still runs, and the holder of its Lease has become %q", ptr.Deref(now.HolderIdentity, ""))
		}
	}
	b.await(t, "the old leader stops", func() bool {
		isKept()
		return cut.leader.Running() != nil
	})
	// The kubelet restarts it. It then looks at the Lease several times.
	restarted, restartedAt := b.start(t, p, "default", lease, cut.link.Kubeconfig), time.Now()
	b.await(t, "it has had its chance to lead", func() bool {
		isKept()
		return time.Since(restartedAt) > 25*time.Second
	})
	if strings.Contains(restarted.Log(), "uccessfully acquired lease") || restarted.Running() != nil {
		t.Errorf("the restarted leader is no standby: %v\n%s", restarted.Running(), restarted.Log())
	}
}

// mixedReplicas gives the profile default to the leader of a build whose standby counts its own lease, and nothing to its
// standby. Both lose the API server, and the standby is the first to have it back.
func (b *bench) mixedReplicas(t *testing.T) {
	const lease = "mixed"
	leaderLink, standbyLink := b.link(t), b.link(t)
	leader := b.start(t, b.oldScheduler, "default", lease, leaderLink.Kubeconfig)
	b.nextWrite(t, lease)
	standby := b.start(t, b.oldScheduler, "none", lease, standbyLink.Kubeconfig)
	before := b.nextWrite(t, lease)

	leaderLink.Cut()
	standbyLink.Cut()
	cutAt := time.Now()
	b.await(t, "the outage is over", func() bool { return time.Since(cutAt) > 25*time.Second })
	check(t, standbyLink.Restore(b.ctx))
	b.await(t, "the standby leads", func() bool {
		check(t, standby.Running())
		return *b.lease(t, lease).HolderIdentity != *before.HolderIdentity
	})
	if leader.Running() == nil {
		t.Errorf("two lead: the standby took a Lease of %ds after %.1f s, and the leader still runs", *before.LeaseDurationSeconds, time.Since(cutAt).Seconds())
	}
}
