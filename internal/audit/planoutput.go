package audit

import (
	"maps"
	"slices"

	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/leasetune/leasetune/policy"
)

// PlanForm is a way to write the plan down.
type PlanForm string

// The forms, by the names that -o takes.
const (
	// AsManifest is the ConfigMap of the cluster's policy, for kubectl apply --server-side.
	AsManifest PlanForm = "plan"
	// AsValues is the chart's value policy.
	AsValues PlanForm = "values"
)

// Plan is the plan in one form, with what its user must know.
type Plan struct {
	// Text is YAML. It is empty if applying the plan could do harm, or would leave the policy at odds with the installation.
	Text string
	// Obstacles say why the plan would not work, and Warnings what else to take care of.
	Obstacles, Warnings []Notice
}

// Plan writes down the report's plan. The snapshot must have been taken for a plan.
func (r *Report) Plan(form PlanForm) (_ Plan, err error) {
	p := r.plan
	if p.err != nil {
		return Plan{}, p.err
	}
	written := Plan{
		Obstacles: slices.Concat(p.pruningObstacles(), p.ownerObstacles(form), p.reachObstacles(form), p.mixObstacles()),
		Warnings:  p.pruningWarnings(),
	}
	if written.Obstacles != nil {
		return written, nil
	}
	data := p.dataIn(form)
	written.Obstacles = p.harmlessObstacles(form)
	written.Warnings = slices.Concat(written.Warnings, p.ownerWarnings(form, data), p.editWarnings(data), p.lossWarnings())
	written.Text, err = p.encode(form, data)
	return written, err
}

// lacksComponent reports whether the installed webhook would not act on the key namespaces, once the plan is applied in a form.
// The chart turns the component on by itself, but not beside labelled-only.
func (p *plan) lacksComponent(form PlanForm) bool {
	return p.Reach.IsInstalled() && !p.Reach.HasAllNamespaces() && (form == AsManifest || p.Reach.IsLabelledOnly())
}

// dataIn returns the data to print in a form. Without the component all-namespaces the key namespaces has no effect, so the key
// stays as it is stored.
func (p *plan) dataIn(form PlanForm) map[string]string {
	data := maps.Clone(p.data)
	if p.lacksComponent(form) {
		delete(data, policy.NamespacesKey)
		if stored, hasKey := p.stored[policy.NamespacesKey]; hasKey {
			data[policy.NamespacesKey] = stored
		}
	}
	return data
}

func (p *plan) encode(form PlanForm, data map[string]string) (string, error) {
	if form == AsManifest {
		stored := p.Policies.Stored
		text, err := yaml.Marshal(applycorev1.ConfigMap(policy.ConfigMapName, p.PolicyNamespace).WithLabels(stored.Labels).WithAnnotations(stored.Annotations).WithData(data))
		return string(text), err
	}
	// Helm merges new values into the earlier ones, and null is how a key is removed.
	values := map[string]*string{}
	for key := range p.stored {
		values[key] = nil
	}
	if _, hadRules := values[policy.RulesKey]; hadRules {
		// helm upgrade --reuse-values ignores null. A profile that stays does no harm, but a rule would outrank the goal.
		values[policy.RulesKey] = new("")
	}
	for key, value := range data {
		values[key] = &value
	}
	text, err := yaml.Marshal(map[string]map[string]*string{"policy": values})
	return string(text), err
}
