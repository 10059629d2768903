package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/hazard"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/timers"
)

// HazardKind says what can end a leader while the API server is up.
type HazardKind string

// The kinds of hazard.
const (
	// SharedPriorityLevel means that renewals wait in a queue with other requests.
	SharedPriorityLevel HazardKind = "SharedPriorityLevel"
	// OverriddenFlowSchema means that lease-priority takes renewals that a FlowSchema of yours was written for.
	OverriddenFlowSchema HazardKind = "OverriddenFlowSchema"
	// WebhookOnLeases means that an admission webhook is called for renewals.
	WebhookOnLeases HazardKind = "WebhookOnLeases"
)

// Hazard is an object that can hold up the renewals of some leaders. It changes no verdict.
type Hazard struct {
	Kind    HazardKind   `json:"kind"`
	Object  HazardObject `json:"object"`
	Message string       `json:"message"`
	// Leaders are the Leases that it touches, each as NAMESPACE/NAME.
	Leaders []string `json:"leaders"`
	// Fix has the same kind as the hazard.
	Fix Fix `json:"fix"`
}

// HazardObject is the cause of a hazard. The fields after its name are set only for a webhook.
type HazardObject struct {
	Kind          string                        `json:"kind"`
	Name          string                        `json:"name"`
	Webhook       string                        `json:"webhook,omitempty"`
	FailurePolicy admissionv1.FailurePolicyType `json:"failurePolicy,omitempty"`
	Timeout       timers.Seconds                `json:"timeoutSeconds,omitempty"`
	// IsUncertain is set if a match condition or a selector, which was not evaluated, may keep the webhook from being called.
	IsUncertain bool `json:"uncertain,omitempty"`
}

// hazardsOf returns the hazards of the leaders that renew a real Lease, and fills in their priority levels.
func (a auditor) hazardsOf(leaders []*leader) []Hazard {
	leaders = slices.DeleteFunc(slices.Clone(leaders), func(l *leader) bool { return l.Lock != "" || (l.lease.HasRunOut && l.Verdict != Leaderless) })
	hazards := a.priorityHazards(leaders)
	for _, w := range a.Hazards.Webhooks {
		touched := slices.DeleteFunc(slices.Clone(leaders), func(l *leader) bool { return !w.Selects(l.lease.Labels, a.Hazards.NamespaceLabels[l.Namespace]) })
		if len(touched) > 0 {
			hazards = append(hazards, a.webhookHazard(w, touched))
		}
	}
	return hazards
}

func (a auditor) priorityHazards(leaders []*leader) []Hazard {
	byLevel, overridden := map[hazard.Level][]*leader{}, map[string][]*leader{}
	for _, l := range leaders {
		// Nothing says as whom a static Pod, or a program outside any Pod, calls the API server.
		if l.lease.Pod == nil || l.Workload.Kind == workload.StaticPod {
			continue
		}
		account := types.NamespacedName{Namespace: l.lease.Pod.Namespace, Name: l.lease.Pod.ServiceAccount}
		write := a.Hazards.Priorities.LevelOf(account, hazard.RenewalVerb(l.program.Election.Elector), l.Namespace)
		l.PriorityLevel = write.Name
		if name := write.OverriddenSchema; name != "" {
			overridden[name] = append(overridden[name], l)
		}
		// Many electors read the Lease before each write.
		if read := a.Hazards.Priorities.LevelOf(account, "get", l.Namespace); write.IsShared {
			byLevel[write] = append(byLevel[write], l)
		} else if read.IsShared {
			byLevel[read] = append(byLevel[read], l)
		}
	}
	hazards := []Hazard{}
	byFixAndName := func(a, b hazard.Level) int {
		return cmp.Or(cmp.Compare(a.EarlySchema, b.EarlySchema), cmp.Compare(a.Name, b.Name))
	}
	for _, level := range slices.SortedFunc(maps.Keys(byLevel), byFixAndName) {
		hazards = append(hazards, Hazard{
			Kind: SharedPriorityLevel, Object: HazardObject{Kind: "PriorityLevelConfiguration", Name: level.Name}, Leaders: namesOf(byLevel[level]),
			Message: fmt.Sprintf("the priority level %s makes the renewals of %s wait behind other requests", level.Name, terminal.Count(len(byLevel[level]), "leader")),
			Fix:     priorityFix(level),
		})
	}
	for _, name := range slices.Sorted(maps.Keys(overridden)) {
		hazards = append(hazards, Hazard{
			Kind: OverriddenFlowSchema, Object: HazardObject{Kind: "FlowSchema", Name: name}, Leaders: namesOf(overridden[name]),
			Message: fmt.Sprintf("your FlowSchema %s does not get the renewals of %s, since lease-priority matches them first", name, terminal.Count(len(overridden[name]), "leader")),
			Fix: Fix{Kind: FixKind(OverriddenFlowSchema), Message: fmt.Sprintf(
				"to keep your own level for them, lower the matchingPrecedence of %s below %d; otherwise remove its rule for Leases", name, hazard.OwnPrecedence)},
		})
	}
	return hazards
}

func priorityFix(level hazard.Level) Fix {
	fix := Fix{Kind: FixKind(SharedPriorityLevel), Message: "install deploy/components/lease-priority, or set leasePriority.enabled in the chart"}
	if level.EarlySchema != "" {
		fix.Message = fmt.Sprintf("raise the matchingPrecedence of the FlowSchema %s above %d, so that lease-priority comes first; if you have not yet, %s",
			level.EarlySchema, hazard.OwnPrecedence, fix.Message)
	}
	return fix
}

func (a auditor) webhookHazard(w hazard.Webhook, touched []*leader) Hazard {
	h := Hazard{
		Kind: WebhookOnLeases, Leaders: namesOf(touched), Fix: a.webhookFix(w),
		Object: HazardObject{Kind: w.Kind, Name: w.Configuration, Webhook: w.Name, FailurePolicy: w.FailurePolicy, Timeout: timers.Seconds(w.Timeout)},
	}
	// Where the renew deadline is not known, the lease is its upper bound. A released Lease no longer records its duration.
	deadline := "is not known"
	if held := slices.DeleteFunc(touched, func(l *leader) bool { return l.Holder == "" }); len(held) > 0 {
		shortest := slices.MinFunc(held, func(a, b *leader) int {
			return cmp.Compare(cmp.Or(a.timers.Renew, a.timers.Lease), cmp.Or(b.timers.Renew, b.timers.Lease))
		}).timers
		deadline = "is " + timers.Format(shortest.Renew)
		if shortest.Renew == 0 {
			deadline = "is under " + timers.Format(shortest.Lease)
		}
	}
	h.Message = fmt.Sprintf("the webhook %s of %s %s (failurePolicy %s, timeout %s) intercepts the renewals of %s, whose shortest renew deadline %s",
		w.Name, w.Kind, w.Configuration, w.FailurePolicy, h.Object.Timeout, terminal.Count(len(h.Leaders), "leader"), deadline)
	if w.HasOtherConditions {
		h.Object.IsUncertain = true
		h.Message += "; its match conditions were not evaluated"
	}
	if w.SelectsNamespaces() && a.Forbidden[snapshot.NamespaceLabels] != nil {
		h.Object.IsUncertain = true
		h.Message += "; its namespaceSelector was not evaluated"
	}
	return h
}

func (a auditor) webhookFix(w hazard.Webhook) Fix {
	condition := admissionv1.MatchCondition{Name: "exempt-leases", Expression: hazard.ExemptLeases}
	fix := Fix{
		Kind: FixKind(WebhookOnLeases), Message: "unless the webhook must check Leases, give it this condition, wherever its configuration is kept",
		Lines: []string{"matchConditions:", "  - name: " + condition.Name, "    expression: '" + condition.Expression + "'"},
	}
	if terminal.IsShellWord(w.Configuration) && terminal.IsShellWord(w.Name) {
		// A strategic merge patch adds the condition to any that the webhook has. Strings can always be encoded.
		conditions, _ := json.Marshal([]admissionv1.MatchCondition{condition})
		patch := fmt.Sprintf(`{"webhooks":[{"name":%q,"matchConditions":%s}]}`, w.Name, strings.ReplaceAll(string(conditions), `\u0026`, "&"))
		fix.Commands = []string{a.Kubectl(fmt.Sprintf("patch %s %s -p '%s'", strings.ToLower(w.Kind), w.Configuration, patch))}
	}
	return fix
}

func namesOf(leaders []*leader) (names []string) {
	for _, l := range leaders {
		names = append(names, l.Namespace+"/"+l.Name)
	}
	slices.Sort(names)
	return names
}
