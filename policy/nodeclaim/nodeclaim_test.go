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
		"a rule chooses":                 {pools, "gpu", "12:15:00"},
		"by a pattern":                   {pools, "metal-a", "12:15:00"},
		"a rule for Pods does not":       {pools, "other", "11:49:00"},
		"no pool has the default":        {pools, "", "11:49:00"},
		"a fraction is rounded up":       {pools, "odd", "11:46:31"},
		"another constant":               {fork, "gpu", "12:10:00"},
		"none":                           {pools, "own", ""},
		"a profile with no TTL":          {pools, "plain", ""},
		"a TTL that it has already":      {pools, "same", ""},
		"no policy":                      {policy.View{}, "gpu", ""},
		"policies that are not yet read": {policy.View{Unsynced: true}, "gpu", "PolicyNotSynced"},
		"bad rules":                      {viewOf(data{"timer.registrationTTL": "4m", "rules.yaml": "- {nodePool: [gpu]}"}), "gpu", "InvalidPolicy"},
		"a bad TTL":                      {viewOf(data{"timer.registrationTTL": "4"}), "gpu", "InvalidPolicy"},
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
