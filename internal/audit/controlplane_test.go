package audit

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/workload"
)

// staticPod is a program of the control plane on the node cp.
func staticPod(name, image string, annotations stringMap, args ...string) fixture.App {
	return fixture.App{
		Kind: workload.StaticPod, Namespace: "kube-system", Name: name + "-cp", Annotations: annotations,
		Containers: []corev1.Container{{Name: name, Image: image, Command: []string{name}, Args: args}}, Pods: fixture.Pods{fixture.OnNode("cp")},
	}
}

func inKubeSystem(name, holder string, seconds int32) fixture.Lease {
	return fixture.Lease{Namespace: "kube-system", Name: name, Holder: holder, Seconds: seconds}
}

// advised returns the Pod and the fix of each Lease.
func advised(t *testing.T, cluster fixture.Cluster) stringMap {
	t.Helper()
	all := stringMap{}
	for _, e := range auditOf(t, cluster, 0).Elections {
		message, hasRecipe := strings.CutSuffix(e.Fix.Message, "; see "+recipe)
		if all[e.Name] = e.Pod + ": " + message; !hasRecipe {
			t.Errorf("the fix of %s does not name the recipe", e.Name)
		}
	}
	return all
}

func TestTheControlPlaneOfRKE2(t *testing.T) {
	const (
		kubernetes = "index.docker.io/rancher/hardened-kubernetes:v1.36.3-rke2r1-build20260723"
		generated  = "-cp: RKE2 generates its Pod, so add the flags for "
		file       = "-arg in /etc/rancher/rke2/config.yaml"
		ofTheHost  = ": the service rke2-server holds it, so set the variables CATTLE_ELECTION_* in /etc/default/rke2-server"
	)
	fixture.Same(t, stringMap{
		"kube-scheduler":                "kube-scheduler" + generated + "108s/65s/5s to kube-scheduler" + file,
		"kube-controller-manager":       "kube-controller-manager" + generated + "75s/65s/5s to kube-controller-manager" + file,
		"rke2-cloud-controller-manager": "cloud-controller-manager" + generated + "75s/65s/5s to kube-cloud-controller-manager" + file,
		"rke2":                          ofTheHost,
		"rke2-etcd":                     ofTheHost,
	}, advised(t, fixture.Cluster{
		Apps: []fixture.App{
			staticPod("kube-apiserver", kubernetes, nil), staticPod("kube-proxy", kubernetes, nil), staticPod("etcd", "rancher/hardened-etcd:v3.6.7", nil),
			staticPod("kube-scheduler", kubernetes, nil), staticPod("kube-controller-manager", kubernetes, nil),
			staticPod("cloud-controller-manager", "rancher/rke2-cloud-provider:v1.36.2-0.20260610225606-10b320a3ba51-build20260709", nil,
				"--leader-elect-resource-name=rke2-cloud-controller-manager"),
		},
		Leases: []fixture.Lease{
			inKubeSystem("kube-scheduler", "cp_1", 15), inKubeSystem("kube-controller-manager", "cp_2", 15), inKubeSystem("rke2-cloud-controller-manager", "cp_3", 15),
			inKubeSystem("rke2", "cp", 45), inKubeSystem("rke2-etcd", "cp", 45),
		},
	}))
}

func TestTheControlPlaneOfTalos(t *testing.T) {
	byTalos := stringMap{snapshot.TalosKey: "1"}
	fixture.Same(t, stringMap{
		"kube-scheduler": "kube-scheduler-cp: Talos generates its Pod, so add the flags for 108s/65s/5s to cluster.scheduler.extraArgs of the machine configuration, " +
			"or from Talos 1.14 to the extraArgs of its KubeSchedulerConfig",
		"kube-controller-manager": "kube-controller-manager-cp: Talos generates its Pod, so add the flags to cluster.controllerManager.extraArgs of the machine configuration, " +
			"or from Talos 1.14 to the extraArgs of its KubeControllerManagerConfig",
	}, advised(t, fixture.Cluster{
		Apps:   []fixture.App{staticPod("kube-scheduler", "registry.k8s.io/kube-scheduler:v1.36.3", byTalos), staticPod("kube-controller-manager", "acme/own-build", byTalos)},
		Leases: []fixture.Lease{inKubeSystem("kube-scheduler", "cp_1", 15), inKubeSystem("kube-controller-manager", "cp_2", 15)},
	}))
}

func TestAControlPlaneOutsideAnyPod(t *testing.T) {
	fixture.Same(t, stringMap{
		"k3s":                          ": the service k3s holds it, so set the variables CATTLE_ELECTION_* in /etc/default/k3s",
		"kube-scheduler":               ": add the flags to kube-scheduler-arg in /etc/rancher/k3s/config.yaml",
		"k3s-cloud-controller-manager": ": add the flags to kube-cloud-controller-manager-arg in /etc/rancher/k3s/config.yaml",
	}, advised(t, fixture.Cluster{Leases: []fixture.Lease{
		inKubeSystem("k3s", "cp", 45), inKubeSystem("kube-scheduler", "cp_1", 15), inKubeSystem("k3s-cloud-controller-manager", "cp_2", 15),
	}}))
	fixture.Same(t, stringMap{
		"kube-controller-manager":  ": only its provider can change a managed control plane, and MicroK8s takes flags in /var/snap/microk8s/current/args/kube-controller-manager",
		"cloud-controller-manager": ": only its provider can change a managed control plane, and any other takes flags in its own configuration",
	}, advised(t, fixture.Cluster{Leases: []fixture.Lease{inKubeSystem("kube-controller-manager", "cp_1", 60), inKubeSystem("cloud-controller-manager", "cp_2", 15)}}))
}
