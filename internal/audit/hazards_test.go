package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/leasetune/leasetune/internal/fixture"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

func catchAll(name string, namespaces *metav1.LabelSelector) runtime.Object {
	all := []string{"*"}
	return &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: name}, Webhooks: []admissionv1.MutatingWebhook{{
		Name: "all.example.com", NamespaceSelector: namespaces,
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Update}, Rule: admissionv1.Rule{APIGroups: all, APIVersions: all, Resources: all},
		}},
	}}}
}

func TestAWebhookIsAHazardThatChangesNoVerdict(t *testing.T) {
	f := fixture.Cluster{
		Apps:   []fixture.App{fixture.Tuned},
		Leases: []fixture.Lease{{Seconds: 75}, {Name: "uninstalled", Holder: "gone", RenewedAgo: time.Hour}},
		Others: []runtime.Object{catchAll("guard", nil)},
	}
	report := auditOf(t, f, 0)
	const expression = `!(request.resource.group == "coordination.k8s.io" && request.resource.resource == "leases")`
	fixture.Same(t, []Hazard{{
		Kind:   WebhookOnLeases,
		Object: HazardObject{Kind: "MutatingWebhookConfiguration", Name: "guard", Webhook: "all.example.com", FailurePolicy: admissionv1.Fail, Timeout: 10e9},
		Message: "the webhook all.example.com of MutatingWebhookConfiguration guard (failurePolicy Fail, timeout 10s) " +
			"intercepts the renewals of 1 leader, whose shortest renew deadline is 65s",
		Leaders: []string{"team/external-attacher-leader-disks"},
		Fix: Fix{
			Kind: "WebhookOnLeases", Message: "unless the webhook must check Leases, give it this condition, wherever its configuration is kept",
			Lines: []string{"matchConditions:", "  - name: exempt-leases", "    expression: '" + expression + "'"},
			Commands: []string{fmt.Sprintf(`kubectl patch mutatingwebhookconfiguration guard -p `+
				`'{"webhooks":[{"name":"all.example.com","matchConditions":[{"name":"exempt-leases","expression":%q}]}]}'`, expression)},
		},
	}}, report.Hazards)
	fixture.Same(t, true, report.IsClean())
}

func TestAClusterWithoutPriorityAndFairnessIsAuditedAllTheSame(t *testing.T) {
	c := fixture.Leading(fixture.App{}, fixture.Lease{}).Connect()
	c.Client.(*fake.Clientset).PrependReactor("list", "flowschemas", func(action clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, apierrors.NewNotFound(action.GetResource().GroupResource(), "")
	})
	report, err := auditThrough(t, c)
	if err != nil || len(report.Notes) != 1 || !strings.HasPrefix(report.Notes[0], "Whether renewals share a priority level") {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestAuditSaysWhichHazardsItCouldNotCheck(t *testing.T) {
	f := fixture.Leading(fixture.App{}, fixture.Lease{})
	f.Others = []runtime.Object{catchAll("guard", &metav1.LabelSelector{MatchLabels: stringMap{"tier": "edge"}})}
	fixture.Same(t, nil, auditOf(t, f, 0).Hazards)

	f.Forbidden = []string{"flowschemas", "validatingwebhookconfigurations", "namespaces"}
	report := auditOf(t, f, 0)
	var notes []string
	for _, note := range report.Notes[1:] {
		consequence, _, _ := strings.Cut(note, ":")
		notes = append(notes, consequence)
	}
	fixture.Same(t, []string{
		"Whether renewals share a priority level with other requests was not checked",
		"Admission webhooks that intercept Leases may be left out",
		"A webhook is taken to select every namespace",
	}, notes)
	if h := report.Hazards[0]; !h.Object.IsUncertain || !strings.HasSuffix(h.Message, "; its namespaceSelector was not evaluated") {
		t.Errorf("got %+v", h)
	}
}
