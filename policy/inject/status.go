package inject

import (
	"bytes"
	"encoding/json"
	"maps"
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
	// Rule is the place of the rule that chose the profile, counting from 1.
	Rule int `json:"rule,omitempty"`
	// Skip is a failure of the whole Pod.
	*reason.Skip
	Containers []containerStatus `json:"containers,omitempty"`
	// Images has, by the container's name, the image by which each container was judged. rewritten.go says why.
	Images map[string]string `json:"images,omitempty"`
	// Omitted counts the containers that did not fit.
	Omitted int `json:"omitted,omitempty"`
}

type containerStatus struct {
	Name    string        `json:"name"`
	Dialect string        `json:"dialect,omitempty"`
	Timers  timers.Values `json:"timers,omitempty"`
	// Warnings say what is doubtful or harmful about the timers, and where they buy less than the profile promises.
	Warnings []string `json:"warnings,omitempty"`
	*reason.Skip
}

// recordedStatus is what leasetune reads back of a status. It is only a hint, since anyone can write the annotation.
type recordedStatus struct {
	Profile    string
	Containers []recordedContainer
	Images     map[string]string
}

// recordedContainer has a dialect if it was given timers.
type recordedContainer struct {
	Name, Dialect string
}

func (s recordedStatus) gaveTimersTo(name string) bool {
	return slices.ContainsFunc(s.Containers, func(c recordedContainer) bool { return c.Name == name && c.Dialect != "" })
}

// readStatus returns an empty status where there is none, or none that leasetune could have written.
func readStatus(annotations map[string]string) recordedStatus {
	var s recordedStatus
	value, ok := annotations[statusKey]
	if !ok || len(value) > maxStatusSize || json.Unmarshal([]byte(value), &s) != nil {
		return recordedStatus{}
	}
	return s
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
// the timers of the others can be read from the Pod itself. The images of the rest fill whatever room is left.
func (s status) encode() string {
	if whole := compactJSON(s); len(whole) <= maxStatusSize {
		return whole
	}
	all, images := s.Containers, s.Images
	s.Containers, s.Images, s.Omitted = nil, map[string]string{}, len(all)
	room := maxStatusSize - len(compactJSON(s)) - len(`,"containers":[],"images":{}`)
	take := func(text string) bool {
		size := len(text) + len(",")
		if size > room {
			return false
		}
		room -= size
		return true
	}
	takeImage := func(name string) {
		image, isRecorded := images[name]
		if _, isKept := s.Images[name]; isRecorded && !isKept && take(compactJSON(map[string]string{name: image})) {
			s.Images[name] = image
		}
	}
	var kept []int
	for _, skipped := range []bool{true, false} {
		for i, c := range all {
			if (c.Skip != nil) == skipped && take(compactJSON(c)) {
				kept = append(kept, i)
				takeImage(c.Name)
			}
		}
	}
	slices.Sort(kept)
	for _, i := range kept {
		s.Containers = append(s.Containers, all[i])
	}
	s.Omitted -= len(kept)
	for _, name := range slices.Sorted(maps.Keys(images)) {
		takeImage(name)
	}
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
