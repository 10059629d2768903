package dialect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

// ConfigEntry says where a program reads its timers from a file or a ConfigMap.
type ConfigEntry struct {
	// Place completes the sentence "its timers are in".
	Place string `yaml:"place" json:"place"`
	// Keys are the keys of the lease duration, the renew deadline and the retry period, in that order. A dot leads into a YAML
	// mapping.
	Keys []string `yaml:"keys,flow" json:"keys"`
	// IsFlat is set where a dot is part of a key, and does not lead into a mapping.
	IsFlat bool `yaml:"flat,omitempty" json:"flat,omitempty"`
	// Unit is as for a flag.
	Unit string `yaml:"unit,omitempty" json:"unit,omitempty"`
	// ConfigMap is for a program that mounts no file, and reads this ConfigMap of its namespace through the API server. The
	// keys then start with `data.`.
	ConfigMap string `yaml:"configMap,omitempty" json:"configMap,omitempty"`
	// ConfigMapEnv is a variable that names another ConfigMap in place of that one.
	ConfigMapEnv string `yaml:"configMapEnv,omitempty" json:"configMapEnv,omitempty"`
	// Unknown collects misspelt fields, so that each can be reported.
	Unknown map[string]yaml.Node `yaml:",inline" json:"-"`
}

var configKey = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*(\.[A-Za-z][A-Za-z0-9_-]*)*$`)

func (e Entry) config(p *problems) *ConfigEntry {
	if e.Config == nil {
		return nil
	}
	c := *e.Config
	p.AddUnknown("config: ", c.Unknown, "place", "keys", "flat", "unit", "configMap", "configMapEnv")
	c.Place = oneLine("config.place", c.Place, p)
	if c.Place == "" {
		p.Addf("config has no place; write one such as: the file that its --config names")
	}
	if _, isKnown := units[c.Unit]; !isKnown && c.Unit != "" {
		p.Addf("config.unit %s is not known; write duration, seconds or milliseconds", text.Quote(c.Unit))
	}
	if c.ConfigMap+c.ConfigMapEnv != "" && len(validation.IsDNS1123Subdomain(c.ConfigMap)) > 0 {
		p.Addf("config.configMap %s is not the name of a ConfigMap; write the one that the program reads by default", text.Quote(c.ConfigMap))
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

func (c *ConfigEntry) binding() binding {
	return binding{Source: election.Source{Unit: units[c.Unit]}}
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
	b := d.config.binding()
	for i, value := range []time.Duration{t.Lease, t.Renew, t.Retry} {
		_, name := d.config.split(d.config.Keys[i])
		lines = append(lines, fmt.Sprintf("%s%s: %s", indent, name, b.format(b.RoundUp(value))))
	}
	return d.config.Place, lines
}

// HasConfig reports whether the program reads its timers from a file or a ConfigMap.
func (d *Dialect) HasConfig() bool {
	return d.config != nil
}

// ConfigMapOf returns the ConfigMap that the program in a container reads through the API server, or "" if it reads a
// file. The dialect must have a config.
func (d *Dialect) ConfigMapOf(c *corev1.Container) string {
	name := d.config.ConfigMap
	for _, variable := range c.Env {
		if variable.Name == d.config.ConfigMapEnv && len(validation.IsDNS1123Subdomain(variable.Value)) == 0 {
			name = variable.Value
		}
	}
	return name
}
