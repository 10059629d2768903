package main

import (
	"context"
	"errors"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// podsPerTurn is few enough that the machine's drift falls on both sides alike.
const podsPerTurn = 25

// bystander has the median times of a Pod outside the labelled namespaces.
type bystander struct {
	uninstalled, labelledOnly time.Duration
}

// timeBystander compares the component labelled-only with a cluster that has no mutating webhook at all. A namespace
// that a selector leaves out would be no yardstick, since that is just what the component makes. So on a control plane
// of its own, the configuration comes and goes by turns.
func timeBystander(ctx context.Context, p programs, pods int) (b bystander, err error) {
	progress("Timing a Pod outside the labelled namespaces")
	c, err := cluster.Start(ctx)
	if err != nil {
		return b, err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	a, err := newBareArena(ctx, c, p)
	if err != nil {
		return b, err
	}
	if err := a.hook.Apply(ctx, "deploy/examples/labelled-only"); err != nil {
		return b, err
	}
	configurations := a.client.AdmissionregistrationV1().MutatingWebhookConfigurations()
	shipped, err := configurations.Get(ctx, "leasetune", metav1.GetOptions{})
	if err != nil {
		return b, err
	}
	var with, without []time.Duration
	for len(with) < pods {
		if err := errors.Join(
			a.takeTurn(ctx, true, &with),
			configurations.Delete(ctx, shipped.Name, metav1.DeleteOptions{}),
			a.takeTurn(ctx, false, &without),
		); err != nil {
			return b, err
		}
		again := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: shipped.Name}, Webhooks: shipped.Webhooks}
		if _, err := configurations.Create(ctx, again, metav1.CreateOptions{}); err != nil {
			return b, err
		}
	}
	return bystander{uninstalled: percentile(without, 50), labelledOnly: percentile(with, 50)}, nil
}

// takeTurn waits until a Pod of the labelled namespace shows that the API server has noticed the change.
// The Pod that it then times is annotated, so it would come back with timers if the webhook were called for it.
func (a *arena) takeTurn(ctx context.Context, isInstalled bool, times *[]time.Duration) error {
	witness := contender{name: "A labelled Pod", namespace: labelledNamespace, pod: newPodWithoutProfile()}
	if isInstalled {
		witness.sidecars = 1
	}
	elsewhere := contender{name: "A Pod elsewhere", namespace: leasetuneNamespace, pod: newPod(2)}
	err := cluster.Poll(ctx, func() error {
		return errors.Join(a.admit(ctx, witness, new(time.Duration)), a.admit(ctx, elsewhere, new(time.Duration)))
	})
	if err != nil {
		return err
	}
	turn, err := a.interleave(ctx, 5+podsPerTurn, 1, []contender{elsewhere})
	if err == nil {
		// The first few only warm up.
		*times = append(*times, turn[0][5:]...)
	}
	return err
}
