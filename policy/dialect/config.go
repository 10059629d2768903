package dialect

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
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
		parents, _ := c.Split(key)
		first, _ := c.Split(c.Keys[0])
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

// Format writes a timer as the program's config takes it, rounded up to the config's unit.
func (c *ConfigEntry) Format(d time.Duration) string {
	return c.binding().format(c.binding().RoundUp(d))
}

// Parse reads a timer from the program's config.
func (c *ConfigEntry) Parse(value string) (time.Duration, bool) {
	return c.binding().parse(value)
}

// Split returns the mappings that lead to a key, and its own name.
func (c *ConfigEntry) Split(key string) (parents []string, name string) {
	if c.IsFlat {
		return nil, key
	}
	parts := strings.Split(key, ".")
	return parts[:len(parts)-1], parts[len(parts)-1]
}

// Config returns where the program reads its timers, or nil if it reads none from a file or a ConfigMap.
func (d *Dialect) Config() *ConfigEntry {
	return d.config
}
