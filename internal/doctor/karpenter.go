package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/nodeclaim"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
)

const (
	nodeClaimWebhook = "nodeclaims.leasetune.io"
	nodeClaimPath    = "/mutate-nodeclaims"
)

// readKarpenter looks in every namespace, since one Karpenter serves the whole cluster.
func (f *facts) readKarpenter(ctx context.Context, c kube.Cluster) (err error) {
	dialects := f.policies.Dialects()
	imagesErr := kube.Each(ctx, c.Client.AppsV1().Deployments(metav1.NamespaceAll).List, metav1.ListOptions{}, func(d *appsv1.Deployment) {
		for _, container := range d.Spec.Template.Spec.Containers {
			if dialects.CreatesNodeClaims(&container) {
				f.karpenterImages = append(f.karpenterImages, container.Image)
			}
		}
	})
	f.waitingClaims, err = c.WaitingClaims(ctx, f.policies)
	err = errors.Join(imagesErr, err)
	if kube.LacksPermission(err) {
		return warning{fmt.Errorf("the webhook for NodeClaims is configured, and Karpenter itself could not be checked: %w", err)}
	}
	return err
}

func (f *facts) checkKarpenter() (string, error) {
	switch {
	case f.installation.nodeClaimHook == nil:
		return "", warning{errors.New("the rules for node pools have no effect; apply deploy/components/karpenter")}
	case !isCalledForNodeClaims(f.installation.nodeClaimHook):
		return "", fmt.Errorf("%s does not send updates of nodeclaims/status to %s; apply deploy/components/karpenter again", nodeClaimWebhook, nodeClaimPath)
	}

	images, waits := f.karpenterImages, f.waitingClaims
	registration := f.policies.Dialects().Registration()
	timeout := timers.Format(registration.Timeout)
	if n := slices.IndexFunc(images, func(image string) bool { return !registration.IsConfirmedFor(image) }); n >= 0 {
		return "", warning{fmt.Errorf("the timeout of %s is confirmed for Karpenter %s, and the tag of %.253q names none of those; "+
			"if this version has another timeout, each TTL is off by the difference, so see docs/karpenter.md", timeout, registration.Versions(), images[n])}
	}
	if n := slices.IndexFunc(waits, nodeclaim.Wait.IsBehind); n >= 0 {
		return "", warning{fmt.Errorf("the NodeClaim %s lacks the policy's TTL; see leasetune status", text.Quote(waits[n].Name))}
	}
	if images == nil {
		return "the webhook for NodeClaims is configured; no Deployment runs an image that is known as Karpenter's, so no version is checked", nil
	}
	return fmt.Sprintf("the webhook for NodeClaims is configured, and Karpenter's timeout of %s is confirmed for %.253q", timeout, images[0]), nil
}

func isCalledForNodeClaims(w *admissionv1.MutatingWebhook) bool {
	path := w.ClientConfig.URL
	if service := w.ClientConfig.Service; service != nil {
		path = service.Path
	}
	if path == nil || !strings.HasSuffix(*path, nodeClaimPath) {
		return false
	}
	return slices.ContainsFunc(w.Rules, func(rule admissionv1.RuleWithOperations) bool {
		return slices.Contains(rule.APIGroups, nodeclaim.Group) && slices.Contains(rule.APIVersions, nodeclaim.Version) &&
			slices.Contains(rule.Resources, nodeclaim.Resource+"/status") && slices.Contains(rule.Operations, admissionv1.Update)
	})
}
