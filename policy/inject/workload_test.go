package inject

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
)

func TestPlanWorkload(t *testing.T) {
	const fast = `{"leasetune.io/profile":"fast"}`
	big := strings.Repeat("x", 256<<10-10)
	for _, tc := range []struct {
		name                string
		own, template, want annotations
		deleting            bool
		warning             string
	}{
		{name: "only leasetune's annotations are inherited, as sorted and compact JSON",
			own:  annotations{RevisionKey: "7", ProfileKey: "fast", containersKey: "attacher", statusKey: "x", "team": "a"},
			want: annotations{inheritedKey: `{"leasetune.io/containers":"attacher","leasetune.io/profile":"fast","leasetune.io/revision":"7"}`}},
		{name: "an annotation has changed",
			own: annotations{ProfileKey: "fast"}, template: annotations{inheritedKey: "?", "a": "b"}, want: annotations{inheritedKey: fast, "a": "b"}},
		{name: "the annotations were removed", template: annotations{inheritedKey: fast, "a": "b"}, want: annotations{"a": "b"}},
		{name: "an annotation on the template only", template: annotations{ProfileKey: "fast"}, want: annotations{ProfileKey: "fast"}},
		{name: "a revision alone", own: annotations{RevisionKey: "7"}, want: annotations{inheritedKey: `{"leasetune.io/revision":"7"}`}},
		{name: "a workload that is being deleted", deleting: true, own: annotations{ProfileKey: "fasst"}},
		{name: "an unknown profile on the workload", own: annotations{ProfileKey: "fasst"}, want: annotations{inheritedKey: `{"leasetune.io/profile":"fasst"}`},
			warning: `no timers are set (UnknownProfile): no profile is named "fasst"; add it to the leasetune-policy ConfigMap, or write "fast"`},
		{name: "an empty profile on the template", template: annotations{ProfileKey: ""}, want: annotations{ProfileKey: ""},
			warning: "no timers are set (InvalidAnnotation): leasetune.io/profile is empty; write a profile's name, such as default, or none to opt out"},
		{name: "the template overrides the workload",
			own: annotations{ProfileKey: "fast"}, template: annotations{ProfileKey: "none"}, want: annotations{ProfileKey: "none", inheritedKey: fast},
			warning: `the Pod template's leasetune.io/profile "none" wins over the workload's; remove one of them`},
		{name: "no profile", own: annotations{containersKey: "attacher"}, want: annotations{inheritedKey: `{"leasetune.io/containers":"attacher"}`},
			warning: "this workload has no leasetune.io/profile; add it, unless the policy or a label opts its namespace in"},
		{name: "a misspelt annotation", own: annotations{"leasetune.io/profle": "fast"},
			warning: `the annotation "leasetune.io/profle" means nothing to leasetune; write "leasetune.io/profile"`},
		{name: "the template's annotations are at their size limit",
			own: annotations{ProfileKey: "fast"}, template: annotations{"big": big}, want: annotations{"big": big},
			warning: "the Pods do not inherit this workload's annotations, since those of its template would exceed 256 KiB; shorten them"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Annotations: tc.own}}
			d.Spec.Template.Annotations = tc.template
			d.Spec.Template.Spec.Containers = containers{attacher}
			if tc.deleting {
				d.DeletionTimestamp = new(metav1.Unix(1, 0))
			}
			want := d.DeepCopy()
			want.Spec.Template.Annotations = tc.want

			plan := PlanWorkload(Owner{Meta: &d.ObjectMeta, Template: &d.Spec.Template}, policy.View{})
			got := apply(t, d, plan)
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if got := strings.Join(plan.Warnings, "\n"); got != tc.warning {
				t.Errorf("warnings:\ngot  %s\nwant %s", got, tc.warning)
			}
			if again := PlanWorkload(Owner{Meta: &got.ObjectMeta, Template: &got.Spec.Template}, policy.View{}).Patch; again != nil {
				t.Errorf("a second pass gives %v", again)
			}
		})
	}
}
