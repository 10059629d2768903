package integration

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/leasetune/leasetune/test/internal/manual"
)

// slowWebhook admits everything after a delay, which is a time.Duration.
type slowWebhook struct {
	delay, calls atomic.Int64
}

// addSlowWebhook has a validating webhook answer for one namespace. It returns once the API server calls that.
func (env *environment) addSlowWebhook(t *testing.T, name, namespace, resource string, changes ...func(*admissionv1.ValidatingWebhook)) *slowWebhook {
	t.Helper()
	w := &slowWebhook{}
	var isProbed atomic.Bool
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		if request.Resource.Resource == "secrets" {
			isProbed.Store(true)
			return admission.Allowed("")
		}
		w.calls.Add(1)
		select {
		case <-time.After(time.Duration(w.delay.Load())):
		case <-ctx.Done():
		case <-t.Context().Done():
		}
		return admission.Allowed("")
	})})
	t.Cleanup(server.Close)
	webhook := admissionv1.ValidatingWebhook{
		Name: "slow.example.com",
		ClientConfig: admissionv1.WebhookClientConfig{
			URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		},
		Rules:                   []admissionv1.RuleWithOperations{ruleFor(resource)},
		NamespaceSelector:       &metav1.LabelSelector{MatchLabels: stringMap{corev1.LabelMetadataName: namespace}},
		SideEffects:             new(admissionv1.SideEffectClassNone),
		TimeoutSeconds:          new(int32(30)),
		AdmissionReviewVersions: []string{"v1"},
	}
	// A second webhook, for Secrets, shows when the API server has read the configuration.
	probe := *webhook.DeepCopy()
	probe.Name, probe.Rules = "probe.example.com", []admissionv1.RuleWithOperations{ruleFor("secrets")}
	for _, change := range changes {
		change(&webhook)
	}
	configuration := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: name}, Webhooks: []admissionv1.ValidatingWebhook{webhook, probe}}
	check(t, errorOf(env.Client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Create(t.Context(), configuration, metav1.CreateOptions{})))
	env.undoAfter(t, "delete", "validatingwebhookconfiguration", name)
	eventually(t, func() error {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "probe"}}
		_, err := env.Client.CoreV1().Secrets(namespace).Create(t.Context(), secret, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err == nil && !isProbed.Load() {
			return errors.New("the API server does not call the webhook")
		}
		return err
	})
	return w
}

func ruleFor(resource string) admissionv1.RuleWithOperations {
	return admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.OperationAll},
		Rule:       admissionv1.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{resource}},
	}
}

type webhookHazard struct {
	Kind, Message string
	Object        struct{ Name string }
	Fix           struct{ Lines, Commands []string }
}

// webhookHazards returns them by the name of their configuration.
func (env *environment) webhookHazards(t *testing.T, namespace string) map[string]webhookHazard {
	t.Helper()
	var report struct{ Hazards []webhookHazard }
	out, _ := leasetune(t, "", "audit", "-n", namespace, "-o", "json", "--kubeconfig", env.Kubeconfig)
	check(t, json.Unmarshal([]byte(out.Stdout), &report))
	byName := map[string]webhookHazard{}
	for _, h := range report.Hazards {
		if h.Kind == "WebhookOnLeases" {
			byName[h.Object.Name] = h
		}
	}
	return byName
}

func TestTheWebhooksThatAuditNamesAreThoseThatTheAPIServerCalls(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	type webhook = admissionv1.ValidatingWebhook
	ns := env.newNamespace(t, stringMap{"tier": "edge"})
	leases := env.Client.CoordinationV1().Leases(ns)
	lease, err := leases.Create(t.Context(), &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: "lock", Labels: stringMap{"app": "a"}},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("laptop"), LeaseDurationSeconds: new(int32(15))},
	}, metav1.CreateOptions{})
	check(t, err)
	selecting := func(key, value string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: stringMap{key: value}}
	}
	withCondition := func(expression string) func(*webhook) {
		return func(w *webhook) {
			w.MatchConditions = []admissionv1.MatchCondition{{Name: "own", Expression: expression}}
		}
	}
	webhooks, want := map[string]*slowWebhook{}, map[string]bool{}
	for name, tc := range map[string]struct {
		resource string
		change   func(*webhook)
		isCalled bool
	}{
		"catch-all":           {resource: "*", isCalled: true},
		"with-subresources":   {resource: "*/*", isCalled: true},
		"leases-and-below":    {resource: "leases/*", isCalled: true},
		"only-status":         {resource: "*/status"},
		"pods":                {resource: "pods"},
		"only-create":         {resource: "*", change: func(w *webhook) { w.Rules[0].Operations[0] = admissionv1.Create }},
		"another-group":       {resource: "*", change: func(w *webhook) { w.Rules[0].APIGroups[0] = "apps" }},
		"another-version":     {resource: "leases", change: func(w *webhook) { w.Rules[0].APIVersions[0] = "v2" }},
		"cluster-scope":       {resource: "*", change: func(w *webhook) { w.Rules[0].Scope = new(admissionv1.ClusterScope) }},
		"its-namespace":       {resource: "leases", change: func(w *webhook) { w.NamespaceSelector = selecting("tier", "edge") }, isCalled: true},
		"another-namespace":   {resource: "leases", change: func(w *webhook) { w.NamespaceSelector = selecting("tier", "core") }},
		"its-label":           {resource: "leases", change: func(w *webhook) { w.ObjectSelector = selecting("app", "a") }, isCalled: true},
		"another-label":       {resource: "leases", change: func(w *webhook) { w.ObjectSelector = selecting("app", "b") }},
		"exempts-leases":      {resource: "*", change: withCondition("!(request.resource.group=='coordination.k8s.io' &&\n request.resource.resource=='leases')")},
		"any-other-condition": {resource: "*", change: withCondition("request.name != 'other'"), isCalled: true},
	} {
		if tc.change == nil {
			tc.change = func(*webhook) {}
		}
		webhooks[name], want[name] = env.addSlowWebhook(t, name, ns, tc.resource, tc.change), tc.isCalled
	}
	called, named := map[string]bool{}, map[string]bool{}
	for _, w := range webhooks {
		w.calls.Store(0)
	}
	check(t, errorOf(leases.Update(t.Context(), lease, metav1.UpdateOptions{})))
	hazards := env.webhookHazards(t, ns)
	for name, w := range webhooks {
		called[name], named[name] = w.calls.Load() > 0, hazards[name].Message != ""
	}
	if diff := cmp.Diff(want, called) + cmp.Diff(called, named); diff != "" {
		t.Error(diff)
	}
	contains(t, hazards["any-other-condition"].Message, "; its match conditions were not evaluated")
}

func TestALeaderOutlivesAWebhookThatHangsOnceTheFixIsPasted(t *testing.T) {
	parallelWhileQuiet(t)
	env := newEnvironment(t)
	schedulers, webhooks := map[string]scheduler{}, map[string]*slowWebhook{}
	for _, name := range []string{"mended", "unmended"} {
		a := env.newAccount(t, env.newNamespace(t, nil), "scheduler")
		webhooks[name] = env.addSlowWebhook(t, name, a.namespace, "*", func(w *admissionv1.ValidatingWebhook) {
			w.FailurePolicy = new(admissionv1.Ignore)
			w.MatchConditions = []admissionv1.MatchCondition{{Name: "own", Expression: "true"}}
		})
		schedulers[name] = env.startScheduler(t, a)
	}
	mended := schedulers["mended"]
	hazard := env.webhookHazards(t, mended.namespace)["mended"]
	contains(t, hazard.Message, "the webhook slow.example.com of ValidatingWebhookConfiguration mended (failurePolicy Ignore, timeout 30s) "+
		"intercepts the renewals of 1 leader, whose shortest renew deadline is under 15s")

	contains(t, manual.Find(t, "docs/why-leaders-die.md", "matchConditions:"), strings.Join(hazard.Fix.Lines, "\n"))
	env.paste(t, hazard.Fix.Commands[0])
	if left := env.webhookHazards(t, mended.namespace); len(left) > 0 {
		t.Errorf("after the fix there are %v", left)
	}
	conditions := env.kubectl(t, "", "get", "validatingwebhookconfiguration", "mended", "-o", "jsonpath={.webhooks[0].matchConditions[*].name}").Stdout
	if !strings.Contains(conditions, "own") {
		t.Errorf("the fix leaves the conditions %s", conditions)
	}
	eventually(t, func() error {
		before := webhooks["mended"].calls.Load()
		mended.renewsAfter(t, time.Now())
		if calls := webhooks["mended"].calls.Load() - before; calls > 0 {
			return fmt.Errorf("a renewal still makes %d calls", calls)
		}
		return nil
	})

	for _, w := range webhooks {
		w.delay.Store(int64(time.Hour))
	}
	schedulers["unmended"].losesItsElection(t)
	mended.renewsAfter(t, time.Now().Add(2*time.Second))
}
