// Command api compares the exported Go names of two checkouts of a module with apidiff, and exits with 1 if code that
// was written against the first may not compile against the second. `make lint` runs it.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: api RELEASED-FOLDER CURRENT-FOLDER")
		os.Exit(2)
	}
	breaks, err := compare(os.Args[1], os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "api:", err)
		os.Exit(2)
	}
	if breaks != nil {
		fmt.Println("These changes break code that was written against the last release; undo them, or leave an alias:")
		fmt.Println(strings.Join(breaks, "\n"))
		os.Exit(1)
	}
}

// compare returns a line for each incompatible change.
func compare(releasedDir, currentDir string) (breaks []string, err error) {
	released, releasedErr := load(releasedDir)
	current, currentErr := load(currentDir)
	if err := errors.Join(releasedErr, currentErr); err != nil {
		return nil, err
	}
	for _, change := range apidiff.Changes(merge(released), merge(current)).Changes {
		if !change.Compatible {
			breaks = append(breaks, strings.ReplaceAll(change.Message, exportedMark, ""))
		}
	}
	slices.Sort(breaks)
	return breaks, nil
}

// load returns the packages of a module that another module can import.
func load(dir string) ([]*packages.Package, error) {
	all, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedModule}, "./...")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if packages.PrintErrors(all) > 0 {
		return nil, fmt.Errorf("%s does not compile; mend the errors above", dir)
	}
	importable := slices.DeleteFunc(all, func(p *packages.Package) bool { return p.Name == "main" || isInternal(p.PkgPath) })
	if len(importable) == 0 {
		return nil, fmt.Errorf("%s has no package to compare; name the folder of a module", dir)
	}
	return importable, nil
}

func isInternal(packagePath string) bool {
	return slices.Contains(strings.Split(packagePath, "/"), "internal")
}
