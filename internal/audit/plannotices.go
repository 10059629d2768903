package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/timers"
)

// Notice is a sentence about a plan, and the commands that it introduces.
type Notice struct {
	Message  string
	Commands []string
}

func (p *plan) pruningObstacles() (obstacles []Notice) {
	if refusal := p.Forbidden[snapshot.Prunable]; refusal != nil && p.Policies.Stored.IsTracked() {
		return []Notice{{Message: "A tool that prunes tracks the policy. If it also tracks the Namespaces of an earlier plan, it would delete them " +
			"when this plan replaces that one, and audit could not check that: " + refusal.Error()}}
	}
	protections := slices.SortedFunc(maps.Keys(p.Prunable.Tracked), func(a, b kube.Protection) int {
		return cmp.Or(cmp.Compare(a.Pruner, b.Pruner), cmp.Compare(a.Edit, b.Edit))
	})
	for _, protection := range protections {
		names := p.Prunable.Tracked[protection]
		obstacles = append(obstacles, Notice{
			Message: fmt.Sprintf("%s tracks %s together with the policy. If an earlier plan holds those Namespaces, replacing or removing that plan "+
				"would delete them, with all their workloads. Leave that file as it is until you have protected them, and then plan again:",
				protection.Pruner, someNamespaces(names)),
			Commands: []string{p.Kubectl(fmt.Sprintf("%s namespace %s %s", protection.Verb, strings.Join(names, " "), terminal.ShellWord(protection.Edit)))},
		})
	}
	return obstacles
}

func (p *plan) pruningWarnings() []Notice {
	const danger = "The plans of an older leasetune set that label, and so hold Namespace objects. If you have such a file, never give it to kubectl delete, " +
		"which would delete those namespaces with all their workloads. If a tool that prunes applies the file, do not overwrite or remove it either. Otherwise ignore this."
	switch {
	case p.Forbidden[snapshot.Prunable] != nil:
		return []Notice{{Message: "Other namespaces may have the label " + policy.InjectLabel + ". " + danger}}
	case p.Prunable.Labelled != nil:
		return []Notice{{Message: fmt.Sprintf("The label %s is on %s. %s", policy.InjectLabel, someNamespaces(p.Prunable.Labelled), danger)}}
	}
	return nil
}

func (p *plan) ownerObstacles(form PlanForm) []Notice {
	if form != AsManifest || !p.Policies.Stored.IsFromChart {
		return nil
	}
	return []Notice{{
		Message: "Helm owns the policy, so a manifest would conflict with its next upgrade. If that Helm release no longer exists, remove the ConfigMap's annotation " +
			kube.HelmReleaseKey + ". Otherwise give the chart the values that this command prints:",
		Commands: []string{p.planCommand(AsValues)},
	}}
}

func (p *plan) ownerWarnings(form PlanForm, data map[string]string) (warnings []Notice) {
	stored := p.Policies.Stored
	if form == AsValues {
		if stored.Exists && !stored.IsFromChart {
			return []Notice{{Message: "The policy exists, and is not the chart's. For Helm to adopt it, pass --take-ownership, and to Helm 4 also --force-conflicts."}}
		}
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if manager := stored.OtherManagers[key]; manager != "" && data[key] != p.stored[key] {
			warnings = append(warnings, Notice{Message: fmt.Sprintf("The policy's %s was written by %.63q, so kubectl apply will report a conflict. "+
				"If a tool keeps the policy, copy the plan's data to where that tool reads it. Otherwise pass --force-conflicts.", key, manager)})
		}
	}
	return warnings
}

func (p *plan) reachObstacles(form PlanForm) (obstacles []Notice) {
	toLabel, leftOut := p.splitUnreached(form)
	if toLabel != nil {
		obstacles = append(obstacles, Notice{
			Message: fmt.Sprintf("The plan needs %s, where the installed webhook is not called. Either %s, or run this. Then plan again.",
				someNamespaces(toLabel), p.howToSeeAll()),
			Commands: []string{p.labelCommand(toLabel, "enabled")},
		})
	}
	if leftOut != nil {
		obstacles = append(obstacles, Notice{
			Message: fmt.Sprintf("The plan needs %s, which the webhook's namespaceSelector leaves out, as with the component without-kube-system. "+
				"Either remove that component, or run this to do without those leaders. Then plan again.", someNamespaces(leftOut)),
			Commands: []string{p.labelCommand(leftOut, "disabled")},
		})
	}
	switch {
	case obstacles != nil || !p.optsNothingIn():
	case p.Namespace != "" && p.Policies.Label(p.Namespace) == policy.Exempt:
		obstacles = append(obstacles, Notice{
			Message:  fmt.Sprintf("The plan would do nothing, since the label %s exempts the namespace %s. Remove that label, and plan again:", policy.InjectLabel, p.Namespace),
			Commands: []string{p.Kubectl(fmt.Sprintf("label namespace %s %s-", p.Namespace, policy.InjectLabel))},
		})
	case p.lacksComponent(form):
		obstacles = append(obstacles, Notice{Message: fmt.Sprintf("The plan would do nothing, since the installed webhook is called only for annotated Pods and "+
			"labelled namespaces, and there are none. Either %s, or use kubectl label namespace NAME %s=enabled. Then plan again.", p.howToSeeAll(), policy.InjectLabel)})
	}
	return obstacles
}

func (p *plan) howToSeeAll() string {
	if p.Reach.IsLabelledOnly() {
		return "replace labelled-only with " + kube.AllNamespaces
	}
	return "install " + kube.AllNamespaces
}

// harmlessObstacles keep a plan from working yet. The plan is printed all the same, since it does no harm, and may be kept for later.
func (p *plan) harmlessObstacles(form PlanForm) []Notice {
	switch refusal := p.Forbidden[snapshot.Reach]; {
	case form == AsValues:
	case refusal != nil && slices.ContainsFunc(p.leaders, p.needsItsNamespace):
		return []Notice{{Message: fmt.Sprintf("The plan does nothing without %s, and whether that is installed is not known: %v", kube.AllNamespaces, refusal)}}
	case refusal == nil && !p.Reach.IsInstalled():
		return []Notice{{
			Message:  "The plan does nothing yet, since leasetune is not installed. Install it with the component all-namespaces, or give the chart the values that this command prints:",
			Commands: []string{p.planCommand(AsValues)},
		}}
	case p.Policies.Note != "":
		return []Notice{{Message: "kubectl apply will refuse the policy, since its namespace does not exist."}}
	}
	return nil
}

// mixObstacles name each workload whose next Pod could lead beside its present Pod because of the plan. Any drain would start such a Pod.
func (p *plan) mixObstacles() (obstacles []Notice) {
	whyUnsafe := func(l *leader, policies kube.Policies) (why string) {
		for _, c := range p.Owners[*l.Workload].Inspect(l.lease.Pod.Pod, policies.For(l.Workload.Namespace)).Containers {
			why = cmp.Or(why, c.UnsafeRestart)
		}
		return why
	}
	named := map[workload.Workload]bool{}
	for _, l := range p.leaders {
		if l.Workload == nil || named[*l.Workload] {
			continue
		}
		if why := whyUnsafe(l, p.edited); why != "" && whyUnsafe(l, p.Policies) == "" {
			named[*l.Workload] = true
			obstacles = append(obstacles, Notice{Message: fmt.Sprintf("The plan would remove the timers that leasetune gave to %s %s: %s. "+
				"If you stop its replicas, annotate the workload with the profile none before they start. Then plan again.", l.Workload.Namespace, l.Workload, why)})
		}
	}
	return obstacles
}

// editWarnings say what the plan does to the stored policy that its user may not expect.
func (p *plan) editWarnings(data map[string]string) (warnings []Notice) {
	warn := func(format string, args ...any) {
		warnings = append(warnings, Notice{Message: fmt.Sprintf(format, args...)})
	}
	goal := p.edited.ClusterGoal().Survive
	if p.droppedRules != nil {
		warn("The plan removes the rules that an earlier plan generated for %s, so their programs get the goal of %s. If the earlier plan was for a longer outage, "+
			"pass that outage as --survive. To keep a rule that you have edited, first move it above the line \"# Added by leasetune\" in %s.",
			strings.Join(p.droppedRules, ", "), timers.Format(goal), policy.RulesKey)
	}
	if stored := p.Policies.ClusterGoal().Survive; p.Namespace != "" && goal < stored {
		warn("The plan lowers survive from %s to %s for every namespace, and not only for %s.", timers.Format(stored), timers.Format(goal), p.Namespace)
	}
	if data[policy.NamespacesKey] != p.data[policy.NamespacesKey] {
		warn("The plan does not set %s, so it covers only annotated Pods and labelled namespaces. To cover the rest, %s, and plan again.", policy.NamespacesKey, p.howToSeeAll())
	}
	return warnings
}

// lossWarnings name each leader that survives now, and might not after the plan and a rollout, as when it loses a generated rule.
func (p *plan) lossWarnings() (warnings []Notice) {
	after := *p
	after.Snapshot = new(*p.Snapshot)
	after.Policies = p.edited
	for _, l := range p.leaders {
		if l.Verdict != Survives || rankOf(l.VerdictWithPlan) >= rankOf(Rejoins) {
			continue
		}
		r, fix := after.remedyFor(*l.Workload, l.lease.Pod.Pod, l.program)
		if r != nil {
			fix = adviser{plan: &after, workload: *l.Workload, pod: l.lease.Pod.Pod, remedy: r}.fixByAnnotation()
		}
		notice := Notice{Message: fmt.Sprintf("After the plan and a rollout, %s %s would no longer survive", l.Workload.Namespace, l.Workload)}
		if fix != nil {
			notice.Message, notice.Commands = notice.Message+": "+fix.Message, fix.Commands
		}
		warnings = append(warnings, notice)
	}
	return warnings
}

// someNamespaces names the first few namespaces, for use in a sentence.
func someNamespaces(names []string) string {
	const maxNamed = 5
	switch {
	case len(names) == 1:
		return "the namespace " + names[0]
	case len(names) > maxNamed:
		return fmt.Sprintf("the namespaces %s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	}
	return "the namespaces " + strings.Join(names, ", ")
}
