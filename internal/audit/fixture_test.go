package audit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/fake"
	metadatafake "k8s.io/client-go/metadata/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
)

type stringMap = map[string]string

const (
	// podOfA is the name of the first Pod of the Deployment a.
	podOfA   = "a-5d8f7b6c4-x2x2b"
	attacher = "csi-attacher:v4.8.0"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// fixture is a cluster in memory. Its workloads and Leases are in the namespace team, unless they name another.
type fixture struct {
	apps   []app
	leases []lease
	// policy is the data of the cluster's policy, and preview is the data that replaces it.
	policy, preview stringMap
	isLabelled      bool
	// others are any further objects. A Namespace named team replaces the usual one.
	others []runtime.Object
	// hangs and context are what --hanging and --context would say.
	hangs   bool
	context string
	// installation is how leasetune is installed. By default it has the component all-namespaces.
	installation installation
	// policyMeta has the labels, the annotations and the managed fields of the cluster's policy.
	policyMeta metav1.ObjectMeta
	// handover is the Deployment of the handover component.
	handover *appsv1.Deployment
	// forbidden lists what may not be read, as RESOURCE or NAMESPACE/RESOURCE.
	forbidden []string
	// writers are the namespaces whose Pods may write every Lease.
	writers []string
	// namespace is what -n would name. policyNamespace is the default one if it is empty.
	namespace, policyNamespace string
}

// app is a workload with its Pods. By default it is the Deployment a, with one Pod that runs csi-attacher.
type app struct {
	kind            Kind
	namespace, name string
	containers      []corev1.Container
	// profile is the annotation of the workload, or of a Pod that has no owner.
	profile string
	// running are the arguments that the first container has in the Pods, and lacks in the template.
	running []string
	// isAdmitted gives the Pods the status that the webhook writes.
	isAdmitted bool
	meta       metav1.ObjectMeta
	// annotations are those of the template.
	annotations stringMap
	// pods has a change to each Pod. If it is nil, there is one Pod.
	pods pods
}

type pods = []func(*corev1.Pod)

func unchanged(*corev1.Pod) {}

func ready(pod *corev1.Pod) {
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
}

func hanging(f *fixture) { f.hangs = true }

// threeTimers is a stored policy whose default is exactly 75s/65s/5s, and no goal.
var threeTimers = stringMap{"leaseDuration": "75s", "renewDeadline": "65s", "retryPeriod": "5s"}

func withThreeTimers(f *fixture) { f.policy = threeTimers }

func terminating(pod *corev1.Pod) { pod.DeletionTimestamp = &metav1.Time{Time: now} }

func onNode(node string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.Spec.NodeName, pod.Spec.HostNetwork = node, true }
}

// exited returns a change that gives a Pod's first container restarts, and a last termination.
func exited(restarts, exitCode int32, reason string, ago time.Duration) func(*corev1.Pod) {
	return func(pod *corev1.Pod) {
		status := &pod.Status.ContainerStatuses[0]
		status.RestartCount = restarts
		status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: exitCode, Reason: reason, FinishedAt: metav1.NewTime(now.Add(-ago))}
	}
}

// running returns one container for each image, named after it.
func running(images ...string) (containers []corev1.Container) {
	for _, line := range images {
		words := strings.Fields(line)
		name, _, _ := strings.Cut(path.Base(words[0]), ":")
		containers = append(containers, corev1.Container{Name: name, Image: words[0], Args: words[1:]})
	}
	return containers
}

// flags returns the arguments with which the CSI sidecars take timers such as 75s/65s/5s.
func flags(triple string) []string {
	values := strings.Split(triple, "/")
	return []string{"--leader-election-lease-duration=" + values[0], "--leader-election-renew-deadline=" + values[1], "--leader-election-retry-period=" + values[2]}
}

// tuned is an app that the webhook has given the default profile.
var tuned = app{profile: "default", running: flags("75s/65s/5s"), isAdmitted: true}

func (a app) with(change func(*app)) app {
	change(&a)
	return a
}

func (a app) objects() (objects []runtime.Object) {
	a.kind, a.namespace, a.name = cmp.Or(a.kind, Deployment), cmp.Or(a.namespace, "team"), cmp.Or(a.name, "a")
	if a.containers == nil {
		a.containers = running(attacher)
	}
	if a.pods == nil {
		a.pods = append(a.pods, unchanged)
	}
	meta := *a.meta.DeepCopy()
	meta.Namespace, meta.Name, meta.Generation = a.namespace, a.name, cmp.Or(meta.Generation, 1)
	template := (&corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: stringMap{"app": a.name}, Annotations: a.annotations},
		Spec:       corev1.PodSpec{Containers: a.containers},
	}).DeepCopy()
	if a.profile != "" {
		metav1.SetMetaDataAnnotation(&meta, inject.ProfileKey, a.profile)
	}
	switch {
	case a.profile != "" && (a.kind == BarePod || a.kind == StaticPod):
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, inject.ProfileKey, a.profile)
	case a.profile != "" && a.isAdmitted:
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, "leasetune.io/inherited", fmt.Sprintf(`{%q:%q}`, inject.ProfileKey, a.profile))
	}
	switch a.kind {
	case Deployment:
		objects = append(objects, &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Template: *template}})
	case StatefulSet:
		objects = append(objects, &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{Template: *template}})
	case DaemonSet:
		objects = append(objects, &appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{Template: *template}})
	}
	for i, change := range a.pods {
		pod := a.pod(template.DeepCopy(), i)
		change(pod)
		objects = append(objects, pod)
	}
	return objects
}

// pod names and labels a Pod as the controller of the app's kind would.
func (a app) pod(template *corev1.PodTemplateSpec, index int) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name, pod.CreationTimestamp = a.namespace, a.name, metav1.NewTime(now.Add(-24*time.Hour))
	pod.Spec.NodeName = "node"
	pod.Spec.Containers[0].Args = append(pod.Spec.Containers[0].Args, a.running...)
	for _, c := range pod.Spec.Containers {
		state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{Name: c.Name, State: state})
	}
	if a.isAdmitted {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "leasetune.io/status",
			fmt.Sprintf(`{"profile":%q,"containers":[{"name":%q,"dialect":"leader-election"}]}`, a.profile, pod.Spec.Containers[0].Name))
	}
	owner := metav1.OwnerReference{APIVersion: "apps/v1", Kind: string(a.kind), Name: a.name, Controller: new(true)}
	switch a.kind {
	case StaticPod:
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, corev1.MirrorPodAnnotationKey, "hash")
		return pod
	case BarePod:
		return pod
	case Deployment:
		owner.Kind, owner.Name = "ReplicaSet", a.name+"-5d8f7b6c4"
		pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = "5d8f7b6c4"
	}
	pod.OwnerReferences, pod.GenerateName = []metav1.OwnerReference{owner}, owner.Name+"-"
	pod.Name = fmt.Sprintf("%sx2x2%c", pod.GenerateName, "bcdfg"[index])
	if a.kind == StatefulSet {
		pod.Name = fmt.Sprint(pod.GenerateName, index)
	}
	return pod
}

// lease is by default csi-attacher's Lease, which the first Pod of the Deployment a has just renewed for 15 seconds.
type lease struct {
	namespace, name, holder string
	seconds                 int32
	renewedAgo              time.Duration
	isReleased              bool
}

func (l lease) object() *coordinationv1.Lease {
	holder := cmp.Or(l.holder, podOfA)
	if l.isReleased {
		holder = ""
	}
	renewed := metav1.NewMicroTime(now.Add(-l.renewedAgo))
	acquired := metav1.NewMicroTime(renewed.Add(-time.Hour))
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: cmp.Or(l.namespace, "team"), Name: cmp.Or(l.name, "external-attacher-leader-disks")},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &holder, LeaseDurationSeconds: new(cmp.Or(l.seconds, 15)), AcquireTime: &acquired, RenewTime: &renewed},
	}
}

func policyOf(data stringMap) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: policy.DefaultNamespace, Name: policy.ConfigMapName}, Data: data}
}

// installation is a set of components.
type installation int

const (
	allNamespaces installation = iota
	defaultInstall
	labelledOnly
	// withoutTeam has all-namespaces, and leaves the namespace team out as without-kube-system does kube-system.
	withoutTeam
	notInstalled
)

func installed(i installation) func(*fixture) {
	return func(f *fixture) { f.installation = i }
}

func (i installation) webhooks() *admissionv1.MutatingWebhookConfiguration {
	configuration := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "leasetune"}}
	add := func(name, selector string, hasRules bool) {
		if i == withoutTeam {
			selector += "," + corev1.LabelMetadataName + " notin (team)"
		}
		parsed, err := metav1.ParseToLabelSelector(selector)
		utilruntime.Must(err)
		w := admissionv1.MutatingWebhook{Name: name, NamespaceSelector: parsed}
		if hasRules {
			w.Rules = []admissionv1.RuleWithOperations{{Rule: admissionv1.Rule{Resources: []string{"pods"}}}}
		}
		configuration.Webhooks = append(configuration.Webhooks, w)
	}
	add(kube.AnnotatedPodWebhook, policy.InjectLabel+" notin (enabled)", i != labelledOnly)
	add(kube.LabelledPodWebhook, policy.InjectLabel+" in (enabled)", true)
	add(kube.UnlabelledPodWebhook, "!"+policy.InjectLabel, i == allNamespaces || i == withoutTeam)
	return configuration
}

func (f fixture) cluster() Cluster {
	team := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}}
	if f.isLabelled {
		team.Labels = stringMap{policy.InjectLabel: "enabled"}
	}
	objects := []runtime.Object{team}
	for _, name := range []string{policy.DefaultNamespace, metav1.NamespaceSystem, "other"} {
		objects = append(objects, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	if f.policy != nil {
		stored := &corev1.ConfigMap{ObjectMeta: f.policyMeta, Data: f.policy}
		stored.Namespace, stored.Name = policy.DefaultNamespace, policy.ConfigMapName
		objects = append(objects, stored)
	}
	if f.installation != notInstalled {
		objects = append(objects, f.installation.webhooks())
	}
	if f.handover != nil {
		objects = append(objects, f.handover)
	}
	for _, a := range f.apps {
		objects = append(objects, a.objects()...)
	}
	for _, l := range f.leases {
		objects = append(objects, l.object())
	}
	var locks []runtime.Object
	for _, other := range f.others {
		switch other := other.(type) {
		case *metav1.PartialObjectMetadata:
			locks = append(locks, other)
		case *corev1.Namespace:
			if other.Name == team.Name {
				*team = *other.DeepCopy()
			} else {
				objects = append(objects, other)
			}
		default:
			objects = append(objects, other)
		}
	}
	metav1.SetMetaDataLabel(&team.ObjectMeta, corev1.LabelMetadataName, team.Name)
	scheme := metadatafake.NewTestScheme()
	utilruntime.Must(metav1.AddMetaToScheme(scheme))
	client, metadata := fake.NewClientset(objects...), metadatafake.NewSimpleMetadataClient(scheme, locks...)
	authorize := func(action clienttesting.Action) (bool, runtime.Object, error) {
		resource := action.GetResource().GroupResource()
		isForbidden := slices.Contains(f.forbidden, resource.Resource) || slices.Contains(f.forbidden, action.GetNamespace()+"/"+resource.Resource)
		return isForbidden, nil, apierrors.NewForbidden(resource, "", fmt.Errorf(`User "u" cannot %s it`, action.GetVerb()))
	}
	client.PrependReactor("create", "subjectaccessreviews", func(action clienttesting.Action) (bool, runtime.Object, error) {
		review := action.(clienttesting.CreateAction).GetObject().(*authorizationv1.SubjectAccessReview)
		review.Status.Allowed = slices.Contains(f.writers, strings.Split(review.Spec.User, ":")[2])
		return true, review, nil
	})
	client.PrependReactor("*", "*", authorize)
	metadata.PrependReactor("*", "*", authorize)
	c := Cluster{
		Client: client, Metadata: metadata, Namespace: f.namespace, PolicyNamespace: cmp.Or(f.policyNamespace, policy.DefaultNamespace),
		Now: func() time.Time { return now }, Context: f.context,
	}
	if f.preview != nil {
		c.Preview = map[string]*policy.Policy{policy.DefaultNamespace: policy.Parse(policyOf(f.preview), policy.DefaultNamespace)}
	}
	return c
}

// audit judges the fixture against an outage, which is a minute if it is zero.
func (f fixture) audit(t *testing.T, outage time.Duration) *Report {
	t.Helper()
	report, err := f.cluster().AuditFor(t.Context(), Outage{Length: cmp.Or(outage, time.Minute), Hangs: f.hangs})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// election returns the verdict on the fixture's only Lease.
func (f fixture) election(t *testing.T, outage time.Duration) *Election {
	t.Helper()
	elections := f.audit(t, outage).Elections
	if len(elections) != 1 {
		t.Fatalf("the report has %d Leases, want 1", len(elections))
	}
	return elections[0]
}

func (f fixture) status(t *testing.T, discover bool) *Status {
	t.Helper()
	status, err := f.cluster().Status(t.Context(), discover)
	if err != nil {
		t.Fatal(err)
	}
	return status
}

// leading returns a cluster with one app and one Lease.
func leading(a app, l lease) fixture {
	return fixture{apps: []app{a}, leases: []lease{l}}
}

func (f fixture) with(change func(*fixture)) fixture {
	change(&f)
	return f
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
