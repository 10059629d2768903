package audit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/snapshot"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/inject"
)

// plan is an edit of the cluster's policy: it states the audit's outage as the goal, and opts the audited namespaces in.
// It changes no other object, so that neither applying it nor deleting it can delete anything else.
type plan struct {
	auditor
	leaders []*leader
	// remedies has what each workload needs, whether or not the plan provides it.
	remedies map[workload.Workload]*remedy
	// stored is the data of the cluster's policy, and data is the same policy once the plan has edited it.
	stored, data map[string]string
	// droppedRules has the profiles of the generated rules that the plan removes.
	droppedRules []string
	// edited are the policies once the plan is applied.
	edited kube.Policies
	// unreached has the namespaces in which a leader needs the plan, and for whose Pods the installed webhook is not called.
	unreached []string
	// err says why there is no plan.
	err error
}

var errInvalidDraft = errors.New("with the plan's keys the policy would be invalid")

func (a auditor) planFor(leaders []*leader, remedies map[workload.Workload]*remedy) *plan {
	p := &plan{auditor: a, leaders: leaders, remedies: remedies, stored: map[string]string{}, edited: a.Policies, err: a.whyNoPlan()}
	if p.err != nil {
		return p
	}
	if stored := a.Policies.Cluster(); stored != nil {
		p.stored = stored.Data()
	}
	p.data = maps.Clone(p.stored)
	p.removeGenerated()
	p.setGoal()
	p.setNamespaces()
	edited := a.Policies.WithClusterData(p.data)
	if problems := edited.Cluster().SomeProblems(1); len(problems) > 0 {
		p.err = fmt.Errorf("%w: %s", errInvalidDraft, problems[0])
		return p
	}
	p.edited = edited
	for _, l := range leaders {
		if p.isUnreached(l) {
			p.unreached = append(p.unreached, l.Workload.Namespace)
		}
	}
	if p.Namespace != "" && p.optsNothingIn() && p.Policies.Label(p.Namespace) != policy.Exempt {
		p.unreached = append(p.unreached, p.Namespace)
	}
	p.unreached = slices.Compact(slices.Sorted(slices.Values(p.unreached)))
	return p
}

func (a auditor) whyNoPlan() error {
	if err := errors.Join(a.Forbidden[snapshot.Policies], a.Forbidden[snapshot.Pods]); err != nil {
		return fmt.Errorf("a plan must see the policies, the namespaces and the Pods: %w", err)
	}
	if stored := a.Policies.Cluster(); stored != nil {
		if problems := stored.SomeProblems(1); len(problems) > 0 {
			return fmt.Errorf("a plan keeps what the policy says, and %s is invalid: %s", stored.Source(), problems[0])
		}
	}
	return nil
}

func (p *plan) setGoal() {
	survive := p.outage.Length
	if p.outage.Hangs {
		survive = election.SurviveForHanging(survive)
	}
	policy.SetSurvive(p.data, survive)
}

func (p *plan) setNamespaces() {
	switch {
	case p.Namespace == "":
		p.data[policy.NamespacesKey] = "*"
	case p.Policies.For(p.Namespace).Policies.OptIn(policy.Unlabelled) == policy.NotOptedIn:
		p.data[policy.NamespacesKey] = strings.Join(append(policy.SplitNamespaces(p.data[policy.NamespacesKey]), p.Namespace), ", ")
	}
}

// grants reports whether the plan and a rollout would give a leader all that its remedy would.
func (p *plan) grants(l *leader) bool {
	return p.err == nil && l.remedy != nil && p.isRemediedIn(l, p.edited.For(l.Workload.Namespace))
}

func (p *plan) isRemediedIn(l *leader, ns inject.Namespace) bool {
	if l.remedy == nil {
		return false
	}
	program, after, isChanged := p.afterRollout(l, l.remedy.program, ns)
	return isChanged && p.isAsLongAsItsProbeAllows(program, after)
}

// isUnreached reports whether a leader needs the installed webhook to get its timers, or to keep them, and the webhook would not
// be called for its Pod.
func (p *plan) isUnreached(l *leader) bool {
	if l.Workload == nil || !p.Reach.IsInstalled() {
		return false
	}
	namespace := p.Policies.LabelsOf(l.Workload.Namespace)
	isLeftOutOnPurpose := p.Reach.LeavesOut(namespace) && p.Policies.Label(l.Workload.Namespace) == policy.Exempt
	if p.Reach.SeesEveryPod(namespace) || isLeftOutOnPurpose {
		return false
	}
	return p.needsItsNamespace(l) || (p.grants(l) && !p.Reach.Calls(kube.AnnotatedPodWebhook, namespace))
}

// optsNothingIn reports whether the installed webhook would give timers to no Pod of the audited namespaces, now or later,
// since the webhook sees only annotated Pods, and no Pod is annotated.
func (p *plan) optsNothingIn() bool {
	audited := []string{p.Namespace}
	if p.Namespace == "" {
		audited = p.Policies.Namespaces()
	}
	isSeen := slices.ContainsFunc(audited, func(name string) bool { return p.Reach.SeesEveryPod(p.Policies.LabelsOf(name)) })
	isAnnotated := slices.ContainsFunc(slices.Collect(maps.Keys(p.AnnotatedProfiles)), func(name string) bool { return name != policy.NoProfile })
	return p.Reach.IsInstalled() && !isSeen && !isAnnotated
}

// needsItsNamespace reports whether a leader would do worse under the plan if its namespace were not opted in.
func (p *plan) needsItsNamespace(l *leader) bool {
	if l.Workload == nil {
		return false
	}
	with := p.edited.For(l.Workload.Namespace)
	without := inject.NewNamespace(with.Policies, policy.Exempt)
	return rankOf(p.verdictIn(l, with)) > rankOf(p.verdictIn(l, without)) || (p.isRemediedIn(l, with) && !p.isRemediedIn(l, without))
}

// splitUnreached divides the unreached namespaces into those that need a label once the plan is applied in a form, and those that no
// label would bring into the webhook's reach.
func (p *plan) splitUnreached(form PlanForm) (toLabel, leftOut []string) {
	for _, name := range p.unreached {
		if p.Reach.LeavesOut(p.Policies.LabelsOf(name)) {
			leftOut = append(leftOut, name)
		} else if p.lacksComponent(form) {
			toLabel = append(toLabel, name)
		}
	}
	return toLabel, leftOut
}
