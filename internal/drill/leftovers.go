package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/internal/kube"
)

// otherDrills holds the objects that other drills have created.
type otherDrills struct {
	// policies and bindings are left over: their windows have passed, by any holder's clock.
	policies, bindings []metav1.ObjectMeta
	// running maps the name of every other object to the end of its window.
	running map[string]time.Time
}

func findOtherDrills(ctx context.Context, c kube.Cluster) (e otherDrills, err error) {
	e.running = map[string]time.Time{}
	add := func(leftovers *[]metav1.ObjectMeta, meta metav1.ObjectMeta) {
		switch _, until, isOfADrill := RefusedBy(meta); {
		case !isOfADrill:
		case c.Time().After(until.Add(maxSkew)):
			*leftovers = append(*leftovers, meta)
		default:
			e.running[meta.Name] = until.Add(maxSkew + time.Second)
		}
	}
	client, labelled := c.Client.AdmissionregistrationV1(), metav1.ListOptions{LabelSelector: Label}
	err = errors.Join(
		kube.Each(ctx, client.ValidatingAdmissionPolicies().List, labelled, func(p *admissionv1.ValidatingAdmissionPolicy) { add(&e.policies, p.ObjectMeta) }),
		kube.Each(ctx, client.ValidatingAdmissionPolicyBindings().List, labelled, func(b *admissionv1.ValidatingAdmissionPolicyBinding) { add(&e.bindings, b.ObjectMeta) }),
	)
	return e, err
}

// clearTheWay removes all leftovers, and refuses a Lease that another drill has not finished with.
func clearTheWay(ctx context.Context, c kube.Cluster, subjects []subject) error {
	e, err := findOtherDrills(ctx, c)
	if err == nil {
		err = remove(ctx, c, e.policies, e.bindings)
	}
	if err != nil {
		return fmt.Errorf("removing what earlier drills have left: %w", err)
	}
	for _, s := range subjects {
		if until, isRunning := e.running[nameFor(s.Lease)]; isRunning {
			return fmt.Errorf("%s: another drill of it has not ended, as the admission policy %s shows; try again after %s", s.Lease, nameFor(s.Lease), until.UTC().Format(time.RFC3339))
		}
	}
	return nil
}

// Leftovers returns the names of the objects that drills have left behind.
func Leftovers(ctx context.Context, c kube.Cluster) (names []string, err error) {
	e, err := findOtherDrills(ctx, c)
	for _, meta := range slices.Concat(e.policies, e.bindings) {
		names = append(names, meta.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
