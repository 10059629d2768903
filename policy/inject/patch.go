package inject

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/cmdline"
)

// patch is a JSON patch. The API server fails the whole request if an operation does not apply,
// so a list or a map that may be absent from the JSON is added whole.
type patch []jsonpatch.Operation

func (p *patch) add(path string, value any) {
	*p = append(*p, jsonpatch.NewOperation("add", path, value))
}

func (p *patch) replace(path string, value any) {
	*p = append(*p, jsonpatch.NewOperation("replace", path, value))
}

func (p *patch) remove(path string) {
	*p = append(*p, jsonpatch.NewOperation("remove", path, nil))
}

func itemPath(list string, i int) string {
	return list + "/" + strconv.Itoa(i)
}

// editWords adds the operations that apply the edits to the container's command and args.
func (p *patch) editWords(t target, edits []cmdline.Edit) {
	for _, e := range edits {
		list := t.path + "/" + string(e.Field)
		switch {
		case e.Field == cmdline.Args && len(t.Args) == 0:
			p.add(list, e.Insert)
		case e.Remove && len(e.Insert) == 0:
			p.remove(itemPath(list, e.Index))
		case e.Remove:
			p.replace(itemPath(list, e.Index), e.Insert[0])
		default:
			for i, word := range e.Insert {
				p.add(itemPath(list, e.Index+i), word)
			}
		}
	}
}

// setEnv sets each wanted variable and removes its duplicates. A variable keeps the position of its first occurrence,
// because later values may refer to it as $(NAME).
func (p *patch) setEnv(t target, want []corev1.EnvVar) {
	list := t.path + "/env"
	if len(t.Env) == 0 && len(want) > 0 {
		p.add(list, want)
		return
	}
	var repeats []int
	for _, variable := range want {
		present := false
		for i, existing := range t.Env {
			switch {
			case existing.Name != variable.Name:
				continue
			case present:
				repeats = append(repeats, i)
			case existing != variable:
				p.replace(itemPath(list, i), variable)
			}
			present = true
		}
		if !present {
			p.add(list+"/-", variable)
		}
	}
	slices.Sort(repeats)
	for _, i := range slices.Backward(repeats) {
		p.remove(itemPath(list, i))
	}
}

// setAnnotation sets an annotation in the metadata at path, or removes the annotation if value is empty.
// If the value would take the annotations over their size limit, it removes the annotation and returns false.
func (p *patch) setAnnotation(path string, meta *metav1.ObjectMeta, key, value string) bool {
	size := len(key) + len(value)
	for other, otherValue := range meta.Annotations {
		if other != key {
			size += len(other) + len(otherValue)
		}
	}
	fits := value == "" || size <= apivalidation.TotalAnnotationSizeLimitB

	keyPath := path + "/annotations/" + strings.ReplaceAll(key, "/", "~1")
	old, present := meta.Annotations[key]
	switch {
	case value == "" || !fits:
		if present {
			p.remove(keyPath)
		}
	case old == value:
		// The annotation needs no change.
	case len(meta.Annotations) > 0:
		p.add(keyPath, value)
	case reflect.ValueOf(*meta).IsZero():
		p.add(path, map[string]map[string]string{"annotations": {key: value}})
	default:
		p.add(path+"/annotations", map[string]string{key: value})
	}
	return fits
}
