package dialect

import (
	"testing"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/reason"
)

const digest = "@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

// recognize returns the name of the container's dialect, or the reason for its skip, or "" where the set has neither.
func recognize(s *Set, image string, args ...string) string {
	switch d, skip := s.ByImage(&corev1.Container{Image: image, Args: args}); {
	case skip != nil:
		return string(skip.Reason)
	case d != nil:
		return d.Name()
	}
	return ""
}

func TestCatalog(t *testing.T) {
	const unsupported, unknownVersion = string(reason.UnsupportedVersion), string(reason.UnknownVersion)
	covered := map[string]bool{}
	for _, tc := range []struct {
		image string
		args  []string
		want  string
	}{
		{"registry.k8s.io/kube-controller-manager:v1.34.3", []string{"kube-controller-manager"}, "kube-controller-manager"},
		{"registry.k8s.io/kube-controller-manager:v1.34.3", []string{"/go-runner", "/usr/local/bin/kube-controller-manager"}, "kube-controller-manager"},
		{"registry.k8s.io/kube-controller-manager:v1.34.3", []string{"/bin/sleep", "60"}, ""},
		{"registry.k8s.io/kube-scheduler:v1.23.0", []string{"kube-scheduler"}, "kube-scheduler"},
		{"registry.k8s.io/scheduler-plugins/kube-scheduler:v0.30.6", []string{"/bin/kube-scheduler"}, "kube-scheduler"},
		{"registry.k8s.io/kube-scheduler:v1.22.2", []string{"kube-scheduler"}, unsupported},
		{"registry.k8s.io/kube-scheduler:v1.34.3", []string{"kube-scheduler", "help"}, ""},

		{"registry.k8s.io/sig-storage/csi-provisioner:v3.0.0", nil, "csi-provisioner"},
		{"registry.k8s.io/sig-storage/csi-provisioner:v2.2.2", nil, unsupported},
		{"registry.k8s.io/sig-storage/csi-provisioner:v2.2.2" + digest, nil, unsupported},
		{"registry.k8s.io/sig-storage/csi-provisioner" + digest, nil, "csi-provisioner"},
		{"mirror.example:5000/csi-provisioner:canary", nil, "csi-provisioner"},
		{"public.ecr.aws/eks-distro/kubernetes-csi/external-provisioner:v3.5.0-eks-1-27-3", nil, "csi-provisioner"},
		{"example.com/acme/external-provisioner:v3.5.0", nil, ""},
		{"example.com/acme/my-csi-provisioner:v3.5.0", nil, ""},
		{"example.com/csi-provisioner/tools:v3.5.0", nil, ""},
		{"registry.k8s.io/sig-storage/csi-attacher:v3.3.0", nil, "csi-attacher"},
		{"registry.k8s.io/sig-storage/csi-attacher:v3.2.1", nil, unsupported},
		{"registry.k8s.io/sig-storage/csi-resizer:v1.3.0", nil, "csi-resizer"},
		{"registry.k8s.io/sig-storage/csi-resizer:v1.2.0", nil, unsupported},
		{"public.ecr.aws/csi-components/csi-snapshotter:v4.2.0-eksbuild.1", nil, "csi-snapshotter"},
		{"registry.k8s.io/sig-storage/csi-snapshotter:v4.1.1", nil, unsupported},
		{"registry.k8s.io/sig-storage/snapshot-controller" + digest, nil, "snapshot-controller"},
		{"registry.k8s.io/sig-storage/snapshot-controller:v4.1.1", nil, unsupported},
		{"mirror.example/snapshot-controller:v8.2.0", nil, "snapshot-controller-mirror"},
		{"openebs/snapshot-controller:latest", nil, unknownVersion},

		{"controller:latest", []string{"--leader-elect"}, ""},
		{"", nil, ""},
		{"Not An Image/csi-attacher", nil, ""},
	} {
		covered[tc.want] = true
		if got := recognize(Builtin(), tc.image, tc.args...); got != tc.want {
			t.Errorf("%s %q: got %q, want %q", tc.image, tc.args, got, tc.want)
		}
	}

	var entries []entry
	if err := yaml.Unmarshal([]byte(catalog), &entries); err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		if !covered[e.Name] || e.Source == "" || len(e.Binaries) == 0 {
			t.Errorf("%s needs a case above, a source and binaries", e.Name)
		}
	}
}

func TestTagVersion(t *testing.T) {
	for tag, want := range map[string]string{
		"v3.4.0-eks-1-27": "3.4.0", "3.4.0": "3.4.0", "v1.34.3_vmware.1": "1.34.3", "v1.2.3.4": "1.2.3", "1.34": "1.34.0", "v4": "4.0.0",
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
