package dialect

import (
	"fmt"
	"strings"
	"testing"
)

func TestTagVersion(t *testing.T) {
	for tag, want := range map[string]string{
		"v3.4.0-eks-1-27": "3.4.0", "3.4.0": "3.4.0", "v1.34.3_vmware.1": "1.34.3", "v1.2.3.4": "1.2.3", "1.34": "1.34.0", "v4": "4.0.0",
		"v1.34.0-alpha.3": "1.34.0-alpha.3", "v2.0.0-rc1-debian": "2.0.0-rc1", "v2.0.0-rc.01": "2.0.0-rc", "v2.0.0-rcs": "2.0.0", "24.03.1": "24.3.1",
		"": "", "latest": newest.String(), "main": newest.String(), "master": "", "20260101": "", "v20260101-abc": "", "2026.01.01": "", "1234567": "", "12": "", "1a2b3c4": "",
	} {
		got := ""
		if version := versionOf(tag); version != nil {
			got = version.String()
		}
		if got != want {
			t.Errorf("tag %q: got %q, want %q", tag, got, want)
		}
	}
}

func TestOnlyAFewShortImagesAreKept(t *testing.T) {
	for i := range 1000 {
		for range 2 {
			img, ok := parseImage(fmt.Sprintf("acme/operator:v1.%d.0", i))
			if !ok || img.name != "docker.io/acme/operator" || img.version.String() != fmt.Sprintf("1.%d.0", i) {
				t.Fatalf("image %d is %v", i, img)
			}
		}
	}
	long := strings.Repeat("a.", 1000) + "example.com/operator"
	_, valid := parseImage(long)
	if _, kept := recentImages.Get(long); !valid || kept || recentImages.Len() != 256 {
		t.Errorf("the long one is valid: %t, and kept: %t, among %d", valid, kept, recentImages.Len())
	}
}
