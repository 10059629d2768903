package integration

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const (
	uuidSuffix = "_0b1c2d3e-0000-4000-8000-000000000001"
	isReleased = "Released a Lease"
)

// A holder in these tests ran from started until finished, by its node's clock. That is years off the API server's.
var (
	started  = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	finished = started.Add(time.Hour)
)

// replica is a process of the handover, under the shipped ServiceAccount.
type replica struct {
	*cluster.Process
	metrics func(context.Context) (string, error)
}

func (env *environment) startHandover(tb testing.TB, flags ...string) replica {
	tb.Helper()
	process, metrics, err := env.StartHandover(tb.Context(), binary, flags...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := process.Stop(); err != nil {
			tb.Error(err)
		}
	})
	r := replica{process, metrics}
	r.shows(tb, "leasetune_handover_ready 1")
	return r
}

func (r replica) shows(tb testing.TB, line string) {
	tb.Helper()
	if err := cluster.Poll(tb.Context(), func() error {
		if text, err := r.metrics(tb.Context()); !strings.Contains(text, "\n"+line+"\n") {
			return errors.Join(errors.New("the metrics lack "+line), err, errors.New(r.Log()))
		}
		return nil
	}); err != nil {
		tb.Fatal(err)
	}
}

// logs waits until the replica has said something of a Lease, as the last that it said of it.
func (r replica) logs(tb testing.TB, lease *coordinationv1.Lease, text string) {
	tb.Helper()
	eventually(tb, func() error {
		var last string
		for line := range strings.Lines(r.Log()) {
			if strings.Contains(line, fmt.Sprintf(`"lease":"%s/%s"`, lease.Namespace, lease.Name)) {
				last = line
			}
		}
		if !strings.Contains(last, text) {
			return fmt.Errorf("it has not logged %s, but %q", text, last)
		}
		return nil
	})
}

// catchUp waits until each replica has seen every write to a Lease so far. A report that overtook the last renewal
// would be vetoed by it. One watch delivers all Leases in order, so it is enough that they refuse a Lease written now.
func (env *environment) catchUp(tb testing.TB, replicas ...replica) {
	tb.Helper()
	marker := env.newLeader("default")
	marker.pod.Annotations, marker.lease.GenerateName, marker.lease.Name = nil, "marker-", ""
	check(tb, marker.create(tb.Context()))
	check(tb, marker.report(tb.Context(), corev1.PodRunning, terminatedBy("Error")))
	for _, r := range replicas {
		r.logs(tb, marker.lease, "NotOptedIn")
	}
}

// leader is a Pod and its Lease, before they are created.
type leader struct {
	env   *environment
	pod   *corev1.Pod
	lease *coordinationv1.Lease
	// identity has POD for the Pod's name.
	identity string
	// renewals is how often the Lease is renewed once it is created. The last renewal has the Lease's renewTime.
	renewals int
}

func (env *environment) newLeader(namespace string) *leader {
	return &leader{
		env: env,
		pod: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "op-", Annotations: stringMap{profileKey: "default"}},
			Spec:       corev1.PodSpec{NodeName: "node-a", Containers: []corev1.Container{containerOf("acme/operator")}},
		},
		lease: &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "x", Labels: stringMap{"kept": "yes"}},
			Spec: coordinationv1.LeaseSpec{
				LeaseDurationSeconds: new(int32(75)), LeaseTransitions: new(int32(7)),
				AcquireTime: new(metav1.NewMicroTime(started.Add(time.Minute))), RenewTime: new(metav1.NewMicroTime(finished.Add(-2 * time.Second))),
			},
		},
		identity: "POD" + uuidSuffix, renewals: 2,
	}
}

func (l *leader) create(ctx context.Context) (err error) {
	if l.pod, err = l.env.Client.CoreV1().Pods(l.pod.Namespace).Create(ctx, l.pod, metav1.CreateOptions{}); err != nil {
		return err
	}
	l.lease.Spec.HolderIdentity = new(strings.Replace(l.identity, "POD", l.pod.Name, 1))
	leases, last := l.env.Client.CoordinationV1().Leases(l.lease.Namespace), *l.lease.Spec.RenewTime
	l.lease.Spec.RenewTime = new(metav1.NewMicroTime(last.Add(-time.Duration(l.renewals) * time.Millisecond)))
	l.lease, err = leases.Create(ctx, l.lease, metav1.CreateOptions{})
	for err == nil && l.lease.Spec.RenewTime.Before(&last) {
		l.lease.Spec.RenewTime.Time = l.lease.Spec.RenewTime.Add(time.Millisecond)
		l.lease, err = leases.Update(ctx, l.lease, metav1.UpdateOptions{})
	}
	return err
}

// report does the kubelet's part. The statuses are in the order of the containers.
func (l *leader) report(ctx context.Context, phase corev1.PodPhase, statuses ...corev1.ContainerStatus) (err error) {
	l.pod.Status.Phase, l.pod.Status.ContainerStatuses = phase, statuses
	for i := range statuses {
		statuses[i].Name = l.pod.Spec.Containers[i].Name
	}
	l.pod, err = l.env.Client.CoreV1().Pods(l.pod.Namespace).UpdateStatus(ctx, l.pod, metav1.UpdateOptions{})
	return err
}

func (l *leader) forceDelete(t *testing.T) {
	t.Helper()
	check(t, l.env.Client.CoreV1().Pods(l.pod.Namespace).Delete(t.Context(), l.pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}))
}

func runningSince(at time.Time) corev1.ContainerStatus {
	return corev1.ContainerStatus{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(at)}}}
}

func terminatedBy(reason string) corev1.ContainerStatus {
	return corev1.ContainerStatus{State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: 137, Reason: reason, StartedAt: metav1.NewTime(started), FinishedAt: metav1.NewTime(finished),
	}}}
}

func restartedAt(at time.Time) corev1.ContainerStatus {
	status := runningSince(at)
	status.RestartCount, status.LastTerminationState = 1, terminatedBy("Error").State
	return status
}

// electingNamespace lets its default ServiceAccount update Leases, and waits until that holds.
func (env *environment) electingNamespace(t *testing.T, labels stringMap) string {
	t.Helper()
	ns := env.newNamespace(t, labels)
	rbac, named := env.Client.RbacV1(), metav1.ObjectMeta{Name: "elect"}
	check(t, errorOf(rbac.Roles(ns).Create(t.Context(), &rbacv1.Role{
		ObjectMeta: named,
		Rules:      []rbacv1.PolicyRule{{Verbs: []string{"update"}, APIGroups: []string{coordinationv1.GroupName}, Resources: []string{"leases"}}},
	}, metav1.CreateOptions{})))
	check(t, errorOf(rbac.RoleBindings(ns).Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: named,
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: named.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: ns, Name: "default"}},
	}, metav1.CreateOptions{})))
	env.awaitRight(t, ns, ns)
	return ns
}

// awaitRight waits until the default ServiceAccount of one namespace may update the Leases of another.
func (env *environment) awaitRight(t *testing.T, leasesIn, accountIn string) {
	t.Helper()
	eventually(t, func() error {
		return errorOf(env.Kubectl(t.Context(), "", "auth", "can-i", "update", "leases", "-n", leasesIn, "--as=system:serviceaccount:"+accountIn+":default"))
	})
}

func (l *leader) stored(t *testing.T) *coordinationv1.Lease {
	t.Helper()
	lease, err := l.env.Client.CoordinationV1().Leases(l.lease.Namespace).Get(t.Context(), l.lease.Name, metav1.GetOptions{})
	check(t, err)
	return lease
}

// With the handover installed, doctor and audit say more, so it has a cluster to itself.
func TestHandover(t *testing.T) {
	parallelWhileQuiet(t)
	env := newEnvironment(t)
	t.Run("its rules", env.testTheRulesOfTheHandover)
	t.Run("an extender outlives its scheduler", env.testAnExtenderOutlivesItsScheduler)
	t.Run("a namesake in another cluster leads", env.testANamesakeInAnotherClusterLeads)
	t.Run("two hosts have one name", env.testTwoHostsHaveOneName)
	t.Run("a UUID outlasts a restart", env.testAUUIDOutlastsARestart)
	t.Run("two replicas release once", env.testTwoReplicasReleaseOnce)
	t.Run("a dry run, and a late start", env.testADryRunAndALateStart)
	t.Run("doctor and audit know it", env.testDoctorAndAuditKnowTheHandover)
}

func (env *environment) testTwoReplicasReleaseOnce(t *testing.T) {
	a, b := env.startHandover(t), env.startHandover(t)
	l := env.newLeader(env.electingNamespace(t, nil))
	check(t, l.create(t.Context()))
	env.catchUp(t, a, b)
	check(t, l.report(t.Context(), corev1.PodRunning, terminatedBy("Error")))
	eventually(t, func() error {
		events := env.kubectl(t, "", "get", "events", "-n", l.pod.Namespace, "--field-selector=involvedObject.kind=Lease,involvedObject.name=x,reason=Released").Stdout
		if !strings.Contains(events, l.pod.Name+" has ended") {
			return fmt.Errorf("the Events are %q", events)
		}
		return nil
	})
	got := l.stored(t)
	if s := got.Spec; *s.HolderIdentity != "" || *s.LeaseDurationSeconds != 1 || *s.LeaseTransitions != 7 || !s.RenewTime.Equal(s.AcquireTime) || got.Labels["kept"] != "yes" {
		t.Errorf("the Lease is %v", got)
	}
	if log := a.Log() + b.Log(); strings.Count(log, "Released a Lease") != 1 || strings.Contains(log, "Could not") {
		t.Errorf("they log:\n%s", log)
	}
}

func (env *environment) testADryRunAndALateStart(t *testing.T) {
	l, dry := env.newLeader(env.electingNamespace(t, nil)), env.startHandover(t, "--dry-run")
	check(t, l.create(t.Context()))
	env.catchUp(t, dry)
	check(t, l.report(t.Context(), corev1.PodRunning, terminatedBy("Error")))
	dry.logs(t, l.lease, "Would release")
	dry.shows(t, `leasetune_handovers_total{reason="",result="dry_run"} 1`)

	// A replica that starts now has seen no renewal, so it cannot tell the Lease from a lock.
	env.startHandover(t, "-n", l.pod.Namespace).logs(t, l.lease, "NotSeenRenewed")
	env.startHandover(t, "-n", "default").logs(t, l.lease, "NotOptedIn")
	if got := l.stored(t); got.ResourceVersion != l.lease.ResourceVersion {
		t.Errorf("a dry run or a late replica has written %v", got)
	}
}

func (env *environment) testDoctorAndAuditKnowTheHandover(t *testing.T) {
	r := env.startHandover(t)
	f := env.newFleet(t, nil)
	f.lead("asked", f.deploy("asked", annotated("default"), containerOf(attacherImage)).Name, 75)
	f.lead("mesh", f.deploy("mesh", annotated("default"), containerOf("acme/op"), containerOf("mesh/proxy")).Name, 137)
	f.lead("unasked", f.deploy("unasked", nil, containerOf("acme/op")).Name, 137)

	env.fails(t, "handover", "leasetune-system/leasetune-handover has no ready replica")
	out, _ := f.run("audit -o wide")
	contains(t, out.Stdout, "  60s  97s  ", "3 leaders need over 30s to fail over after a crash. For a takeover in seconds, install the handover")

	env.fleetIn(t, cluster.Namespace)
	env.fails(t, "", "")
	out, _ = f.run("audit -o wide")
	contains(t, out.Stdout, "  60s  21.5s (handover)  ", "  over 137s (handover if the Pod ends)  ", "1 leader needs over 30s to fail over after a crash. For a takeover in seconds, opt their Pods in")

	env.testAuditPromisesWhatTheHandoverDoes(t, r)

	env.kubectl(t, "", "patch", "clusterrole", "leasetune-handover", "--type=json", "-p", `[{"op":"remove","path":"/rules/2"}]`)
	env.fails(t, "handover", "may not create subjectaccessreviews")
}

func (env *environment) testAuditPromisesWhatTheHandoverDoes(t *testing.T, r replica) {
	env.applyPolicy(t, cluster.Namespace, stringMap{"dialects.yaml": `
- {name: op, images: [acme/described], notConfigurable: none, leaseNames: [x]}
- {name: logs, images: [acme/logs], elector: none}
- {name: java, images: [acme/java], notConfigurable: none, elector: java-client}`})
	eventually(t, func() error {
		if !strings.Contains(r.Log(), `"Read a policy"`) {
			return errors.New("the handover has not read the policy")
		}
		return nil
	})
	for images, want := range map[string]struct{ promise, outcome string }{
		"acme/described acme/sidecar":         {promise: "Pod", outcome: "AnotherContainerMayHold"},
		"acme/described acme/logs":            {promise: "Container", outcome: isReleased},
		"acme/manager kube-rbac-proxy":        {promise: "Container", outcome: isReleased},
		"acme/java":                           {outcome: "ReleaseWouldNotHelp"},
		"aws-load-balancer-controller:v2.7.2": {outcome: "ReleaseWouldNotHelp"},
	} {
		f := &fleet{env: env, t: t, ns: env.electingNamespace(t, nil)}
		l := env.newLeader(f.ns)
		l.pod.Spec.Containers = nil
		var statuses []corev1.ContainerStatus
		for image := range strings.FieldsSeq(images) {
			l.pod.Spec.Containers, statuses = append(l.pod.Spec.Containers, containerOf(image)), append(statuses, runningSince(started))
		}
		// The times are years old, and audit promises nothing for a Lease that has run out.
		l.lease.Spec.LeaseDurationSeconds = new(int32(math.MaxInt32))
		check(t, l.create(t.Context()))
		check(t, l.report(t.Context(), corev1.PodRunning, statuses...))
		if got := f.audited("")["x"]; got.Handover != want.promise || got.Verdict == "" {
			t.Errorf("for %s audit gives %+v, want the handover %q", images, got, want.promise)
		}
		env.catchUp(t, r)
		statuses[0] = terminatedBy("Error")
		check(t, l.report(t.Context(), corev1.PodRunning, statuses...))
		r.logs(t, l.lease, want.outcome)
	}
}
