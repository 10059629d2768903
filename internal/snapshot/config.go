package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes"

	"github.com/leasetune/leasetune/internal/configfile"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/timers"
)

// Config is what is known of the timers that a program reads from a file or a ConfigMap.
type Config struct {
	// Timers are those that the config sets today. The program may have started before they were written.
	Timers timers.Values
	// Unread says why the config is not known. It is nil if the config was read.
	Unread error

	entry *dialect.ConfigEntry
	// configMap is set if the program reads a ConfigMap through the API server. Otherwise it reads a file of its mounts.
	configMap string
	volumes   volumes
	mounts    []corev1.VolumeMount
	// file is the path that its command line names, if any.
	file string
}

var (
	errNotAskedFor = errors.New("this command reads no config files")
	errNotMounted  = errors.New("no ConfigMap that its container mounts has them, and leasetune reads no Secret and no image")
	errTwoFiles    = errors.New("two files that its container mounts give it different timers")
)

// configFlag matches a flag such as --config, and the path that it names.
var configFlag = regexp.MustCompile(`(?:^| )--?(?:c|config[\w-]*)[= ](\S*[/.]\S+)`)

// configsOf returns an unread Config for each container of a Pod whose program reads its timers from one.
func configsOf(pod *corev1.Pod, programs []inject.Program) (configs map[string]*Config) {
	var shared volumes
	for _, program := range programs {
		if program.Entry == nil || program.Entry.Config() == nil {
			continue
		}
		if configs == nil {
			configs, shared = map[string]*Config{}, volumesOf(pod)
		}
		c, entry := program.Container, program.Entry.Config()
		config := &Config{Unread: errNotAskedFor, entry: entry, configMap: configfile.ConfigMapOf(entry, c), volumes: shared, mounts: c.VolumeMounts}
		if flag := configFlag.FindStringSubmatch(strings.Join(slices.Concat(c.Command, c.Args), " ")); flag != nil {
			config.file = path.Clean(flag[1])
		}
		configs[c.Name] = config
	}
	return configs
}

// readConfigs reads the config of each leader that has one. It gets each ConfigMap once, and holds one at a time.
// A missing permission leaves the configs in that ConfigMap unread.
func (s *Snapshot) readConfigs(ctx context.Context, client kubernetes.Interface) error {
	readers := map[types.NamespacedName][]reader{}
	var order []types.NamespacedName
	for _, l := range s.Leases {
		if l.Pod == nil {
			continue
		}
		for _, r := range l.Pod.Configs[cmp.Or(l.Holder.Container, l.Holder.Likely)].startReading() {
			name := types.NamespacedName{Namespace: l.Pod.Namespace, Name: r.configMap}
			if readers[name] == nil {
				order = append(order, name)
			}
			readers[name] = append(readers[name], r)
		}
	}
	requests := map[string]int{}
	for _, name := range order {
		files := &configMapFiles{parsed: map[fileKey]parsedFile{}}
		if requests[name.Namespace]++; requests[name.Namespace] > maxConfigMaps {
			files.refusal = fmt.Errorf("the leaders of its namespace mount over %d ConfigMaps, %w", maxConfigMaps, configfile.ErrLimit)
		} else if err := files.get(ctx, client, name); err != nil {
			return err
		}
		for _, r := range readers[name] {
			r.read(files)
		}
	}
	return nil
}

// maxConfigMaps bounds the requests that the Pods of one namespace can cause.
const maxConfigMaps = 200

// reader is a place in which a Config may be.
type reader struct {
	mounted
	config *Config
}

// startReading returns the places to read. It returns none for a nil Config, or for one that was started before.
func (c *Config) startReading() (readers []reader) {
	if c == nil || !errors.Is(c.Unread, errNotAskedFor) {
		return nil
	}
	c.Unread = errNotMounted
	if c.configMap != "" {
		return []reader{{config: c, mounted: mounted{configMap: c.configMap, path: c.configMap}}}
	}
	all, isWithinLimit := c.volumes.mountedBy(c.mounts)
	if !isWithinLimit {
		c.Unread = fmt.Errorf("its container mounts over %d ConfigMaps and items, %w", maxMounted, configfile.ErrLimit)
	}
	for _, m := range all {
		isWanted := true
		if c.file != "" {
			m, isWanted = m.narrowedTo(c.file)
		}
		// A Pod may name a ConfigMap that no request could ask for.
		if isWanted && len(validation.IsDNS1123Subdomain(m.configMap)) == 0 {
			readers = append(readers, reader{config: c, mounted: m})
		}
	}
	// A file that is mounted by itself hides the file of a folder that is mounted around it.
	if i := slices.IndexFunc(readers, func(r reader) bool { return r.isSubPath && r.path == c.file }); i >= 0 {
		return readers[i : i+1]
	}
	return readers
}

// read adds what one place sets to the Config. A file that sets no timer counts only if the dialect or the command line names it.
func (r reader) read(files *configMapFiles) {
	c := r.config
	if c.Unread != nil && !errors.Is(c.Unread, errNotMounted) {
		return
	}
	file := files.parse(fileKey{entry: c.entry, key: r.key, isWholeObject: c.configMap != ""})
	switch isNamed := c.configMap != "" || c.file != ""; {
	case files.refusal != nil:
		c.Timers, c.Unread = nil, files.refusal
	case errors.Is(file.err, errTwoFiles), len(file.timers) > 0 && c.Timers != nil && !maps.Equal(c.Timers, file.timers):
		c.Timers, c.Unread = nil, errTwoFiles
	case file.err != nil:
		c.Timers, c.Unread = nil, fmt.Errorf("%.253q %w", path.Join(r.path, file.faultyKey), file.err)
	case len(file.timers) > 0:
		c.Timers, c.Unread = file.timers, nil
	case file.exists && isNamed:
		c.Unread = nil
	}
}
