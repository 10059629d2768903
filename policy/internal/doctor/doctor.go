// Package doctor checks an installation from end to end.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/kube"
	"github.com/leasetune/leasetune/policy/internal/text"
)

// Check is one thing that Run looked at. The message of one that failed ends with the fix.
type Check struct {
	Name    string `json:"name"`
	OK      bool   `json:"ok"`
	Message string `json:"message"`
	// IsWarning is set on a check that passes, with a doubt that its message names.
	IsWarning bool `json:"warning,omitempty"`
}

// warning is what a check returns to pass with a doubt.
type warning struct{ error }

// reachTimeout bounds the first request, which any API server that works answers at once.
const reachTimeout = 5 * time.Second

// Run checks an installation, and changes nothing. It tries its dry runs in probeNamespace.
// It returns an error only if it cannot reach the cluster, or that stops answering.
func Run(ctx context.Context, c kube.Cluster, probeNamespace string) ([]Check, error) {
	if err := reach(ctx, c); err != nil {
		return nil, err
	}
	// A request that times out ends the later ones too, which would each wait as long.
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var checks []Check
	add := func(name, message string, err error) {
		if kube.TimedOut(err) {
			giveUp(err)
		}
		if err != nil {
			message = strings.ReplaceAll(err.Error(), "\n", "; ")
		}
		_, isWarning := errors.AsType[warning](err)
		checks = append(checks, Check{Name: name, OK: err == nil || isWarning, Message: message, IsWarning: isWarning})
	}
	run := func(name string, check func(context.Context) (string, error)) {
		message, err := check(ctx)
		add(name, message, err)
	}

	i := &installation{Cluster: c}
	run("webhooks", i.checkWebhooks)
	i.findSelfSigned(ctx)
	run("ca-bundle", i.checkBundle)
	run("endpoints", i.checkEndpoints)
	run("certificate", i.checkCertificate)
	if i.selfSigned != nil {
		run("self-signed", i.checkSelfSigned)
	}

	policies, err := c.ReadPolicies(ctx)
	if err != nil || len(policies.All()) == 0 {
		add("policy", cmp.Or(policies.Note, "there is none, so the presets serve"), err)
	}
	for _, p := range policies.All() {
		if problems := p.Problems(); problems != nil {
			add("policy", "", errors.New(p.Source()+": "+strings.Join(problems, "\n")))
		} else {
			add("policy", p.Source()+" is valid", nil)
		}
	}
	run("policy-names", func(ctx context.Context) (string, error) { return checkNames(ctx, c) })

	p := probe{Cluster: c, namespace: probeNamespace}
	if err == nil {
		p.policies = &policies
	}
	labelled := policies.Labelled()
	if i.isLabelledOnly && len(labelled) > 0 && !slices.Contains(labelled, p.namespace) {
		p.namespace = labelled[0]
	}
	if i.isLabelledOnly && len(labelled) == 0 && err == nil {
		const untried = "it is not tried, since no namespace that was looked at is labelled " + inject.InjectKey + "=enabled"
		add("dry-run-pod", untried, nil)
		add("dry-run-workload", untried, nil)
	} else {
		run("dry-run-pod", p.checkPod)
		run("dry-run-workload", p.checkWorkload)
	}
	run("dry-run-policy", p.checkPolicy)
	if p.hasOtherCatalog {
		add("catalog", "", warning{errors.New("the webhook has another catalog than this command line, so status, audit and rollout " +
			"may expect timers that it does not give; use the same version of both")})
	}
	if i.nodeClaimHook != nil || policies.For(c.PolicyNamespace).Policies.HasNodePoolRules() {
		run("karpenter", func(ctx context.Context) (string, error) { return i.checkKarpenter(ctx, policies) })
	}
	// The component is optional, so it is no failure that the caller may not look for it.
	if h, err := c.FindHandover(ctx); h != nil {
		run("handover", func(ctx context.Context) (string, error) { return checkHandover(ctx, c, h) })
	} else if err != nil && !kube.LacksPermission(err) {
		add("handover", "", err)
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return checks, nil
}

func reach(ctx context.Context, c kube.Cluster) error {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	if _, err := c.Client.Discovery().RESTClient().Get().AbsPath("/version").DoRaw(ctx); err != nil {
		return fmt.Errorf("reaching the cluster: %w; check the kubeconfig and its context", err)
	}
	return nil
}

// checkNames reads only the names of ConfigMaps.
func checkNames(ctx context.Context, c kube.Cluster) (string, error) {
	namespaces := []string{""}
	if c.Namespace != "" {
		namespaces = slices.Compact([]string{c.PolicyNamespace, c.Namespace})
	}
	var near []string
	for _, namespace := range namespaces {
		list := c.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace).List
		if err := kube.Each(ctx, list, metav1.ListOptions{}, func(cm *metav1.PartialObjectMetadata) {
			_, isNear := text.Nearest(cm.Name, []string{policy.ConfigMapName})
			if cm.Name != policy.ConfigMapName && (strings.Contains(cm.Name, policy.ConfigMapName) || isNear && strings.Contains(cm.Name, "tune")) {
				near = append(near, cm.Namespace+"/"+cm.Name)
			}
		}); err != nil {
			return "", err
		}
	}
	if near != nil {
		return "", fmt.Errorf("%s is ignored; a policy must be named just %s, so drop any prefix, and give a configMapGenerator disableNameSuffixHash: true",
			text.List(near), policy.ConfigMapName)
	}
	return "no other ConfigMap is nearly named " + policy.ConfigMapName, nil
}
