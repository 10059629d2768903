package dialect

import (
	"errors"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

// Every program that is built on client-go reads these two variables. After the first has passed in silence, its client sends a ping,
// and it drops the connection unless an answer comes within the second.
var pingVariables = []struct {
	name         string
	usualSeconds int
}{{"HTTP2_READ_IDLE_TIMEOUT_SECONDS", 30}, {"HTTP2_PING_TIMEOUT_SECONDS", 15}}

// DeadConnectionIn returns how soon the program in a container drops a dead connection. It returns zero if the container has
// neither variable. A value that the spec does not show counts as the usual one.
func DeadConnectionIn(c *corev1.Container) (sum time.Duration) {
	isSet := false
	for i, ping := range pingVariables {
		seconds := ping.usualSeconds
		for j, variable := range c.Env {
			if variable.Name != ping.name {
				continue
			}
			isSet = true
			switch written, err := strconv.ParseUint(expanded(variable.Value, c.Env[:j]), 10, 16); {
			case err == nil && written > 0:
				seconds = int(written)
			case err == nil && i == 0, errors.Is(err, strconv.ErrRange):
				// An idle time of zero turns the pings off.
				return timers.Longest
			}
		}
		sum += time.Duration(seconds) * time.Second
	}
	if !isSet {
		return 0
	}
	return sum
}

// DeadConnectionEnv returns the variables with which a program drops a dead connection after a time, which each gets half of.
// That time is rounded up, since they take whole seconds.
func DeadConnectionEnv(after time.Duration) (env []corev1.EnvVar, rounded time.Duration) {
	rounded = timers.RoundUp(after, 2*time.Second)
	for _, ping := range pingVariables {
		env = append(env, corev1.EnvVar{Name: ping.name, Value: strconv.Itoa(int(rounded / 2 / time.Second))})
	}
	return env, rounded
}

func isPingVariable(variable corev1.EnvVar) bool {
	return variable.Name == pingVariables[0].name || variable.Name == pingVariables[1].name
}

// TakesDeadConnection reports whether the program is known to hold an election with client-go. It reports false for a dialect
// that maps that timer in a way of its own.
func (d *Dialect) TakesDeadConnection() bool {
	_, isMapped := d.bindings[timers.DeadConnection]
	elects := d.HasTriple() || d.election.Defaults != nil || d.config != nil || d.election.Elector == election.ClientGo
	return d.program != "" && elects && d.election.UsesClientGo() && !isMapped
}

// IsDatabaseIn reports whether the program in a container is a database. A user's dialect keeps that fact of the catalog's.
func (d *Dialect) IsDatabaseIn(c *corev1.Container) bool {
	listed := d.catalogEntryFor(c)
	return d.isDatabase || (listed != nil && listed.isDatabase)
}
