package election

import (
	"fmt"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

// Behavior is what a program does while the API server is away. The zero value stands for a program of which nothing is
// known: it is taken to use client-go, and to release its Lease.
type Behavior struct {
	Elector        Elector
	RequestTimeout RequestTimeout
	Release        Release
	Standby        Standby
	OnLoss         Loss
	Probe          Probe
	// DeadConnection is how soon its client drops a connection on which nothing arrives. It is zero for the usual 45 s.
	DeadConnection time.Duration
}

// NoRelease is client-go's elector in a program that never releases its Lease. Timers that are written for no particular
// program are described for this one.
var NoRelease = Behavior{Release: Never}

// Release says whether a program gives up its Lease when its election ends. The empty value means that it is not known,
// and counts as `onCancel`.
type Release string

const (
	// OnCancel means that a leader tries to release its Lease before it stops working, as with client-go's ReleaseOnCancel.
	// A leader that is cut off works on for as long as that request hangs.
	OnCancel Release = "onCancel"
	// Never means that a leader stops at once, and lets its Lease run out.
	Never Release = "never"
)

// Standby says which lease duration a standby waits out. The empty value means that it is not known, and counts as
// `readsRecord`.
type Standby string

const (
	// ReadsRecord means that it waits for the duration that the leader has written into the Lease.
	ReadsRecord Standby = "readsRecord"
	// CountsOwnLease means that it waits for its own lease duration, as before client-go 0.27 and fabric8 7.5. Replicas with
	// different timers can then lead together.
	CountsOwnLease Standby = "countsOwnLease"
)

// MayCountOwnLease is for an image whose tag names no version, if some versions of its program count their own lease.
const MayCountOwnLease = Standby("mayCountOwnLease")

// RequestTimeout says how long a program waits for the answer to a renewal. The empty value means that it is not known.
type RequestTimeout string

const (
	// NoTimeout means that one request can use up the whole renew deadline.
	NoTimeout RequestTimeout = "none"
	// HalfRenewDeadline is the timeout of controller-runtime, and of Kubernetes' own programs.
	HalfRenewDeadline RequestTimeout = "halfRenewDeadline"
)

// Loss is what a program does when it loses its election. The empty value means that it is not known.
type Loss string

const (
	// Exits means that the process ends, and its container is restarted.
	Exits Loss = "exits"
	// Rejoins means that the program stays up, and competes again.
	Rejoins Loss = "rejoins"
	// Idles means that the program stays up, and never leads again.
	Idles Loss = "idles"
	// Continues means that the program goes on with its work until it sees another holder, so it survives any outage. The handover
	// keeps its Lease.
	Continues Loss = "continues"
)

// Probe is a liveness probe that fails while the API server is away. The zero value means that there is none.
type Probe struct {
	Period   time.Duration
	Failures int32
}

// Exists reports whether there is such a probe.
func (p Probe) Exists() bool {
	return p.Failures > 0
}

// Survives returns the longest outage in which the probe cannot fail often enough. The first failure may come at once.
func (p Probe) Survives() time.Duration {
	// People switch a probe off with a huge threshold, which must not overflow.
	const aYear = 365 * 24 * time.Hour
	return min(time.Duration(p.Failures-1), aYear/p.Period) * p.Period
}

// Defeats reports whether the kubelet may restart the container during an outage of this length.
func (p Probe) Defeats(outage time.Duration) bool {
	return p.Exists() && p.Survives() < outage
}

// Advice says what the probe does, and how to make it outlast an outage.
func (p Probe) Advice(outage time.Duration) string {
	return fmt.Sprintf("its liveness probe asks the API server, so the kubelet may restart it %s into an outage, whatever its timers; "+
		"to survive %s, raise that probe's failureThreshold from %d to %d",
		timers.Seconds(p.Survives()), timers.Seconds(outage), p.Failures, timers.RoundUp(outage, p.Period)/p.Period+1)
}
