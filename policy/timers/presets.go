package timers

import (
	"maps"
	"slices"
	"time"
)

var presets = map[string]Triple{
	"default":       {Lease: 75 * time.Second, Renew: 65 * time.Second, Retry: 5 * time.Second},
	"kubernetes":    {Lease: 15 * time.Second, Renew: 10 * time.Second, Retry: 2 * time.Second},
	"fast":          {Lease: 6 * time.Second, Renew: 4 * time.Second, Retry: time.Second},
	"openshift":     {Lease: 137 * time.Second, Renew: 107 * time.Second, Retry: 26 * time.Second},
	"openshift-sno": {Lease: 270 * time.Second, Renew: 240 * time.Second, Retry: 60 * time.Second},
}

// Preset returns the built-in triple of that name. The profile default is a goal, and its triple only supplies the timers
// that a policy leaves out beside preset: default.
func Preset(name string) (Triple, bool) {
	triple, ok := presets[name]
	return triple, ok
}

// PresetNames returns the names of the built-in triples, sorted.
func PresetNames() []string {
	return slices.Sorted(maps.Keys(presets))
}
