package timers

import (
	"maps"
	"slices"
	"time"
)

var presets = map[string]Triple{
	"default":       {75 * time.Second, 65 * time.Second, 5 * time.Second},
	"kubernetes":    {15 * time.Second, 10 * time.Second, 2 * time.Second},
	"fast":          {6 * time.Second, 4 * time.Second, time.Second},
	"openshift":     {137 * time.Second, 107 * time.Second, 26 * time.Second},
	"openshift-sno": {270 * time.Second, 240 * time.Second, 60 * time.Second},
}

// Preset returns the built-in triple of that name.
func Preset(name string) (Triple, bool) {
	triple, ok := presets[name]
	return triple, ok
}

// PresetNames returns the names of the built-in triples, sorted.
func PresetNames() []string {
	return slices.Sorted(maps.Keys(presets))
}
