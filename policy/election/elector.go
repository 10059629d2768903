package election

import (
	"fmt"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

// Elector is the library with which a program holds its election. The empty value stands for client-go.
type Elector string

const (
	// ClientGo is Go's elector. The handover releases its Lease.
	ClientGo Elector = "client-go"
	// Fabric8 is a Java client, which needs a renew deadline of over 2.2 retry periods. The handover releases its Lease.
	Fabric8 Elector = "fabric8"
	// JavaClient is the official Java client. Its Lease is kept, since a standby takes an empty holder for a new one, and
	// starts its wait again.
	JavaClient Elector = "java-client"
	// Kubert is a Rust library. Its Lease is kept, since a standby sleeps until the old expiry, and a restarted leader adopts
	// its old record without writing it.
	Kubert Elector = "kubert"
	// KubeLeaseManager is another Rust library, whose Lease is kept for the same reason.
	KubeLeaseManager Elector = "kube-lease-manager"
	// NoElector marks a program that holds no election and writes no Lease, such as a proxy. It needs no `notConfigurable`.
	NoElector Elector = "none"
)

// Lock is the kind of object in which an elector records the leader, by client-go's names. The empty value stands for
// Leases.
type Lock string

// ConfigMapsLeases and EndpointsLeases are double locks, which keep the same record in two objects.
const (
	Leases           Lock = "leases"
	ConfigMaps       Lock = "configmaps"
	Endpoints        Lock = "endpoints"
	ConfigMapsLeases Lock = "configmapsleases"
	EndpointsLeases  Lock = "endpointsleases"
)

// Refusal says why the elector would not start with a valid triple, or returns nil. A valid triple meets client-go's
// rules, but fabric8 requires a renew deadline above 2.2 times the retry period.
func (e Elector) Refusal(t timers.Triple) error {
	least := t.Retry + timers.RoundUp(timers.MaxJitter(t.Retry), time.Millisecond)
	if e != Fabric8 || t.Renew > least {
		return nil
	}
	return fmt.Errorf("renewDeadline %s must exceed 2.2 × retryPeriod (%s) for this program's elector, %s; raise it or lower retryPeriod",
		timers.Format(t.Renew), timers.Format(least), e)
}
