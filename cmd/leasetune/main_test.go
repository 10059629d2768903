package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"
)

func run(args ...string) (string, error) {
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	err := root.Execute()
	return out.String(), err
}

func TestVersion(t *testing.T) {
	stampedVersion = "v1.2.3"
	t.Cleanup(func() { stampedVersion = "" })
	if out, err := run("version"); err != nil || !regexp.MustCompile(`^leasetune v1\.2\.3 go\S+ \w+/\w+\n$`).MatchString(out) {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestServeRefusesBadFlagsWithTheFix(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"tls.crt": certificate, "tls.key": key} {
		if err := cert.WriteCert(filepath.Join("certs", name), data); err != nil {
			t.Fatal(err)
		}
	}
	for flag, want := range map[string]string{
		"--port=1":                    "unknown flag: --port; see leasetune serve --help",
		"--policy-namespace=":         `--policy-namespace "" is not a namespace's name; write one such as leasetune-system`,
		"--shutdown-delay=-1s":        "--shutdown-delay -1s is negative; write 0s or more",
		"--webhook-bind-address=9443": `--webhook-bind-address "9443" has no port from 1 to 65535; write it as :10250 or HOST:10250`,
		"--webhook-bind-address=:0":   `--webhook-bind-address ":0" has no port from 1 to 65535; write it as :10250 or HOST:10250`,
		"--cert-dir=none": `--cert-dir "none": open none/tls.crt: no such file or directory; ` +
			"put the serving certificate there, as tls.crt and tls.key",
		"--kubeconfig=none": "reading the kubeconfig: stat none: no such file or directory; pass a working one as --kubeconfig",
		"--kubeconfig=":     "no cluster is configured; pass --kubeconfig, or run in a Pod",
	} {
		if _, err := run("serve", "--cert-dir=certs", flag); err == nil || err.Error() != want {
			t.Errorf("%s:\ngot  %v\nwant %s", flag, err, want)
		}
	}
}
