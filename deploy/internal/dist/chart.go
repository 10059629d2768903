package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// imageParts takes a reference apart into its repository, its tag and its digest.
var imageParts = regexp.MustCompile(`^(.*?)(?::([^:/@]+))?(?:@(.+))?$`)

// chartVersion returns a version that Helm accepts. A version that is not semantic, such as a commit, becomes a
// pre-release.
func chartVersion(version string) string {
	if v, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err == nil {
		return v.String()
	}
	return "0.0.0-g" + regexp.MustCompile(`[^A-Za-z0-9-]`).ReplaceAllString(version, "-")
}

// packChart returns deploy/chart as helm package would, with this version, and with the image as its default.
func packChart(version, image string) (name string, packed []byte, err error) {
	parts := imageParts.FindStringSubmatch(cmp.Or(image, "leasetune:dev"))
	stamps := map[string][][2]string{
		"Chart.yaml": {{"# make dist writes its own version here.\nversion: 0.0.0\n", fmt.Sprintf("version: %q\nappVersion: %q\n", chartVersion(version), version)}},
		"values.yaml": {
			{`repository: "leasetune"`, fmt.Sprintf("repository: %q", parts[1])},
			{`tag: "dev"`, fmt.Sprintf("tag: %q", parts[2])},
			{`digest: ""`, fmt.Sprintf("digest: %q", parts[3])},
		},
	}
	var members []member
	chart := os.DirFS("deploy/chart")
	err = fs.WalkDir(chart, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(chart, path)
		for _, stamp := range stamps[path] {
			content = bytes.Replace(content, []byte(stamp[0]), []byte(stamp[1]), 1)
		}
		members = append(members, member{name: "leasetune/" + path, mode: 0o644, content: content})
		return err
	})
	if err != nil {
		return "", nil, err
	}
	packed, err = packTar(members)
	return "leasetune-" + chartVersion(version) + ".tgz", packed, err
}
