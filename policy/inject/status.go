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

// status is the value of a Pod's annotation leasetune.io/status. A reason at this level says why the whole Pod got no
// timers.
type status struct {
	Profile string `json:"profile,omitempty"`
	// Source is the ConfigMap that the profile came from, or `built-in` for a preset.
	Source string `json:"source,omitempty"`
	// Rule is the position of the rule that chose the profile, counting from 1.
	Rule int `json:"rule,omitempty"`
	// Skip is a failure of the whole Pod, or nil. It is embedded only so that JSON has its fields at this level.
	*reason.Skip
	Containers []containerStatus `json:"containers,omitempty"`
	// Images maps each container's name to its image, before another webhook rewrote that.
	Images map[string]string `json:"images,omitempty"`
	// Omitted counts the containers that did not fit in the status's 4 KiB. Skipped containers are dropped last.
	Omitted int `json:"omitted,omitempty"`
}

// containerStatus says what one container was given, or why it got no timers.
type containerStatus struct {
	Name string `json:"name"`
	// Dialect is the generic dialect that the program uses, or else its own.
	Dialect string `json:"dialect,omitempty"`
	// Timers are what the program will run with, including those that it fixes or derives.
	Timers timers.Values `json:"timers,omitempty"`
	// Own are the leader-election timers that the program came with, from its spec and its defaults. Where its defaults are not
	// certain, they are only those of its spec. They are absent where those cannot be read.
	Own timers.Values `json:"own,omitzero"`
	// HasOwnDeadConnection is set if `deadConnection` among the timers is what the container came with.
	HasOwnDeadConnection bool `json:"ownDeadConnection,omitempty"`
	// Warnings say where the timers may be wrong or harmful, and how far they fall short of what the profile asks for.
	Warnings []string `json:"warnings,omitempty"`
	// Skip is nil if the container gets timers. It is embedded only so that JSON has its fields at this level.
	*reason.Skip
}

// recordedStatus is the part of a status that leasetune reads back. It is only a hint, since anyone can write the annotation.
type recordedStatus struct {
	Profile    string
	Containers []recordedContainer
	Images     map[string]string
	Omitted    int
}

// recordedContainer is a container in a recordedStatus. Dialect is set only if the container was given timers.
type recordedContainer struct {
	Name, Dialect     string
	Timers, Own       timers.Values
	OwnDeadConnection bool
	// isOmitted is set if the status had no room for some containers, and does not have this one.
	isOmitted bool
}

// container returns what the status says of a container, which may be nothing.
func (s recordedStatus) container(name string) recordedContainer {
	if i := slices.IndexFunc(s.Containers, func(c recordedContainer) bool { return c.Name == name }); i >= 0 {
		return s.Containers[i]
	}
	return recordedContainer{isOmitted: s.Omitted > 0}
}

// wasChanged reports whether the container was given timers that it did not come with.
func (c recordedContainer) wasChanged() bool {
	return c.Dialect != "" && (c.Own == nil || !maps.Equal(c.Own, c.Timers))
}

// hasOnlyDeadConnection reports whether that is the only timer that the container was given.
func (c recordedContainer) hasOnlyDeadConnection() bool {
	return len(c.Timers) == 1 && c.Timers.Has(timers.DeadConnection)
}

// isPatchOf reports whether the leader-election timers in a container's spec are those that leasetune put in place of its own.
func (c recordedContainer) isPatchOf(inSpec timers.Values) bool {
	given, wasGiven := c.Timers.Triple()
	present, _ := inSpec.Triple()
	own, _ := c.Own.Triple()
	return wasGiven && given == present && given != own
}

// readStatus returns an empty status if the annotation is missing, too large or not valid JSON.
func readStatus(annotations map[string]string) recordedStatus {
	var s recordedStatus
	value, ok := annotations[statusKey]
	if !ok || len(value) > maxStatusSize {
		return recordedStatus{}
	}
	if err := json.Unmarshal([]byte(value), &s); err != nil {
		return recordedStatus{}
	}
	// What a container came with was not given to it.
	for i, c := range s.Containers {
		if c.OwnDeadConnection {
			if delete(c.Timers, timers.DeadConnection); len(c.Timers) == 0 {
				s.Containers[i].Dialect = ""
			}
		}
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
			all = append(all, Skip{Container: c.Name, Skip: *c.Skip})
		}
	}
	return all
}

// encode returns the status as JSON of at most 4 KiB.
func (s status) encode() string {
	if whole := compactJSON(s); len(whole) <= maxStatusSize {
		return whole
	}
	return compactJSON(s.truncated())
}

// truncated returns as much of the status as fits in maxStatusSize. Skipped containers are kept first, because the
// timers of the other containers can be read from the Pod itself. The remaining images fill any room that is left.
func (s status) truncated() status {
	short := s
	short.Containers, short.Images, short.Omitted = nil, map[string]string{}, len(s.Containers)
	room := budget(maxStatusSize - len(compactJSON(short)) - len(`,"containers":[],"images":{}`))
	keepImage := func(name string) {
		image, isRecorded := s.Images[name]
		_, isKept := short.Images[name]
		if isRecorded && !isKept && room.take(compactJSON(map[string]string{name: image})) {
			short.Images[name] = image
		}
	}
	var keptIndexes []int
	for _, isSkipped := range []bool{true, false} {
		for i, c := range s.Containers {
			if (c.Skip != nil) == isSkipped && room.take(compactJSON(c)) {
				keptIndexes = append(keptIndexes, i)
				keepImage(c.Name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Images)) {
		keepImage(name)
	}

	slices.Sort(keptIndexes)
	for _, i := range keptIndexes {
		short.Containers = append(short.Containers, s.Containers[i])
	}
	short.Omitted -= len(keptIndexes)
	return short
}

// budget is the number of bytes that are still free in a truncated status.
type budget int

// take reports whether an item and its comma fit, and if so subtracts their size.
func (b *budget) take(item string) bool {
	size := budget(len(item) + len(","))
	if size > *b {
		return false
	}
	*b -= size
	return true
}

// compactJSON encodes an annotation on one line. It does not escape < and >, since people read these annotations.
func compactJSON[T status | containerStatus | map[string]string](value T) string {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // These types hold only strings and integers.
	}
	return strings.TrimSuffix(buffer.String(), "\n")
}
