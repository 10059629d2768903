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

// catalog describes the programs that leasetune recognizes; docs/dialects.md explains the fields. A wrong entry crashes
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
	// A container that names no program fits each entry of its image. One that takes no timers then decides, whichever file it is in.
	for image, entries := range s.byImage {
		with := slices.DeleteFunc(slices.Clone(entries), (*Dialect).takesNoTimers)
		s.byImage[image] = append(slices.DeleteFunc(entries, func(d *Dialect) bool { return !d.takesNoTimers() }), with...)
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

// CatalogDigest returns a few characters that are the same for two builds only if their catalogs are.
func CatalogDigest() string {
	return catalogDigest()
}

var catalogDigest = sync.OnceValue(func() string {
	hash := sha256.New()
	// An Entry holds nothing that JSON cannot, and a hash never fails.
	_ = json.NewEncoder(hash).Encode(Catalog())
	return fmt.Sprintf("%.6x", hash.Sum(nil))
})
