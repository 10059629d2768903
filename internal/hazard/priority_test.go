package hazard

import (
	"testing"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

type (
	subject  = flowcontrolv1.Subject
	resource = flowcontrolv1.ResourcePolicyRule
	schemas  = []flowcontrolv1.FlowSchema
)

func user(name string) subject  { return subject{User: &flowcontrolv1.UserSubject{Name: name}} }
func group(name string) subject { return subject{Group: &flowcontrolv1.GroupSubject{Name: name}} }

func account(namespace, name string) subject {
	return subject{ServiceAccount: &flowcontrolv1.ServiceAccountSubject{Namespace: namespace, Name: name}}
}

func rule(verb, apiGroup, namespace string, resources ...string) resource {
	return resource{Verbs: []string{verb}, APIGroups: []string{apiGroup}, Namespaces: []string{namespace}, Resources: resources}
}

var (
	everyone   = group("*")
	everything = rule("*", "*", "*", "*")
	onlyLeases = rule("*", "coordination.k8s.io", "*", "leases")
)

func schema(name string, precedence int32, level string, who subject, what resource) flowcontrolv1.FlowSchema {
	return flowcontrolv1.FlowSchema{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: flowcontrolv1.FlowSchemaSpec{
		MatchingPrecedence: precedence, PriorityLevelConfiguration: flowcontrolv1.PriorityLevelConfigurationReference{Name: level},
		Rules: []flowcontrolv1.PolicyRulesWithSubjects{{Subjects: []subject{who}, ResourceRules: []resource{what}}},
	}}
}

// levelUnder returns the level of a renewal by team/robot of a Lease in the namespace locks.
func levelUnder(all schemas) Level {
	levels := []flowcontrolv1.PriorityLevelConfiguration{
		{ObjectMeta: metav1.ObjectMeta{Name: "one"}}, {ObjectMeta: metav1.ObjectMeta{Name: "two"}},
		{ObjectMeta: metav1.ObjectMeta{Name: "exempt"}, Spec: flowcontrolv1.PriorityLevelConfigurationSpec{Type: flowcontrolv1.PriorityLevelEnablementExempt}},
	}
	return NewPriorities(all, levels).LevelOf(types.NamespacedName{Namespace: "team", Name: "robot"}, "update", "locks")
}

func TestWhichRequestsASchemaMatches(t *testing.T) {
	for name, tc := range map[string]struct {
		who     subject
		what    resource
		matches bool
	}{
		"the ServiceAccount":                     {account("team", "robot"), everything, true},
		"every ServiceAccount of its namespace":  {account("team", "*"), everything, true},
		"another ServiceAccount":                 {account("team", "other"), everything, false},
		"its name in the Lease's namespace":      {account("locks", "robot"), everything, false},
		"a namespace takes no wildcard":          {account("*", "*"), everything, false},
		"its user":                               {user("system:serviceaccount:team:robot"), everything, true},
		"every user":                             {user("*"), everything, true},
		"a wildcard is no part of a user's name": {user("system:serviceaccount:team:*"), everything, false},
		"everyone who is authenticated":          {group("system:authenticated"), everything, true},
		"all ServiceAccounts":                    {group("system:serviceaccounts"), everything, true},
		"the group of its namespace":             {group("system:serviceaccounts:team"), everything, true},
		"the group of the Lease's namespace":     {group("system:serviceaccounts:locks"), everything, false},
		"the very request":                       {everyone, rule("update", "coordination.k8s.io", "locks", "leases"), true},
		"another verb":                           {everyone, rule("patch", "*", "*", "*"), false},
		"another API group":                      {everyone, rule("*", "", "*", "*"), false},
		"another resource":                       {everyone, rule("*", "*", "*", "configmaps"), false},
		"the namespace of the ServiceAccount":    {everyone, rule("*", "*", "team", "*"), false},
	} {
		if got := levelUnder(schemas{schema("a", 1000, "one", tc.who, tc.what)}); (got.Name == "one") != tc.matches {
			t.Errorf("%s: got %+v, want a match to be %t", name, got, tc.matches)
		}
	}
}

func TestTheLevelOfARenewal(t *testing.T) {
	health := schema("health", 2, "one", everyone, onlyLeases)
	health.Spec.Rules[0] = flowcontrolv1.PolicyRulesWithSubjects{Subjects: []subject{everyone}, NonResourceRules: []flowcontrolv1.NonResourcePolicyRule{{}}}
	elections := schema("elections", 1000, "one", everyone, onlyLeases)
	ours := schema("ours", OwnPrecedence, "one", everyone, onlyLeases)
	ours.Labels = map[string]string{"app.kubernetes.io/name": "leasetune"}
	inOurs := func(overridden string) Level {
		return Level{Name: "one", EarlySchema: "ours", OverriddenSchema: overridden}
	}
	for name, tc := range map[string]struct {
		schemas schemas
		want    Level
	}{
		"no schema":             {},
		"only Leases":           {schemas{elections}, Level{Name: "one"}},
		"every resource":        {schemas{schema("a", 1000, "one", everyone, everything)}, Level{Name: "one", IsShared: true}},
		"a level with no queue": {schemas{schema("a", 1000, "exempt", everyone, everything)}, Level{Name: "exempt"}},
		"the lower precedence comes first": {
			schemas{elections, schema("z", 999, "two", everyone, onlyLeases)}, Level{Name: "two"},
		},
		"the name decides between equals":                            {schemas{elections, schema("a", 1000, "two", everyone, onlyLeases)}, Level{Name: "two"}},
		"a schema whose level does not exist":                        {schemas{elections, schema("a", 1, "gone", everyone, everything)}, Level{Name: "one"}},
		"other users' requests share the level":                      {schemas{elections, schema("a", 2000, "one", user("bob"), everything)}, Level{Name: "one", IsShared: true}},
		"requests for a URL share the level":                         {schemas{elections, health}, Level{Name: "one", IsShared: true}},
		"older locks count as elections":                             {schemas{schema("a", 1000, "one", everyone, rule("update", "*", "*", "leases", "configmaps", "endpoints"))}, Level{Name: "one"}},
		"lists of ConfigMaps do not":                                 {schemas{elections, schema("a", 2000, "one", everyone, rule("list", "*", "*", "configmaps"))}, Level{Name: "one", IsShared: true}},
		"a schema that may come before ours":                         {schemas{schema("early", OwnPrecedence, "one", everyone, onlyLeases)}, Level{Name: "one", EarlySchema: "early"}},
		"ours overrides a schema for Leases":                         {schemas{ours, schema("mine", 900, "two", everyone, onlyLeases)}, inOurs("mine")},
		"ours overrides an exemption":                                {schemas{ours, schema("mine", 900, "exempt", everyone, everything)}, inOurs("mine")},
		"ours takes renewals from a shared level, as it is meant to": {schemas{ours, schema("all", 900, "two", everyone, everything)}, inOurs("")},
		"ours does not override another user's schema":               {schemas{ours, schema("mine", 900, "two", user("bob"), onlyLeases)}, inOurs("")},
		"a schema that comes after ours":                             {schemas{schema("late", OwnPrecedence+1, "one", everyone, onlyLeases)}, Level{Name: "one"}},
	} {
		if got := levelUnder(tc.schemas); got != tc.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tc.want)
		}
	}
}
