package rollout

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/leasetune/leasetune/internal/status"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/inject"
)

func TestWhichStepAWorkloadGets(t *testing.T) {
	const deleteItsPods = "; delete its Pods, so that their controller makes new ones"
	const otherKind = "it is not a Deployment, a StatefulSet or a DaemonSet" + deleteItsPods
	partition := func(n int32) runtime.Object {
		return statefulSet(func(s *appsv1.StatefulSet) {
			s.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: &n}
		})
	}
	type step struct {
		Result           Result
		Message, Warning string
		CanEvict         bool
	}
	for name, tc := range map[string]struct {
		kind         workload.Kind
		object       runtime.Object
		isRestarting bool
		want         step
	}{
		"a Deployment":                       {kind: workload.Deployment, object: deployment(), want: step{Result: Pending}},
		"a DaemonSet":                        {kind: workload.DaemonSet, object: daemonSet(), want: step{Result: Pending}},
		"a StatefulSet whose partition is 0": {kind: workload.StatefulSet, object: partition(0), want: step{Result: Pending}},
		"a Deployment with Recreate": {
			kind: workload.Deployment, object: deployment(recreate), want: step{Result: Pending, Warning: "its strategy Recreate stops all of its Pods at once"},
		},
		"a paused Deployment has an obstacle and no warning": {
			kind: workload.Deployment, object: deployment(pause, recreate), want: step{Result: CannotRestart, Message: paused},
		},
		"a paused Deployment whose restart is unfinished": {kind: workload.Deployment, object: deployment(pause), isRestarting: true, want: step{Result: Pending}},
		"a StatefulSet with a partition": {
			kind: workload.StatefulSet, object: partition(1),
			want: step{Result: CannotRestart, Message: "its partition holds some Pods back; lower the partition to 0, and run leasetune rollout again"},
		},
		"a StatefulSet with OnDelete": {
			kind: workload.StatefulSet, object: statefulSet(updateOnDelete), want: step{Result: CannotRestart, Message: onDelete, CanEvict: true},
		},
		"a DaemonSet with OnDelete": {
			kind: workload.DaemonSet, object: daemonSet(func(d *appsv1.DaemonSet) { d.Spec.UpdateStrategy.Type = appsv1.OnDeleteDaemonSetStrategyType }),
			want: step{Result: CannotRestart, Message: onDelete, CanEvict: true},
		},
		"a StatefulSet with OnDelete that was annotated while the webhook was down": {
			kind: workload.StatefulSet, object: statefulSet(updateOnDelete, func(s *appsv1.StatefulSet) { s.Annotations = map[string]string{inject.ProfileKey: "fast"} }),
			want: step{Result: CannotRestart, CanEvict: true, Message: "its update strategy is OnDelete; " +
				"give it any new leasetune.io/revision to repair its template, and then delete its Pods, one at a time"},
		},
		"a static Pod": {kind: workload.StaticPod, want: step{Result: CannotRestart, Message: "it is a static Pod; leasetune audit says where it takes its timers"}},
		"a bare Pod":   {kind: workload.BarePod, want: step{Result: CannotRestart, Message: "it has no controller; delete it and create it again"}},
		"a ReplicaSet": {kind: "ReplicaSet", want: step{Result: CannotRestart, Message: otherKind, CanEvict: true}},
		"a custom kind that is named StatefulSet": {kind: "StatefulSet.apps.kruise.io", want: step{Result: CannotRestart, Message: otherKind, CanEvict: true}},
		"a Deployment that has left its ReplicaSet behind": {
			kind: workload.Deployment, want: step{Result: CannotRestart, Message: "its ReplicaSet has no Deployment" + deleteItsPods, CanEvict: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := stepFor(workloadOf(tc.kind), withPods(tc.object), tc.isRestarting)
			expect(t, tc.want, step{Result: got.Result, Message: got.Message, Warning: got.Warning, CanEvict: got.CanEvict()})

			(&Plan{Steps: []*Step{got}}).AllowEviction()
			if tc.want.CanEvict {
				tc.want = step{Result: Pending}
			}
			expect(t, tc.want, step{Result: got.Result, Message: got.Message, Warning: got.Warning, CanEvict: got.CanEvict()})
		})
	}
}

func TestAnUnfinishedRestartComesFirstAndEachWorkloadOnce(t *testing.T) {
	row := func(name string, state status.State) *status.Row {
		return &status.Row{Workload: workload.Workload{Name: name}, State: state}
	}
	st := &status.Status{
		Rows: []*status.Row{
			row("current", status.Current), row("missed", status.Missed), row("missed", status.Stale), row("skipped", status.Skipped),
			row("stale", status.Stale), row("unfinished", status.Stale),
		},
		Restarting: []workload.Workload{{Name: "unfinished"}},
	}
	expect(t, []workload.Workload{{Name: "unfinished"}, {Name: "missed"}, {Name: "stale"}}, needingRestart(st))
}

func TestWhetherAWorkloadThatIsNotFoundIsDeleted(t *testing.T) {
	pods := podList(missedPod("old"))
	owned := appsv1.ReplicaSet{ObjectMeta: missedPod("a-hash", ownedBy("apps/v1", "Deployment", "a")).ObjectMeta}
	adopted := appsv1.ReplicaSet{ObjectMeta: missedPod("a-hash", ownedBy("argoproj.io/v1alpha1", "Rollout", "a")).ObjectMeta}
	terminating := missedPod("old")
	terminating.DeletionTimestamp = new(metav1.Now())
	for name, tc := range map[string]struct {
		kind    workload.Kind
		answers answers
		want    Result
	}{
		"a StatefulSet": {kind: workload.StatefulSet, want: Deleted},
		"a Deployment whose Pods are terminating":        {kind: workload.Deployment, answers: answers{"GET pods": podList(terminating), "GET replicasets/a-hash": adopted}, want: Deleted},
		"a Deployment whose ReplicaSet is gone":          {kind: workload.Deployment, answers: answers{"GET pods": pods}, want: Deleted},
		"a Deployment whose ReplicaSet will follow it":   {kind: workload.Deployment, answers: answers{"GET pods": pods, "GET replicasets/a-hash": owned}, want: Deleted},
		"a Deployment whose ReplicaSet is an orphan":     {kind: workload.Deployment, answers: answers{"GET pods": pods, "GET replicasets/a-hash": appsv1.ReplicaSet{}}, want: CannotRestart},
		"a Deployment whose ReplicaSet another kind has": {kind: workload.Deployment, answers: answers{"GET pods": pods, "GET replicasets/a-hash": adopted}, want: CannotRestart},
		"a Deployment whose ReplicaSet cannot be read":   {kind: workload.Deployment, answers: answers{"GET pods": pods, "GET replicasets/a-hash": unauthorized}, want: CannotRestart},
		"a Deployment whose Pods cannot be read":         {kind: workload.Deployment, answers: answers{"GET pods": unauthorized}, want: CannotRestart},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := (&script{answers: tc.answers}).plan(t, missed(workloadOf(tc.kind)))
			if err != nil {
				t.Fatal(err)
			}
			expect(t, tc.want, plan.Steps[0].Result)
		})
	}
}

func TestThereIsNoPlanForAWorkloadThatCannotBeRead(t *testing.T) {
	_, err := (&script{answers: answers{"GET deployments/a": unauthorized}}).plan(t, missed(workloadOf(workload.Deployment)))
	expect(t, verdict{Error: askForPermission}, verdictOf("", err))
}

func TestARunThatMayEvictDoesNotBeginUnlessItCanListThePods(t *testing.T) {
	plan, err := (&script{answers: answers{"GET pods metadata": unauthorized}}).plan(t, missed(workloadOf("ReplicaSet")))
	if err != nil {
		t.Fatal(err)
	}
	plan.AllowEviction()
	expect(t, verdict{Error: askForPermission}, verdictOf("", plan.Run(t.Context(), Options{})))
	expect(t, Pending, plan.Steps[0].Result)
}

func TestWhatHaltsARun(t *testing.T) {
	for name, tc := range map[string]struct {
		answers       answers
		isInterrupted bool
		want          []Result
		wantError     string
	}{
		"a success lets it go on":                                {want: []Result{Restarted, Current}},
		"an obstacle lets it go on":                              {answers: answers{"POST pods dry-run": denied}, want: []Result{CannotRestart, Current}},
		"a workload that the plan cannot restart is passed over": {answers: answers{"GET deployments/a": deployment(pause)}, want: []Result{CannotRestart, Current}},
		"a deletion lets it go on":                               {answers: answers{"PATCH deployments/a": nil}, want: []Result{Deleted, Current}},
		"a failure halts it":                                     {answers: answers{"POST pods dry-run": down}, want: []Result{Failed, Pending}, wantError: "etcd is down"},
		"an interruption halts it":                               {isInterrupted: true, want: []Result{Failed, Pending}, wantError: "the rollout was interrupted; run leasetune rollout again to carry on"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				before, after := revisionAnswers()
				s := &script{answers: before.with(answers{"GET daemonsets/a": daemonSet()}).with(tc.answers), afterWrite: after}
				plan, err := s.plan(t, missed(workloadOf(workload.Deployment), workloadOf(workload.DaemonSet)))
				if err != nil {
					t.Fatal(err)
				}
				ctx, interrupt := context.WithCancel(t.Context())
				defer interrupt()
				err = plan.Run(ctx, Options{Timeout: time.Minute, Progress: func(workload.Workload, string) {
					if tc.isInterrupted {
						interrupt()
					}
				}})
				expect(t, verdict{Error: tc.wantError}, verdictOf("", err))
				expect(t, tc.want, []Result{plan.Steps[0].Result, plan.Steps[1].Result})
			})
		})
	}
}
