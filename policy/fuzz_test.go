package policy

import (
	"strings"
	"testing"
	"unicode"
)

// The input has a line for each key, as KEY=VALUE.
func FuzzParse(f *testing.F) {
	f.Add("leaseDuration=137s\nrenewDeadline= '107s'\r\nretryPeriod=26s\nci.preset=fast\nci.timer.registrationTTL=30m", true)
	f.Add("default.preset=fast\npreset=1M\nnamespaceOverrides=deny\ndialects.yaml=- {name: a, speaks: leader-elect}", true)
	f.Add("timer.ttl=60\nnone.leaseduration=2900ms\nnamespaceOverrides=allow", false)
	f.Add("survive=90s\nfailover=2m\nci.survive=24h\nsurvive.preset=default\nsurvive.failover=1s", false)
	f.Fuzz(func(t *testing.T, lines string, isCluster bool) {
		values := data{}
		for line := range strings.SplitSeq(lines, "\n") {
			key, value, _ := strings.Cut(line, "=")
			values[key] = value
		}
		p := parseIn("team", values)
		view := View{Namespace: p}
		if isCluster {
			p = parseIn("system", values)
			view = View{Cluster: p}
		}
		messages := p.Problems()
		if messages == nil {
			messages = p.Warnings(view.Cluster)
		}
		for _, message := range messages {
			if strings.ContainsFunc(message, unicode.IsControl) || !strings.Contains(message, "; ") {
				t.Errorf("%q is not one line with a fix", message)
			}
		}
		for _, name := range p.profileNames() {
			profile, skip := view.Resolve(name)
			_, whole := profile.Timers.Triple()
			_, hasLease := profile.Timers["leaseDuration"]
			if skip != nil && p.Problems() == nil || profile.Timers.Validate() != nil || whole != hasLease || whole && profile.Goal.IsSet() {
				t.Errorf("profile %q gives %v, %v", name, profile, skip)
			}
		}
	})
}
