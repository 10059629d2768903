package integration

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const dryRuns = "dry-run-pod dry-run-workload dry-run-policy"

const refuseConfigMaps = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: refuse}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}
  validations: [{expression: "false", message: every ConfigMap needs an owner}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: refuse}
spec: {policyName: refuse, validationActions: [Deny]}
`

// fails waits until doctor fails just those checks, the first of them with that message.
func (env *environment) fails(t *testing.T, checks, message string, flags ...string) {
	t.Helper()
	eventually(t, func() error {
		out, status := leasetune(t, "", append([]string{"doctor", "-o", "json", "--kubeconfig", env.Kubeconfig}, flags...)...)
		var report struct {
			Checks []struct {
				Name, Message string
				OK            bool
			}
		}
		check(t, json.Unmarshal([]byte(out.Stdout), &report))
		var failed, messages []string
		for _, c := range report.Checks {
			if !c.OK {
				failed, messages = append(failed, c.Name), append(messages, c.Message)
			}
		}
		if strings.Join(failed, " ") != checks || status != min(len(failed), 1) || len(report.Checks) < 9 || failed != nil && !strings.Contains(messages[0], message) {
			return fmt.Errorf("doctor ends with %d, want %q to fail with %q:\n%s", status, checks, message, out.Stdout)
		}
		return nil
	})
}

// withWebhook sets a field of the nth mutating webhook until the test ends.
func (env *environment) withWebhook(t *testing.T, n int, field, value string) {
	t.Helper()
	const configuration = "mutatingwebhookconfiguration/leasetune"
	original := env.kubectl(t, "", "get", configuration, "-o", "jsonpath={.webhooks}").Stdout
	env.kubectl(t, "", "patch", configuration, "--type=json", "-p", fmt.Sprintf(`[{"op":"add","path":"/webhooks/%d/%s","value":%s}]`, n, field, value))
	env.undoAfter(t, "patch", configuration, "--type=json", "-p", `[{"op":"replace","path":"/webhooks","value":`+original+`}]`)
}

// certificateFor returns a new certificate, which lasts a month, as a JSON string.
func certificateFor(t *testing.T, host string) string {
	t.Helper()
	pem, _, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{Host: host, MaxAge: 30 * 24 * time.Hour})
	check(t, err)
	return `"` + base64.StdEncoding.EncodeToString(pem) + `"`
}

func TestDoctor(t *testing.T) {
	parallelFirst(t)
	env := newEnvironment(t)
	for name, test := range map[string]func(*testing.T){
		"a webhook reached by URL passes": func(t *testing.T) {
			out, status := leasetune(t, "", "doctor", "--wait", "1m", "--kubeconfig", env.Kubeconfig)
			if status != 0 || strings.Count(out.Stdout, "\nok  ") != 9 || !strings.Contains(out.Stdout, "in the namespace default gets 75s/65s/5s\n") {
				t.Errorf("it ends with %d: %v", status, out)
			}
		},
		"the webhook has another catalog": func(t *testing.T) {
			// One build has only one catalog, so this one is linked with another file of it.
			dir := t.TempDir()
			other, overlay := filepath.Join(dir, "other.yaml"), filepath.Join(dir, "overlay.json")
			check(t, os.WriteFile(other, []byte("- {name: other, images: [other], speaks: leader-elect}"), 0o600))
			replaced, err := filepath.Abs("../../policy/dialect/catalog/no-election.yaml")
			check(t, errors.Join(err, os.WriteFile(overlay, []byte(toJSON(t, map[string]stringMap{"Replace": {replaced: other}})), 0o600)))
			newer, err := cluster.Build(t.Context(), dir, "cmd/leasetune", "-overlay="+overlay)
			check(t, err)
			out, err := exec.CommandContext(t.Context(), newer, "doctor", "--kubeconfig", env.Kubeconfig).Output()
			check(t, err)
			contains(t, strings.Join(strings.Fields(string(out)), " "), "warn catalog the webhook has another catalog than this command line")
			if same, _ := leasetune(t, "", "doctor", "--kubeconfig", env.Kubeconfig); strings.Contains(same.Stdout, "catalog") {
				t.Errorf("with the same catalog: %v", same)
			}
		},
		"a bundle is of another CA": func(t *testing.T) {
			other := certificateFor(t, "127.0.0.1")
			env.withWebhook(t, 2, "clientConfig/caBundle", other)
			env.fails(t, "certificate dry-run-workload", "workloads.leasetune.io does not trust the certificate")
		},
		"the webhook is down": func(t *testing.T) {
			env.whileDown(t, func() {
				env.fails(t, "certificate "+dryRuns, "connection refused; start leasetune serve at 127.0.0.1:")
			})
		},
		"a selector leaves the namespace out": func(t *testing.T) {
			env.withWebhook(t, 0, "namespaceSelector", `{"matchLabels":{"a":"b"}}`)
			env.fails(t, "dry-run-pod", "the API server did not get an answer from the webhook")
		},
		"a policy is invalid": func(t *testing.T) {
			ns := env.newNamespace(t, nil)
			env.whileDown(t, func() { env.applyPolicy(t, ns, stringMap{"leaseDuration": "60", "preset": "fast"}) })
			env.undoAfter(t, "delete", "configmap", "leasetune-policy", "-n", ns)
			env.fails(t, "policy", ns+`/leasetune-policy: leaseDuration "60" has no unit; write 60s`)
			env.fails(t, "policy dry-run-pod", "write 60s", "-n", ns)
			env.fails(t, "", "", "-n", "default")
		},
		"the webhook reads another policy": func(t *testing.T) {
			env.applyPolicy(t, cluster.Namespace, stringMap{"preset": "fast"})
			env.fails(t, "dry-run-pod", "a Pod gets 6s/4s/1s, which is not what built-in says", "--policy-namespace=elsewhere")
		},
		"a ValidatingAdmissionPolicy refuses the bad policy first": func(t *testing.T) {
			env.kubectl(t, refuseConfigMaps, "create", "-f", "-")
			env.undoAfter(t, "delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", "refuse")
			env.fails(t, "dry-run-policy", "something else refuses the policy before the webhook is asked")
		},
		"a permission is missing": func(t *testing.T) {
			env.fails(t, "webhooks ca-bundle endpoints certificate policy policy-names "+dryRuns,
				`cannot list resource "mutatingwebhookconfigurations"`, "--as=nobody")
		},
		"behind a Service": func(t *testing.T) {
			const host, in = "svc.leasetune-system.svc", "--namespace=" + cluster.Namespace
			otherName := certificateFor(t, "other")
			// The API server cannot call this Service, so the dry run fails throughout.
			env.withWebhook(t, 0, "clientConfig", `{"service":{"name":"svc","namespace":"leasetune-system"},"caBundle":`+otherName+`}`)
			env.fails(t, "endpoints certificate dry-run-pod", "the Service leasetune-system/svc has no ready endpoint")

			env.kubectl(t, `{"apiVersion":"discovery.k8s.io/v1","kind":"EndpointSlice","metadata":{"name":"svc","labels":{"kubernetes.io/service-name":"svc"}},`+
				`"addressType":"IPv4","endpoints":[{"addresses":["192.0.2.1"],"conditions":{"ready":true}}]}`, "create", in, "-f", "-")
			env.fails(t, "certificate dry-run-pod", "no Secret leasetune-system/leasetune-tls holds the webhook's certificate")
			env.kubectl(t, `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"leasetune-tls"},"data":{"tls.crt":`+otherName+`}}`, "create", in, "-f", "-")
			env.fails(t, "certificate dry-run-pod", "not "+host+"); issue it for "+host)
		},
	} {
		t.Run(name, test)
		env.fails(t, "", "")
	}
}
