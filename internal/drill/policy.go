package drill

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/leasetune/leasetune/internal/kube"
)

const (
	// Label marks the objects of every drill.
	Label = "leasetune.io/drill"
	// untilKey is the annotation that says when an object ceases to refuse anything.
	untilKey = "leasetune.io/until"
	// leaseKey is the annotation that names the Lease, as NAMESPACE/NAME.
	leaseKey = "leasetune.io/lease"
)

// RefusedBy returns the Lease whose renewals an object of a drill refuses, and until when. It reports false for any other object.
func RefusedBy(meta metav1.ObjectMeta) (lease string, until time.Time, isOfADrill bool) {
	until, err := time.Parse(time.RFC3339Nano, meta.Annotations[untilKey])
	return meta.Annotations[leaseKey], until, err == nil
}

// refusal is a ValidatingAdmissionPolicy and its binding, which refuse the renewals of one Lease in one window.
type refusal struct {
	cluster kube.Cluster
	lease   types.NamespacedName
	window  window
	// Each has a UID once it is created.
	policy  *admissionv1.ValidatingAdmissionPolicy
	binding *admissionv1.ValidatingAdmissionPolicyBinding
}

// nameFor names the objects after the Lease, so that only one drill of it can run at a time.
func nameFor(lease types.NamespacedName) string {
	return fmt.Sprintf("leasetune-drill-%.8x", sha256.Sum256([]byte(lease.String())))
}

// newRefusal creates nothing yet.
//
// A policy has no clock, so it goes by the time that a holder writes. It allows any write that leaves that time alone. So
// a policy that is left behind cannot refuse any writer for longer than the window, whatever that writer's clock.
//
// It refuses nothing unless the stored renewal is from just before the window. So the API server itself makes sure that the
// drill never lengthens an outage that the holder was in already, even while the drill is frozen. The policy also allows a release.
func newRefusal(c kube.Cluster, lease types.NamespacedName, w window) *refusal {
	until := w.until.UTC().Format(time.RFC3339Nano)
	meta := metav1.ObjectMeta{
		Name:        nameFor(lease),
		Labels:      map[string]string{Label: "true", "app.kubernetes.io/managed-by": "leasetune"},
		Annotations: map[string]string{untilKey: until, leaseKey: lease.String()},
	}
	typed := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: kind}
	}
	renewal := admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.Update},
		Rule:       admissionv1.Rule{APIGroups: []string{coordinationv1.GroupName}, APIVersions: []string{"v1"}, Resources: []string{"leases"}},
	}
	return &refusal{
		cluster: c, lease: lease, window: w,
		policy: &admissionv1.ValidatingAdmissionPolicy{TypeMeta: typed("ValidatingAdmissionPolicy"), ObjectMeta: meta, Spec: admissionv1.ValidatingAdmissionPolicySpec{
			FailurePolicy: new(admissionv1.Ignore),
			MatchConstraints: &admissionv1.MatchResources{
				NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: lease.Namespace}},
				ResourceRules:     []admissionv1.NamedRuleWithOperations{{ResourceNames: []string{lease.Name}, RuleWithOperations: renewal}},
			},
			Validations: []admissionv1.Validation{{Expression: w.allowedWrites(), Reason: new(metav1.StatusReasonForbidden), Message: "leasetune drill refuses renewals until " + until}},
		}},
		binding: &admissionv1.ValidatingAdmissionPolicyBinding{TypeMeta: typed("ValidatingAdmissionPolicyBinding"), ObjectMeta: meta, Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: meta.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
		}},
	}
}

// allowedWrites returns the policy's expression in CEL.
func (w window) allowedWrites() string {
	at := func(t time.Time) string { return "timestamp('" + t.UTC().Format(time.RFC3339Nano) + "')" }
	const written, stored = "timestamp(object.spec.renewTime)", "timestamp(oldObject.spec.renewTime)"
	isProbe := written + " == " + at(w.probe())
	isInWindow := fmt.Sprintf("%s >= %s && %[1]s < %[3]s", written, at(w.from), at(w.until))
	hasJustRenewed := fmt.Sprintf("%s >= %s && %[1]s < %[3]s", stored, at(w.freshSince), at(w.from))
	return fmt.Sprintf("!has(object.spec.renewTime) || !has(oldObject.spec.renewTime) || object.spec.?holderIdentity.orValue('') == '' || "+
		"!(%s || (%s && %s))", isProbe, isInWindow, hasJustRenewed)
}

// probe returns a time in the window that is refused whenever the holder last renewed. A dry run of it shows that the policy is in
// force. It lies between two milliseconds, so that a holder with a coarse clock never writes it.
func (w window) probe() time.Time {
	return w.from.Add(time.Microsecond)
}

// Objects returns what the drill would create now, as a List. A real drill times its window by the renewals that it has watched.
func (d *Drill) Objects() metav1.List {
	list := metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
	from := d.cluster.Time().Add(leadTime).Truncate(time.Second)
	for _, s := range d.subjects {
		r := newRefusal(d.cluster, s.Lease, newWindow(from, d.length, s.Duration))
		list.Items = append(list.Items, runtime.RawExtension{Object: r.policy}, runtime.RawExtension{Object: r.binding})
	}
	return list
}

// create is not cut short by a signal, since only its answer tells whether there is something to remove.
func (r *refusal) create(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	client, options := r.cluster.Client.AdmissionregistrationV1(), metav1.CreateOptions{FieldManager: kube.FieldManager}
	policy, err := client.ValidatingAdmissionPolicies().Create(ctx, r.policy, options)
	if err == nil {
		r.policy = policy
		var binding *admissionv1.ValidatingAdmissionPolicyBinding
		if binding, err = client.ValidatingAdmissionPolicyBindings().Create(ctx, r.binding, options); err == nil {
			r.binding = binding
		}
	}
	if apierrors.IsAlreadyExists(err) {
		return errors.New("another drill of it has just begun; wait for that to end")
	}
	return kube.Explained(err)
}

// awaitInForce sends a renewal of the window as a dry run, until this very policy refuses it.
func (r *refusal) awaitInForce(ctx context.Context) error {
	patch := fmt.Appendf(nil, `{"spec":{"renewTime":%q}}`, r.window.probe().UTC().Format(metav1.RFC3339Micro))
	options := metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: kube.FieldManager}
	err := wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		_, err := r.cluster.Client.CoordinationV1().Leases(r.lease.Namespace).Patch(ctx, r.lease.Name, types.MergePatchType, patch, options)
		if err != nil && strings.Contains(err.Error(), r.policy.Spec.Validations[0].Message) {
			return true, nil
		}
		return false, err
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return fmt.Errorf("a dry run of a renewal has failed: %w", kube.Explained(err))
	}
	return nil
}

func (r *refusal) remove(ctx context.Context) error {
	return remove(context.WithoutCancel(ctx), r.cluster, []metav1.ObjectMeta{r.policy.ObjectMeta}, []metav1.ObjectMeta{r.binding.ObjectMeta})
}

// remove deletes the objects that have a UID, and never a later drill's objects of the same names.
func remove(ctx context.Context, c kube.Cluster, policies, bindings []metav1.ObjectMeta) error {
	var errs []error
	deleteAll := func(objects []metav1.ObjectMeta, deleteOne func(context.Context, string, metav1.DeleteOptions) error) {
		for _, meta := range objects {
			if meta.UID == "" {
				continue
			}
			err := deleteOne(ctx, meta.Name, *metav1.NewPreconditionDeleteOptions(string(meta.UID)))
			if !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
				errs = append(errs, err)
			}
		}
	}
	deleteAll(bindings, c.Client.AdmissionregistrationV1().ValidatingAdmissionPolicyBindings().Delete)
	deleteAll(policies, c.Client.AdmissionregistrationV1().ValidatingAdmissionPolicies().Delete)
	return errors.Join(errs...)
}
