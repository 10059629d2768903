package policy

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strings"
)

// packed holds the items of a ConfigMap in little more memory than their own bytes, grouped by the profile that each
// key names. Any tenant can write a policy with thousands of keys, and maps would take up to a hundred times its size.
type packed struct {
	// text holds the items back to back. Each is the length of its key, its key, the length of its value plus one, and
	// its value. An item of binaryData has only a zero after its key.
	text string
	// starts has the offset in text of each group, in the order of the profiles' names.
	starts []uint32
}

// item is one key of a ConfigMap, with its value.
type item struct {
	key, value string
	// isBinary is set on an item of binaryData. Its value is left out, since such an item is always refused.
	isBinary bool
}

// pack groups the items by profile, and keeps their order within each group.
func pack(items []item) packed {
	groups := map[string][]item{}
	for _, it := range items {
		name, _, _ := splitKey(it.key)
		groups[name] = append(groups[name], it)
	}
	var text []byte
	starts := make([]uint32, 0, len(groups))
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		starts = append(starts, uint32(len(text)))
		for _, it := range groups[name] {
			text = appendItem(text, it)
		}
	}
	return packed{string(text), starts}
}

func appendItem(text []byte, it item) []byte {
	text = append(binary.AppendUvarint(text, uint64(len(it.key))), it.key...)
	if it.isBinary {
		return binary.AppendUvarint(text, 0)
	}
	return append(binary.AppendUvarint(text, uint64(len(it.value))+1), it.value...)
}

// cutItem returns the item at the start of text, and what follows it.
func cutItem(text string) (it item, rest string) {
	length, text := cutNumber(text)
	key, text := text[:length], text[length:]
	length, text = cutNumber(text)
	if length == 0 {
		return item{key: key, isBinary: true}, text
	}
	return item{key: key, value: text[:length-1]}, text[length-1:]
}

func cutNumber(text string) (number uint64, rest string) {
	number, width := binary.Uvarint([]byte(text[:min(len(text), binary.MaxVarintLen32)]))
	return number, text[width:]
}

// nameAt returns the name of the group that starts at an offset.
func (p packed) nameAt(start uint32) string {
	first, _ := cutItem(p.text[start:])
	name, _, _ := splitKey(first.key)
	return name
}

// names yields the name of each group, in order.
func (p packed) names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, start := range p.starts {
			if !yield(p.nameAt(start)) {
				return
			}
		}
	}
}

// group yields the items whose keys name a profile.
func (p packed) group(name string) iter.Seq[item] {
	return func(yield func(item) bool) {
		i, found := slices.BinarySearchFunc(p.starts, name, func(start uint32, name string) int {
			return strings.Compare(p.nameAt(start), name)
		})
		if !found {
			return
		}
		end := len(p.text)
		if i+1 < len(p.starts) {
			end = int(p.starts[i+1])
		}
		for text := p.text[p.starts[i]:end]; text != ""; {
			var it item
			it, text = cutItem(text)
			if !yield(it) {
				return
			}
		}
	}
}
