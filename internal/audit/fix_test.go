package audit

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/workload"
)

const recipe = `"Protect the control plane" in docs/recipes.md`

type fixCase struct {
	cluster fixture.Cluster
	outage  time.Duration
	// want's Brief is compared only if it has one.
	want Fix
}

func testFixes(t *testing.T, cases map[string]fixCase) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got := *electionOf(t, tc.cluster, tc.outage).Fix
			if tc.want.Brief == "" {
				got.Brief = ""
			}
			fixture.Same(t, tc.want, got)
		})
	}
}

func TestTheFixOfALeaseWithoutALeader(t *testing.T) {
	const (
		advice  = "; see why it does not lead"
		restart = "; its Pod is Ready, and may never compete again, so read its log and restart it"
	)
	testFixes(t, map[string]fixCase{
		"a container that keeps restarting": {
			cluster: fixture.Leading(fixture.App{Pods: fixture.Pods{fixture.Exited(41, 1, "Error", time.Minute)}}, fixture.Lease{RenewedAgo: 3 * time.Hour}),
			want: Fix{
				Kind: FixNoLeader, Message: "nobody has renewed its Lease for 3h0m0s, and its restart count is 41" + advice,
				Commands: []string{"kubectl logs -n team " + fixture.PodOfA + " -c csi-attacher"},
			},
		},
		"a Pod in which the container is not known": {
			cluster: fixture.Leading(fixture.App{Containers: fixture.Running("acme/one", "acme/two")}, fixture.Lease{Name: "lock", RenewedAgo: time.Minute}),
			want: Fix{
				Kind: FixNoLeader, Message: "nobody has renewed its Lease for 1m0s" + advice,
				Commands: []string{"kubectl logs -n team " + fixture.PodOfA + " --all-containers"},
			},
		},
		"a Ready Pod whose Lease has long been free": {
			cluster: fixture.Leading(fixture.App{Pods: fixture.Pods{fixture.Ready}}, fixture.Lease{RenewedAgo: 2 * time.Hour}),
			want: Fix{
				Kind: FixNoLeader, Message: "nobody has renewed its Lease for 2h0m0s" + restart, Brief: "nobody renews its Lease" + restart,
				Commands: []string{"kubectl logs -n team " + fixture.PodOfA + " -c csi-attacher", "kubectl rollout restart -n team deployment/a"},
			},
		},
		"a Ready Pod of a DaemonSet, in another context": {
			cluster: fixture.Leading(fixture.App{Kind: workload.DaemonSet, Pods: fixture.Pods{fixture.Ready}}, fixture.Lease{Holder: "a-x2x2b", RenewedAgo: time.Hour}).With(func(f *fixture.Cluster) { f.Context = "it's" }),
			want: Fix{
				Kind: FixNoLeader, Message: "nobody has renewed its Lease for 1h0m0s" + restart,
				Commands: []string{`kubectl --context 'it'\''s' logs -n team a-x2x2b -c csi-attacher`, `kubectl --context 'it'\''s' delete pod -n team a-x2x2b`},
			},
		},
		"a Ready Pod in a takeover": {
			cluster: fixture.Leading(fixture.App{Pods: fixture.Pods{fixture.Ready}}, fixture.Lease{RenewedAgo: 20 * time.Second}),
			want: Fix{
				Kind: FixNoLeader, Message: "nobody has renewed its Lease for 20s" + advice,
				Commands: []string{"kubectl logs -n team " + fixture.PodOfA + " -c csi-attacher"},
			},
		},
		"one of two workloads": {
			cluster: fixture.Cluster{Apps: twoOnOneNode, Leases: []fixture.Lease{{Holder: "node", RenewedAgo: time.Minute}}},
			want: Fix{Kind: FixNoLeader, Message: "nobody has renewed its Lease for 1m0s, and any of these could hold the Lease: team deployment/a, team deployment/b; " +
				"see why nobody leads"},
		},
	})
}

func TestTheFixOfALeaseWhoseHolderIsNotKnown(t *testing.T) {
	elsewhere := []fixture.Lease{{Holder: "laptop"}}
	scheduler := fixture.Lease{Namespace: "kube-system", Name: "kube-scheduler", Holder: "cp_uuid"}
	testFixes(t, map[string]fixCase{
		"no right to list Pods": {
			cluster: fixture.Cluster{Leases: elsewhere, Forbidden: []string{"pods"}},
			want:    Fix{Kind: FixUnknownHolder, Message: "its holder is not known; audit again with permission to list Pods"},
		},
		"two workloads that fit": {
			cluster: fixture.Cluster{Apps: twoOnOneNode, Leases: []fixture.Lease{{Holder: "node"}}},
			want: Fix{Kind: FixUnknownHolder, Message: "any of these could hold the Lease: team deployment/a, team deployment/b; " +
				"rename a Pod that has borrowed another's name, or give the holder's dialect this Lease among its leaseNames"},
		},
		"no Pod in the one namespace that was read": {
			cluster: fixture.Cluster{Leases: elsewhere, Namespace: "team"},
			want:    Fix{Kind: FixUnknownHolder, Message: "no Pod of this namespace holds the Lease; audit again with -A"},
		},
		"no Pod in any namespace": {
			cluster: fixture.Cluster{Leases: elsewhere},
			want: Fix{Kind: FixUnknownHolder, Message: "no Pod is known to hold the Lease, so set the timers where its holder runs; " +
				"if that is a Pod, add the holder's identity to the holders of its dialect"},
		},
		"two containers that fit": {
			cluster: fixture.Leading(fixture.App{Containers: fixture.Running("acme/one", "acme/two")}, fixture.Lease{Name: "lock"}),
			want: Fix{Kind: FixUnknownHolder, Message: "which of its containers holds this Lease is not known; " +
				"describe that program in dialects.yaml, with the Lease among its leaseNames"},
		},
		"a likely container whose timers fit the Lease": {
			cluster: fixture.Leading(fixture.App{Containers: fixture.Running("acme/driver", "csi-provisioner:v6.2.0")}, fixture.Lease{Name: "efs-example"}),
			want: Fix{
				Kind: FixOptIn, InPlan: true, Message: "its holder is likely the container csi-provisioner; " + byPlan,
				Commands: []string{applyPlan, "leasetune rollout -n team deployment/a"},
			},
		},
		"a likely container whose timers contradict the Lease": {
			cluster: fixture.Leading(fixture.App{Containers: fixture.Running("acme/driver", "csi-provisioner:v6.2.0")}, fixture.Lease{Name: "efs-example", Seconds: 20}),
			want: Fix{Kind: FixUnknownHolder, Message: "which of its containers holds this Lease is not known; " +
				"describe that program in dialects.yaml, with the Lease among its leaseNames"},
		},
		"a control plane that runs in no Pod": {
			cluster: fixture.Cluster{Leases: []fixture.Lease{scheduler}},
			want:    Fix{Kind: FixControlPlane, Message: "only its provider can change a managed control plane, and MicroK8s takes flags in /var/snap/microk8s/current/args/kube-scheduler; see " + recipe},
		},
		"an unrecognized static Pod of the control plane": {
			cluster: fixture.Leading(fixture.App{
				Kind: workload.StaticPod, Namespace: "kube-system", Name: "kube-scheduler-cp", Containers: []corev1.Container{{Name: "kube-scheduler", Image: "acme/hardened"}},
				Pods: fixture.Pods{fixture.OnNode("cp")},
			}, scheduler),
			want: Fix{Kind: FixControlPlane, Message: "it is a static Pod of the control plane; see " + recipe},
		},
	})
}

func TestTheFixOfAnOptedInLeader(t *testing.T) {
	const older = "it is opted in, but its Pod was created before the policy gave it these timers; "
	testFixes(t, map[string]fixCase{
		"a Pod that missed the webhook": {
			cluster: fixture.Leading(fixture.App{Profile: "default"}, fixture.Lease{}),
			want:    Fix{Kind: FixRestart, InPlan: true, Message: older + "restart it", Commands: []string{"leasetune rollout -n team deployment/a"}},
		},
		"a policy in another namespace": {
			cluster: fixture.Leading(fixture.App{Profile: "default"}, fixture.Lease{}).With(func(f *fixture.Cluster) { f.PolicyNamespace = "other" }),
			want:    Fix{Kind: FixRestart, InPlan: true, Message: older + "restart it", Commands: []string{"leasetune rollout -n team deployment/a --policy-namespace other"}},
		},
		"a Pod of a custom controller, which only an eviction replaces": {
			cluster: fixture.Leading(fixture.App{Kind: "CloneSet", Annotations: stringMap{"leasetune.io/profile": "default"}}, fixture.Lease{Holder: "a-x2x2b"}),
			want:    Fix{Kind: FixRestart, InPlan: true, Message: older + "restart it", Commands: []string{"leasetune rollout -n team cloneset/a --evict"}},
		},
		"an owner whose name a shell would run": {
			cluster: fixture.Leading(fixture.App{Kind: "CloneSet", Name: "$(id)", Annotations: stringMap{"leasetune.io/profile": "default"}, Pods: fixture.Pods{named("p")}}, fixture.Lease{Holder: "p"}),
			want:    Fix{Kind: FixRestart, InPlan: true, Message: older + "restart it", Commands: []string{"leasetune rollout -n team --evict"}},
		},
		"an owner whose kind a shell would run": {
			cluster: fixture.Leading(fixture.App{Kind: "X;id", Annotations: stringMap{"leasetune.io/profile": "default"}}, fixture.Lease{Holder: "a-x2x2b"}),
			want:    Fix{Kind: FixRestart, InPlan: true, Message: older + "restart it", Commands: []string{"leasetune rollout -n team --evict"}},
		},
		"a bare Pod that missed the webhook": {
			cluster: fixture.Leading(fixture.App{Kind: workload.BarePod, Profile: "default"}, fixture.Lease{Holder: "a"}),
			want:    Fix{Kind: FixRestart, Message: older + "create it again"},
		},
		"the Lease of an earlier Pod": {
			cluster: fixture.Leading(fixture.Tuned, fixture.Lease{Holder: "a-5d8f7b6c4-zzzzz"}),
			want:    Fix{Kind: FixRestart, Message: "its Pods have timers that survive, but an earlier Pod still holds the Lease; audit again once that Lease has expired"},
		},
		"a program that ignores its flags": {
			cluster: fixture.Leading(fixture.Tuned, fixture.Lease{}),
			want: Fix{Kind: FixOverridden, Message: "it is given timers that survive, but its Lease does not show them; " +
				"look for a config file or a variable that overrides them, or for a second election with timers of its own"},
		},
		"a container that the annotation leaves out": {
			cluster: fixture.Leading(fixture.App{
				Containers: fixture.Running(fixture.Attacher, "csi-resizer:v1.13.0"), Profile: "default", Annotations: stringMap{"leasetune.io/containers": "csi-resizer"},
			}, fixture.Lease{}),
			want: Fix{Kind: FixOptIn, Message: "its Pod is opted in, but leasetune.io/containers leaves this container out; add csi-attacher there"},
		},
		"a profile that does not exist": {
			cluster: fixture.Leading(fixture.App{Profile: "fasst"}, fixture.Lease{}),
			want:    Fix{Kind: "UnknownProfile", Message: `no profile is named "fasst"; add it to the leasetune-policy ConfigMap, or write "fast"`},
		},
	})
}

func named(name string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.Name = name }
}

func TestTheFixOfALeaderThatNeedsALongerProfile(t *testing.T) {
	const addProfile = "kubectl create configmap leasetune-policy -n leasetune-system --from-literal=survive-120s.survive=120s --dry-run=client -o yaml | " +
		"kubectl apply --server-side --field-manager=leasetune-survive-120s -f -"
	const tooShort = `the profile "default" is too short for it, and under survive-120s a takeover can take 157s; `
	ownTooShort := strings.Replace(tooShort, "default", "own", 1)
	testFixes(t, map[string]fixCase{
		"an annotated workload": {
			cluster: fixture.Leading(fixture.Tuned.With(func(a *fixture.App) { a.Profile = "own" }), fixture.Lease{Seconds: 75}).With(under(stringMap{"own.survive": "60s"})),
			outage:  2 * time.Minute,
			want: Fix{
				Kind: FixLongerProfile, Message: ownTooShort + "add that profile, and opt it in",
				Commands: []string{addProfile, "kubectl annotate deployment/a -n team --overwrite leasetune.io/profile=survive-120s"},
			},
		},
		"a workload that the plan can reach": {
			cluster: fixture.Leading(fixture.App{}, fixture.Lease{}).With(func(f *fixture.Cluster) { f.Context = "prod" }),
			outage:  2 * time.Minute,
			want: Fix{
				Kind: FixLongerProfile, InPlan: true, Message: `the profile "default" is too short for it; the plan states a goal that it can meet`,
				Commands: []string{
					"leasetune audit -A --survive 120s -o plan --context prod | kubectl --context prod apply --server-side -f -",
					"leasetune rollout -n team deployment/a --context prod",
				},
			},
		},
		"an annotated template": {
			cluster: fixture.Leading(fixture.App{Annotations: stringMap{"leasetune.io/profile": "own"}}, fixture.Lease{}).With(under(stringMap{"own.survive": "60s"})),
			outage:  2 * time.Minute,
			want: Fix{
				Kind: FixLongerProfile, Message: ownTooShort + "add that profile, and opt it in",
				Commands: []string{addProfile, `kubectl patch deployment/a -n team -p '{"spec":{"template":{"metadata":{"annotations":{"leasetune.io/profile":"survive-120s"}}}}}'`},
			},
		},
		"a static Pod": {
			cluster: fixture.Leading(fixture.App{Kind: workload.StaticPod}, fixture.Lease{Holder: "a"}),
			outage:  2 * time.Minute,
			want:    Fix{Kind: FixLongerProfile, Message: tooShort + "it is a static Pod, so give it 135s/125s/5s as in " + recipe},
		},
		"a failover that the profile states": {
			cluster: fixture.Leading(fixture.App{}, fixture.Lease{}).With(func(f *fixture.Cluster) { f.Policy = stringMap{"survive": "60s", "failover": "2m"} }),
			outage:  2 * time.Minute,
			want:    Fix{Kind: FixFailover, Message: "within the failover of 120s that its profile states, safe timers survive only 108s; raise that failover"},
		},
		"an outage that no timers survive": {
			cluster: fixture.Leading(fixture.App{}, fixture.Lease{}),
			outage:  1000 * time.Hour,
			want:    Fix{Kind: "InvalidTimers", Message: "no safe timers that it takes survive so long an outage"},
		},
	})
}

func TestTheFixOfALeaderThatLeasetuneCannotHelp(t *testing.T) {
	const unrecognized = `no dialect lists image "acme/operator" with this command, and an unknown flag would crash it; ` +
		"if its --help shows timer flags, name their dialect in leasetune.io/dialect, and since --help does not show variables, look for those in its manual"
	inHouse := func(command ...string) fixture.Cluster {
		return fixture.Leading(fixture.App{Containers: []corev1.Container{{Name: "main", Image: "acme/operator", Command: command}}}, fixture.Lease{Name: "lock"})
	}
	harm := Fix{Kind: "UnsafeTimers", Message: `a goal leaves it alone, since a lease of over 15s is unsafe for "kube-vip": ` +
		"only the leader announces its address, which can be the API server's, so after a crash nothing answers there until the lease has run out; " +
		"annotate it with the profile none, or accept that harm with a profile that sets all three timers"}
	paste := func(lease, renew string) Fix {
		return Fix{
			Kind: "NotConfigurable",
			Message: "its timers are in the file that its --config names, which is in the ConfigMap kueue-manager-config; " +
				"merge these lines into that config, and restart the program; its Lease should then last " + lease,
			Lines: []string{"leaderElection:", "  leaseDuration: " + lease, "  renewDeadline: " + renew, "  retryPeriod: 5s"},
		}
	}
	vip := fixture.Leading(fixture.App{Containers: fixture.Running("kube-vip:v0.8.9 manager"), Pods: fixture.Pods{fixture.OnNode("node")}}, fixture.Lease{Name: "plndr-cp-lock", Holder: "node", Seconds: 5})
	kueue := fixture.Leading(fixture.App{Containers: fixture.Running("kueue:v0.14.0")}, fixture.Lease{Name: "c1f6bfd2.kueue.x-k8s.io", Holder: fixture.PodOfA + "_uuid"})
	testFixes(t, map[string]fixCase{
		"an unrecognized program": {
			cluster: inHouse("/manager"),
			want: Fix{
				Kind: "Unrecognized", Message: unrecognized,
				Commands: []string{"kubectl exec -n team " + fixture.PodOfA + " -c main -- /manager --help 2>&1 | leasetune detect"},
			},
		},
		"an unrecognized program with a subcommand": {
			cluster: inHouse("kamel", "operator", "--log-level", "debug"),
			want: Fix{
				Kind: "Unrecognized", Message: unrecognized,
				Commands: []string{"kubectl exec -n team " + fixture.PodOfA + " -c main -- kamel operator --help 2>&1 | leasetune detect"},
			},
		},
		"a program with fixed timers": {
			cluster: fixture.Leading(fixture.App{Containers: fixture.Running("kuberay/operator:v1.4.2")}, fixture.Lease{Name: "ray-operator-leader"}),
			want: Fix{
				Kind: "NotConfigurable", Message: `"kuberay": its timers are fixed at 15s/10s/2s, with no setting; if your build has one, describe it in dialects.yaml`,
				Brief: "its timers are fixed; ask its authors for a setting, or describe your own build in dialects.yaml",
			},
		},
		"an unrecognized program whose command a shell would run": {
			cluster: inHouse("$(touch x)\t"),
			want:    Fix{Kind: "Unrecognized", Message: unrecognized},
		},
		"a version without flags": {
			cluster: fixture.Leading(fixture.App{Containers: fixture.Running("csi-attacher:v3.0.0")}, fixture.Lease{}),
			want:    Fix{Kind: "UnsupportedVersion", Message: `"csi-attacher" takes timers in versions >=3.3.0, and this is 3.0.0; upgrade to one of those versions`},
		},
		"a default profile that is invalid": {
			cluster: fixture.Leading(fixture.App{}, fixture.Lease{}).With(func(f *fixture.Cluster) { f.Policy = stringMap{"default.preset": "none"} }),
			want: Fix{Kind: "InvalidPolicy", Message: `leasetune-system/leasetune-policy: default.preset "none" is not a preset; ` +
				`write one of "default", "fast", "kubernetes", "openshift", "openshift-sno"`},
		},
		"a program that the default profile would harm":      {cluster: vip, want: harm},
		"a program that a longer profile would harm":         {cluster: vip, outage: 2 * time.Minute, want: harm},
		"a config file, for which the profile is enough":     {cluster: kueue, want: paste("108s", "65s")},
		"a config file, for which the profile is too short":  {cluster: kueue, outage: 2 * time.Minute, want: paste("198s", "125s")},
		"a config file, in which three timers would overlap": {cluster: kueue.With(fixture.WithThreeTimers), want: paste("108s", "65s")},
		"a program that three timers would harm":             {cluster: vip.With(fixture.WithThreeTimers), want: harm},
		"a build that counts its own lease": {
			cluster: fixture.Leading(fixture.App{Containers: fixture.Running("csi-attacher:v4.2.0")}, fixture.Lease{}).With(fixture.WithThreeTimers),
			want: Fix{Kind: "CountsOwnLease", Message: "a standby of this version counts its own lease and not the leader's, so replicas with different timers can lead together; " +
				"run a newer version, or stop all its replicas and give it a profile of three timers"},
		},
	})
}

func TestNoAdviceToDeleteTheLeaseOfALeaderThatMayBeRestarting(t *testing.T) {
	const lock, earlierPod = "external-attacher-leader-disks", "a-5d8f7b6c4-zzzzz"
	for name, tc := range map[string]struct {
		cluster     fixture.Cluster
		mayBeUnused bool
	}{
		"its Pod exists":                    {cluster: fixture.Leading(fixture.App{}, fixture.Lease{RenewedAgo: 40 * time.Second})},
		"its Pod has crashed for an hour":   {cluster: fixture.Leading(fixture.App{}, fixture.Lease{RenewedAgo: time.Hour})},
		"it has just released its Lease":    {cluster: fixture.Leading(fixture.App{}, fixture.Lease{Name: lock, Seconds: 1, IsReleased: true, RenewedAgo: 40 * time.Second})},
		"its Pod has just been replaced":    {cluster: fixture.Leading(fixture.App{}, fixture.Lease{Holder: earlierPod, RenewedAgo: 40 * time.Second})},
		"one of two Pods has just ended":    {cluster: fixture.Cluster{Apps: twoOnOneNode, Leases: []fixture.Lease{{Holder: "node", RenewedAgo: 40 * time.Second}}}},
		"its Pod has been gone for an hour": {cluster: fixture.Leading(fixture.App{}, fixture.Lease{Holder: earlierPod, RenewedAgo: time.Hour}), mayBeUnused: true},
	} {
		if fix := electionOf(t, tc.cluster, 0).Fix; fix.Kind != FixNoLeader || strings.Contains(fix.Message+fix.Brief, "delete the Lease") != tc.mayBeUnused {
			t.Errorf("%s: got %+v", name, fix)
		}
	}
}

func TestTheFixOfAVersionThatWasNotRead(t *testing.T) {
	fix := electionOf(t, fixture.Leading(fixture.App{Containers: fixture.Running("grafana/grafana-operator:v99.0.0")}, fixture.Lease{}), 0).Fix
	fixture.Same(t, []string{"docker run --rm grafana/grafana-operator:v99.0.0 --help 2>&1 | leasetune detect"}, fix.Commands)
	fixture.Same(t, `"grafana-operator": as of version 5.24.0, its timers are fixed at 15s/10s/2s, with no setting; to see whether this build has gained a setting, run:`, fix.Message)
}
