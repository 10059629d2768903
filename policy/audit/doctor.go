package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/internal/text"
)

// Check is one thing that Doctor looked at. The message of one that failed ends with the fix.
type Check struct {
	Name    string `json:"name"`
	OK      bool   `json:"ok"`
	Message string `json:"message"`
}

// Doctor checks an installation from end to end, and changes nothing. It tries its dry runs in probeNamespace.
// It returns an error only if it cannot reach the cluster at all.
func (c Cluster) Doctor(ctx context.Context, probeNamespace string) ([]Check, error) {
	if _, err := c.Client.Discovery().RESTClient().Get().AbsPath("/version").DoRaw(ctx); err != nil {
		return nil, fmt.Errorf("reaching the cluster: %w; check the kubeconfig and its context", err)
	}
	var checks []Check
	add := func(name, message string, err error) {
		if err != nil {
			message = strings.ReplaceAll(err.Error(), "\n", "; ")
		}
		checks = append(checks, Check{name, err == nil, message})
	}
	run := func(name string, check func(context.Context) (string, error)) {
		message, err := check(ctx)
		add(name, message, err)
	}

	i := &installation{Cluster: c}
	run("webhooks", i.checkWebhooks)
	run("ca-bundle", i.checkBundle)
	run("endpoints", i.checkEndpoints)
	run("certificate", i.checkCertificate)

	policies, err := c.ReadPolicies(ctx)
	if err != nil || len(policies.byNamespace) == 0 {
		add("policy", "there is none, so the presets serve", err)
	}
	for _, p := range policies.all() {
		if problems := p.Problems(); problems != nil {
			add("policy", "", errors.New(p.Source()+": "+strings.Join(problems, "\n")))
		} else {
			add("policy", p.Source()+" is valid", nil)
		}
	}
	run("policy-names", c.checkNames)

	p := probe{Cluster: c, namespace: probeNamespace}
	if err == nil {
		p.policies = &policies
	}
	run("dry-run-pod", p.checkPod)
	run("dry-run-workload", p.checkWorkload)
	run("dry-run-policy", p.checkPolicy)
	return checks, nil
}

// checkNames reads only the names of ConfigMaps.
func (c Cluster) checkNames(ctx context.Context) (string, error) {
	namespaces := []string{""}
	if c.Namespace != "" {
		namespaces = slices.Compact([]string{c.PolicyNamespace, c.Namespace})
	}
	var near []string
	for _, namespace := range namespaces {
		list := c.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace).List
		if err := each(ctx, list, metav1.ListOptions{}, func(cm *metav1.PartialObjectMetadata) {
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
