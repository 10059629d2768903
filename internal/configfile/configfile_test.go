package configfile

import (
	"strings"
	"testing"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/timers"
)

func TestLines(t *testing.T) {
	triple := timers.Triple{Lease: 75e9, Renew: 65e9, Retry: 1500e6}
	for config, want := range map[string]string{
		"{place: a file, keys: [a.b.lease, a.b.renew, a.b.retry]}":                      "a:|  b:|    lease: 75s|    renew: 65s|    retry: 1.5s",
		"{place: a file, keys: [a.lease, a.renew, a.retry], flat: true, unit: seconds}": "a.lease: 75|a.renew: 65|a.retry: 2",
		"{place: a file, keys: [a.lease, b.renew, a.retry]}":                            "config.keys is not three keys of one mapping",
		"{place: a file, keys: [lease, renew]}":                                         "config.keys is not three keys of one mapping",
		"{keys: [lease, renew, retry]}":                                                 "config has no place",
	} {
		s, problems := dialect.Parse("", "- {name: a, config: "+config+"}")
		got := strings.Join(problems, "")
		if problems == nil {
			d, _ := s.Named("a")
			got = strings.Join(Lines(d.Config(), triple), "|")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %q, want %q", config, got, want)
		}
	}
}
