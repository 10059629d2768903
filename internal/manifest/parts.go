package manifest

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// part returns a value inside the object as an object of its own, with the same kind and name.
func (o *Object) part(pointer string, value json.RawMessage) *Object {
	p := *o
	p.Part, p.pointer, p.value = o.Part+pointer, o.pointer+pointer, value
	return &p
}

// Select returns the parts of the object at a JSON pointer, in which a * stands for every item of a list.
func (o *Object) Select(pattern string) ([]*Object, error) {
	parts := []*Object{o}
	for step := range jsontext.Pointer(pattern).Tokens() {
		var next []*Object
		for _, p := range parts {
			children, err := p.children(step)
			if err != nil {
				return nil, p.typeError(err)
			}
			next = append(next, children...)
		}
		parts = next
	}
	return parts, nil
}

// children returns each item of a list for the step *. For any other step it returns the value of that key, if there is one.
func (o *Object) children(step string) (children []*Object, err error) {
	if step == "*" {
		var items []json.RawMessage
		err = json.Unmarshal(o.value, &items)
		for i, item := range items {
			children = append(children, o.part("/"+strconv.Itoa(i), item))
		}
		return children, err
	}
	var fields map[string]json.RawMessage
	err = json.Unmarshal(o.value, &fields)
	if value := fields[step]; value != nil {
		children = append(children, o.part(string(jsontext.Pointer("").AppendToken(step)), value))
	}
	return children, err
}

// maxPointerGrowth bounds the pointers into an object, as a multiple of its size. Those of real objects stay under 2.
const maxPointerGrowth = 16

// PartsWith returns each mapping, at any depth of the object, that has the path of keys, such as spec and then containers.
// It stops early if the pointers to those mappings dwarf the object, as they do for many mappings under one huge key.
func (o *Object) PartsWith(keys ...string) []*Object {
	var suffix jsontext.Pointer
	for _, key := range keys {
		suffix = suffix.AppendToken(key)
	}
	// starts has the offset of each mapping and list that is open. wanted has the offsets of the mappings to return.
	var starts []int64
	wanted, found := map[int64]bool{}, map[int64]*Object{}
	room := maxPointerGrowth * len(o.value)
	for decoder := newTokenReader(o.value); room > 0; {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		switch token.Kind() {
		case '{', '[':
			starts = append(starts, decoder.InputOffset()-1)
		case '}', ']':
			start := starts[len(starts)-1]
			starts = starts[:len(starts)-1]
			if wanted[start] {
				found[start] = o.part(string(decoder.StackPointer()), o.value[start:decoder.InputOffset()])
			}
		case '"':
			if token.String() != keys[len(keys)-1] {
				continue
			}
			pointer := string(decoder.StackPointer())
			room -= len(pointer)
			if strings.HasSuffix(pointer, string(suffix)) {
				wanted[starts[len(starts)-len(keys)]] = true
			}
		}
	}
	var parts []*Object
	for _, start := range slices.Sorted(maps.Keys(found)) {
		parts = append(parts, found[start])
	}
	return parts
}

// newTokenReader is as lenient as encoding/json.
func newTokenReader(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Dotted writes a JSON pointer as kubectl writes a field's path, as in spec.template.
func Dotted(pointer string) string {
	return strings.Join(slices.Collect(jsontext.Pointer(pointer).Tokens()), ".")
}
