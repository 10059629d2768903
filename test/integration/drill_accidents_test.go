package integration

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httputil"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// rejoiner runs client-go's elector, and runs it again under the same identity whenever it has lost, as a container does
// that is restarted. Its lease is 30s and its retry period is 2s, unless they are set.
type rejoiner struct {
	namespace, lease, identity                string
	leaseDuration, renewDeadline, retryPeriod time.Duration
	// givesUp makes it release its Lease on a loss, and never compete again.
	givesUp bool
	// behind is how far its clock is behind. onLoss may be nil.
	behind time.Duration
	onLoss func(context.Context)
	// pauses has how long it is to pause before its next write. It is stopped once stop is closed. Both may be nil.
	pauses chan time.Duration
	stop   chan struct{}
}

// faultyLock writes for a rejoiner.
type faultyLock struct {
	resourcelock.Interface
	rejoiner
}

func (l faultyLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	select {
	case pause := <-l.pauses:
		paused, resume := context.WithTimeout(ctx, pause)
		defer resume()
		<-paused.Done()
		record.RenewTime = metav1.Now()
	default:
	}
	record.RenewTime.Time = record.RenewTime.Add(-l.behind)
	return l.Interface.Update(ctx, record)
}

// untilStopped returns a context that ends once the rejoiner is stopped.
func (r rejoiner) untilStopped(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		select {
		case <-r.stop:
		case <-ctx.Done():
		}
	}()
	return ctx
}

// start returns once it leads.
func (r rejoiner) start(t testing.TB, env *environment) {
	t.Helper()
	client, err := kubernetes.NewForConfig(rest.CopyConfig(env.Config))
	check(t, err)
	lock := &resourcelock.LeaseLock{
		LeaseMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: r.lease}, Client: client.CoordinationV1(), LockConfig: resourcelock.ResourceLockConfig{Identity: r.identity},
	}
	running := logr.NewContext(r.untilStopped(t.Context()), logr.Discard())
	repeat(t, func(ctx context.Context) {
		leaderelection.RunOrDie(running, leaderelection.LeaderElectionConfig{
			Lock: faultyLock{Interface: lock, rejoiner: r}, LeaseDuration: cmp.Or(r.leaseDuration, 30*time.Second), RenewDeadline: r.renewDeadline,
			RetryPeriod: cmp.Or(r.retryPeriod, 2*time.Second), ReleaseOnCancel: r.givesUp,
			Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) {}, OnStoppedLeading: func() {}},
		})
		if r.onLoss != nil {
			r.onLoss(ctx)
		}
		if r.givesUp || running.Err() != nil {
			<-ctx.Done()
		}
	})
	eventually(t, func() error {
		return errorOf(env.Client.CoordinationV1().Leases(r.namespace).Get(t.Context(), r.lease, metav1.GetOptions{}))
	})
}

// outside starts a rejoiner that no Pod shows, and returns the namespace of its Lease, which is named lock.
func (env *environment) outside(t *testing.T, r rejoiner) string {
	t.Helper()
	r.namespace, r.lease, r.identity = env.newNamespace(t, nil), "lock", "laptop"
	r.start(t, env)
	return r.namespace
}

// reportRestart plays the kubelet, after a container has exited with 255.
func (env *environment) reportRestart(ctx context.Context, pod corev1.Pod, container string) {
	status := fmt.Appendf(nil, `{"status":{"containerStatuses":[{"name":%q,"restartCount":1,"state":{"running":{}},"lastState":{"terminated":{"exitCode":255}}}]}}`, container)
	// This fails only once the test has ended.
	_, _ = env.Client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, status, metav1.PatchOptions{}, "status")
}

// droppingBindings returns the flags for an API server that accepts a policy's binding and does not store it, so that
// the policy never comes into force. The bindings that isDropped is asked about are numbered from 1.
func (env *environment) droppingBindings(t *testing.T, isDropped func(number int32) bool) string {
	t.Helper()
	var bindings atomic.Int32
	return " --insecure-skip-tls-verify --server=" + env.proxyTo(t, func(proxy *httputil.ReverseProxy) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/validatingadmissionpolicybindings") && isDropped(bindings.Add(1)) {
				r.URL.RawQuery += "&dryRun=All"
			}
			proxy.ServeHTTP(w, r)
		})
	})
}

// This test runs alone. Its drills leave the API server only a second or two to notice each of their policies.
func TestADrillCannotPassByAccident(t *testing.T) {
	env := borrowEnvironment(t)
	const long, short = 25 * time.Second, 5 * time.Second
	// The flags promise that each sidecar survives 24s.
	timers := []string{"--leader-election-lease-duration=30s", "--leader-election-renew-deadline=25s", "--leader-election-retry-period=2s"}
	sidecars := []corev1.Container{containerOf(attacherImage, timers...), containerOf("csi-resizer:v2.0.0", timers...)}
	atOnce(t, map[string]func(*testing.T){
		"a drill that is frozen into its outage":         env.testADrillThatIsFrozen,
		"a drill that is suspended before its outage":    env.testADrillThatIsSuspended,
		"a holder that pauses while it is watched":       env.testAHolderThatPausesWhileItIsWatched,
		"a holder that misses the renewal before":        env.testAHolderThatMissesTheRenewalBefore,
		"a holder of a long lease that dies":             env.testAHolderOfALongLeaseThatDies,
		"a holder of a long lease that is dead already":  env.testAHolderOfALongLeaseThatIsDead,
		"a leader that is stopped, and releases a Lease": env.testALeaderThatIsStopped,
		"of a workload's two leaders, one exits and resumes under the same identity": func(t *testing.T) {
			f := env.newFleet(t, nil)
			pod := f.deploy("disks", nil, sidecars...)
			rejoiner{namespace: f.ns, lease: attacherLease, identity: pod.Name, renewDeadline: long}.start(t, env)
			rejoiner{namespace: f.ns, lease: "external-resizer-disks", identity: pod.Name, renewDeadline: short, onLoss: func(ctx context.Context) {
				env.reportRestart(ctx, pod, "csi-resizer")
			}}.start(t, env)
			out := env.drillGives(t, f.ns, "deployment/disks --for 12s", 1, "/external-resizer-disks: Lost: the container csi-resizer exited with 255; "+pod.Name+" led ",
				attacherLease+": Inconclusive: its holder renewed again, but the container csi-resizer ended meanwhile")
			if want := "Not as predicted: for NS/external-resizer-disks, audit predicts that it survives"; !strings.HasPrefix(f.tidy(out.Stdout), want) {
				t.Errorf("it prints %s", out.Stdout)
			}
		},
		"a leader in a Pod survives, as predicted": func(t *testing.T) {
			f := env.newFleet(t, nil)
			rejoiner{namespace: f.ns, lease: attacherLease, identity: f.deploy("disks", nil, sidecars[0]).Name, renewDeadline: long}.start(t, env)
			out := env.drillGives(t, f.ns, "deployment/disks --for 8s", 0, "without a renewal, and no container restarted")
			if !strings.HasPrefix(f.tidy(out.Stdout), "NS/"+attacherLease+": Survived: ") {
				t.Errorf("it prints %s", out.Stdout)
			}
		},
		"a holder that no Pod shows resumes under the same identity": func(t *testing.T) {
			env.drillGives(t, env.outside(t, rejoiner{renewDeadline: short, retryPeriod: 4 * time.Second}), "lease/lock --force --for 12s", 1, "Lost: its holder stopped leading, and acquired the Lease anew")
		},
		"a holder that gives its Lease up, and never leads again": func(t *testing.T) {
			// Its last try is 4s into the outage, and it gives up after that has ended.
			ns := env.outside(t, rejoiner{renewDeadline: 7900 * time.Millisecond, retryPeriod: 4 * time.Second, givesUp: true})
			env.drillGives(t, ns, "lease/lock --force --for 7s", 1, "Lost: its holder gave the Lease up; nobody leads ")
		},
		"a Lease that would run out needs --force": func(t *testing.T) {
			// The flags predict that it survives, and the program renews less often than they say.
			f := env.newFleet(t, nil)
			pod := f.deploy("disks", nil, sidecars[0])
			rejoiner{namespace: f.ns, lease: attacherLease, identity: pod.Name, renewDeadline: 29 * time.Second, retryPeriod: 7 * time.Second}.start(t, env)
			env.drillGives(t, f.ns, "deployment/disks --for 24s", 2, "so its Lease would run out; pass a shorter --for, or name it and pass --force")
			env.drillGives(t, f.ns, "deployment/disks --for 24s --force", 1, "Lost: its Lease ran out; "+pod.Name+" led ")
		},
		"a workload with a Lease that nobody holds": func(t *testing.T) {
			f := env.newFleet(t, nil)
			rejoiner{namespace: f.ns, lease: attacherLease, identity: f.deploy("disks", nil, sidecars...).Name, renewDeadline: long}.start(t, env)
			f.leadUntil("external-resizer-disks", "", 30, time.Now())
			env.drillGives(t, f.ns, "deployment/disks --for 5s", 2, attacherLease+": Survived", "external-resizer-disks: Inconclusive: nobody holds its Lease")
		},
		"a Pod that is deleted": func(t *testing.T) {
			f := env.newFleet(t, nil)
			pod := f.deploy("disks", nil, sidecars[0])
			rejoiner{namespace: f.ns, lease: attacherLease, identity: pod.Name, renewDeadline: long}.start(t, env)
			running := env.startDrill(t, f.ns, "deployment/disks --for 20s")
			f.kubectl("", "delete pod "+pod.Name)
			provesNothing(t, running, "Inconclusive: its holder's Pod was deleted meanwhile")
		},
		"a Lease whose time somebody clears": func(t *testing.T) {
			ns := env.outside(t, rejoiner{renewDeadline: long})
			running := env.startDrill(t, ns, "lease/lock --force --for 20s")
			env.kubectl(t, "", "patch", "lease", "lock", "-n", ns, "--type=merge", "-p", `{"spec":{"renewTime":null}}`)
			provesNothing(t, running, "Inconclusive: somebody cleared the times of its Lease")
		},
		"a holder whose clock is ahead": func(t *testing.T) {
			env.drillGives(t, env.outside(t, rejoiner{renewDeadline: long, behind: -time.Minute}), "lease/lock --force --for 8s", 2, "s off the API server's")
		},
		"a holder whose clock is behind": func(t *testing.T) {
			ns := env.outside(t, rejoiner{renewDeadline: long, behind: 5 * time.Minute})
			env.drillGives(t, ns, "lease/lock --force --for 8s", 2, "s off the API server's, so an outage might not end on time")
		},
		"a holder that does not renew": func(t *testing.T) {
			f := &fleet{env: env, t: t, ns: env.newNamespace(t, nil)}
			f.leadUntil("lock", "laptop", 10, time.Now())
			env.drillGives(t, f.ns, "lease/lock --force --for 5s", 2, "Inconclusive: its holder did not renew the Lease in 10s")
		},
		"a policy that never comes into force": func(t *testing.T) {
			ns, flags := env.outside(t, rejoiner{renewDeadline: long}), env.droppingBindings(t, func(int32) bool { return true })
			env.drillGives(t, ns, "lease/lock --force --for 8s"+flags, 2, "Inconclusive: the drill's admission policy was not in force when the outage was to begin")
			if left := env.drillObjects(t, ns); left != 0 {
				t.Errorf("it leaves %d objects behind", left)
			}
		},
		"a policy that comes into force at the second try": func(t *testing.T) {
			ns, flags := env.outside(t, rejoiner{renewDeadline: long}), env.droppingBindings(t, func(number int32) bool { return number == 1 })
			env.drillGives(t, ns, "lease/lock --force --for 8s"+flags, 0, "trying again, with more time", "lock: Survived")
		},
		"a container that ends before the outage": func(t *testing.T) {
			f := env.newFleet(t, nil)
			pod := f.deploy("disks", nil, sidecars[0])
			rejoiner{namespace: f.ns, lease: attacherLease, identity: pod.Name, renewDeadline: long}.start(t, env)
			// The second try leaves the drill time enough to see the restart, even on a busy machine.
			flags := env.droppingBindings(t, func(number int32) bool {
				env.reportRestart(t.Context(), pod, "csi-attacher")
				return number == 1
			})
			env.drillGives(t, f.ns, "deployment/disks --for 8s"+flags, 2, "Inconclusive: a container of its holder's Pod ended before the outage")
		},
		"a policy that somebody deletes, after a second drill has been turned away": func(t *testing.T) {
			ns := env.outside(t, rejoiner{renewDeadline: long})
			first := env.startDrill(t, ns, "lease/lock --force --for 22s")
			second := env.drillGives(t, ns, "lease/lock --force --for 5s", 2, "another drill of it has not ended")
			name := regexp.MustCompile(`leasetune-drill-\w+`).FindString(second.Stderr)
			env.kubectl(t, "", "delete", "validatingadmissionpolicybinding", name)
			provesNothing(t, first, "Inconclusive: its holder renewed during the outage")
		},
	})
}
