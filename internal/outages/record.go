package outages

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/terminal"
)

const (
	// ConfigMapName is the name of the record, which is in the namespace of the cluster's policy.
	ConfigMapName = "leasetune-outages"
	// MaxOutages is how many outages the record keeps.
	MaxOutages = 20

	recordKey  = "outages.json"
	damagedKey = "damaged"
	// version is that of the stored format. A new field needs no new version, since a reader ignores the fields that it does not know.
	version = 1

	// maxSize leaves room, in the 1 MiB of a ConfigMap, for the times and the counts of the outages.
	maxSize = 1000 << 10
)

var (
	// ErrDamaged means that the ConfigMap holds something that no leasetune has written.
	ErrDamaged = errors.New("is damaged")
	// errNewer means that a later release has written the record, which must therefore stay as it is.
	errNewer = errors.New("was written by a newer leasetune")
)

type stored struct {
	Version int      `json:"version"`
	Outages []Outage `json:"outages"`
}

// Read returns the outages in the record, the newest first. A ConfigMap with no data is an empty record.
func Read(cm *corev1.ConfigMap) ([]Outage, error) {
	text, exists := cm.Data[recordKey]
	if !exists {
		return nil, nil
	}
	var s stored
	err := json.Unmarshal([]byte(text), &s)
	switch where := fmt.Sprintf("%s/%s: %s", cm.Namespace, cm.Name, recordKey); {
	case s.Version > version:
		return nil, fmt.Errorf("%s %w, with version %d of the format; upgrade leasetune, or remove that key", where, errNewer, s.Version)
	case err != nil || s.Version != version || slices.ContainsFunc(s.Outages, Outage.isInvalid):
		return nil, fmt.Errorf("%s %w; the controller moves it to the key %s, and starts a new record", where, ErrDamaged, damagedKey)
	}
	return s.Outages, nil
}

func (o Outage) isInvalid() bool {
	return o.Start.IsZero() || !o.End.After(o.Start) ||
		slices.ContainsFunc(o.Leaders, func(l Leader) bool { return !slices.Contains(Outcomes(), l.Outcome) })
}

// SetAside moves a damaged record to another key of its ConfigMap, so that a new record can begin.
func SetAside(cm *corev1.ConfigMap) {
	cm.Data[damagedKey] = terminal.ClipTo(cm.Data[recordKey], maxSize*9/10)
	delete(cm.Data, recordKey)
}

// Add writes an outage into the ConfigMap. It reports false if the record has an outage of the same time, as from another replica.
func Add(cm *corev1.ConfigMap, outage Outage) (isNew bool, err error) {
	all, err := Read(cm)
	if err != nil || slices.ContainsFunc(all, func(o Outage) bool { return o.Start.Before(outage.End) && outage.Start.Before(o.End) }) {
		return false, err
	}
	all = append(all, outage)
	slices.SortFunc(all, func(a, b Outage) int { return b.Start.Compare(a.Start) })
	all = all[:min(len(all), MaxOutages)]

	// Each outage is sure of a share that holds about 200 names. The other half of the room goes to the newest outages first.
	room := maxSize - len(cm.Data[damagedKey])
	share, spare := room/2/MaxOutages, room/2
	for i := range all {
		spare = all[i].trimTo(share + spare)
	}
	text, err := json.Marshal(stored{Version: version, Outages: all})
	if cm.Data == nil {
		cm.Data = map[string]string{}
	}
	cm.Data[recordKey] = string(text)
	return true, err
}

// trimTo keeps the first leaders that fit into a number of bytes, counts the others as omitted, and returns the bytes that are left.
func (o *Outage) trimTo(room int) (left int) {
	for i, l := range o.Leaders {
		// A Leader has only strings and numbers, which can always be encoded.
		text, _ := json.Marshal(l)
		if len(text) >= room {
			omitted := map[Outcome]int{}
			maps.Copy(omitted, o.Omitted)
			for _, l := range o.Leaders[i:] {
				omitted[l.Outcome]++
			}
			o.Leaders, o.Omitted = o.Leaders[:i], omitted
			break
		}
		room -= len(text) + len(",")
	}
	return room
}
