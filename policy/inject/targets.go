package inject

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/text"
)

const defaultContainerKey = "kubectl.kubernetes.io/default-container"

// target is a container that may get timers.
type target struct {
	*corev1.Container
	// path is the container's JSON pointer in the Pod.
	path string
	// named is set where leasetune.io/containers lists the container.
	named bool
	// forcedDialect is the dialect that leasetune.io/containers gives the container, as NAME=DIALECT.
	forcedDialect string
	// fallbackDialect is the value of leasetune.io/dialect, where that applies to this container.
	fallbackDialect string
	// annotated is set where an annotation asks for this container's timers, and not just the namespace's label.
	annotated     bool
	isOfDaemonSet bool
	// recorded is what the Pod's status says of the container, from an earlier admission.
	recorded recordedContainer
	// exists is set for a Pod that has been created. template is then the same container in its owner's template, if it has one.
	exists   bool
	template *corev1.Container
}

// history is what is known of a Pod from before the plan at hand.
type history struct {
	recordedStatus
	// exists is set for a Pod that has been created. template is then its owner's, or nil.
	exists   bool
	template *corev1.PodSpec
}

// addTo returns the target with its part of the history.
func (h history) addTo(t target) target {
	t.recorded, t.exists = h.container(t.Name), h.exists
	if h.template != nil {
		for _, other := range longRunning(h.template) {
			if other.Name == t.Name {
				t.template = other.Container
			}
		}
	}
	return t
}

// findTargets returns the containers that the opt-in covers. It also returns a status for each name in
// leasetune.io/containers that matches no container.
func findTargets(pod *corev1.Pod, in *optIn) (targets []target, unknown []containerStatus) {
	all := longRunning(&pod.Spec)
	if in.containers == nil {
		if i := defaultContainer(pod); i >= 0 {
			all[i].fallbackDialect = in.dialect
		}
		for i := range all {
			all[i].annotated = in.hasProfile
		}
		return all, nil
	}
	for _, named := range in.containers {
		i := slices.IndexFunc(all, func(t target) bool { return t.Name == named.name })
		if i < 0 {
			unknown = append(unknown, containerStatus{Name: named.name, Skip: unknownContainer(named.name, &pod.Spec, all)})
			continue
		}
		t := all[i]
		t.named = true
		t.annotated = true
		t.forcedDialect = named.dialect
		t.fallbackDialect = in.dialect
		targets = append(targets, t)
	}
	return targets, unknown
}

// longRunning returns the containers, and after them the native sidecars.
func longRunning(spec *corev1.PodSpec) []target {
	var all []target
	for i := range spec.Containers {
		all = append(all, target{Container: &spec.Containers[i], path: "/spec/containers/" + strconv.Itoa(i)})
	}
	for i := range spec.InitContainers {
		if c := &spec.InitContainers[i]; c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			all = append(all, target{Container: c, path: "/spec/initContainers/" + strconv.Itoa(i)})
		}
	}
	return all
}

// defaultContainer returns the index of the Pod's only container, or of the container that kubectl's default-container
// annotation names, or -1. It never falls back to the first container, since service meshes put their proxies there.
func defaultContainer(pod *corev1.Pod) int {
	if len(pod.Spec.Containers) == 1 {
		return 0
	}
	name, ok := pod.Annotations[defaultContainerKey]
	return slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return ok && c.Name == name })
}

func unknownContainer(name string, spec *corev1.PodSpec, all []target) *reason.Skip {
	if slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool { return c.Name == name }) {
		return reason.Skipf(reason.UnknownContainer,
			"%s names an init container that is not a sidecar; name one that keeps running", containersKey)
	}
	return reason.Skipf(reason.UnknownContainer, "the Pod has no such container; in %s, %s", containersKey, text.Advise(name, containerNames(all)))
}

func containerNames(targets []target) []string {
	all := make([]string, len(targets))
	for i, t := range targets {
		all[i] = t.Name
	}
	return all
}
