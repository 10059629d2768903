package dialect

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// catalog describes the programs that leasetune recognizes; docs/dialects.md explains the fields. A wrong entry crashes
// someone's controller, so each names its source, and has a case in test/integration/testdata/catalog.yaml.
//
//go:embed catalog/*.yaml
var catalog embed.FS

var builtin = sync.OnceValue(func() *Set {
	s := newSet(nil)
	for _, name := range genericNames {
		s.add(genericDialect(name))
	}
	paths, _ := fs.Glob(catalog, "catalog/*")
	for _, path := range paths {
		file, err := catalog.ReadFile(path)
		if problems := s.read(path, string(file)); err != nil || len(problems) > 0 {
			panic(fmt.Sprintf("%s: %v %q", path, err, problems))
		}
	}
	return s
})

// Builtin returns the generic dialects and the catalog.
func Builtin() *Set {
	return builtin()
}

// Catalog returns the entries of the catalog, sorted by name. The caller must not change their lists and maps.
func Catalog() []Entry {
	return slices.SortedFunc(slices.Values(Builtin().entries), func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}
