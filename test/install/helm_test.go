package install

import (
	"testing"

	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/test/internal/manual"
)

// withACluster is a user who has a version of Helm, a copy of deploy, and an empty cluster.
func withACluster(t *testing.T, helm string) *user {
	t.Helper()
	u, control := newUser(t), must(cluster.Start(t.Context()))
	t.Cleanup(func() { must(0, control.Stop()) })
	u.env = append(u.env, "HOME="+u.dir, "KUBECONFIG="+control.Kubeconfig)
	u.sh(`cp -r "$CHECKOUT/deploy" . && mkdir bin && ln -s '` + must(cluster.Tool(t.Context(), helm)) + `/helm' bin`)
	return u
}

func TestThePolicyAndTheRecordOutlastTheValuesThatGaveThem(t *testing.T) {
	const (
		upgrade  = "helm upgrade --install leasetune deploy/chart -n leasetune-system --create-namespace --set selfSigned.enabled=true"
		rollback = "helm rollback leasetune -n leasetune-system"
		edit     = `kubectl patch configmap leasetune-policy -n leasetune-system -p '{"data":{"preset":"openshift"}}'`
		// This is how the manual takes the policy out of the release.
		disown = "kubectl annotate configmap leasetune-policy -n leasetune-system meta.helm.sh/release-name-"
		undo   = `kubectl patch configmap leasetune-policy -n leasetune-system -p '{"data":{"preset":"kubernetes"}}'`
	)
	for _, helm := range []string{"helm-3", "helm-4"} {
		t.Run(helm, func(t *testing.T) {
			u := withACluster(t, helm)
			for _, step := range []struct{ command, preset string }{
				{command: upgrade + " --set policy.preset=fast", preset: "fast"},
				{command: upgrade, preset: "fast"},
				{command: rollback, preset: "fast"},
				{command: upgrade, preset: "fast"},
				{command: edit + " && " + upgrade, preset: "openshift"},
				{command: disown + " && " + upgrade + " && " + upgrade + " && " + undo + " && " + rollback, preset: "kubernetes"},
				{command: "helm uninstall leasetune -n leasetune-system", preset: "kubernetes"},
			} {
				u.sh(step.command)
				if got := u.sh("kubectl get configmap leasetune-policy -n leasetune-system -o jsonpath={.data.preset}"); got != step.preset {
					t.Fatalf("after %s the preset is %q, want %q", step.command, got, step.preset)
				}
			}
			u.keepsTheRecord(t)
		})
	}
}

// keepsTheRecord starts with a release that has no record of outages, as the last release has none.
func (u *user) keepsTheRecord(t *testing.T) {
	const (
		install = "helm upgrade --install leasetune deploy/chart -n leasetune-system --set selfSigned.enabled=true"
		upgrade = install + ",controller.enabled=true"
	)
	u.sh(install + " && " + upgrade + ` && kubectl patch configmap leasetune-outages -n leasetune-system --field-manager=leasetune -p '{"data":{"outages.json":"kept"}}'`)
	for _, command := range []string{upgrade + ",image.tag=v2", "helm rollback leasetune -n leasetune-system", "helm rollback leasetune 1 -n leasetune-system", upgrade} {
		u.sh(command)
		if got := u.sh("kubectl get configmap leasetune-outages -n leasetune-system -o jsonpath={.data}"); got != `{"outages.json":"kept"}` {
			t.Fatalf("after %s the record is %s", command, got)
		}
	}
}

func TestHelmAdoptsAKustomizeInstall(t *testing.T) {
	u := withACluster(t, "helm-4")
	u.sh("kubectl apply -k deploy/examples/self-signed")
	u.sh(manual.Find(t, "docs/install.md", "--take-ownership"))
	if got := u.sh("kubectl get deployment leasetune -n leasetune-system -o jsonpath={..image}"); got != "registry.example.com/leasetune:v2" {
		t.Errorf("it runs %s", got)
	}
}
