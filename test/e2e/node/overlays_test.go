package node

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leasetune/leasetune/test/internal/manual"
)

func refusesABadPolicy(t *testing.T) {
	t.Helper()
	if out := sh(t, "! kubectl create configmap leasetune-policy --from-literal=leaseDuration=60 --dry-run=server"); !strings.Contains(out, "write 60s") {
		t.Errorf("a bad policy gives %s", out)
	}
}

// inACopy moves the test into a folder with a copy of deploy and docs.
func inACopy(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range []string{"deploy", "docs"} {
		check(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(folder)))
	}
	t.Chdir(dir)
}

func TestAnotherNamespaceAndANamePrefix(t *testing.T) {
	sh(t, "kubectl apply -k deploy/examples/renamed --warnings-as-errors")
	defer sh(t, "kubectl delete -k deploy/examples/renamed")
	if pod := settled(t, 2)[0]; pod.Namespace != "platform-leasetune" || !strings.HasPrefix(pod.Name, "acme-leasetune-") {
		t.Errorf("it runs as %s/%s", pod.Namespace, pod.Name)
	}
	newPodsGet(t, "137s")
	sh(t, "leasetune doctor --wait --policy-namespace platform-leasetune")
	refusesABadPolicy(t)
}

func TestTheHostsNetwork(t *testing.T) {
	inACopy(t)
	// The one node has room for one replica.
	sh(t, `echo 'replicas: [{name: leasetune, count: 1}]' >>deploy/examples/host-network/kustomization.yaml
		kubectl apply -k deploy/examples/host-network --warnings-as-errors`)
	defer sh(t, "kubectl delete -k deploy/examples/host-network")
	pods := settled(t, 1)
	if pods[0].Status.PodIP != pods[0].Status.HostIP {
		t.Errorf("it has the address %s", pods[0].Status.PodIP)
	}
	newPodsGet(t, "75s")
	sh(t, "kubectl rollout restart deployment leasetune -n "+home)
	settled(t, 1, pods...)
	newPodsGet(t, "75s")
}

func TestYourOwnCertificate(t *testing.T) {
	commands := manual.Find(t, "docs/install.md", "own-certificate")
	inACopy(t)
	sh(t, commands)
	defer sh(t, "kubectl delete -k deploy/examples/own-certificate")
	settled(t, 2)
	newPodsGet(t, "75s")
	refusesABadPolicy(t)
	if left := sh(t, "kubectl get certificates,issuers --all-namespaces -o name"); left != "" {
		t.Errorf("it uses %s", left)
	}
}
