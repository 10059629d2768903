package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/text"
)

// checkPolicies returns a check for each policy, including those that were read before readErr occurred.
func checkPolicies(policies kube.Policies, readErr error) (checks []Check) {
	if readErr != nil || len(policies.All()) == 0 {
		checks = append(checks, newCheck("policy", cmp.Or(policies.Note, "the cluster has no policy, so the built-in profiles apply"), readErr))
	}
	for _, p := range policies.All() {
		var err error
		if problems := p.Problems(); problems != nil {
			err = errors.New(p.Source() + ": " + strings.Join(problems, "\n"))
		}
		checks = append(checks, newCheck("policy", p.Source()+" is valid", err))
	}
	return checks
}

// resemblesPolicyName reports whether a name is a policy's name with a prefix, a suffix or a typo.
func resemblesPolicyName(name string) bool {
	_, isNear := text.Nearest(name, []string{policy.ConfigMapName})
	isTypo := isNear && strings.Contains(name, "tune")
	return name != policy.ConfigMapName && (isTypo || strings.Contains(name, policy.ConfigMapName))
}

// readMisnamed looks for ConfigMaps that are ignored because their name only resembles a policy's. It reads only
// metadata.
func readMisnamed(ctx context.Context, c kube.Cluster) (misnamed []string, err error) {
	namespaces := []string{metav1.NamespaceAll}
	if c.Namespace != "" {
		namespaces = slices.Compact([]string{c.PolicyNamespace, c.Namespace})
	}
	for _, namespace := range namespaces {
		list := c.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace).List
		err := kube.Each(ctx, list, metav1.ListOptions{}, func(cm *metav1.PartialObjectMetadata) {
			if resemblesPolicyName(cm.Name) {
				misnamed = append(misnamed, cm.Namespace+"/"+cm.Name)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return misnamed, nil
}

func (f *facts) checkNames() (string, error) {
	if f.misnamed != nil {
		return "", fmt.Errorf("%s is ignored; a policy must be named just %s, so drop any prefix, and give a configMapGenerator disableNameSuffixHash: true",
			text.List(f.misnamed), policy.ConfigMapName)
	}
	return "no other ConfigMap looks like a misspelling of " + policy.ConfigMapName, nil
}

// checkNamespaces fails if the policy's key namespaces lists a namespace whose Pods the webhook does not see.
func (f *facts) checkNamespaces() (string, error) {
	reach := f.installation.reach
	if !reach.HasAllNamespaces() {
		return "", fmt.Errorf("the policy has the key %s, but the webhook is not called for the Pods of unlabelled namespaces; install %s, or remove that key",
			policy.NamespacesKey, kube.AllNamespaces)
	}
	if why := reach.WhyMissed(f.policies, f.policies.Namespaces()); why != "" {
		return "", warning{errors.New(why)}
	}
	return "the webhook is called for the namespaces that the policy lists", nil
}
