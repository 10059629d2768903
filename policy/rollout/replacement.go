package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/text"
)

// proveReplacement checks that an evicted Pod would be created again, with the policy's timers and with no other
// change. A template may hold a change that its Pods do not have yet, which is what the strategy OnDelete is for.
func (r *restart) proveReplacement(ctx context.Context, l liveWorkload, victim *corev1.Pod) error {
	if l.hasMisscheduledPods {
		return obstacle{errors.New("it has Pods on nodes where it would not create them again, so none is evicted; see its tolerations and node selector")}
	}
	controller, err := r.controllerOf(ctx, victim)
	if err != nil {
		return err
	}
	l.Template, l.claims = &controller.Spec.Template, controller.Spec.VolumeClaimTemplates
	next, err := r.provePod(ctx, l, victim)
	if err != nil {
		return err
	}
	if change := changeBesidesTimers(l, victim, next, r.policies.Dialects()); change != "" {
		return obstacle{fmt.Errorf("evicting its Pod %s would change more than the timers: %s; to roll that out too, delete its Pods, one at a time", victim.Name, change)}
	}
	return nil
}

// changeBesidesTimers names a difference between a running Pod and the Pod that would replace it, or returns "".
// Both have been through admission, so what other webhooks do to every Pod is no difference. Of the values that differ
// it shows only an image, since any other may be a secret.
func changeBesidesTimers(l liveWorkload, old, next *corev1.Pod, dialects *dialect.Set) string {
	var used []*dialect.Dialect
	for _, program := range slices.Concat(inject.Programs(old, dialects), inject.Programs(next, dialects)) {
		if program.Dialect != nil {
			used = append(used, program.Dialect)
		}
	}
	before, after, written := containersOf(&old.Spec), containersOf(&next.Spec), containersOf(&l.Template.Spec)
	if !slices.Equal(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after))) {
		return "which containers it has"
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if before[name].Image != after[name].Image {
			return fmt.Sprintf("the container %s would go from %.253q to %.253q", name, before[name].Image, after[name].Image)
		}
		// A container that another webhook injects may be told the name of its Pod, so only its image is compared.
		_, isInTemplate := written[name]
		field := differingField(comparableContainer(before[name], used), comparableContainer(after[name], used))
		if field != "" && isInTemplate {
			return fmt.Sprintf("the field %s of the container %s", field, name)
		}
	}
	if field := differingField(comparableSpec(old, l.claims), comparableSpec(next, l.claims)); field != "" {
		return "the field spec." + field
	}
	if key := differingKey(l.Template.Labels, old.Labels); key != "" {
		return "the label " + text.Quote(key)
	}
	if key := differingKey(l.Template.Annotations, old.Annotations); key != "" {
		return "the annotation " + text.Quote(key)
	}
	return ""
}

func containersOf(spec *corev1.PodSpec) map[string]corev1.Container {
	byName := map[string]corev1.Container{}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		byName[c.Name] = c
	}
	return byName
}

// isTokenVolume recognizes the volume of the ServiceAccount's token, which has a random name in each Pod.
func isTokenVolume(name string) bool {
	return strings.HasPrefix(name, "kube-api-access-")
}

func comparableContainer(c corev1.Container, dialects []*dialect.Dialect) corev1.Container {
	c.VolumeMounts = slices.DeleteFunc(slices.Clone(c.VolumeMounts), func(m corev1.VolumeMount) bool { return isTokenVolume(m.Name) })
	return dialect.WithoutTimers(c, dialects...)
}

// comparableSpec returns a Pod's spec without its containers, and without what Kubernetes itself sets anew for each Pod.
func comparableSpec(pod *corev1.Pod, claims []corev1.PersistentVolumeClaim) corev1.PodSpec {
	spec := *pod.Spec.DeepCopy()
	spec.Containers, spec.InitContainers, spec.EphemeralContainers = nil, nil, nil
	spec.NodeName, spec.Hostname, spec.Subdomain, spec.SchedulingGates = "", "", "", nil
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool {
		return isTokenVolume(v.Name) || slices.ContainsFunc(claims, func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == v.Name })
	})
	// The StatefulSet controller reorders the volumes.
	slices.SortFunc(spec.Volumes, func(a, b corev1.Volume) int { return strings.Compare(a.Name, b.Name) })
	spec.Tolerations = slices.DeleteFunc(spec.Tolerations, func(t corev1.Toleration) bool { return strings.HasPrefix(t.Key, "node.kubernetes.io/") })
	if metav1.GetControllerOf(pod).Kind == string(audit.DaemonSet) {
		// The DaemonSet controller pins each Pod to its node with a node affinity.
		if spec.Affinity == nil {
			spec.Affinity = &corev1.Affinity{}
		}
		spec.Affinity.NodeAffinity = nil
	}
	return spec
}

// differingField returns the JSON name of the first field in which two values differ, or "".
func differingField[T corev1.Container | corev1.PodSpec](a, b T) string {
	for field, value := range reflect.ValueOf(a).Fields() {
		if !equality.Semantic.DeepEqual(value.Interface(), reflect.ValueOf(b).FieldByIndex(field.Index).Interface()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			return name
		}
	}
	return ""
}

// differingKey returns a label or an annotation of the template that the Pod does not have with the same value, or "".
// leasetune's own annotations do not count, nor does the one by which kubectl asks for a restart.
func differingKey(ofTemplate, ofPod map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(ofTemplate)) {
		onlyRestarts := strings.HasPrefix(key, "leasetune.io/") || key == "kubectl.kubernetes.io/restartedAt"
		if value, has := ofPod[key]; !onlyRestarts && (!has || value != ofTemplate[key]) {
			return key
		}
	}
	return ""
}
