// Package configfile reads a program's timers from its config file or its ConfigMap, and writes the lines that set them there.
package configfile

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/timers"
)

// Lines returns the lines of YAML that set the timers in a program's config.
func Lines(config *dialect.ConfigEntry, t timers.Triple) (lines []string) {
	parents, _ := config.Split(config.Keys[0])
	indent := ""
	for _, parent := range parents {
		lines = append(lines, indent+parent+":")
		indent += "  "
	}
	for i, value := range []time.Duration{t.Lease, t.Renew, t.Retry} {
		_, name := config.Split(config.Keys[i])
		lines = append(lines, fmt.Sprintf("%s%s: %s", indent, name, config.Format(value)))
	}
	return lines
}

// ConfigMapOf returns the ConfigMap that the program in a container reads through the API server, or "" if the program reads a file.
func ConfigMapOf(config *dialect.ConfigEntry, c *corev1.Container) string {
	name := config.ConfigMap
	for _, variable := range c.Env {
		if variable.Name == config.ConfigMapEnv && len(validation.IsDNS1123Subdomain(variable.Value)) == 0 {
			name = variable.Value
		}
	}
	return name
}
