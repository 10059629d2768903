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

	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/text"
)

// proveReplacement checks that an evicted Pod would be created again, with the policy's timers and with no other
// change. A template may hold a change that its Pods do not have yet, which is what the strategy OnDelete is for.
func (r *restart) proveReplacement(ctx context.Context, victim *corev1.Pod) error {
	if r.live.hasMisscheduledPods {
		return obstacle{errors.New("it has Pods on nodes where it would not create them again, so none is evicted; see its tolerations and node selector")}
	}
	controller, err := r.controllerOf(ctx, victim)
	if err != nil {
		return err
	}
	live := r.live
	live.Template, live.claims = &controller.Spec.Template, controller.Spec.VolumeClaimTemplates
	next, err := r.provePod(ctx, live, victim)
	if err != nil {
		return err
	}
	if change := changeBesidesTimers(live, victim, next, r.policies.Dialects()); change != "" {
		return obstacle{fmt.Errorf("evicting its Pod %s would change more than the timers: %s; to roll that out too, delete its Pods, one at a time", victim.Name, change)}
	}
	return nil
}

// changeBesidesTimers names a difference between a running Pod and the Pod that would replace it, or returns "".
// Both have been through admission, so what other webhooks do to every Pod is no difference. Of the values that differ
// it shows only an image, since any other may be a secret.
func changeBesidesTimers(live liveWorkload, old, next *corev1.Pod, dialects *dialect.Set) string {
	var used []*dialect.Dialect
	for _, program := range slices.Concat(inject.Programs(old, dialects), inject.Programs(next, dialects)) {
		if program.Dialect != nil {
			used = append(used, program.Dialect)
		}
	}
	before, after, written := containersOf(&old.Spec), containersOf(&next.Spec), containersOf(&live.Template.Spec)
	if !slices.EqualFunc(before, after, func(a, b corev1.Container) bool { return a.Name == b.Name }) {
		return "which containers it has, or their order"
	}
	for i, c := range before {
		if c.Image != after[i].Image {
			return fmt.Sprintf("the container %s would go from %.253q to %.253q", c.Name, c.Image, after[i].Image)
		}
		// What another webhook injects may have the name of its Pod in it. So of such a container only the image is
		// compared, and of such a variable only the name.
		j := slices.IndexFunc(written, func(w corev1.Container) bool { return w.Name == c.Name })
		if j < 0 {
			continue
		}
		if field := differingField(comparableContainer(c, written[j], used), comparableContainer(after[i], written[j], used)); field != "" {
			return fmt.Sprintf("the field %s of the container %s", field, c.Name)
		}
	}
	if field := differingField(comparableSpec(old, live), comparableSpec(next, live)); field != "" {
		return "the field spec." + field
	}
	if key := differingKey(live.Template.Labels, old.Labels, next.Labels); key != "" {
		return "the label " + text.Quote(key)
	}
	if key := differingKey(live.Template.Annotations, old.Annotations, next.Annotations); key != "" {
		return "the annotation " + text.Quote(key)
	}
	return ""
}

func containersOf(spec *corev1.PodSpec) []corev1.Container {
	return slices.Concat(spec.InitContainers, spec.Containers)
}

// isTokenVolume recognizes the volume of the ServiceAccount's token, which has a random name in each Pod.
func isTokenVolume(name string) bool {
	return strings.HasPrefix(name, "kube-api-access-")
}

func comparableContainer(c, inTemplate corev1.Container, dialects []*dialect.Dialect) corev1.Container {
	c = dialect.WithoutTimers(*c.DeepCopy(), dialects...)
	c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return isTokenVolume(m.Name) })
	for i, variable := range c.Env {
		if !slices.ContainsFunc(inTemplate.Env, func(written corev1.EnvVar) bool { return written.Name == variable.Name }) {
			c.Env[i] = corev1.EnvVar{Name: variable.Name}
		}
	}
	return c
}

// comparableSpec returns a Pod's spec without its containers, and without what Kubernetes itself sets anew for each Pod.
func comparableSpec(pod *corev1.Pod, live liveWorkload) corev1.PodSpec {
	spec, template := *pod.Spec.DeepCopy(), live.Template.Spec
	spec.Containers, spec.InitContainers, spec.EphemeralContainers = nil, nil, nil
	spec.Hostname, spec.Subdomain, spec.SchedulingGates = "", "", nil
	if template.NodeName == "" {
		spec.NodeName = ""
	}
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool {
		return isTokenVolume(v.Name) || slices.ContainsFunc(live.claims, func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == v.Name })
	})
	// The StatefulSet controller reorders the volumes.
	slices.SortFunc(spec.Volumes, func(a, b corev1.Volume) int { return strings.Compare(a.Name, b.Name) })
	spec.Tolerations = slices.DeleteFunc(spec.Tolerations, func(t corev1.Toleration) bool {
		isInTemplate := slices.ContainsFunc(template.Tolerations, func(written corev1.Toleration) bool { return written.MatchToleration(&t) })
		return strings.HasPrefix(t.Key, "node.kubernetes.io/") && !isInTemplate
	})
	if metav1.GetControllerOf(pod).Kind == string(workload.DaemonSet) {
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

// differingKey returns a label or an annotation of the template in which two Pods differ, or "". A running Pod may be
// given any other. leasetune's own annotations do not count, nor does the one by which kubectl asks for a restart.
func differingKey(ofTemplate, old, next map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(ofTemplate)) {
		before, had := old[key]
		after, has := next[key]
		onlyRestarts := strings.HasPrefix(key, "leasetune.io/") || key == "kubectl.kubernetes.io/restartedAt"
		if !onlyRestarts && (had != has || before != after) {
			return key
		}
	}
	return ""
}
