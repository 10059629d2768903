package policy

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/yamllist"
)

// ruleEntry is a rule as it is written. docs/policy.md is its manual. The Unknown field of each type below collects
// misspelt fields.
type ruleEntry struct {
	Programs   []string             `yaml:"programs"`
	Namespaces []string             `yaml:"namespaces"`
	Selector   *selectorEntry       `yaml:"selector"`
	NodePools  []string             `yaml:"nodePools"`
	Profile    string               `yaml:"profile"`
	Unknown    map[string]yaml.Node `yaml:",inline"`
}

type selectorEntry struct {
	MatchLabels      map[string]string    `yaml:"matchLabels"`
	MatchExpressions []expressionEntry    `yaml:"matchExpressions"`
	Unknown          map[string]yaml.Node `yaml:",inline"`
}

type expressionEntry struct {
	Key      string                       `yaml:"key"`
	Operator metav1.LabelSelectorOperator `yaml:"operator"`
	Values   []string                     `yaml:"values"`
	Unknown  map[string]yaml.Node         `yaml:",inline"`
}

var (
	ruleFields = []string{"programs", "namespaces", "selector", "nodePools", "profile"}
	operators  = []string{"In", "NotIn", "Exists", "DoesNotExist"}
	ruleShapes = yamllist.Shapes{
		reflect.TypeFor[ruleEntry]():         "a rule, such as {programs: [kube-vip], profile: none}",
		reflect.TypeFor[selectorEntry]():     "a label selector, such as {matchLabels: {tier: edge}}",
		reflect.TypeFor[map[string]string](): "a mapping, such as {tier: edge}",
		reflect.TypeFor[[]expressionEntry](): "a list, such as [{key: tier, operator: Exists}]",
		reflect.TypeFor[expressionEntry]():   "a mapping, such as {key: tier, operator: Exists}",
		reflect.TypeFor[[]string]():          "a list, such as [one, two]",
	}
	namePattern     = regexp.MustCompile(`^[a-z0-9*-]{1,63}$`)
	nodePoolPattern = regexp.MustCompile(`^[a-z0-9*.-]{1,63}$`)
)

// ruleReader checks one rule, and collects every problem.
type ruleReader struct {
	yamllist.Problems
	// programs maps each name that a rule may use to the program that it stands for.
	programs map[string]string
	profiles []string
}

// readRules parses rules.yaml into the policy. Rules refer to dialects and profiles, so both must be read first.
func (p *Policy) readRules(file string) {
	rules, problems := parseRules(file, p.dialects.ProgramNames(), View{Cluster: p}.profileNames())
	for _, problem := range problems {
		p.clusterProblems = append(p.clusterProblems, RulesKey+" "+problem)
	}
	if problems == nil {
		p.rules = rules
	} else {
		p.rulesProblem = RulesKey + " " + problems[0]
	}
}

// parseRules returns the rules of a file, which must not be used if there are problems.
func parseRules(file string, programs map[string]string, profiles []string) (rules []rule, problems []string) {
	nodes, problem := yamllist.Items(file, `start each rule with "- "`)
	if problem != "" {
		return nil, []string{problem}
	}
	for i, node := range nodes {
		var e ruleEntry
		if err := node.Decode(&e); err != nil {
			problems = append(problems, yamllist.Describe(err, ruleShapes)...)
			continue
		}
		r := ruleReader{programs: programs, profiles: profiles}
		r.AddUnknown("", e.Unknown, ruleFields...)
		r.refuseEmpty(node)
		rules = append(rules, rule{
			programs:   r.readPrograms(e.Programs),
			namespaces: r.readNamespaces(e.Namespaces),
			selector:   r.readSelector(e.Selector),
			nodePools:  r.readNodePools(e),
			profile:    r.readProfile(e.Profile),
		})
		for _, problem := range r.Problems {
			problems = append(problems, fmt.Sprintf("line %d, rule %d: %s", node.Line, i+1, problem))
		}
	}
	return rules, problems
}

// refuseEmpty catches a field that a template has left empty, which would otherwise widen the rule to every Pod.
func (r *ruleReader) refuseEmpty(node *yaml.Node) {
	var fields struct {
		Programs, Namespaces, Selector yaml.Node
		NodePools                      yaml.Node `yaml:"nodePools"`
	}
	// parseRules has decoded this node already, so decoding cannot fail.
	_ = node.Decode(&fields)
	var selector map[string]yaml.Node
	_ = fields.Selector.Decode(&selector)
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if selector[key].Tag == "!!null" {
			r.Addf("selector: %s is empty; give it a value, or remove the rule", text.Quote(key))
		}
	}
	for i, value := range []yaml.Node{fields.Programs, fields.Namespaces, fields.Selector, fields.NodePools} {
		var items []string
		if !value.IsZero() && value.Decode(&items) == nil && len(items) == 0 {
			r.Addf("%s is empty; give it a value, or remove the rule", ruleFields[i])
		}
	}
}

func (r *ruleReader) readPrograms(written []string) (patterns []string) {
	for _, name := range written {
		program, isKnown := r.programs[name]
		switch {
		case isKnown:
			patterns = append(patterns, program)
		case namePattern.MatchString(name) && text.MatchesAny([]string{name}, slices.Collect(maps.Values(r.programs))...):
			patterns = append(patterns, name)
		default:
			r.Addf("no program is named %s; %s", text.Quote(name), r.adviseProgram(strings.Trim(name, "*")))
		}
	}
	return patterns
}

// adviseProgram prefers a pattern where a name is that of a family of programs, such as kyverno.
func (r *ruleReader) adviseProgram(name string) string {
	programs := slices.Compact(slices.Sorted(maps.Values(r.programs)))
	family := slices.DeleteFunc(programs, func(program string) bool { return !strings.HasPrefix(program, name+"-") })
	if len(family) > 1 {
		return "write " + text.Quote(name+"-*")
	}
	if nearest, ok := text.Nearest(name, slices.Sorted(maps.Keys(r.programs))); ok {
		return "write " + text.Quote(nearest)
	}
	return "see leasetune dialects, or describe it in " + dialectsKey
}

func (r *ruleReader) readNamespaces(written []string) []string {
	for _, name := range written {
		if !namePattern.MatchString(name) {
			r.Addf("namespaces holds %s; write the name of a namespace, with * for any text", text.Quote(name))
		}
	}
	return written
}

func (r *ruleReader) readNodePools(e ruleEntry) []string {
	if e.NodePools != nil && (e.Programs != nil || e.Namespaces != nil || e.Selector != nil) {
		r.Addf("a rule is for node pools or for Pods, and never for both; move nodePools into a rule of its own")
	}
	for _, name := range e.NodePools {
		if !nodePoolPattern.MatchString(name) {
			r.Addf("nodePools holds %s; write the name of a NodePool, with * for any text", text.Quote(name))
		}
	}
	return e.NodePools
}

func (r *ruleReader) readSelector(e *selectorEntry) labels.Selector {
	if e == nil {
		return nil
	}
	before := len(r.Problems)
	r.AddUnknown("selector: ", e.Unknown, "matchLabels", "matchExpressions")
	written := &metav1.LabelSelector{MatchLabels: e.MatchLabels}
	for _, x := range e.MatchExpressions {
		r.AddUnknown("matchExpressions: ", x.Unknown, "key", "operator", "values")
		yamllist.CheckChoice(&r.Problems, "operator", string(x.Operator), operators)
		written.MatchExpressions = append(written.MatchExpressions, metav1.LabelSelectorRequirement{Key: x.Key, Operator: x.Operator, Values: x.Values})
	}
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil && len(r.Problems) == before {
		r.Addf("selector is not valid (%.200q); write it as in a Deployment", err.Error())
	}
	return selector
}

func (r *ruleReader) readProfile(name string) string {
	switch {
	case name == "":
		r.Addf("it has no profile; write one, or none to leave its Pods alone")
	case !slices.Contains(r.profiles, name):
		r.Addf("no profile is named %s; add it to this policy, or %s", text.Quote(name), text.Advise(name, r.profiles))
	}
	return name
}
