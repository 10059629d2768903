package recorder

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/outages"
	"github.com/leasetune/leasetune/policy"
)

// The tests play a cluster second by second. Times are seconds since its start.

func at(second int) time.Time {
	return fixture.Now.Add(time.Duration(second) * time.Second)
}

// during has the seconds from its first item up to its second.
type during [2]int

func (d during) has(second int) bool {
	return second >= d[0] && second < d[1]
}

// player renews a Lease as client-go's elector does. Its namespace is its name, unless that is set.
type player struct {
	name, namespace, node string
	lease, renew, retry   int
	// app is nil if no Pod holds the Lease.
	app *fixture.App
	// refused is when its renewals fail, besides the world's outage. If stoppedAt is set, its Pod is deleted then, and another leads later.
	refused, refusedAgain during
	stoppedAt             int
	// rejoins is set if it competes again at once after it has lost its election.
	rejoins bool
	// crashAt is when its container exits for a reason of its own, with crashCode.
	crashAt   int
	crashCode int32
	// clock is how many seconds its clock is ahead, from clockFrom on.
	clock, clockFrom int

	nextTry, failingSince, exitedAt int
	stored                          *coordinationv1.Lease
	isAcquiring                     bool
}

func untuned(name, node string) player {
	return player{name: name, node: node, lease: 15, renew: 10, retry: 5, app: &fixture.App{}}
}

func tuned(name, node string) player {
	const status = `{"profile":"default","containers":[{"name":"csi-attacher","dialect":"leader-election",` +
		`"timers":{"leaseDuration":"75s","renewDeadline":"65s","retryPeriod":"5s"},"own":{"leaseDuration":"15s","renewDeadline":"10s","retryPeriod":"5s"}}]}`
	p := patient(name, node)
	p.app.Annotations = map[string]string{"leasetune.io/status": status}
	return p
}

// patient has long timers of its own.
func patient(name, node string) player {
	return player{name: name, node: node, lease: 75, renew: 65, retry: 5, app: &fixture.App{Running: fixture.Flags("75s/65s/5s")}}
}

func (p player) with(change func(*player)) player {
	change(&p)
	return p
}

// play returns the versions of the Lease that the player writes in one second.
func (p *player) play(second int, isRefused bool) (written []*coordinationv1.Lease) {
	if second > 0 && (second == p.crashAt || second == p.stoppedAt) {
		p.exit(second)
	}
	if p.failingSince > 0 && second >= p.failingSince+p.renew {
		p.crashCode = 255
		p.exit(second)
	}
	if second < p.nextTry {
		return nil
	}
	p.nextTry = second + p.retry
	if isRefused || p.refused.has(second) || p.refusedAgain.has(second) {
		if !p.isAcquiring {
			p.failingSince = cmp.Or(p.failingSince, second)
		}
		return nil
	}
	p.failingSince = 0
	stamp := at(second)
	if second >= p.clockFrom {
		stamp = at(second + p.clock)
	}
	written = append(written, p.write(stamp, second))
	if p.isAcquiring {
		p.isAcquiring, written = false, append(written, p.write(stamp.Add(10*time.Millisecond), second))
	}
	return written
}

// stall is like play while the API server stalls. The first try hangs, and is written with its old stamp in the stall's last second.
func (p *player) stall(second int, isLast bool) []*coordinationv1.Lease {
	if second >= p.nextTry {
		p.failingSince = cmp.Or(p.failingSince, second)
	}
	if !isLast {
		return nil
	}
	written := p.write(at(p.failingSince), second)
	p.failingSince, p.nextTry = 0, second+1+p.retry
	return []*coordinationv1.Lease{written}
}

// exit has the container start again under the same identity, as a CSI sidecar does, unless its Pod is deleted.
func (p *player) exit(second int) {
	p.exitedAt, p.failingSince, p.isAcquiring, p.nextTry = second, 0, true, second+p.lease
	if p.rejoins {
		p.exitedAt, p.nextTry = 0, second
	}
}

func (p *player) write(stamp time.Time, second int) *coordinationv1.Lease {
	identity := p.name + "-5d8f7b6c4-x2x2b"
	if p.stoppedAt > 0 && second < p.stoppedAt {
		identity = p.name + "-5d8f7b6c4-zzzzz"
	}
	p.stored = &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: cmp.Or(p.namespace, p.name), Name: p.name, ResourceVersion: strconv.Itoa(second)},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &identity, LeaseDurationSeconds: new(int32(p.lease)), RenewTime: new(metav1.NewMicroTime(stamp))},
	}
	if strings.HasPrefix(p.name, "apiserver") {
		p.stored.Labels = map[string]string{"apiserver.kubernetes.io/identity": "kube-apiserver"}
	}
	return p.stored
}

// world is a cluster with an API server, leasetune's controller and some leaders.
type world struct {
	leaders []player
	// outage is when the API server is away. In cutOff and cutOffAgain only the controller cannot reach it, and in ownRefused the controller cannot renew.
	outage, cutOff, cutOffAgain, ownRefused during
	// isStall is set if requests hang in the outage. No leader may then give up in it.
	isStall bool
	// lateWatch is a time whose writes reach the controller only at its end.
	lateWatch during
	// losesHistory is set if the controller gets only the latest versions after it was cut off, and no earlier ones.
	losesHistory bool
	// hidesAPIServer leaves the API server's Lease out, and kubeletIsLate leaves the exits out of the Pods' statuses.
	hidesAPIServer, kubeletIsLate bool
	drilled                       during
}

// record plays twenty minutes, and returns what the recorder has written.
func (w world) record(t *testing.T) []outages.Outage {
	t.Helper()
	players := append([]player{{name: kube.ControllerLease, namespace: policy.DefaultNamespace, lease: 108, renew: 65, retry: 5, rejoins: true}}, w.leaders...)
	if !w.hidesAPIServer {
		players = append(players, player{name: "apiserver-a", namespace: "kube-system", lease: 3600, renew: 3600, retry: 10})
	}
	for i := range players {
		players[i].nextTry = i % players[i].retry
	}
	record := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: policy.DefaultNamespace, Name: outages.ConfigMapName}}
	r := New(kube.Cluster{PolicyNamespace: policy.DefaultNamespace}, nil, prometheus.NewRegistry())
	r.publisher.cluster = fixture.Cluster{Others: []runtime.Object{record}}.Connect()
	for _, p := range w.leaders {
		r.drills.seen = append(r.drills.seen, drilled{lease: p.name + "/" + p.name, span: span{start: at(w.drilled[0]), end: at(w.drilled[1])}})
	}
	var undelivered []*coordinationv1.Lease
	for second := range 1200 {
		isUnanswered := w.outage.has(second) || w.cutOff.has(second) || w.cutOffAgain.has(second)
		r.watcher.forget(at(second))
		for i := range players {
			if w.isStall && w.outage.has(second) {
				undelivered = append(undelivered, players[i].stall(second, second == w.outage[1]-1)...)
				continue
			}
			undelivered = append(undelivered, players[i].play(second, w.outage.has(second) || (i == 0 && (isUnanswered || w.ownRefused.has(second))))...)
		}
		if isUnanswered {
			continue
		}
		if second%2 == 0 {
			r.watcher.answered(at(second))
		}
		if w.losesHistory && second == max(w.outage[1], w.cutOff[1]) {
			undelivered = nil
			list(r, players, second)
		}
		if !w.lateWatch.has(second) {
			for _, lease := range undelivered {
				r.watcher.write(lease, at(second), true)
			}
			undelivered = nil
		}
		if _, isDue := r.watcher.due(at(second)); !isDue {
			continue
		}
		undelivered = nil
		list(r, players, second)
		if s, isDue := r.watcher.due(at(second)); isDue {
			r.watcher.done(s)
			r.cluster = w.clusterOf(players).Connect()
			if err := r.judge(t.Context(), s); err != nil {
				t.Fatal(err)
			}
		}
	}
	cm, err := r.read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	recorded, _ := outages.Read(cm)
	return recorded
}

func list(r *Recorder, players []player, second int) {
	for _, p := range players {
		r.watcher.listed(p.stored, nil, false, at(second), at(second))
	}
}

func (w world) clusterOf(players []player) (c fixture.Cluster) {
	for _, p := range players {
		if p.app == nil {
			continue
		}
		app := *p.app
		app.Namespace, app.Name = cmp.Or(p.namespace, p.name), p.name
		app.Pods = fixture.Pods{func(pod *corev1.Pod) {
			pod.Spec.NodeName = p.node
			if p.exitedAt > 0 && p.stoppedAt == 0 && !w.kubeletIsLate {
				fixture.Exited(1, p.crashCode, "Error", fixture.Now.Sub(at(p.exitedAt)))(pod)
			}
		}}
		c.Apps = append(c.Apps, app)
	}
	return c
}

// describe returns a line for each outage, with its start and its end in tens of seconds.
func describe(recorded []outages.Outage) (lines []string) {
	for _, o := range recorded {
		words := []string{fmt.Sprintf("%.0f to %.0f:", o.Start.Round(10*time.Second).Sub(at(0)).Seconds(), o.End.Round(10*time.Second).Sub(at(0)).Seconds())}
		for _, l := range o.Leaders {
			words = append(words, l.Name, string(l.Outcome))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}
