package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// sources maps the folder of each package to its declarations. A package that uses inner or shop imports it.
type sources map[string]string

func writeModule(t *testing.T, folders sources) string {
	t.Helper()
	dir := t.TempDir()
	files := map[string]string{"go.mod": "module example.com/m\n\ngo 1.26\n"}
	for folder, declarations := range folders {
		lines := []string{"package " + filepath.Base(folder)}
		for _, imported := range []string{"internal/inner", "shop"} {
			if strings.Contains(declarations, filepath.Base(imported)+".") {
				lines = append(lines, `import "example.com/m/`+imported+`"`)
			}
		}
		files[folder+"/code.go"] = strings.Join(append(lines, declarations), "\n")
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestCompare(t *testing.T) {
	const (
		item = "type Item struct{ Name string; Next *Item }; func (Item) Price() int { return 0 };"
		uses = "type Cart struct{ Item; All map[string][]Item }; func Find(func(Item) bool) *Item { return nil };"
		till = "type Till interface{ Scan(shop.Item) }"
	)
	before := sources{"shop": item + uses, "till": till}
	for name, tc := range map[string]struct {
		released, current sources
		want              []string
	}{
		"a new name is no break": {released: before, current: sources{"shop": item + uses + "const Open = true", "till": till}},
		"a type that moved and left an alias is no break": {
			released: before,
			current:  sources{"internal/inner": item, "shop": "type Item = inner.Item;" + uses, "till": till},
		},
		"a type that moved, was renamed and left an alias is no break": {
			released: before,
			current:  sources{"internal/inner": strings.ReplaceAll(item, "Item", "Good"), "shop": "type Item = inner.Good;" + uses, "till": till},
		},
		"a change to an internal type that nothing exposes is no break": {
			released: sources{"internal/inner": item, "shop": "type Cart struct{ item *inner.Item }"},
			current:  sources{"internal/inner": "type Item int", "shop": "type Cart struct{ item *inner.Item }"},
		},
		"a type that moved and lost a method": {
			released: sources{"shop": item},
			current:  sources{"internal/inner": "type Item struct{ Name string; Next *Item }", "shop": "type Item = inner.Item"},
			want:     []string{"shop.Item.Price: removed"},
		},
		"an exposed internal type that lost a field": {
			released: sources{"internal/inner": "type Item struct{ Name string }", "shop": "var Last inner.Item"},
			current:  sources{"internal/inner": "type Item struct{}", "shop": "var Last inner.Item"},
			want:     []string{"internal/inner.Item.Name: removed"},
		},
		"a struct that is no longer comparable": {
			released: sources{"shop": "type Cart struct{ Owner string }"},
			current:  sources{"shop": "type Cart struct{ Owner string; prices map[string]int }"},
			want:     []string{"shop.Cart: old is comparable, new is not"},
		},
		"a package that is gone": {released: before, current: sources{"shop": item + uses}, want: []string{"till.Till: removed"}},
		"a constant with another value": {
			released: sources{"shop": "const Tax = 7"},
			current:  sources{"shop": "const Tax = 19"},
			want:     []string{"shop.Tax: value changed from 7 to 19"},
		},
		"a parameter of another type with the same name and fields": {
			released: sources{"shop": item, "till": "func Scan(shop.Item) {}"},
			current:  sources{"shop": item, "till": item + "func Scan(Item) {}"},
			want:     []string{"till.Scan: changed from func(shop.Item) to func(till.Item)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := compare(writeModule(t, tc.released), writeModule(t, tc.current))
			if err != nil || !slices.Equal(got, tc.want) {
				t.Errorf("got %q and the error %v, want %q", got, err, tc.want)
			}
		})
	}
}

func TestAFolderThatCannotBeComparedIsAnError(t *testing.T) {
	good := writeModule(t, sources{"shop": "const Tax = 7"})
	for want, folders := range map[string]sources{
		"does not compile; mend the errors above":                {"shop": "const Tax = missing"},
		"has no package to compare; name the folder of a module": {"internal/inner": "const Tax = 7"},
	} {
		bad := writeModule(t, folders)
		if _, err := compare(bad, good); err == nil || err.Error() != bad+" "+want {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}
