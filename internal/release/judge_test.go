package release

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy/dialect"
)

const (
	scheduler   = "kube-scheduler:v1.34.3 kube-scheduler"
	attacher    = "csi-attacher:v4.12.0"
	resizer     = "csi-resizer:v2.2.1"
	provisioner = "csi-provisioner:v6.3.0"
	rbacProxy   = "gcr.io/kubebuilder/kube-rbac-proxy:v0.16.0 --upstream=http://127.0.0.1:8080/"
	ebsDriver   = "public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver:v1.63.1 controller"
)

var (
	holdsAttachers = holds("external-attacher-leader-d", "POD")
	holdsScheduler = holds("kube-scheduler", "NODE_"+uuid)
)

// An API server drops the fields of a coordinated election unless a feature gate is on, so these are not tested on one.
func TestOnlyAnOrdinaryElectionIsReleased(t *testing.T) {
	verdicts{
		"an ordinary Lease": {want: isReleased},
		"a node's Lease":    {changes: changes{func(s *scene) { s.lease.Namespace = corev1.NamespaceNodeLease }}, want: notAnOrdinaryElection},
		"an API server's Lease": {
			changes: changes{func(s *scene) {
				s.lease.Labels = map[string]string{"apiserver.kubernetes.io/identity": "kube-apiserver"}
			}},
			want: notAnOrdinaryElection,
		},
		"a coordinated Lease": {
			changes: changes{func(s *scene) { s.lease.Spec.Strategy = new(coordinationv1.OldestEmulationVersion) }},
			want:    notAnOrdinaryElection,
		},
		"a Lease with a preferred holder":    {changes: changes{func(s *scene) { s.lease.Spec.PreferredHolder = new("other") }}, want: notAnOrdinaryElection},
		"an init container's lock":           {changes: changes{runs("kyverno/kyverno"), holds("kyvernopre", "POD")}, want: notAnOrdinaryElection},
		"a Lease with no renewTime":          {changes: changes{func(s *scene) { s.lease.Spec.RenewTime = nil }}, want: writerMayBeAlive},
		"a static Pod's Lease":               {changes: changes{annotated(corev1.MirrorPodAnnotationKey, "")}, want: PodMayNotUpdate},
		"a Lease that its Pod may not write": {changes: changes{powerless}, want: PodMayNotUpdate},
	}.check(t)
}

func TestOnlyARuntimesExitProvesAnEnd(t *testing.T) {
	verdicts{
		"a clean exit":                          {changes: changes{endsWith("Completed", 0)}, want: isReleased},
		"klog's Fatal":                          {changes: changes{endsWith("Error", 255)}, want: isReleased},
		"the OOM killer":                        {changes: changes{endsWith("OOMKilled", 137)}, want: isReleased},
		"seccomp, under CRI-O":                  {changes: changes{endsWith("seccomp killed", 159)}, want: isReleased},
		"a restart that containerd cannot make": {changes: changes{endsWith("StartError", 128)}, want: isReleased},
		"a restart that Docker cannot make":     {changes: changes{endsWith("ContainerCannotRun", 128)}, want: isReleased},
		"the kubelet has lost the container":    {changes: changes{endsWith("ContainerStatusUnknown", 137)}, want: noProofOfEnd},
		"containerd has lost the container":     {changes: changes{endsWith("Unknown", 255)}, want: noProofOfEnd},
		"CRI-O has seen no exit":                {changes: changes{endsWith("Error", -1)}, want: noProofOfEnd},
		"a virtual kubelet is deleting the Pod": {changes: changes{wholePodEnds, endsWith("Terminated", 0)}, want: noProofOfEnd},
		"a virtual kubelet cannot find the Pod": {changes: changes{wholePodEnds, endsWith("NotFound", -137)}, want: noProofOfEnd},
		"an earlier copy of the container still runs": {
			changes: changes{wholePodEnds, func(s *scene) { s.pod.Status.ContainerStatuses[0].LastTerminationState = runningSince(started) }},
			want:    noProofOfEnd,
		},
		"the copy that ended was the second": {
			changes: changes{restarts, func(s *scene) { s.pod.Status.ContainerStatuses[0].State = runningSince(started) }},
			want:    writerMayBeAlive,
		},
		"a namesake that never started": {changes: changes{inAStatefulSet, endsWith("StartError", 128)}, want: writerMayBeAlive},
		"no reason is given":            {changes: changes{endsWith("", 1)}, want: noProofOfEnd},
	}.check(t)
}

func TestTheRenewalsMustHaveStopped(t *testing.T) {
	silentFor := func(d time.Duration) change { return func(s *scene) { s.silence = d } }
	renewed := func(times int) change { return func(s *scene) { s.renewals = times } }
	writtenLater := func(s *scene) { s.lastArrival = reported.Add(time.Millisecond) }
	fiveHoursBehind := func(s *scene) {
		s.lease.Spec.AcquireTime.Time, s.lease.Spec.RenewTime.Time = finished.Add(-5*time.Hour), finished.Add(-5*time.Hour+5*time.Second)
	}
	verdicts{
		"silent for one and a half periods":            {changes: changes{silentFor(3 * time.Second)}, want: isReleased},
		"silent for just under one and a half periods": {changes: changes{silentFor(3*time.Second - time.Millisecond)}, want: NotSeenSilent},

		"a lock that nobody renews":                  {changes: changes{renewed(0), wholePodEnds, silentFor(time.Hour)}, want: notSeenRenewed},
		"only the renewal that follows an acquiring": {changes: changes{renewed(1), silentFor(time.Hour)}, want: notSeenRenewed},
		"renewed less often than the Lease lasts": {
			changes: changes{func(s *scene) { s.lease.Spec.LeaseDurationSeconds = new(int32(1)) }},
			want:    notSeenRenewed,
		},

		"renewed once a day": {
			changes: changes{func(s *scene) { s.period, s.lease.Spec.LeaseDurationSeconds = 24*time.Hour, new(int32(1e9)) }},
			want:    notSeenRenewed,
		},

		"a namesake in another cluster goes on, and later falls silent": {changes: changes{inAStatefulSet, writtenLater, silentFor(time.Hour)}, want: writtenAfterEnd},
		"k3s goes on after a second scheduler's end":                    {changes: changes{runs(scheduler), onHost("k3s"), holdsScheduler, writtenLater}, want: writtenAfterEnd},
		"the Lease is written after the end of the whole Pod":           {changes: changes{wholePodEnds, writtenLater}, want: writtenAfterEnd},

		"a restarted holder writes local time":                                          {changes: changes{restarts, fiveHoursBehind, writtenLater}, want: writerMayBeAlive},
		"a restarted holder writes local time, and stalls as the old crash is reported": {changes: changes{restarts, fiveHoursBehind}, want: writerMayBeAlive},
		"the holder writes local time, and its whole Pod has ended":                     {changes: changes{wholePodEnds, fiveHoursBehind}, want: isReleased},
		"the holder gave up long after its last renewal, in an outage": {
			changes: changes{restarts, func(s *scene) {
				s.lease.Spec.RenewTime.Time, s.lastArrival = finished.Add(-70*time.Second), reported.Add(-2*time.Minute)
			}},
			want: isReleased,
		},
	}.check(t)
}

func TestNoOtherRunningContainerMayBeTheHolder(t *testing.T) {
	debugged := func(s *scene) {
		s.pod.Spec.EphemeralContainers = []corev1.EphemeralContainer{{EphemeralContainerCommon: corev1.EphemeralContainerCommon{Name: "debugger"}}}
	}
	initializing := func(s *scene) {
		s.pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "migrate", State: runningSince(started)}}
	}
	const ours = "- {name: op, images: [acme/operator], speaks: leader-elect, leaseNames: [x]}\n"
	verdicts{
		"kube-scheduler beside an extender": {
			changes: changes{runs(scheduler, "acme/extender"), holds("kube-scheduler-extender", "POD_"+uuid)},
			want:    anotherContainerMayHold,
		},
		"kube-scheduler beside an extender, once the whole Pod has ended": {
			changes: changes{runs(scheduler, "acme/extender"), holds("kube-scheduler-extender", "POD_"+uuid), wholePodEnds},
			want:    isReleased,
		},
		"kube-scheduler beside a known program whose Lease can be renamed": {
			changes: changes{runs(scheduler, "kube-controller-manager:v1.34.3 kube-controller-manager"), holds("kube-scheduler", "POD_"+uuid)},
			want:    anotherContainerMayHold,
		},
		"kube-vip beside an unknown program": {changes: changes{runs("kube-vip:v0.8.9 manager", "acme/other"), holds("plndr-cp-lock", "NODE")}, want: anotherContainerMayHold},
		"cilium-operator beside an unknown program": {
			changes: changes{runs("cilium/operator:v1.18.0", "acme/other"), holds("x", "POD-aB3dEfGh9k")},
			want:    anotherContainerMayHold,
		},
		"an attacher beside a vendor's attacher": {changes: changes{runs(attacher, "acme/attacher"), holdsAttachers}, want: anotherContainerMayHold},
		"the annotation names the container that ended": {
			changes: changes{runs("acme/a", "acme/b"), annotated("leasetune.io/containers", "a=csi-attacher"), holdsAttachers},
			want:    anotherContainerMayHold,
		},
		"the annotation calls the running container a proxy": {
			changes: changes{runs(attacher, "acme/b"), annotated("leasetune.io/containers", "a,b=kube-rbac-proxy"), holdsAttachers},
			want:    anotherContainerMayHold,
		},
		"the status says that the running container was a proxy": {
			changes: changes{runs(attacher, "acme/b"), annotated("leasetune.io/status", `{"images":{"b":"kube-rbac-proxy"}}`), holdsAttachers},
			want:    anotherContainerMayHold,
		},
		"a script runs in a proxy's image":          {changes: changes{runs(attacher, "istio/proxyv2 sh -c elect"), holdsAttachers}, want: anotherContainerMayHold},
		"a resizer is older than the catalog knows": {changes: changes{runs(attacher, "csi-resizer:v1.0.0"), holdsAttachers}, want: anotherContainerMayHold},
		"an invalid entry may correct the catalog on a sidecar": {
			changes: changes{runs(attacher, "acme/livenessprobe"), holdsAttachers, withDialects("- {name: p, images: [acme/livenessprobe], misspelt: x}")},
			want:    anotherContainerMayHold,
		},
		"a Lease that no container is said to hold": {changes: changes{runs(attacher, ebsDriver), holds("x", "POD")}, want: holderUnknown},
		"an ephemeral container runs":               {changes: changes{debugged}, want: anotherContainerMayHold},
		"an init container runs":                    {changes: changes{initializing}, want: anotherContainerMayHold},
		"one of two unknown containers has ended":   {changes: changes{runs("acme/a", "acme/b")}, want: noProofOfEnd},

		"a manager beside kube-rbac-proxy": {changes: changes{runs("acme/operator", rbacProxy)}, want: isReleased},
		"kube-rbac-proxy beside a manager": {changes: changes{runs(rbacProxy, "acme/operator")}, want: noProofOfEnd},
		"kube-rbac-proxy alone":            {changes: changes{runs(rbacProxy)}, want: holderUnknown},
		"a manager beside each mesh proxy": {
			changes: changes{runs("acme/operator", "istio/proxyv2:1.30.3 proxy sidecar", "cr.l5d.io/linkerd/proxy", "consul-dataplane -addresses=x", "kuma-dp run")},
			want:    isReleased,
		},
		"an attacher among the containers of a known driver": {
			changes: changes{runs(attacher, resizer, provisioner, ebsDriver, "livenessprobe", "csi-node-driver-registrar"), holdsAttachers},
			want:    isReleased,
		},
		"a provisioner among the containers of a known driver": {changes: changes{runs(provisioner, attacher, resizer, ebsDriver), holds("d", "POD")}, want: isReleased},
		"the attacher's Lease, after the resizer's end":        {changes: changes{runs(resizer, attacher, ebsDriver), holdsAttachers}, want: noProofOfEnd},
		"an attacher beside an unknown driver":                 {changes: changes{runs(attacher, resizer, "acme/driver"), holdsAttachers}, want: anotherContainerMayHold},

		"a program of dialects.yaml beside an unknown sidecar": {changes: changes{runs("acme/operator", "acme/logs"), withDialects(ours)}, want: anotherContainerMayHold},
		"a program of dialects.yaml beside a sidecar that is said to hold no election": {
			changes: changes{runs("acme/operator", "acme/logs"), withDialects(ours + "- {name: logs, images: [acme/logs], elector: none}")},
			want:    isReleased,
		},
	}.check(t)
}

func TestANodesNameIsComparedWhole(t *testing.T) {
	vip, holdsVIP := runs("kube-vip:v0.8.9 manager"), holds("plndr-cp-lock", "NODE")
	// On the host's network, any standby would keep the Lease.
	onNode := func(node string) change { return func(s *scene) { s.pod.Spec.NodeName = node } }
	schedulerOn := func(node, identity string) changes {
		return changes{runs(scheduler), onHost(node), holds("kube-scheduler", identity+"_"+uuid)}
	}
	verdicts{
		"the same address":                   {changes: schedulerOn("192.168.0.1", "192.168.0.1"), want: isReleased},
		"the next address":                   {changes: schedulerOn("192.168.0.1", "192.168.0.2"), want: holderUnknown},
		"the first part of an address":       {changes: schedulerOn("192.168.0.1", "192"), want: holderUnknown},
		"an address that starts as the name": {changes: schedulerOn("192", "192.168.0.2"), want: holderUnknown},
		"the same host in another domain":    {changes: schedulerOn("cp1.east.example", "cp1.west.example"), want: holderUnknown},
		"the hostname without its domain":    {changes: schedulerOn("cp1.east.example", "cp1"), want: isReleased},
		"a hostname without its domain, which two nodes have": {
			changes: append(schedulerOn("cp1.east.example", "cp1"), besides(runs(scheduler), onHost("cp1.west.example"))),
			want:    writerMayBeAlive,
		},
		"a second scheduler that is given a Lease of its own": {
			changes: changes{runs(scheduler + " --leader-elect-resource-name=second"), onHost("k3s"), holdsScheduler, func(s *scene) {
				s.pod.Spec.Containers[0].Name, s.pod.Status.ContainerStatuses[0].Name = "kube-scheduler", "kube-scheduler"
			}},
			want: holderUnknown,
		},
		"the renamed Lease of a second scheduler": {changes: changes{runs(scheduler + " --leader-elect-resource-name second"), onHost("k3s"), holds("second", "NODE_"+uuid)}, want: isReleased},

		"kube-vip on gpu-2, with a standby on gpu":         {changes: changes{vip, holdsVIP, onNode("gpu-2"), besides(vip, onNode("gpu"))}, want: isReleased},
		"kube-vip on gpu, with a standby on gpu-2":         {changes: changes{vip, holdsVIP, onNode("gpu"), besides(vip, onNode("gpu-2"))}, want: isReleased},
		"kube-vip on 10.0.0.1, with a standby on 10.0.0.2": {changes: changes{vip, holdsVIP, onNode("10.0.0.1"), besides(vip, onNode("10.0.0.2"))}, want: isReleased},
		"kube-vip on gpu, while gpu-2 leads":               {changes: changes{vip, holds("plndr-cp-lock", "gpu-2"), onNode("gpu")}, want: holderUnknown},
	}.check(t)
}

func TestANodesNameNeedNotBeItsHosts(t *testing.T) {
	onUbuntu := func(other ...change) changes {
		return changes{runs(scheduler), onHost("ubuntu"), holdsScheduler, besides(other...)}
	}
	static := annotated(corev1.MirrorPodAnnotationKey, "")
	hasEnded := func(s *scene) {
		s.others[0].Status.Phase, s.others[0].Status.ContainerStatuses[0].State = corev1.PodFailed, exit("Error", 1)
	}
	vip := runs("kube-vip:v0.7.2 manager")
	verdicts{
		"a replica on another node":                      {changes: onUbuntu(runs(scheduler), onHost("worker-2")), want: writerMayBeAlive},
		"an unknown program there that may write":        {changes: onUbuntu(runs("acme/scheduler"), onHost("worker-2")), want: writerMayBeAlive},
		"a static Pod of the same program there":         {changes: onUbuntu(runs(scheduler), onHost("worker-2"), static), want: writerMayBeAlive},
		"a replica there that has ended":                 {changes: append(onUbuntu(runs(scheduler), onHost("worker-2")), hasEnded), want: isReleased},
		"a replica that has no node yet":                 {changes: onUbuntu(runs(scheduler), onHost("")), want: isReleased},
		"a program there that may not write the Lease":   {changes: onUbuntu(runs("acme/agent"), onHost("worker-2"), powerless), want: isReleased},
		"a static Pod of another program there":          {changes: onUbuntu(runs("etcd"), onHost("worker-2"), static), want: isReleased},
		"a replica there that has a hostname of its own": {changes: onUbuntu(runs(scheduler), func(s *scene) { s.pod.Spec.NodeName = "worker-2" }), want: isReleased},
		"a kube-vip there, which may not read the variable with its node's name": {
			changes: changes{vip, holds("plndr-cp-lock", "NODE"), onHost("ubuntu"), besides(vip, toldNodeName, onHost("worker-2"))}, want: writerMayBeAlive,
		},
	}.check(t)
}

func TestOnlyADialectSaysThatAnIdentityIsNewAtEachStart(t *testing.T) {
	// The Lease was renewed in the second of the exit, and so maybe by the container's next run.
	inTheSecondOfTheExit := func(s *scene) { s.lease.Spec.RenewTime.Time = finished.Add(400 * time.Millisecond) }
	with := func(more ...change) changes { return append(more, inTheSecondOfTheExit) }
	const keda = "kedacore/keda:2.17.0"
	verdicts{
		"an unknown program":                           {changes: with(), want: writerMayBeAlive},
		"an unknown program that has restarted later":  {changes: with(restarts), want: isReleased},
		"an unknown program whose Pod has ended":       {changes: with(wholePodEnds), want: isReleased},
		"a known program that is not said to":          {changes: with(runs(attacher), holds("external-attacher-leader-d", "POD_"+uuid)), want: writerMayBeAlive},
		"a program of which the catalog says so":       {changes: with(runs(keda)), want: isReleased},
		"the same, with a Lease that a flag names":     {changes: with(runs(scheduler + " --leader-elect-resource-name=x")), want: isReleased},
		"the same, with a suffix that is no UUID":      {changes: with(runs(keda), holds("x", "POD_ns")), want: writerMayBeAlive},
		"the same, behind a script":                    {changes: with(runs(keda + " sh -c start")), want: writerMayBeAlive},
		"a program that only an annotation says it is": {changes: with(annotated("leasetune.io/dialect", "keda-operator")), want: writerMayBeAlive},
		"a program of which dialects.yaml says so": {
			changes: with(withDialects(`- {name: op, images: [acme/operator], speaks: leader-elect, holders: ["{host}_{uuid}"]}`)), want: isReleased,
		},
		"a UUID from before the run still forbids a release": {
			changes: changes{inAStatefulSet, func(s *scene) { s.lease.Spec.AcquireTime.Time = started.Add(-time.Hour) }}, want: writerMayBeAlive,
		},
	}.check(t)
}

func TestNoOtherPodMayBeTheHolder(t *testing.T) {
	cilium := changes{runs("cilium/operator:v1.18.0"), onHost("node"), holds("cilium-operator-resource-lock", "NODE-aB3dEfGh9k")}
	withFullHostname := func(s *scene) { s.pod.Spec.Subdomain, s.pod.Spec.SetHostnameAsFQDN = "op", new(true) }
	elsewhere := func(s *scene) { s.pod.Namespace, s.pod.Spec.NodeName = "elsewhere", "other" }
	verdicts{
		"a vendor's build on the same node":                   {changes: append(cilium, besides(runs("acme/cilium"), onHost("node"))), want: writerMayBeAlive},
		"a program on the node that may not write the Lease":  {changes: append(cilium, besides(runs("acme/agent"), onHost("node"), powerless)), want: isReleased},
		"a program on the node that holds no election":        {changes: append(cilium, besides(runs("livenessprobe"), onHost("node"))), want: isReleased},
		"a Pod of the same name in another namespace":         {changes: changes{inAStatefulSet, besides(inAStatefulSet, elsewhere)}, want: writerMayBeAlive},
		"a Pod of the same name that may not write the Lease": {changes: changes{inAStatefulSet, besides(inAStatefulSet, elsewhere, powerless)}, want: isReleased},
		"a Pod whose hostname is overridden to the holder's name": {
			changes: changes{inAStatefulSet, besides(func(s *scene) { s.pod.Spec.HostnameOverride = new("op-0") })},
			want:    writerMayBeAlive,
		},
		"a program on the same node that is told the node's name": {changes: append(cilium, besides(toldNodeName)), want: writerMayBeAlive},
		"a restarted Pod on the node whose UID is in the identity": {
			changes: changes{runs(scheduler), onHost("node"), holdsScheduler, besides(runs(scheduler), onHost("node")), func(s *scene) {
				s.others[0].UID, s.others[0].Status.ContainerStatuses[0].State = uuid, runningSince(finished.Add(-time.Minute))
			}},
			want: writerMayBeAlive,
		},
		"the identity has the full hostname":                    {changes: changes{inAStatefulSet, withFullHostname, holds("x", "op-0.op.ns.svc.cluster.local_"+uuid)}, want: isReleased},
		"the identity has the full hostname of a Pod elsewhere": {changes: changes{inAStatefulSet, withFullHostname, holds("x", "op-0.op.hub.svc.cluster.local_"+uuid)}, want: holderUnknown},
		"the identity has a dash before its UUID":               {changes: changes{inAStatefulSet, holds("x", "op-0-"+uuid)}, want: isReleased},
		"the identity only starts with the Pod's name":          {changes: changes{inAStatefulSet, holds("x", "op-0-canary")}, want: holderUnknown},
	}.check(t)
}

func TestARefusalIsReportedWhereTheIdentityResemblesThePod(t *testing.T) {
	for identity, want := range map[string]bool{"op-0": true, "op-0-canary": true, "op-0.op.hub.svc": true, "op-01": false, "op-1": false} {
		if got := newScene(inAStatefulSet, holds("x", identity)).asCase(t).Concerns(); got != want {
			t.Errorf("%s: got %t", identity, got)
		}
	}
}

func TestOnlyAnElectorThatItHelpsIsReleased(t *testing.T) {
	withElector := func(elector string) change {
		return withDialects("- {name: op, images: [acme/operator], notConfigurable: none, elector: " + elector + "}")
	}
	linkerd := runs("linkerd/controller:edge-26.8.3 destination", "linkerd/controller:edge-26.8.3 sp-validator", "linkerd/controller:edge-26.8.3 /linkerd-policy-controller")
	verdicts{
		"client-go":                {changes: changes{withElector("client-go")}, want: isReleased},
		"fabric8":                  {changes: changes{withElector("fabric8")}, want: isReleased},
		"the official Java client": {changes: changes{withElector("java-client")}, want: releaseWouldNotHelp},
		"kubert":                   {changes: changes{withElector("kubert")}, want: releaseWouldNotHelp},
		"kube-lease-manager":       {changes: changes{withElector("kube-lease-manager")}, want: releaseWouldNotHelp},
		"an invalid entry":         {changes: changes{withElector("misspelt")}, want: invalidPolicy},
		"a program that works on without its Lease": {
			changes: changes{withDialects("- {name: op, images: [acme/operator], notConfigurable: none, outage: [{onLoss: continues}]}")}, want: releaseWouldNotHelp,
		},

		"Linkerd's policy controller":      {changes: changes{linkerd, wholePodEnds, holds("policy-controller-write", "POD")}, want: releaseWouldNotHelp},
		"Linkerd's destination controller": {changes: changes{linkerd, wholePodEnds, holds("linkerd-destination-endpoint-write", "POD")}, want: isReleased},

		"the first version with a double lock": {changes: changes{runs("aws-load-balancer-controller:v2.5.0")}, want: releaseWouldNotHelp},
		"the last version with a double lock":  {changes: changes{runs("aws-load-balancer-controller:v2.8.0")}, want: releaseWouldNotHelp},
		"the first version with a Lease alone": {changes: changes{runs("aws-load-balancer-controller:v2.8.1")}, want: isReleased},
		"a tag that names no version":          {changes: changes{runs("aws-load-balancer-controller:main")}, want: releaseWouldNotHelp},
		"a flag asks for a double lock":        {changes: changes{runs("acme/operator --leader-elect-resource-lock=endpointsleases")}, want: releaseWouldNotHelp},
		"dialects.yaml redefines a program that has a double lock": {
			changes: changes{runs("aws-load-balancer-controller:v2.7.2"), withDialects("- {name: alb, images: [aws-load-balancer-controller], speaks: leader-elect}")},
			want:    releaseWouldNotHelp,
		},
		"dialects.yaml says that its build has a Lease alone": {
			changes: changes{runs("aws-load-balancer-controller:main"), withDialects("- {name: alb, images: [aws-load-balancer-controller], speaks: leader-elect, locks: [{kind: leases}]}")},
			want:    isReleased,
		},
	}.check(t)
}

func TestWhatIsSupposedOfARunningHolder(t *testing.T) {
	stillRuns := func(s *scene) { s.pod.Status.ContainerStatuses[0].State = runningSince(started) }
	for name, tc := range map[string]struct {
		changes            changes
		ofContainer, ofPod Refusal
	}{
		"the holder is alone in its Pod":            {},
		"the holder is beside a known proxy":        {changes: changes{runs("acme/operator", rbacProxy)}},
		"the holder is beside an unknown container": {changes: changes{runs(attacher, "acme/driver"), holdsAttachers}, ofContainer: anotherContainerMayHold},
		"the holder has a double lock":              {changes: changes{runs("aws-load-balancer-controller:v2.7.2")}, ofContainer: releaseWouldNotHelp, ofPod: releaseWouldNotHelp},
		"the holder is a static Pod":                {changes: changes{annotated(corev1.MirrorPodAnnotationKey, "")}, ofContainer: PodMayNotUpdate, ofPod: PodMayNotUpdate},
		"the holder has never renewed its lock": {
			changes:     changes{func(s *scene) { s.lease.Spec.RenewTime = s.lease.Spec.AcquireTime }},
			ofContainer: notSeenRenewed, ofPod: notSeenRenewed,
		},
		"a Pod whose permissions are unknown has the holder's name": {
			changes:     changes{runs(scheduler), onHost("node"), holdsScheduler, besides(onHost("node"), powerless)},
			ofContainer: writerMayBeAlive, ofPod: writerMayBeAlive,
		},
	} {
		observed := newScene(append(tc.changes, stillRuns)...).asCase(t)
		c := Case{Lease: observed.Lease, Pod: observed.Pod, IsOptedIn: true, Others: observed.Others, Dialects: observed.Dialects}
		if ofContainer, pod := Judge(c.SupposeContainerEnded()), Judge(c.SupposePodEnded()); ofContainer != tc.ofContainer || pod != tc.ofPod {
			t.Errorf("%s: got %q if the container ends, and %q if the Pod does", name, ofContainer, pod)
		}
	}
}

func TestAnEndThatIsReportedAgainKeepsItsTime(t *testing.T) {
	s := newScene()
	ended := described(s.pod, dialect.Builtin())
	s.pod.Status.ContainerStatuses[0].State = runningSince(finished)
	forgotten := described(s.pod, dialect.Builtin())
	s.pod.Status.ContainerStatuses[0].State = exit("Error", 1)
	s.pod.Status.ContainerStatuses[0].State.Terminated.FinishedAt = metav1.NewTime(finished.Add(time.Minute))
	endedAgain := described(s.pod, dialect.Builtin())

	var known *PodState
	var got []time.Duration
	for i, version := range []*PodState{ended, ended, forgotten, ended, endedAgain} {
		known = version.ArrivedAt(reported.Add(time.Duration(i)*time.Second), known)
		got = append(got, known.LastEndReportedAt().Sub(reported))
	}
	if diff := cmp.Diff([]time.Duration{0, 0, 0, 0, 4 * time.Second}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAHolderThatOutlivesOneEndIsNotTakenForDeadAtTheNext(t *testing.T) {
	for want, firstReport := range map[Refusal]time.Time{writtenAfterEnd: reported.Add(-time.Minute), isReleased: reported.Add(-time.Second)} {
		first := newScene()
		first.pod.Status.ContainerStatuses[0].State.Terminated.FinishedAt = metav1.NewTime(finished.Add(-time.Second))
		c := newScene().asCase(t)
		c.Pod = c.Pod.ArrivedAt(reported, described(first.pod, c.Dialects).ArrivedAt(firstReport, nil))
		if got := Judge(c); got != want {
			t.Errorf("with the first end reported %s earlier: got %q, want %q", reported.Sub(firstReport), got, want)
		}
	}
}

func TestNoArgumentOrVariableIsKept(t *testing.T) {
	p := newScene(runs("kyverno/kyverno --token=secret"), annotated(corev1.LastAppliedConfigAnnotation, "secret")).pod
	p.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "TOKEN", Value: "secret"}}
	p.Status.ContainerStatuses[0].State.Terminated.Message = "secret"

	// The comparison visits every field, however deep or private.
	var kept strings.Builder
	everyField := cmp.Exporter(func(reflect.Type) bool { return true })
	cmp.Equal(described(p, dialect.Builtin()), described(p, dialect.Builtin()), everyField, cmp.Comparer(func(a, _ string) bool {
		kept.WriteString(a + " ")
		return true
	}))
	if text := kept.String(); strings.Contains(text, "secret") || !strings.Contains(text, "kyverno-admission-controller") {
		t.Errorf("it keeps %s", text)
	}
}

func TestTheManualExplainsEveryRefusal(t *testing.T) {
	page, err := os.ReadFile("../../docs/handover.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, why := range Refusals() {
		if !strings.Contains(string(page), "| `"+string(why)+"` |") {
			t.Errorf("docs/handover.md has no row for %s", why)
		}
	}
}
