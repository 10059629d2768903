package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// containerOf makes a container that is named after its image.
func containerOf(image string, args ...string) corev1.Container {
	name, _, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
	return corev1.Container{Name: name, Image: image, Args: args}
}

// deploy creates a Deployment of one Pod, and returns that Pod. change may be nil.
func (f *fleet) deploy(name string, change func(*appsv1.Deployment), containers ...corev1.Container) corev1.Pod {
	f.t.Helper()
	labels := stringMap{"app": name[:min(len(name), 19)]}
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: containers}},
	}}
	if change != nil {
		change(d)
	}
	check(f.t, errorOf(f.env.Client.AppsV1().Deployments(f.ns).Create(f.t.Context(), d, metav1.CreateOptions{})))
	return f.pod(labels["app"])
}

func annotated(profile string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) { d.Annotations = stringMap{profileKey: profile} }
}

// lead writes a Lease that stays held throughout a test. Its name may start with a namespace and a slash.
func (f *fleet) lead(name, identity string, seconds int32) {
	f.t.Helper()
	f.leadUntil(name, identity, seconds, time.Now().Add(time.Hour))
}

func (f *fleet) leadUntil(name, identity string, seconds int32, renewed time.Time) {
	f.t.Helper()
	lease := coordinationv1.Lease{
		TypeMeta:   metav1.TypeMeta{APIVersion: "coordination.k8s.io/v1", Kind: "Lease"},
		ObjectMeta: metav1.ObjectMeta{Namespace: f.ns, Name: name},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &identity, LeaseDurationSeconds: &seconds, RenewTime: new(metav1.NewMicroTime(renewed))},
	}
	if namespace, own, ok := strings.Cut(name, "/"); ok {
		lease.Namespace, lease.Name = namespace, own
		f.env.undoAfter(f.t, "delete", "lease", own, "-n", namespace, "--ignore-not-found")
	}
	leases, options := f.env.Client.CoordinationV1().Leases(lease.Namespace), metav1.PatchOptions{FieldManager: "test", Force: new(true)}
	check(f.t, errorOf(leases.Patch(f.t.Context(), lease.Name, types.ApplyPatchType, []byte(toJSON(f.t, lease)), options)))
}

// crash reports that a Pod's first container has restarted, and when it last ended.
func (f *fleet) crash(pod corev1.Pod, restarts int, ended time.Time) {
	f.t.Helper()
	f.kubectl("", fmt.Sprintf(`patch pod %s --subresource=status -p {"status":{"containerStatuses":[{"name":%q,"restartCount":%d,`+
		`"state":{"waiting":{"reason":"CrashLoopBackOff"}},"lastState":{"terminated":{"exitCode":1,"reason":"Error","finishedAt":%q}}}]}}`,
		pod.Name, pod.Spec.Containers[0].Name, restarts, ended.UTC().Format(time.RFC3339)))
}

type auditedLease struct {
	Name, Verdict, Container, Handover string
	Fix                                struct {
		Kind, Message string
		Commands      []string
	}
}

// audited returns the rows of audit's JSON by the Lease's name.
func (f *fleet) audited(flags string) map[string]auditedLease {
	f.t.Helper()
	out, _ := leasetune(f.t, "", append(strings.Fields("audit "+flags), "-o", "json", "-n", f.ns, "--kubeconfig", f.env.Kubeconfig)...)
	var report struct{ Leases []auditedLease }
	if err := json.Unmarshal([]byte(out.Stdout), &report); err != nil {
		f.t.Fatalf("%v: %v", err, out)
	}
	byName := map[string]auditedLease{}
	for _, lease := range report.Leases {
		byName[lease.Name] = lease
	}
	return byName
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("this lacks %q:\n%s", part, text)
		}
	}
}
