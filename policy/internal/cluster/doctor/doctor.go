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
	"github.com/leasetune/leasetune/policy/internal/cluster/kube"
	"github.com/leasetune/leasetune/policy/internal/text"
)

// Check is the result of one of Run's checks. The message of a failed check ends with the fix.
type Check struct {
	Name    string `json:"name"`
	OK      bool   `json:"ok"`
	Message string `json:"message"`
	// IsWarning is set on a check that passes, but whose message describes a possible problem.
	IsWarning bool `json:"warning,omitempty"`
}

// warning is an error that lets a check pass, with IsWarning set.
type warning struct{ error }

// reachTimeout bounds the first request, which a healthy API server answers immediately.
const reachTimeout = 5 * time.Second

// Run checks an installation, and changes nothing. It sends its dry runs to probeNamespace. It returns an error only if
// the API server is unreachable or stops answering.
func Run(ctx context.Context, c kube.Cluster, probeNamespace string) ([]Check, error) {
	if err := reach(ctx, c); err != nil {
		return nil, err
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	list := &checklist{giveUp: giveUp}

	i := &installation{Cluster: c}
	list.checkInstallation(ctx, i)

	policies, policiesErr := c.ReadPolicies(ctx)
	list.checkPolicies(policies, policiesErr)
	list.run(ctx, "policy-names", func(ctx context.Context) (string, error) { return checkNames(ctx, c) })

	p := probe{Cluster: c, namespace: probeNamespace}
	if policiesErr == nil {
		p.policies = &policies
	}
	list.checkDryRuns(ctx, p, i.isLabelledOnly, policies.Labelled())
	list.checkOptionalComponents(ctx, i, policies)

	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return list.checks, nil
}

// checklist collects the results of the checks, in the order in which they run.
type checklist struct {
	checks []Check
	// giveUp cancels the remaining requests once a request has timed out, since each would wait just as long.
	giveUp context.CancelCauseFunc
}

// add records the result of a check. If there is an error, its text replaces the message.
func (l *checklist) add(name, message string, err error) {
	if kube.TimedOut(err) {
		l.giveUp(err)
	}
	if err != nil {
		message = strings.ReplaceAll(err.Error(), "\n", "; ")
	}
	_, isWarning := errors.AsType[warning](err)
	l.checks = append(l.checks, Check{Name: name, OK: err == nil || isWarning, Message: message, IsWarning: isWarning})
}

func (l *checklist) run(ctx context.Context, name string, check func(context.Context) (string, error)) {
	message, err := check(ctx)
	l.add(name, message, err)
}

// checkInstallation fills in i as it goes. The order matters, since each check uses what the earlier checks found.
func (l *checklist) checkInstallation(ctx context.Context, i *installation) {
	l.run(ctx, "webhooks", i.checkWebhooks)
	i.findSelfSigned(ctx)
	l.run(ctx, "ca-bundle", i.checkBundle)
	l.run(ctx, "endpoints", i.checkEndpoints)
	l.run(ctx, "certificate", i.checkCertificate)
	if i.selfSigned != nil {
		l.run(ctx, "self-signed", i.checkSelfSigned)
	}
}

func (l *checklist) checkPolicies(policies kube.Policies, readErr error) {
	if readErr != nil || len(policies.All()) == 0 {
		l.add("policy", cmp.Or(policies.Note, "there is none, so the presets serve"), readErr)
	}
	for _, p := range policies.All() {
		if problems := p.Problems(); problems != nil {
			l.add("policy", "", errors.New(p.Source()+": "+strings.Join(problems, "\n")))
		} else {
			l.add("policy", p.Source()+" is valid", nil)
		}
	}
}

// checkDryRuns sends a Pod, a Deployment and a policy through admission. If the webhook is called only for labelled
// namespaces, the dry runs are moved to such a namespace.
func (l *checklist) checkDryRuns(ctx context.Context, p probe, isLabelledOnly bool, labelled []string) {
	if isLabelledOnly && len(labelled) > 0 && !slices.Contains(labelled, p.namespace) {
		p.namespace = labelled[0]
	}
	isNoneLabelled := p.policies != nil && len(labelled) == 0
	if isLabelledOnly && isNoneLabelled {
		const untried = "it is not tried, since no namespace that was looked at is labelled " + inject.InjectKey + "=enabled"
		l.add("dry-run-pod", untried, nil)
		l.add("dry-run-workload", untried, nil)
	} else {
		l.run(ctx, "dry-run-pod", p.checkPod)
		l.run(ctx, "dry-run-workload", p.checkWorkload)
	}
	l.run(ctx, "dry-run-policy", p.checkPolicy)
	if p.hasOtherCatalog {
		l.add("catalog", "", warning{errors.New("the webhook has another catalog than this command line, so status, audit and rollout " +
			"may expect timers that it does not give; use the same version of both")})
	}
}

func (l *checklist) checkOptionalComponents(ctx context.Context, i *installation, policies kube.Policies) {
	if i.nodeClaimHook != nil || policies.For(i.PolicyNamespace).Policies.HasNodePoolRules() {
		l.run(ctx, "karpenter", func(ctx context.Context) (string, error) { return i.checkKarpenter(ctx, policies) })
	}
	// The handover component is optional, so lacking permission to look for it is not a failure.
	h, err := i.FindHandover(ctx)
	if h != nil {
		l.run(ctx, "handover", func(ctx context.Context) (string, error) { return checkHandover(ctx, i.Cluster, h) })
	} else if err != nil && !kube.LacksPermission(err) {
		l.add("handover", "", err)
	}
}

func reach(ctx context.Context, c kube.Cluster) error {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	if _, err := c.Client.Discovery().RESTClient().Get().AbsPath("/version").DoRaw(ctx); err != nil {
		return fmt.Errorf("reaching the cluster: %w; check the kubeconfig and its context", err)
	}
	return nil
}

// resemblesPolicyName reports whether a name is a policy's name with a prefix, a suffix or a typo.
func resemblesPolicyName(name string) bool {
	if name == policy.ConfigMapName {
		return false
	}
	_, isNear := text.Nearest(name, []string{policy.ConfigMapName})
	isTypo := isNear && strings.Contains(name, "tune")
	return isTypo || strings.Contains(name, policy.ConfigMapName)
}

// checkNames looks for ConfigMaps that are ignored because their name only resembles a policy's. It reads only
// metadata.
func checkNames(ctx context.Context, c kube.Cluster) (string, error) {
	namespaces := []string{""}
	if c.Namespace != "" {
		namespaces = slices.Compact([]string{c.PolicyNamespace, c.Namespace})
	}
	var near []string
	for _, namespace := range namespaces {
		list := c.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace).List
		err := kube.Each(ctx, list, metav1.ListOptions{}, func(cm *metav1.PartialObjectMetadata) {
			if resemblesPolicyName(cm.Name) {
				near = append(near, cm.Namespace+"/"+cm.Name)
			}
		})
		if err != nil {
			return "", err
		}
	}
	if near != nil {
		return "", fmt.Errorf("%s is ignored; a policy must be named just %s, so drop any prefix, and give a configMapGenerator disableNameSuffixHash: true",
			text.List(near), policy.ConfigMapName)
	}
	return "no other ConfigMap is nearly named " + policy.ConfigMapName, nil
}
