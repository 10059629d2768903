package drill

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// longestSilence is how long a drill may say nothing.
const longestSilence = 10 * time.Second

// narrator tells what one drill does, and what it still waits for. It is safe for concurrent use.
type narrator struct {
	tell func(message string)
	// beganAt is needed only for a wait that has no deadline.
	beganAt time.Time

	mu     sync.Mutex
	saidAt time.Time
	// awaited completes the sentence "still waiting for". deadline is when the wait ends at the latest, or zero.
	awaited  string
	deadline time.Time
}

func (n *narrator) say(message string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.saidAt = time.Now()
	n.tell(message)
}

// await records what the drill waits for from now on, and until when.
func (n *narrator) await(what string, deadline time.Time) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.awaited, n.deadline = what, deadline
}

// keepReminding runs remind until the function that it returns is called.
func (n *narrator) keepReminding(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var reminding sync.WaitGroup
	reminding.Go(func() { n.remind(ctx) })
	return func() {
		cancel()
		reminding.Wait()
	}
}

// remind says what the drill waits for whenever it has been silent for too long. It returns once ctx has ended.
func (n *narrator) remind(ctx context.Context) {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if reminder := n.dueReminder(); reminder != "" {
				n.say(reminder)
			}
		}
	}
}

func (n *narrator) dueReminder() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.awaited == "" || time.Since(n.saidAt) < longestSilence {
		return ""
	}
	if n.deadline.IsZero() {
		return fmt.Sprintf("after %s, still waiting for %s", time.Since(n.beganAt).Round(longestSilence), n.awaited)
	}
	return fmt.Sprintf("still waiting for %s, for at most %s more", n.awaited, wholeSeconds(max(time.Until(n.deadline), time.Second)))
}
