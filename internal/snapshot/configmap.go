package snapshot

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/leasetune/leasetune/internal/configfile"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/timers"
)

// configMapFiles is the data of one ConfigMap, which is nil if there is no such ConfigMap. It parses each file once for a dialect.
type configMapFiles struct {
	data    map[string]string
	refusal error
	parsed  map[fileKey]parsedFile
}

// fileKey asks for one key of a ConfigMap, for all its keys if the key is empty, or for the ConfigMap as one object.
type fileKey struct {
	entry         *dialect.ConfigEntry
	key           string
	isWholeObject bool
}

type parsedFile struct {
	exists bool
	timers timers.Values
	err    error
	// faultyKey is the key that err is about, if all keys were asked for.
	faultyKey string
}

func (f *configMapFiles) get(ctx context.Context, client kubernetes.Interface, name types.NamespacedName) error {
	switch cm, err := client.CoreV1().ConfigMaps(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{}); {
	case err == nil:
		f.data = cm.Data
	case kube.LacksPermission(err):
		f.refusal = kube.Explained(err)
	case !apierrors.IsNotFound(err):
		return kube.Explained(err)
	}
	return nil
}

func (f *configMapFiles) parse(k fileKey) parsedFile {
	file, isParsed := f.parsed[k]
	switch text, exists := f.data[k.key]; {
	case isParsed:
	case k.isWholeObject:
		// The keys of such a dialect start at the top of the ConfigMap. Strings can always be encoded.
		whole, _ := json.Marshal(corev1.ConfigMap{Data: f.data})
		file.exists = true
		file.timers, file.err = configfile.Read(k.entry, string(whole))
	case k.key == "":
		file = f.parseAll(k.entry)
	case exists:
		file.exists = true
		file.timers, file.err = configfile.Read(k.entry, text)
	}
	f.parsed[k] = file
	return file
}

// parseAll returns the timers on which all the files agree that set any.
func (f *configMapFiles) parseAll(entry *dialect.ConfigEntry) (all parsedFile) {
	for _, key := range slices.Sorted(maps.Keys(f.data)) {
		switch file := f.parse(fileKey{entry: entry, key: key}); {
		case file.err != nil:
			return parsedFile{err: file.err, faultyKey: key}
		case len(file.timers) == 0:
		case all.timers != nil && !maps.Equal(all.timers, file.timers):
			return parsedFile{err: errTwoFiles}
		default:
			all = file
		}
	}
	return all
}
