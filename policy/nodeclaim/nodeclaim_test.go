package nodeclaim

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
)

type data = map[string]string

func viewOf(d data) policy.View {
	return policy.View{Cluster: policy.Parse(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "system"}, Data: d}, "system")}
}

func waitingIn(pool string) (c Claim) {
	noon := metav1.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	c.Metadata = metav1.ObjectMeta{CreationTimestamp: noon, Labels: data{nodePoolLabel: pool}}
	c.Status.Conditions = []metav1.Condition{
		{Type: "Launched", Status: metav1.ConditionTrue, LastTransitionTime: noon},
		{Type: registered, Status: metav1.ConditionUnknown, LastTransitionTime: noon},
	}
	return c
}

func TestPlan(t *testing.T) {
	pools := viewOf(data{
		"timer.registrationTTL": "4m", "slow.timer.registrationTTL": "30m", "odd.timer.registrationTTL": "90500ms", "same.timer.registrationTTL": "15m",
		"rules.yaml": `[{profile: slow}, {nodePools: [gpu, "metal-*"], profile: slow}, {nodePools: [own], profile: none},
			{nodePools: [plain], profile: fast}, {nodePools: [odd], profile: odd}, {nodePools: [same], profile: same}]`,
	})
	fork := viewOf(data{
		"timer.registrationTTL": "30m",
		"dialects.yaml":         "- {name: fork, notConfigurable: it takes none, registration: {timeout: 20m, versions: 2.x}}",
	})
	for name, tc := range map[string]struct {
		policies   policy.View
		pool, want string
	}{
		"a rule names the pool":                   {policies: pools, pool: "gpu", want: "12:15:00"},
		"a rule has a pattern for the pool":       {policies: pools, pool: "metal-a", want: "12:15:00"},
		"a rule for Pods matches no pool":         {policies: pools, pool: "other", want: "11:49:00"},
		"a claim without a pool gets the default": {policies: pools, want: "11:49:00"},
		"a fraction is rounded up":                {policies: pools, pool: "odd", want: "11:46:31"},
		"a fork with another timeout":             {policies: fork, pool: "gpu", want: "12:10:00"},
		"the profile none":                        {policies: pools, pool: "own", want: ""},
		"a profile with no TTL":                   {policies: pools, pool: "plain", want: ""},
		"a TTL that the claim has already":        {policies: pools, pool: "same", want: ""},
		"no policy":                               {policies: policy.View{}, pool: "gpu", want: ""},
		"policies that are not yet read":          {policies: policy.View{Unsynced: true}, pool: "gpu", want: "PolicyNotSynced"},
		"bad rules":                               {policies: viewOf(data{"timer.registrationTTL": "4m", "rules.yaml": "- {nodePool: [gpu]}"}), pool: "gpu", want: "InvalidPolicy"},
		"a bad TTL":                               {policies: viewOf(data{"timer.registrationTTL": "4"}), pool: "gpu", want: "InvalidPolicy"},
	} {
		w, patch := Plan(waitingIn(tc.pool), tc.policies)
		got, want := fmt.Sprint(patch), "[{add /status/conditions/1/lastTransitionTime 2026-03-01T"+tc.want+"Z}]"
		if w.Skip != nil && patch == nil {
			got, want = string(w.Reason), tc.want
		} else if tc.want == "" {
			want = "[]"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestOnlyAClaimThatNeverRegisteredIsWaiting(t *testing.T) {
	for name, change := range map[string]func(*Claim){
		"registered":    func(c *Claim) { c.Status.Conditions[1].Status = metav1.ConditionTrue },
		"with a node":   func(c *Claim) { c.Status.NodeName = "node" },
		"being deleted": func(c *Claim) { c.Metadata.DeletionTimestamp = &c.Metadata.CreationTimestamp },
		"no condition":  func(c *Claim) { c.Status.Conditions = nil },
	} {
		c := waitingIn("gpu")
		wasWaiting := c.IsWaiting()
		if change(&c); !wasWaiting || c.IsWaiting() {
			t.Errorf("%s: got %v, and then %v", name, wasWaiting, c.IsWaiting())
		}
	}
}
