package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/timers"
)

// form returns the form in which the plan can be applied to this cluster.
func (p *plan) form() PlanForm {
	if p.Policies.Stored.IsFromChart {
		return AsValues
	}
	return AsManifest
}

// planCommand returns the command that prints the plan for the same namespaces and the same outage.
func (a auditor) planCommand(form PlanForm) string {
	var flags string
	// A plan for a dark path raises the cluster's goal, which the next audit would otherwise take as its outage.
	if a.outage.Length != a.Policies.ClusterGoal().Survive || a.outage.Hangs {
		flags += " --survive " + timers.Format(a.outage.Length)
	}
	if a.outage.Hangs {
		flags += " --hanging"
	}
	return a.Leasetune("audit", a.Namespace, flags+" -o "+string(form))
}

func (a auditor) labelCommand(namespaces []string, value string) string {
	return a.Kubectl(fmt.Sprintf("label namespace %s --overwrite %s=%s", strings.Join(namespaces, " "), policy.InjectLabel, value))
}

// applyCommands returns the commands that store the plan. Before them comes a label for the namespaces that need one.
func (p *plan) applyCommands() (commands []string) {
	if toLabel, _ := p.splitUnreached(p.form()); toLabel != nil {
		commands = append(commands, p.labelCommand(toLabel, "enabled"))
	}
	if p.form() == AsValues {
		return append(commands, p.planCommand(AsValues))
	}
	return append(commands, p.planCommand(AsManifest)+" | "+p.Kubectl("apply --server-side -f -"))
}

// steps returns the commands that carry the plan out, and the sentences that introduce them, up to their colon. There are none if the
// plan helps no leader.
func (p *plan) steps() (introduction string, commands []string) {
	helped := slices.DeleteFunc(slices.Clone(p.leaders), func(l *leader) bool { return !p.grants(l) })
	if len(helped) == 0 {
		return "", nil
	}
	var evict string
	if slices.ContainsFunc(helped, func(l *leader) bool { return p.NeedsEviction(*l.Workload) }) {
		evict = "--evict"
	}
	rollout := p.Leasetune("rollout", p.Namespace, evict)
	isEdited := slices.ContainsFunc(helped, func(l *leader) bool { return !p.isRemediedIn(l, p.Policies.For(l.Workload.Namespace)) })
	if !isEdited && p.unreached == nil && p.Reach.IsInstalled() {
		return "Run this", []string{rollout}
	}
	return p.introduction(), append(p.applyCommands(), rollout)
}

func (p *plan) introduction() string {
	var sentences []string
	toLabel, leftOut := p.splitUnreached(p.form())
	if p.droppedRules != nil {
		sentences = append(sentences, fmt.Sprintf("The plan replaces the rules of an earlier plan with a goal of %s. If the earlier plan was for a longer outage, "+
			"first audit again with that outage as --survive.", timers.Format(p.edited.ClusterGoal().Survive)))
	}
	if leftOut != nil {
		sentences = append(sentences, fmt.Sprintf("First remove the component without-kube-system, or whatever else keeps the webhook out of %s.", someNamespaces(leftOut)))
	}
	if toLabel != nil {
		sentences = append(sentences, fmt.Sprintf("No label is needed if you %s.", p.howToSeeAll()))
	}
	switch {
	case p.form() == AsValues:
		sentences = append(sentences, "Helm owns the policy, so upgrade its release with the values that audit prints, before the rollout. Run this")
	case p.Forbidden[snapshot.Reach] == nil && !p.Reach.IsInstalled():
		sentences = append(sentences, "Install leasetune with "+kube.AllNamespaces+", and then run this")
	default:
		sentences = append(sentences, "Run this")
	}
	return strings.Join(sentences, " ")
}
