package dialect

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// catalog describes the programs that leasetune recognizes; Entry explains the fields. A wrong entry crashes
// someone's controller, so each names its source, and has a case in test/integration/testdata/catalog.
//
//go:embed catalog/*.yaml
var catalog embed.FS

var builtin = sync.OnceValues(func() (*Set, []Entry) {
	s := newSet(nil)
	for _, name := range genericNames {
		s.add(&Dialect{name: name, bindings: genericBindings[name]})
	}
	var all []Entry
	paths, _ := fs.Glob(catalog, "catalog/*")
	for _, path := range paths {
		file, err := catalog.ReadFile(path)
		entries, problems := s.read(path, string(file))
		if err != nil || len(problems) > 0 {
			panic(fmt.Sprintf("%s: %v %q", path, err, problems))
		}
		all = append(all, entries...)
	}
	// A container that names no program matches every entry of its image, and the first entry wins. The entries that
	// take no timers are put first, so that such a container is left alone whatever the order of the files.
	for image, entries := range s.byImage {
		withTimers := slices.DeleteFunc(slices.Clone(entries), (*Dialect).takesNoTimers)
		withoutTimers := slices.DeleteFunc(entries, func(d *Dialect) bool { return !d.takesNoTimers() })
		s.byImage[image] = append(withoutTimers, withTimers...)
	}
	return s, all
})

// Builtin returns the generic dialects and the catalog.
func Builtin() *Set {
	s, _ := builtin()
	return s
}

// Catalog returns the entries of the catalog, sorted by name. The caller must not change their lists and maps.
func Catalog() []Entry {
	_, entries := builtin()
	return slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

// CatalogDigest returns a short hash of the catalog, with which two builds can check that they have the same catalog.
func CatalogDigest() string {
	return catalogDigest()
}

var catalogDigest = sync.OnceValue(func() string {
	hash := sha256.New()
	// An Entry holds nothing that JSON cannot, and a hash never fails.
	_ = json.NewEncoder(hash).Encode(Catalog())
	hash.Write(rebuiltFile)
	return fmt.Sprintf("%.6x", hash.Sum(nil))
})
