package dialect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// ConfigEntry says where a program reads its timers from a file or a ConfigMap, as it is written in an Entry.
type ConfigEntry struct {
	// Place completes the sentence "its timers are in".
	Place string `yaml:"place" json:"place"`
	// Keys are the config keys of the lease duration, the renew deadline and the retry period, in that order.
	Keys []string `yaml:"keys,flow" json:"keys"`
	// IsFlat is set where a dot is part of a key, and does not lead into a mapping.
	IsFlat bool   `yaml:"flat,omitempty" json:"flat,omitempty"`
	Unit   string `yaml:"unit,omitempty" json:"unit,omitempty"`
	// Unknown collects misspelt fields, so that each can be reported.
	Unknown map[string]yaml.Node `yaml:",inline" json:"-"`
}

var configKey = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*(\.[A-Za-z][A-Za-z0-9_-]*)*$`)

func (e Entry) config(p *problems) *ConfigEntry {
	if e.Config == nil {
		return nil
	}
	c := *e.Config
	p.AddUnknown("config: ", c.Unknown, "place", "keys", "flat", "unit")
	c.Place = oneLine("config.place", c.Place, p)
	if c.Place == "" {
		p.Addf("config has no place; write one such as: the file that its --config names")
	}
	if _, isKnown := units[c.Unit]; !isKnown && c.Unit != "" {
		p.Addf("config.unit %s is not known; write duration, seconds or milliseconds", text.Quote(c.Unit))
	}
	isInvalidKey := func(key string) bool {
		parents, _ := c.split(key)
		first, _ := c.split(c.Keys[0])
		return !configKey.MatchString(key) || !slices.Equal(parents, first)
	}
	if len(c.Keys) != len(timers.TripleNames()) || slices.ContainsFunc(c.Keys, isInvalidKey) {
		p.Addf("config.keys is not three keys of one mapping; write those of the lease, the renew deadline and the retry period, such as leaderElection.leaseDuration")
	}
	return &c
}

// split returns the mappings that lead to a key, and its own name.
func (c *ConfigEntry) split(key string) (parents []string, name string) {
	if c.IsFlat {
		return nil, key
	}
	parts := strings.Split(key, ".")
	return parts[:len(parts)-1], parts[len(parts)-1]
}

// ConfigLines returns where the program reads its timers, and the lines of YAML that set the triple there.
// The place is empty for a program that reads no timers from a file or a ConfigMap.
func (d *Dialect) ConfigLines(t timers.Triple) (place string, lines []string) {
	if d.config == nil {
		return "", nil
	}
	parents, _ := d.config.split(d.config.Keys[0])
	indent := ""
	for _, parent := range parents {
		lines = append(lines, indent+parent+":")
		indent += "  "
	}
	b := binding{unit: units[d.config.Unit]}
	for i, value := range []time.Duration{t.Lease, t.Renew, t.Retry} {
		_, name := d.config.split(d.config.Keys[i])
		lines = append(lines, fmt.Sprintf("%s%s: %s", indent, name, b.format(b.roundUp(value))))
	}
	return d.config.Place, lines
}
