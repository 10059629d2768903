package audit

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
	"github.com/leasetune/leasetune/policy/internal/cluster/snapshot"
	"github.com/leasetune/leasetune/policy/internal/cluster/workload"
)

// plan is an edit of the cluster's policy and of the namespaces' labels, after which a rollout gives leaders their remedies.
//
// It is found by trial. A draft tries to grant every remedy, and the planner that admission uses says what each leader
// would get. A remedy that does not come about is given up, and so is a namespace in which any workload would do worse.
type plan struct {
	auditor
	leaders []*leader
	// remedies has the remedy of each workload, and granted has those that the plan brings about.
	remedies, granted map[Workload]*remedy
	// spared maps each namespace that was given up to the workload that would have done worse.
	spared map[string]Workload
	// edited are the policies once the plan is applied.
	edited kube.Policies
	// err says why there is no plan. Nothing is granted then.
	err error
}

var errInvalidDraft = errors.New("with the plan's rules the policy would be invalid")

func (a auditor) planFor(leaders []*leader, remedies map[Workload]*remedy) *plan {
	p := &plan{auditor: a, leaders: leaders, remedies: remedies, granted: maps.Clone(remedies), spared: map[string]Workload{}, err: a.whyNoPlan()}
	for p.err == nil {
		p.edited = p.draft()
		if problems := p.edited.For(p.PolicyNamespace).Policies.Cluster.SomeProblems(1); len(problems) > 0 {
			p.err = fmt.Errorf("%w: %s", errInvalidDraft, problems[0])
		} else if !p.giveUpWhatFails() {
			return p
		}
	}
	p.granted, p.edited = nil, a.Policies
	return p
}

func (a auditor) whyNoPlan() error {
	if err := errors.Join(a.Forbidden[snapshot.Policies], a.Forbidden[snapshot.Pods]); err != nil {
		return fmt.Errorf("a plan must see the policies, the namespaces and the Pods: %w", err)
	}
	if stored := a.Policies.For(a.PolicyNamespace).Policies.Cluster; stored != nil {
		if problems := stored.SomeProblems(1); len(problems) > 0 {
			return fmt.Errorf("a plan keeps what the policy says, and %s is invalid: %s", stored.Source(), problems[0])
		}
	}
	return nil
}

// draft returns the policies with the labels, the profiles and the rules that the granted remedies ask for.
func (p *plan) draft() kube.Policies {
	data := map[string]string{}
	if stored := p.Policies.For(p.PolicyNamespace).Policies.Cluster; stored != nil {
		data = stored.Data()
	}
	labels := map[string]bool{}
	var rules planRules
	for w, r := range p.granted {
		if r.kind != FixRestart && !p.Policies.For(w.Namespace).OptedIn && !kube.DeclinesLabel(p.Policies, w.Namespace) {
			labels[w.Namespace] = true
		}
		if r.kind == FixLongerProfile {
			rules.add(r.profile, r.goal.MaxFailover(), w.Namespace, r.program)
			if _, skip := p.Policies.For(p.PolicyNamespace).Policies.Resolve(r.profile); skip != nil {
				maps.Copy(data, policy.GoalData(r.profile, r.goal))
			}
		}
	}
	for w, n := range p.neighborsIn(labels) {
		for _, program := range p.disturbedByLabel(w, n) {
			rules.add(policy.NoProfile, math.MaxInt64, w.Namespace, program)
		}
	}
	rules.insertInto(data)
	return kube.Edited(p.Policies, data, slices.Collect(maps.Keys(labels)))
}

// giveUpWhatFails checks the draft, and reports whether it gave anything up. A namespace is judged only once each
// remedy that is left comes about, since the draft may have labelled it for one that does not.
func (p *plan) giveUpWhatFails() bool {
	before := len(p.granted)
	for _, l := range p.leaders {
		if l.remedy == nil {
			continue
		}
		if after, isChanged := p.timersAfterRollout(l, l.remedy.program, p.edited); !isChanged || !p.isAsLongAsItsProbeAllows(l.remedy.program, after) {
			delete(p.granted, *l.Workload)
		}
	}
	if len(p.granted) < before {
		return true
	}
	spare := func(w Workload) {
		if first, isSpared := p.spared[w.Namespace]; !isSpared || workload.Compare(w, first) < 0 {
			p.spared[w.Namespace] = w
		}
	}
	for _, l := range p.leaders {
		if rankOf(p.verdictAfterRollout(l, p.edited)) < rankOf(p.verdictAfterRollout(l, p.Policies)) {
			spare(*l.Workload)
		}
	}
	edits := map[string]bool{}
	for w, r := range p.granted {
		edits[w.Namespace] = edits[w.Namespace] || r.kind != FixRestart
	}
	for w, n := range p.neighborsIn(edits) {
		if p.isShortened(w, n, p.edited) && !p.isShortened(w, n, p.Policies) {
			spare(w)
		}
	}
	maps.DeleteFunc(p.granted, func(w Workload, r *remedy) bool {
		_, isSpared := p.spared[w.Namespace]
		return isSpared && r.kind != FixRestart
	})
	return len(p.granted) < before
}

// commands returns what carries the plan out. It is nil if the plan helps no leader.
func (p *plan) commands() (commands []string) {
	var editsAnything bool
	var evict string
	for w, r := range p.granted {
		editsAnything = editsAnything || r.kind != FixRestart
		if p.needsEviction(w) {
			evict = "--evict"
		}
	}
	if editsAnything {
		commands = append(commands, p.applyPlanCommand())
	}
	if len(p.granted) > 0 {
		commands = append(commands, p.leasetune("rollout", p.Namespace, evict))
	}
	return commands
}

// Plan returns the cluster's policy and the labelled namespaces as YAML, for kubectl apply --server-side. The warnings
// say what may stand in the way of applying it. The report must come from a Cluster or a Status.
func (r *Report) Plan() (manifests string, warnings []string, err error) {
	p := r.plan
	if p.err != nil {
		return "", nil, p.err
	}
	// A namespace that is labelled already stays in the plan, or else a tool that prunes would delete it.
	namespaces := slices.DeleteFunc(p.edited.Labelled(), func(name string) bool { return p.Namespace != "" && name != p.Namespace })
	rulesOf := func(policies kube.Policies) string {
		if cluster := policies.For(p.PolicyNamespace).Policies.Cluster; cluster != nil {
			return cluster.Data()[policy.RulesKey]
		}
		return ""
	}
	const anyway = " It still labels the namespaces, so run no rollout until the policy is in place."
	switch manager := kube.OtherManagerOfRules(p.Policies); {
	case rulesOf(p.edited) == rulesOf(p.Policies):
	case manager != "":
		warnings = append(warnings, fmt.Sprintf("The policy's %s was written by %.63q, so kubectl apply will report a conflict.%s "+
			"If a tool keeps the policy, copy the plan's data there first. Otherwise pass --force-conflicts.", policy.RulesKey, manager, anyway))
	case p.Policies.Note != "":
		warnings = append(warnings, "kubectl apply will refuse the policy, since its namespace does not exist."+anyway)
	}
	manifests, err = kube.Manifests(p.edited, namespaces)
	return manifests, warnings, err
}
