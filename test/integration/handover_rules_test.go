package integration

import (
	"cmp"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func withSidecar(l *leader) {
	l.pod.Spec.Containers = append(l.pod.Spec.Containers, containerOf("acme/sidecar"))
}

func withProxy(l *leader) {
	l.pod.Spec.Containers = append(l.pod.Spec.Containers, containerOf("kube-rbac-proxy"))
}

// letPatch lets the ServiceAccount patcher patch the namespace's Leases, and not update them.
func (env *environment) letPatch(t *testing.T, l *leader) {
	ns := l.pod.Namespace
	env.kubectl(t, "", "create", "role", "patch", "-n", ns, "--verb=patch", "--resource=leases")
	env.kubectl(t, "", "create", "rolebinding", "patch", "-n", ns, "--role=patch", "--serviceaccount="+ns+":patcher")
	eventually(t, func() error {
		return errorOf(env.Kubectl(t.Context(), "", "auth", "can-i", "patch", "leases", "-n", ns, "--as=system:serviceaccount:"+ns+":patcher"))
	})
}

// asAttacher has the identity that a restarted container takes for its own.
func asAttacher(l *leader) {
	l.pod.Spec.Containers[0], l.lease.Name, l.identity = containerOf(attacherImage), "external-attacher-leader-d", "POD"
}

// asKEDA has an identity of which the catalog says that it is new at each start.
func asKEDA(l *leader) {
	l.pod.Spec.Containers[0] = containerOf("kedacore/keda:2.17.0")
}

func renewedAt(at time.Time) func(*leader) {
	return func(l *leader) { l.lease.Spec.RenewTime = new(metav1.NewMicroTime(at)) }
}

func withFixedName(l *leader) { l.pod.Name, l.pod.GenerateName = "op-0", "" }

func asSchedulerOnTheHost(l *leader) {
	l.pod.Spec.Containers[0], l.pod.Spec.HostNetwork = containerOf("kube-scheduler:v1.34.3", "kube-scheduler"), true
	// The Pods of other cases stay, so each has a node of its own.
	l.pod.Spec.NodeName = l.pod.Namespace
	l.lease.Name, l.identity = "kube-scheduler", l.pod.Spec.NodeName+uuidSuffix
}

// addTwin creates another Pod like the leader's, which runs since some time.
func (env *environment) addTwin(t *testing.T, l *leader, node string, since time.Time) *leader {
	t.Helper()
	twin := &leader{env: env, pod: l.pod.DeepCopy()}
	twin.pod.Spec.NodeName = node
	twin.pod = env.createPod(t, l.pod.Namespace, twin.pod)
	check(t, twin.report(t.Context(), corev1.PodRunning, runningSince(since)))
	return twin
}

// addStranger puts an unknown program beside the leader, on the same node.
func (env *environment) addStranger(serviceAccount string) func(*testing.T, *leader) {
	return func(t *testing.T, l *leader) {
		stranger := &leader{env: env, pod: l.pod.DeepCopy()}
		stranger.pod.Spec.Containers[0], stranger.pod.Spec.ServiceAccountName = containerOf("acme/stranger"), serviceAccount
		env.addTwin(t, stranger, l.pod.Spec.NodeName, started)
	}
}

func (env *environment) testTheRulesOfTheHandover(t *testing.T) {
	type changes = []func(*leader)
	type statuses = []corev1.ContainerStatus
	ended, running, sameSecond := terminatedBy("Error"), runningSince(started), finished.Add(400*time.Millisecond)
	noAnnotation := func(l *leader) { l.pod.Annotations = nil }
	r := env.startHandover(t)

	for name, tc := range map[string]struct {
		labels  stringMap
		changes changes
		// before runs before the leader is created, and after once the kubelet has reported.
		before, after func(*testing.T, *leader)
		phase         corev1.PodPhase
		statuses      statuses
		want          string
	}{
		"its only container has ended": {statuses: statuses{ended}, want: isReleased},
		"by its namespace's label":     {labels: optedIn, changes: changes{noAnnotation}, statuses: statuses{ended}, want: isReleased},
		"nobody asked":                 {changes: changes{noAnnotation}, statuses: statuses{ended}, want: "NotOptedIn"},
		"it opts out": {labels: optedIn, changes: changes{func(l *leader) { l.pod.Annotations[profileKey] = "none" }},
			statuses: statuses{ended}, want: "NotOptedIn"},

		"one of two unknown containers":      {changes: changes{withSidecar}, statuses: statuses{ended, running}, want: "NoProofOfEnd"},
		"both, though they may restart":      {changes: changes{withSidecar}, statuses: statuses{ended, ended}, want: "NoProofOfEnd"},
		"the whole Pod":                      {changes: changes{withSidecar}, phase: corev1.PodFailed, statuses: statuses{ended, ended}, want: isReleased},
		"the container that surely holds it": {changes: changes{asAttacher, withProxy}, statuses: statuses{ended, running}, want: isReleased},
		"the same, beside an unknown one":    {changes: changes{asAttacher, withSidecar}, statuses: statuses{ended, running}, want: "AnotherContainerMayHold"},
		"deleted by a virtual kubelet":       {phase: corev1.PodSucceeded, statuses: statuses{terminatedBy("Terminated")}, want: "NoProofOfEnd"},
		"a lock that a Job leaves held": {changes: changes{func(l *leader) { l.renewals = 0 }}, phase: corev1.PodSucceeded,
			statuses: statuses{terminatedBy("Completed")}, want: "NotSeenRenewed"},
		"its neighbor":                    {changes: changes{asAttacher, withSidecar}, statuses: statuses{running, ended}, want: "NoProofOfEnd"},
		"failed by the garbage collector": {phase: corev1.PodFailed, statuses: statuses{running}, want: "NoProofOfEnd"},
		"lost by the kubelet":             {phase: corev1.PodFailed, statuses: statuses{terminatedBy("ContainerStatusUnknown")}, want: "NoProofOfEnd"},
		"deleted by force":                {statuses: statuses{running}, after: func(t *testing.T, l *leader) { l.forceDelete(t) }, want: "NoProofOfEnd"},
		"gone right after its end": {changes: changes{withFixedName}, phase: corev1.PodSucceeded, statuses: statuses{ended},
			after: func(t *testing.T, l *leader) { l.forceDelete(t) }, want: isReleased},

		"restarted in place": {statuses: statuses{restartedAt(finished)}, want: isReleased},
		"renewed since its end": {changes: changes{asAttacher, renewedAt(finished.Add(3 * time.Second))},
			statuses: statuses{restartedAt(finished.Add(time.Second))}, want: "RecordMayBeAnothers"},
		"renewed in the second of its end": {changes: changes{asAttacher, renewedAt(sameSecond)}, statuses: statuses{ended}, want: "RecordMayBeAnothers"},
		"the same, and restarted later": {changes: changes{asAttacher, renewedAt(sameSecond)},
			statuses: statuses{restartedAt(finished.Add(time.Second))}, want: isReleased},
		"the same, under a UUID that is known to be new": {changes: changes{asKEDA, renewedAt(sameSecond)}, statuses: statuses{restartedAt(finished)}, want: isReleased},
		"the same, under any other UUID":                 {changes: changes{renewedAt(sameSecond)}, statuses: statuses{restartedAt(finished)}, want: "RecordMayBeAnothers"},
		"acquired by its restart": {changes: changes{asKEDA, renewedAt(sameSecond), func(l *leader) { l.lease.Spec.AcquireTime = l.lease.Spec.RenewTime }},
			statuses: statuses{restartedAt(finished)}, want: "RecordMayBeAnothers"},
		"its name was that of a Pod that was deleted by force": {changes: changes{withFixedName},
			before:   func(t *testing.T, l *leader) { env.addTwin(t, l, "node-b", started).forceDelete(t) },
			statuses: statuses{ended}, want: "RecordMayBeAnothers"},
		"on the host's network": {changes: changes{asSchedulerOnTheHost}, statuses: statuses{ended}, want: isReleased},
		"beside an older Pod there": {changes: changes{asSchedulerOnTheHost},
			before: func(t *testing.T, l *leader) { env.addTwin(t, l, l.pod.Spec.NodeName, started) }, statuses: statuses{ended}, want: "RecordMayBeAnothers"},
		"beside one that started after it led": {changes: changes{asSchedulerOnTheHost},
			before:   func(t *testing.T, l *leader) { env.addTwin(t, l, l.pod.Spec.NodeName, finished.Add(-time.Minute)) },
			statuses: statuses{ended}, want: isReleased},
		"beside an unknown program there that could hold it": {changes: changes{asSchedulerOnTheHost},
			before: env.addStranger("default"), statuses: statuses{ended}, want: "RecordMayBeAnothers"},
		"beside one that could not": {changes: changes{asSchedulerOnTheHost}, before: env.addStranger("other"), statuses: statuses{ended}, want: isReleased},
		"beside one that could only patch it": {changes: changes{asSchedulerOnTheHost},
			before:   func(t *testing.T, l *leader) { env.letPatch(t, l); env.addStranger("patcher")(t, l) },
			statuses: statuses{ended}, want: "RecordMayBeAnothers"},
		"a Pod of its name in another namespace could hold it": {changes: changes{func(l *leader) { l.pod.Name, l.pod.GenerateName = "moved-0", "" }},
			before: func(t *testing.T, l *leader) {
				elsewhere := &leader{env: env, pod: l.pod.DeepCopy()}
				elsewhere.pod.Namespace = env.newNamespace(t, nil)
				env.kubectl(t, "", "create", "rolebinding", "moved", "-n", l.pod.Namespace, "--role=elect", "--serviceaccount="+elsewhere.pod.Namespace+":default")
				env.awaitRight(t, l.pod.Namespace, elsewhere.pod.Namespace)
				env.addTwin(t, elsewhere, "node-b", started)
			}, statuses: statuses{ended}, want: "RecordMayBeAnothers"},
		"a holder that names no Pod": {changes: changes{func(l *leader) {
			l.pod.Spec.Containers[0], l.identity = containerOf("csi-provisioner:v5.3.0"), "1700000000000-8081-x"
		}}, statuses: statuses{ended}, want: "HolderUnknown"},

		"its ServiceAccount may only patch": {changes: changes{func(l *leader) { l.pod.Spec.ServiceAccountName = "patcher" }},
			before: env.letPatch, statuses: statuses{ended}, want: isReleased},
		"its ServiceAccount may not": {changes: changes{func(l *leader) { l.pod.Spec.ServiceAccountName = "other" }}, statuses: statuses{ended}, want: "PodMayNotUpdate"},
		"another tenant's Lease":     {changes: changes{func(l *leader) { l.lease.Namespace = "default" }}, statuses: statuses{ended}, want: "PodMayNotUpdate"},
	} {
		t.Run(name, func(t *testing.T) {
			l := env.newLeader(env.electingNamespace(t, tc.labels))
			for _, change := range tc.changes {
				change(l)
			}
			if tc.before != nil {
				tc.before(t, l)
			}
			check(t, l.create(t.Context()))
			env.catchUp(t, r)
			check(t, l.report(t.Context(), cmp.Or(tc.phase, corev1.PodRunning), tc.statuses...))
			if tc.after != nil {
				tc.after(t, l)
			}
			r.logs(t, l.lease, tc.want)
			if isWritten := l.stored(t).ResourceVersion != l.lease.ResourceVersion; isWritten != (tc.want == isReleased) {
				t.Errorf("the Lease is %v", l.stored(t))
			}
			check(t, env.Client.CoordinationV1().Leases(l.lease.Namespace).Delete(t.Context(), l.lease.Name, metav1.DeleteOptions{}))
		})
	}
	r.shows(t, `leasetune_handovers_total{reason="PodMayNotUpdate",result="declined"} 2`)
}
