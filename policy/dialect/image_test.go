package dialect

import "testing"

func TestTagVersion(t *testing.T) {
	for tag, want := range map[string]string{
		"v3.4.0-eks-1-27": "3.4.0", "3.4.0": "3.4.0", "v1.34.3_vmware.1": "1.34.3", "v1.2.3.4": "1.2.3", "1.34": "1.34.0", "v4": "4.0.0",
		"v1.34.0-alpha.3": "1.34.0-alpha.3", "v2.0.0-rc1-debian": "2.0.0-rc1", "v2.0.0-rc.01": "2.0.0-rc", "v2.0.0-rcs": "2.0.0", "24.03.1": "24.3.1",
		"": "", "latest": "", "20260101": "", "v20260101-abc": "", "2026.01.01": "", "1234567": "", "12": "", "1a2b3c4": "",
	} {
		got := ""
		if version := (image{tag: tag}).version(); version != nil {
			got = version.String()
		}
		if got != want {
			t.Errorf("tag %q: got %q, want %q", tag, got, want)
		}
	}
}
