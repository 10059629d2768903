package node

import (
	"strings"
	"testing"

	"github.com/leasetune/leasetune/test/internal/manual"
)

// This takes cert-manager's kinds away for good, so its file is named to run last.
func TestTheChartWithoutCertManager(t *testing.T) {
	sh(t, `kubectl delete -f "$E2E_DIR/crds"
		kubectl delete deployment/scheduler --ignore-not-found --cascade=foreground
		kubectl delete lease kube-scheduler -n kube-system --ignore-not-found`)
	// The namespace is not the chart's, and helm uninstall leaves it.
	const objects = clusterScoped + " | grep -vx namespace/" + home
	before := sh(t, objects)
	command, _, _ := strings.Cut(manual.Find(t, "docs/install.md", "helm install"), "\nleasetune doctor")
	sh(t, strings.NewReplacer("registry.example.com/leasetune", "leasetune", "tag=v1", "tag=dev").Replace(command))
	sh(t, "leasetune doctor --wait")
	t.Run("its two values protect a leader in a later namespace", laterNamespace)

	sh(t, `leasetune audit -A --survive 75s -o values >"$E2E_DIR/values.yaml"
		helm upgrade leasetune deploy/chart -n `+home+` --reuse-values -f "$E2E_DIR/values.yaml"`)
	newPodsGet(t, "90s")

	t.Run("a real kube-scheduler holds its Lease for the policy's duration", scheduler)
	t.Run("an upgrade misses no Pod", func(t *testing.T) {
		old, bundle := replicas(t), caBundle(t)
		missesNoPod(t, func() {
			sh(t, "helm upgrade leasetune deploy/chart -n "+home+" --reuse-values --wait --set image.repository=registry.example/leasetune,image.tag=v2")
			settled(t, 2, old...)
		})
		if string(caBundle(t)) != string(bundle) {
			t.Error("the caBundle has changed")
		}
	})
	t.Run("a renewal misses no Pod", func(t *testing.T) { renewWith(t, manual.Find(t, "docs/install.md", "kubectl patch secret")) })

	sh(t, "kubectl delete deployment scheduler; helm uninstall leasetune --wait -n "+home)
	if after := sh(t, objects); after != before {
		t.Errorf("the cluster has:\n%s\nand had:\n%s", after, before)
	}
}

func laterNamespace(t *testing.T) {
	defer sh(t, "kubectl delete namespace/later clusterrolebinding/later")
	sh(t, `kubectl create namespace later
		kubectl create clusterrolebinding later --clusterrole=cluster-admin --serviceaccount=later:default
		kubectl create deployment scheduler -n later --image=localhost/kube-scheduler:v1.34.3 -- kube-scheduler --secure-port=0 --leader-elect-resource-namespace=later
		kubectl wait lease kube-scheduler -n later --for=create --timeout=3m`)
	if got := sh(t, "kubectl get lease kube-scheduler -n later -o jsonpath={.spec.leaseDurationSeconds}"); got != "153" {
		t.Errorf("its Lease lasts %ss", got)
	}
	// With its own timers, it would exit within 12 s.
	if out := sh(t, "leasetune drill -n later deployment/scheduler --for 20s"); !strings.Contains(out, "Survived") {
		t.Error(out)
	}
}
