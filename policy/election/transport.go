package election

import (
	"cmp"
	"fmt"
	"time"

	"github.com/leasetune/leasetune/policy/timers"
)

// These are properties of client-go's HTTP/2 transport. A request that times out ends only its own stream, so every further try
// takes the same connection, until a ping has shown that connection to be dead.
const (
	// UsualDeadConnection is how long that takes by default: 30 s of silence, and then 15 s without an answer to the ping.
	UsualDeadConnection = 45 * time.Second
	// dialTimeout is how long a new connection can hang. A TLS handshake gives up sooner, after 10 s.
	dialTimeout = 30 * time.Second
	// resendPause is the pause before a read is sent again, once its connection was lost.
	resendPause = time.Second
	// requestInterval is the pace of the default rate limiter, once its burst is used up.
	requestInterval = 200 * time.Millisecond
)

// DropsDeadConnectionAfter returns how long the program goes on using a connection on which nothing arrives.
func (b Behavior) DropsDeadConnectionAfter() time.Duration {
	return cmp.Or(b.DeadConnection, UsualDeadConnection)
}

// darkPath returns whether timers outlive a connection that dies in silence, and the longest dark path that they are sure to
// outlive. The window is the time from a renewal's first try, within which some try must succeed.
func (b Behavior) darkPath(t timers.Triple, window time.Duration) (outlivesDeadConnection bool, longest time.Duration) {
	// Other traffic may keep the connection alive until just before the first try. The try after the drop may then be a retry period away.
	dropped := b.DropsDeadConnectionAfter()
	if dropped+max(t.Retry, resendPause) >= window {
		return false, 0
	}
	// The silence may instead count from the last renewal, a retry period earlier. An outage that ends before the drop costs no dial.
	endsBeforeTheDrop := dropped - t.Retry
	// In a longer outage, a dial may begin at its very end, and hang.
	dial := dialTimeout
	if b.RequestTimeout == HalfRenewDeadline {
		dial = min(dial, halfTimeout(t))
	}
	return true, max(endsBeforeTheDrop, window-dial-t.Retry, 0)
}

// AdviseOnDeadConnection returns the key with which a profile lets the timers outlive a dead connection, or "" if no value would do.
func (b Behavior) AdviseOnDeadConnection(t timers.Triple) string {
	for _, b.DeadConnection = range []time.Duration{4 * time.Second, 2 * time.Second} {
		if b.Guarantees(t).OutlivesDeadConnection {
			return fmt.Sprintf("timer.%s: %s", timers.DeadConnection, timers.Format(b.DeadConnection))
		}
	}
	return ""
}

// shortestForHanging is the least survive whose timers outlive a dead connection, with room for any retry period that a goal
// chooses. Those timers also outlive a dark path that ends before the connection is dropped.
const (
	shortestForHanging = UsualDeadConnection + longestRetry
	darkBeforeTheDrop  = UsualDeadConnection - longestRetry
)

// SurviveForHanging returns the outage that a goal must state, so that its timers outlive a dark path of the given length.
func SurviveForHanging(dark time.Duration) time.Duration {
	if dark <= darkBeforeTheDrop {
		return shortestForHanging
	}
	return dark + dialTimeout
}

// HangingWithin is the inverse of SurviveForHanging. It returns zero for a goal that is too short for any dark path.
func HangingWithin(survive time.Duration) time.Duration {
	if survive < shortestForHanging {
		return 0
	}
	return max(darkBeforeTheDrop, survive-dialTimeout)
}
