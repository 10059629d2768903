package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/leasetune/leasetune/policy/nodeclaim"
	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/test/internal/manual"
)

// nodeClaimKind stands for Karpenter's own. test/karpenter has that, and the real controller.
const nodeClaimKind = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nodeclaims.karpenter.sh}
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: NodeClaim, plural: nodeclaims}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

const someTime = "2026-03-01T12:00:00Z"

func (env *environment) createClaim(t *testing.T, name, pool string) {
	t.Helper()
	env.kubectl(t, fmt.Sprintf("apiVersion: karpenter.sh/v1\nkind: NodeClaim\nmetadata: {name: %s, labels: {karpenter.sh/nodepool: %s}}", name, pool), "create", "-f", "-")
}

// setRegistered writes a claim's status as Karpenter does. It returns the TTL that the stored time amounts to, or
// "untouched". It fails if anything else has changed.
func (env *environment) setRegistered(t *testing.T, name, status string, flags ...string) string {
	t.Helper()
	sent := fmt.Sprintf(`{"conditions":[{"lastTransitionTime":%q,"status":"True","type":"Launched"},{"lastTransitionTime":%[1]q,"status":%q,"type":"Registered"}],"future":1}`,
		someTime, status)
	out := env.kubectl(t, "", append([]string{"patch", "nodeclaim", name, "--subresource=status", "--type=merge", "-o=json", `-p={"status":` + sent + `}`}, flags...)...)
	var claim nodeclaim.Claim
	check(t, json.Unmarshal([]byte(out.Stdout), &claim))
	stored := claim.Status.Conditions[1].LastTransitionTime.UTC().Format(time.RFC3339)
	_, got, _ := strings.Cut(strings.Join(strings.Fields(out.Stdout), ""), `"status":`)
	if strings.Replace(got, stored, someTime, 1) != sent+"}" {
		t.Errorf("it was sent as %s, and stored as %s", sent, got)
	}
	if stored == someTime {
		return "untouched"
	}
	return claim.Status.Conditions[1].LastTransitionTime.Add(15 * time.Minute).Sub(claim.Metadata.CreationTimestamp.Time).String()
}

// claimWouldGet waits until a dry run gives a claim that TTL.
func (env *environment) claimWouldGet(t *testing.T, name, want string) {
	t.Helper()
	eventually(t, func() error {
		if got := env.setRegistered(t, name, "Unknown", "--dry-run=server"); got != want {
			return fmt.Errorf("%s gets %s, want %s", name, got, want)
		}
		return nil
	})
}

func TestNodeClaimsGetARegistrationTTL(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	run := func(command string) (string, int) {
		out, status := (&fleet{env: env, t: t, ns: "kube-public"}).run(command)
		return out.Stdout + out.Stderr, status
	}
	doctorSays := func(t *testing.T, line string) {
		t.Helper()
		if out, status := run("doctor"); status != 0 || !strings.Contains(out, line) {
			t.Errorf("doctor ends with %d, and lacks %q:\n%s", status, line, out)
		}
	}
	gets := func(t *testing.T, name, status, want string) {
		t.Helper()
		if got := env.setRegistered(t, name, status); got != want {
			t.Errorf("with Registered=%s, %s gets %s, want %s", status, name, got, want)
		}
	}

	env.kubectl(t, manual.Find(t, "docs/karpenter.md", "nodePools"), "apply", "-f", "-")
	doctorSays(t, "warn  karpenter  the rules for node pools have no effect")
	check(t, env.hook.Apply(t.Context(), "deploy/examples/karpenter"))
	doctorSays(t, "ok  karpenter  the webhook for NodeClaims is configured; no Deployment")
	env.kubectl(t, nodeClaimKind, "create", "-f", "-")
	env.kubectl(t, "", "wait", "crd/nodeclaims.karpenter.sh", "--for=condition=Established")
	for name, pool := range (stringMap{"gpu-a": "gpu", "gpu-b": "gpu", "web-a": "web", "own-a": "untouched"}) {
		env.createClaim(t, name, pool)
	}
	env.claimWouldGet(t, "gpu-a", "30m0s")

	t.Run("by its pool, and the same on every pass", func(t *testing.T) {
		gets(t, "gpu-a", "Unknown", "30m0s")
		gets(t, "gpu-a", "False", "30m0s")
		gets(t, "web-a", "Unknown", "5m0s")
		gets(t, "own-a", "Unknown", "untouched")
		if n := env.metric(t, `leasetune_admissions_total\{dry_run="false",kind="nodeclaim",reason="",result="patched"`); n != 3 {
			t.Errorf("the metric is %d", n)
		}
		contains(t, env.hook.Log(), `"name":"web-a","nodePool":"web","profile":"default","dryRun":false,"ttl":"300s","deadline":"`)
	})
	t.Run("one that has registered keeps its true time", func(t *testing.T) {
		if n := env.calls(t, "/mutate-nodeclaims", func() { gets(t, "web-a", "True", "untouched") }); n != 0 {
			t.Errorf("the webhook was called %d times", n)
		}
		env.claimWouldGet(t, "web-a", "untouched")
	})
	t.Run("status has the true deadline, and a command that mends it", func(t *testing.T) {
		env.whileDown(t, func() { gets(t, "gpu-b", "Unknown", "untouched") })
		created, err := time.Parse(time.RFC3339, env.kubectl(t, "", "get", "nodeclaim", "gpu-b", "-o=jsonpath={.metadata.creationTimestamp}").Stdout)
		check(t, err)
		const row = "gpu-b  gpu  slow-nodes (rule 1)  1800s  "
		out, status := run("status")
		contains(t, out, row+"2026-03-01T12:15:00Z\n", "own-a  untouched  none (rule 2)  -  2026-03-01T12:15:00Z\n")
		if status != 0 || strings.Contains(out, "web-a") {
			t.Errorf("it ends with %d: %s", status, out)
		}
		doctorSays(t, `warn  karpenter  the NodeClaim "gpu-b" lacks the policy's TTL`)

		_, command, _ := strings.Cut(out, "this sets that: ")
		command, _, _ = strings.Cut(command, "\n")
		check(t, errorOf(env.Shell(t.Context(), command)))
		deadline := created.Add(30 * time.Minute).Format(time.RFC3339)
		out, _ = run("status")
		contains(t, out, row+deadline+"\n")
		out, _ = run("status -o json")
		contains(t, strings.Join(strings.Fields(out), ""), `{"name":"gpu-b","nodePool":"gpu","profile":"slow-nodes","rule":1,"ttlSeconds":1800,"deadline":"`+deadline)
	})
	t.Run("an edit counts from the next write, and a bad one denies nothing", func(t *testing.T) {
		env.applyPolicy(t, cluster.Namespace, stringMap{"timer.registrationTTL": "1h"})
		env.claimWouldGet(t, "gpu-a", "1h0m0s")
		env.whileDown(t, func() {
			env.applyPolicy(t, cluster.Namespace, stringMap{"timer.registrationTTL": "1h", "rules.yaml": "- {}"})
		})
		gets(t, "gpu-a", "Unknown", "untouched")
		if n := env.metric(t, `leasetune_admissions_total\{dry_run="false",kind="nodeclaim",reason="InvalidPolicy",result="skipped"`); n != 1 {
			t.Errorf("the metric is %d", n)
		}
	})
}
