package integration

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// These are subtests of TestADrillCannotPassByAccident, so that they wait side by side with its own.

const longDeadline = 25 * time.Second

// afterRequests returns the flags for an API server that calls a function after each request that matches, and answers
// only once that has returned. The requests are numbered from 1.
func (env *environment) afterRequests(t *testing.T, method, resource string, then func(number int32)) string {
	t.Helper()
	var requests atomic.Int32
	return " --request-timeout=2m --insecure-skip-tls-verify --server=" + env.proxyTo(t, func(proxy *httputil.ReverseProxy) http.Handler {
		proxy.ModifyResponse = func(response *http.Response) error {
			if r := response.Request; r.Method == method && strings.HasSuffix(r.URL.Path, "/"+resource) {
				then(requests.Add(1))
			}
			return nil
		}
		return proxy
	})
}

func (env *environment) lockIn(t *testing.T, namespace string) (*coordinationv1.Lease, error) {
	return env.Client.CoordinationV1().Leases(namespace).Get(t.Context(), "lock", metav1.GetOptions{})
}

func (env *environment) testADrillThatIsFrozen(t *testing.T) {
	const period = 3 * time.Second
	ns := env.outside(t, rejoiner{renewDeadline: longDeadline, retryPeriod: period})
	var thawedAt atomic.Pointer[time.Time]
	flags := env.afterRequests(t, http.MethodPost, "validatingadmissionpolicybindings", func(number int32) {
		if number > 1 {
			if lease, err := env.lockIn(t, ns); err != nil || lease.Spec.RenewTime.Time.Before(*thawedAt.Load()) {
				t.Errorf("a second outage is set up before the holder has renewed: %v", err)
			}
			return
		}
		// The drill hears of its first binding only once that has refused two renewals.
		if err := cluster.Poll(t.Context(), func() error {
			if lease, err := env.lockIn(t, ns); err != nil || time.Since(lease.Spec.RenewTime.Time) < 2*period+period/4 {
				return errors.Join(errors.New("its renewals are not refused"), err)
			}
			return nil
		}); err != nil {
			t.Error(err)
		}
		thawedAt.Store(new(time.Now()))
	})
	env.drillGives(t, ns, "lease/lock --force --for 15s"+flags, 0, "trying again, with more time", "lock: Survived")
}

// The holder renews once more before the outage, and the drill hears of that only after the outage.
func (env *environment) testADrillThatIsSuspended(t *testing.T) {
	ns := env.outside(t, rejoiner{renewDeadline: longDeadline})
	running := env.startDrill(t, ns, "lease/lock --force --for 6s")
	check(t, syscall.Kill(running.PID(), syscall.SIGSTOP))
	suspendedAt := time.Now()
	eventually(t, func() error {
		if lease, err := env.lockIn(t, ns); err != nil || lease.Spec.RenewTime.Sub(suspendedAt) < 13*time.Second {
			return errors.Join(errors.New("it has not renewed since the outage"), err)
		}
		return nil
	})
	check(t, syscall.Kill(running.PID(), syscall.SIGCONT))
	logs(t, running, "Inconclusive: ")
	if strings.Contains(running.Log(), "nothing was refused") {
		t.Errorf("it takes an outage for none:\n%s", running.Log())
	}
}

func (env *environment) testAHolderThatPausesWhileItIsWatched(t *testing.T) {
	pauses := make(chan time.Duration, 2)
	ns := env.outside(t, rejoiner{renewDeadline: longDeadline, pauses: pauses})
	flags := env.afterRequests(t, http.MethodGet, "leases/lock", func(number int32) {
		if number == 1 {
			// The pause comes between the first two renewals that the drill sees.
			pauses <- 0
			pauses <- 10 * time.Second
		}
	})
	env.drillGives(t, ns, "lease/lock --force --for 8s"+flags, 0, "lock: Survived")
}

func (env *environment) testAHolderThatMissesTheRenewalBefore(t *testing.T) {
	pauses := make(chan time.Duration, 1)
	ns := env.outside(t, rejoiner{renewDeadline: longDeadline, pauses: pauses})
	// The drill is frozen too, so only its policy can keep the outage from being added to the pause. Together they would be too long.
	flags := env.afterRequests(t, http.MethodPost, "validatingadmissionpolicybindings", func(number int32) {
		if number > 1 {
			return
		}
		pausedAt := time.Now()
		pauses <- 10 * time.Second
		if err := cluster.Poll(t.Context(), func() error {
			lease, err := env.lockIn(t, ns)
			if err != nil || lease.Spec.RenewTime.Time.Before(pausedAt.Add(10*time.Second)) {
				return errors.Join(errors.New("it has not renewed since its pause"), err)
			}
			if silence := lease.Spec.RenewTime.Sub(pausedAt); silence > 22*time.Second {
				t.Errorf("it went without a renewal for %s", silence)
			}
			return nil
		}); err != nil {
			t.Error(err)
		}
	})
	env.drillGives(t, ns, "lease/lock --force --for 20s"+flags, 0, "lock: Survived")

	flags = env.afterRequests(t, http.MethodPost, "validatingadmissionpolicybindings", func(number int32) {
		if number == 1 {
			pauses <- 12 * time.Second
		}
	})
	env.drillGives(t, ns, "lease/lock --force --for 5s"+flags, 0, "its holder missed the renewal before the outage, so nothing was refused; trying again", "lock: Survived")
}

func (env *environment) testAHolderOfALongLeaseThatDies(t *testing.T) {
	stop := make(chan struct{})
	ns := env.outside(t, rejoiner{leaseDuration: time.Hour, renewDeadline: longDeadline, stop: stop})
	running := env.startDrill(t, ns, "lease/lock --force --for 15s")
	logs(t, running, "10s of 15s have passed")
	close(stop)
	logs(t, running, "still waiting for its holder to renew, for at most 3")
	provesNothing(t, running, "since the outage, and its lease of 3600s has yet to run out; see whether it still runs")
}

func (env *environment) testAHolderOfALongLeaseThatIsDead(t *testing.T) {
	f := &fleet{env: env, t: t, ns: env.newNamespace(t, nil)}
	f.leadUntil("lock", "laptop", 3600, time.Now())
	running, err := env.StartProgram(binary, []string{"drill", "-n", f.ns, "--kubeconfig", env.Kubeconfig, "lease/lock", "--force"})
	check(t, err)
	defer running.Kill()
	logs(t, running, "still waiting for its holder to renew, for at most 1")
}

func (env *environment) testALeaderThatIsStopped(t *testing.T) {
	stop := make(chan struct{})
	ns := env.outside(t, rejoiner{leaseDuration: time.Minute, renewDeadline: 50 * time.Second, givesUp: true, stop: stop})
	running := env.startDrill(t, ns, "lease/lock --force --for 40s")
	logs(t, running, "10s of 40s have passed")
	close(stop)
	eventually(t, func() error {
		if lease, err := env.lockIn(t, ns); err != nil || *lease.Spec.HolderIdentity != "" {
			return errors.Join(fmt.Errorf("its release was refused:\n%s", running.Log()), err)
		}
		return nil
	})
	logs(t, running, "Lost: its holder gave the Lease up")
}
