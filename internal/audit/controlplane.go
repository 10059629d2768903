package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/snapshot"
)

// No webhook reaches a control plane, and most distributions generate its Pods or run it outside any Pod. So these fixes name the
// place where the distribution takes flags.

const controlPlaneRecipe = `"Protect the control plane" in docs/recipes.md`

func controlPlaneFix(message string) *Fix {
	return &Fix{Kind: FixControlPlane, Message: message + "; see " + controlPlaneRecipe}
}

// flagPlace has the keys under which distributions take the flags of one program.
type flagPlace struct {
	// rancherKey is that of k3s and RKE2.
	rancherKey string
	// talosKey is that of a machine configuration before Talos 1.14, and talosDocument is the kind that has replaced it.
	talosKey, talosDocument string
}

// flagPlaces has an item for each name of a static Pod's container.
var flagPlaces = map[string]flagPlace{
	"kube-scheduler":           {"kube-scheduler-arg", "cluster.scheduler.extraArgs", "KubeSchedulerConfig"},
	"kube-controller-manager":  {"kube-controller-manager-arg", "cluster.controllerManager.extraArgs", "KubeControllerManagerConfig"},
	"kube-apiserver":           {rancherKey: "kube-apiserver-arg", talosKey: "cluster.apiServer.extraArgs"},
	"cloud-controller-manager": {rancherKey: "kube-cloud-controller-manager-arg"},
}

func (p flagPlace) inRancherConfig(distribution string) string {
	return fmt.Sprintf("%s in /etc/rancher/%s/config.yaml", p.rancherKey, distribution)
}

var rke2Image = regexp.MustCompile(`(^|/)rancher/(hardened-kubernetes|rke2-cloud-provider)([:@]|$)`)

// generatorOf returns the distribution that generates a static Pod, and where that takes the Pod's flags. It returns "" for a Pod
// whose file can be edited, as kubeadm's can.
func generatorOf(pod *corev1.Pod) (distribution, place string) {
	c := pod.Spec.Containers[0]
	_, isOfTalos := pod.Annotations[snapshot.TalosKey]
	switch p := flagPlaces[c.Name]; {
	case isOfTalos && p.talosDocument != "":
		return "Talos", fmt.Sprintf("%s of the machine configuration, or from Talos 1.14 to the extraArgs of its %s", p.talosKey, p.talosDocument)
	case isOfTalos && p.talosKey != "":
		return "Talos", p.talosKey + " of the machine configuration"
	case rke2Image.MatchString(c.Image) && p.rancherKey != "":
		return "RKE2", p.inRancherConfig("rke2")
	}
	return "", ""
}

// adviseOnStaticPod says how a static Pod gets the remedy's timers.
func (a adviser) adviseOnStaticPod() string {
	switch distribution, place := generatorOf(a.pod); {
	case distribution != "":
		return fmt.Sprintf("%s generates its Pod, so add the flags for %s to %s; see %s", distribution, a.remedy.running, place, controlPlaneRecipe)
	case a.remedy.kind == FixLongerProfile:
		return fmt.Sprintf("it is a static Pod, so give it %s as in %s", a.remedy.running, controlPlaneRecipe)
	}
	return "it is a static Pod, so write the timers into its file with leasetune render; see " + controlPlaneRecipe
}

// unknownStaticPodFix is for a static Pod of the control plane whose image is not in the catalog.
func unknownStaticPodFix(pod *corev1.Pod) *Fix {
	if distribution, place := generatorOf(pod); distribution != "" {
		return controlPlaneFix(fmt.Sprintf("%s generates its Pod, so add the flags to %s", distribution, place))
	}
	return controlPlaneFix("it is a static Pod of the control plane")
}

// outsideControlPlaneFix is for a Lease of the control plane that no Pod holds. k3s and RKE2 show by a Lease of their own name.
// Nothing that audit reads tells MicroK8s from a managed control plane.
func (a auditor) outsideControlPlaneFix(l snapshot.Lease) *Fix {
	for _, d := range []struct{ name, service string }{{"k3s", "k3s"}, {"rke2", "rke2-server"}} {
		isItsOwn := func(other snapshot.Lease) bool {
			return other.IsOfTheControlPlane() && other.Name == d.name && !other.HasRunOut
		}
		place, takesFlags := flagPlaces[strings.TrimPrefix(l.Name, d.name+"-")]
		switch {
		case l.Name == d.name || l.Name == d.name+"-etcd":
			return controlPlaneFix("the service " + d.service + " holds it, so set the variables CATTLE_ELECTION_* in /etc/default/" + d.service)
		case takesFlags && slices.ContainsFunc(a.Leases, isItsOwn):
			return controlPlaneFix("add the flags to " + place.inRancherConfig(d.name))
		}
	}
	if !strings.HasPrefix(l.Name, "kube-") {
		return controlPlaneFix("only its provider can change a managed control plane, and any other takes flags in its own configuration")
	}
	return controlPlaneFix("only its provider can change a managed control plane, and MicroK8s takes flags in /var/snap/microk8s/current/args/" + l.Name)
}
