package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// maxListDepth bounds Lists within Lists, since each level reads its items again.
const maxListDepth = 4

// Object is a document, or an item of a List, that is a mapping. Any of its names may be missing.
type Object struct {
	Kind            schema.GroupKind
	Namespace, Name string
	// Part is empty for a whole object. Otherwise it is the JSON pointer that leads from the whole to this part of it.
	Part string

	document *document
	// pointer leads from the document to the object. line is the object's line in the document, counting from 1.
	pointer string
	line    int
	value   json.RawMessage
}

// String says where the object is, for the start of a message.
func (o *Object) String() string {
	if o.Kind.Empty() && o.Name == "" {
		return fmt.Sprintf("%s:%d", o.document.file, o.document.line+o.line-1)
	}
	return fmt.Sprintf("%s:%d: %s %.253q", o.document.file, o.document.line+o.line-1, strings.Trim(strconv.Quote(o.Kind.Kind), `"`), o.Name)
}

// Mentions reports whether some key or value of the object holds the text.
func (o *Object) Mentions(text string) bool {
	return strings.Contains(string(o.value), text)
}

// Patch records operations on the part of the object at a JSON pointer. Stream.Print applies them.
func (o *Object) Patch(pointer string, patch []jsonpatch.Operation) {
	for _, op := range patch {
		op.Path = o.pointer + pointer + op.Path
		o.document.patch = append(o.document.patch, op)
	}
}

// Decode returns the part of an object at a JSON pointer, or the zero value if there is none.
func Decode[T any](o *Object, pointer string) (T, error) {
	var result T
	parts, err := o.Select(pointer)
	if len(parts) == 0 {
		return result, err
	}
	return result, parts[0].typeError(kubejson.Unmarshal(parts[0].value, &result))
}

func (o *Object) typeError(err error) error {
	typeError, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	advice := "write a mapping"
	switch typeError.Type.Kind() {
	case reflect.String:
		advice = "write text, in quotes"
	case reflect.Slice:
		advice = "write a list"
	}
	return fmt.Errorf("%s: %s holds a value of the type %s; %s", o, strings.Trim(Dotted(o.Part)+"."+typeError.Field, "."), typeError.Value, advice)
}

func (s *Stream) addObject(o *Object, node *yaml.Node, depth int) error {
	if len(o.value) == 0 || o.value[0] != '{' {
		return nil
	}
	var header struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"metadata"`
		Items []json.RawMessage `json:"items"`
	}
	// A field of another type stays empty: the document may be anything at all.
	_ = kubejson.Unmarshal(o.value, &header)
	o.Namespace, o.Name = header.Metadata.Namespace, header.Metadata.Name
	if header.Kind != "" {
		o.Kind = schema.FromAPIVersionAndKind(header.APIVersion, header.Kind).GroupKind()
	}
	if node != nil {
		o.line = node.Line
	}
	itemKind, isList := strings.CutSuffix(o.Kind.Kind, "List")
	if !isList || header.Items == nil {
		if len(s.Objects) == maxObjects {
			return o.document.errorAt(o.line, tooManyObjects)
		}
		s.Objects = append(s.Objects, o)
		return nil
	}
	if depth == maxListDepth {
		return fmt.Errorf("%s: Lists are nested over %d deep; put the items in one List", o, maxListDepth)
	}
	items := walk(node, "/items", nil)
	for i, value := range header.Items {
		index := "/" + strconv.Itoa(i)
		// The API server leaves the kind out of the items of a DeploymentList.
		item := &Object{
			Kind:     schema.GroupKind{Group: o.Kind.Group, Kind: itemKind},
			document: o.document, pointer: o.pointer + "/items" + index, line: o.line, value: value,
		}
		if err := s.addObject(item, walk(items, index, nil), depth+1); err != nil {
			return err
		}
	}
	return nil
}
