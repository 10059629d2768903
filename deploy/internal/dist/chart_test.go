package main

import (
	"strings"
	"testing"
)

func TestChartVersion(t *testing.T) {
	for version, want := range map[string]string{
		"v1.2.3": "1.2.3", "v1.2.3-4-gabc-dirty": "1.2.3-4-gabc-dirty", "0123456": "0.0.0-g0123456", "v1.2": "0.0.0-gv1-2",
	} {
		if got := chartVersion(version); got != want {
			t.Errorf("%s gives %s, want %s", version, got, want)
		}
	}
}

func TestImageParts(t *testing.T) {
	for image, want := range map[string]string{
		"a": "a||", "host:5000/a": "host:5000/a||", "host:5000/a:v1": "host:5000/a|v1|", "a@sha256:0": "a||sha256:0", "a:1@sha256:0": "a|1|sha256:0",
	} {
		if got := strings.Join(imageParts.FindStringSubmatch(image)[1:], "|"); got != want {
			t.Errorf("%s gives %s, want %s", image, got, want)
		}
	}
}
