package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/util/cert"
)

// commandResult is all that a user sees of a command.
type commandResult struct {
	stdout, stderr string
	status         int
}

func runWith(stdin io.Reader, args ...string) commandResult {
	return runAs("leasetune", stdin, args...)
}

func runAs(program string, stdin io.Reader, args ...string) commandResult {
	var stdout, stderr strings.Builder
	root := newRootCommand()
	root.SetIn(stdin)
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	status := execute(root, append([]string{program}, args...))
	return commandResult{stdout.String(), stderr.String(), status}
}

// check runs a command, and expects this result.
func (want commandResult) check(t *testing.T, stdin string, args ...string) {
	t.Helper()
	if diff := cmp.Diff(want, runWith(strings.NewReader(stdin), args...), cmp.AllowUnexported(commandResult{})); diff != "" {
		t.Errorf("%q (-want +got):\n%s", args, diff)
	}
}

func TestVersion(t *testing.T) {
	stampedVersion = "v1.2.3"
	t.Cleanup(func() { stampedVersion = "" })
	if got := runWith(nil, "version"); got.status != 0 || !regexp.MustCompile(`^leasetune v1\.2\.3 go\S+ \w+/\w+\n$`).MatchString(got.stdout) {
		t.Errorf("got %v", got)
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
		commandResult{stderr: "leasetune: " + want + "\n", status: 2}.check(t, "", "serve", "--cert-dir=certs", flag)
	}
}
