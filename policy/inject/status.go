package inject

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

const maxStatusSize = 4 << 10

// status is the value of leasetune.io/status.
type status struct {
	Profile string `json:"profile,omitempty"`
	Source  string `json:"source,omitempty"`
	// Skip is a failure of the whole Pod.
	*reason.Skip
	Containers []containerStatus `json:"containers,omitempty"`
	// Omitted counts the containers that did not fit.
	Omitted int `json:"omitted,omitempty"`
}

type containerStatus struct {
	Name    string        `json:"name"`
	Dialect string        `json:"dialect,omitempty"`
	Timers  timers.Values `json:"timers,omitempty"`
	*reason.Skip

	// verdict is set beside Timers.
	verdict *verdict
}

// skips returns everything that was left without timers. The status may be nil.
func (s *status) skips() []Skip {
	if s == nil {
		return nil
	}
	var all []Skip
	if s.Skip != nil {
		all = append(all, Skip{Skip: *s.Skip})
	}
	for _, c := range s.Containers {
		if c.Skip != nil {
			all = append(all, Skip{c.Name, *c.Skip})
		}
	}
	return all
}

// encode returns the status in at most 4 KiB. Where containers must go, those that were skipped are the last to:
// the timers of the others can be read from the Pod itself.
func (s status) encode() string {
	if whole := compactJSON(s); len(whole) <= maxStatusSize {
		return whole
	}
	all := s.Containers
	s.Containers, s.Omitted = nil, len(all)
	room := maxStatusSize - len(compactJSON(s)) - len(`,"containers":[]`)
	var kept []int
	for _, skipped := range []bool{true, false} {
		for i, c := range all {
			if (c.Skip != nil) != skipped {
				continue
			}
			if size := len(compactJSON(c)) + len(","); size <= room {
				kept, room = append(kept, i), room-size
			}
		}
	}
	slices.Sort(kept)
	for _, i := range kept {
		s.Containers = append(s.Containers, all[i])
	}
	s.Omitted -= len(kept)
	return compactJSON(s)
}

// compactJSON leaves < and > as they are, since people read these annotations.
func compactJSON[T status | containerStatus | map[string]string](value T) string {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // These types hold only strings and integers.
	}
	return strings.TrimSuffix(buffer.String(), "\n")
}
