package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenseFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-_][\w.-]+|\.txt|\.md)?$`)

// readLicenses returns the licenses and notices of the libraries that a platform's binary holds, under licenses/MODULE.
// It looks in each package's folder and in the folders above, since a module may hold forked code under other terms.
func readLicenses(ctx context.Context, goos, goarch string) (members []member, err error) {
	const format = `{{if .Standard}}std	{{.Root}}	{{.Root}}{{else if not .Module.Main}}{{.Module.Path}}	{{.Module.Dir}}	{{.Dir}}{{end}}`
	packages, err := goFor(ctx, goos, goarch, "list", "-deps", "-f", format, "./cmd/leasetune").Output()
	if err != nil {
		return nil, err
	}
	found := map[string]string{}
	for line := range strings.Lines(string(packages)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		module, root, isLicensed := fields[0], fields[1], false
		for dir := fields[2]; strings.HasPrefix(dir, root); dir = filepath.Dir(dir) {
			entries, err := os.ReadDir(dir)
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				if name := entry.Name(); entry.Type().IsRegular() && licenseFile.MatchString(name) && filepath.Ext(name) != ".go" {
					found[path.Join("licenses", module, filepath.ToSlash(dir[len(root):]), name)] = filepath.Join(dir, name)
					isLicensed = true
				}
			}
		}
		// Some distributions keep the license of Go itself outside its folder.
		if !isLicensed && module != "std" {
			return nil, fmt.Errorf("the module %s has no license file; see whether it may be distributed", module)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		content, err := os.ReadFile(found[name])
		if err != nil {
			return nil, err
		}
		members = append(members, member{name: name, mode: 0o644, content: content})
	}
	return members, nil
}
