// Package doctor checks an installation from end to end. It reads the cluster into facts, and then judges the facts
// with pure functions, whose names begin with check.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/leasetune/leasetune/internal/drill"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/nodeclaim"
	"github.com/leasetune/leasetune/policy/text"
)

// Check is the result of one check of an installation. `leasetune doctor -o json` prints a list of these under `checks`.
type Check struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Message ends with the fix if the check has failed.
	Message string `json:"message"`
	// IsWarning is set on a check that passes, but whose message describes a possible problem.
	IsWarning bool `json:"warning,omitempty"`
}

// warning is an error that lets a check pass, with IsWarning set.
type warning struct{ error }

// reachTimeout bounds the first request, which a healthy API server answers immediately.
const reachTimeout = 5 * time.Second

// facts is all that the checks know about a cluster.
type facts struct {
	installation    installation
	policyNamespace string
	policies        kube.Policies
	// misnamed has the namespace and name of each ConfigMap whose name only resembles a policy's.
	misnamed        []string
	probe           probe
	karpenterImages []string
	waitingClaims   []nodeclaim.Wait
	handover        handover
	controller      controller
	// leftovers are the names of the objects that drills have left behind.
	leftovers []string
	// errs has the error of each read, under the name of the check that needs the read.
	errs map[string]error
}

// Run checks an installation, and changes nothing. It sends its dry runs to probeNamespace. It returns an error only if
// the API server is unreachable or stops answering.
func Run(ctx context.Context, c kube.Cluster, probeNamespace string) ([]Check, error) {
	reachCtx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	if _, err := c.Client.Discovery().RESTClient().Get().AbsPath("/version").DoRaw(reachCtx); err != nil {
		return nil, fmt.Errorf("reaching the cluster: %w; check the kubeconfig and its context", err)
	}
	f := facts{policyNamespace: c.PolicyNamespace, errs: map[string]error{}}
	if err := f.read(ctx, c, probeNamespace); err != nil {
		return nil, err
	}
	return f.checkAll(), nil
}

// read fills in the facts. The order matters, since each read uses what the earlier reads found. Once a request has
// timed out, read cancels the remaining requests, which would each wait just as long, and returns that error.
func (f *facts) read(ctx context.Context, c kube.Cluster, askedNamespace string) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	record := func(check string, err error) {
		f.errs[check] = err
		if kube.TimedOut(err) {
			giveUp(err)
		}
	}

	i := &f.installation
	record("webhooks", i.readWebhooks(ctx, c))
	i.findSelfSigned(ctx, c)
	if i.server.Service != nil {
		record("endpoints", i.readEndpoints(ctx, c))
		record("certificate", i.readCertificateFromSecret(ctx, c))
	} else if i.server.URL != nil {
		record("certificate", i.readCertificateFromHandshake(ctx))
	}
	if i.selfSigned != nil {
		record("self-signed", i.readSelfSigned(ctx, c))
	}
	i.now = time.Now()

	var err error
	f.policies, err = c.ReadPolicies(ctx)
	record("policy", err)
	f.misnamed, err = readMisnamed(ctx, c)
	record("policy-names", err)

	namespace, isWorthTrying := f.probeNamespace(askedNamespace)
	f.probe.namespace = namespace
	if isWorthTrying {
		record("dry-run-pod", f.probe.sendPod(ctx, c))
		record("dry-run-workload", f.probe.sendDeployment(ctx, c))
	}
	record("dry-run-policy", f.probe.sendInvalidPolicy(ctx, c))

	if i.nodeClaimHook != nil && isCalledForNodeClaims(i.nodeClaimHook) {
		record("karpenter", f.readKarpenter(ctx, c))
	}
	record("handover", f.handover.read(ctx, c))
	record("controller", f.controller.read(ctx, c))
	f.leftovers, err = drill.Leftovers(ctx, c)
	record("drills", err)
	return context.Cause(ctx)
}

// checkAll returns the checks in the order in which they are printed.
func (f *facts) checkAll() (checks []Check) {
	// A check whose read has failed is not run, and fails with the error of the read.
	add := func(name string, check func() (string, error)) {
		message, err := "", f.errs[name]
		if err == nil {
			message, err = check()
		}
		checks = append(checks, newCheck(name, message, err))
	}

	i := &f.installation
	add("webhooks", i.checkWebhooks)
	add("ca-bundle", i.checkBundle)
	add("endpoints", i.checkEndpoints)
	add("certificate", i.checkCertificate)
	if i.selfSigned != nil {
		add("self-signed", i.checkSelfSigned)
	}
	checks = append(checks, checkPolicies(f.policies, f.errs["policy"])...)
	add("policy-names", f.checkNames)
	if f.policies.For(f.policyNamespace).Policies.ListsNamespaces() && f.errs["webhooks"] == nil {
		add("namespaces", f.checkNamespaces)
	}
	add("dry-run-pod", f.checkPod)
	add("dry-run-workload", f.probe.checkWorkload)
	add("dry-run-policy", f.probe.checkPolicy)
	if f.probe.hasOtherCatalog() {
		checks = append(checks, newCheck("catalog", "", warning{errors.New(otherCatalog)}))
	}
	if i.nodeClaimHook != nil || f.policies.For(f.policyNamespace).Policies.HasNodePoolRules() {
		add("karpenter", f.checkKarpenter)
	}
	// The handover component is optional, so lacking permission to look for it is not a failure.
	if err := f.errs["handover"]; f.handover.deployment != nil || err != nil && !kube.LacksPermission(err) {
		add("handover", f.handover.check)
	}
	if f.controller.deployment != nil && !kube.LacksPermission(f.errs["controller"]) {
		add("controller", f.controller.check)
	}
	// Leftovers do no harm, so failing to look for them is not a failure either.
	if f.leftovers != nil {
		checks = append(checks, newCheck("drills", "", warning{fmt.Errorf("drills have left %s behind, which refuse nothing now; the next drill removes them, "+
			"and so does kubectl delete validatingadmissionpolicies,validatingadmissionpolicybindings -l %s", text.List(f.leftovers), drill.Label)}))
	}
	return checks
}

// newCheck returns the result of a check. If there is an error, its text replaces the message.
func newCheck(name, message string, err error) Check {
	if err != nil {
		message = strings.ReplaceAll(err.Error(), "\n", "; ")
	}
	_, isWarning := errors.AsType[warning](err)
	return Check{Name: name, OK: err == nil || isWarning, Message: message, IsWarning: isWarning}
}
