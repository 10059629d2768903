// Package kube holds what the packages with a cluster client have in common: paging, dry runs, errors that name a
// permission, and reading the policies.
package kube

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"

	"github.com/leasetune/leasetune/policy"
)

// Cluster is a connection to a cluster, and the part of the cluster that a command is about.
type Cluster struct {
	Client   kubernetes.Interface
	Metadata metadata.Interface
	// Namespace limits a command to one namespace. It is empty for all namespaces.
	Namespace       string
	PolicyNamespace string
	// Now returns the time against which Leases are checked for expiry. If Now is nil, this machine's clock is used.
	Now func() time.Time
	// Preview maps a namespace to a policy that replaces the stored policy. It is nil unless an edit is previewed.
	Preview map[string]*policy.Policy
	// PreviewLabels maps a namespace to a label that replaces its stored leasetune.io/inject.
	PreviewLabels map[string]policy.Label
	// Context is the kubeconfig's context that the printed commands must name. It is empty for the current context.
	Context string
	Name    Name
}

// Name tells the reader of a report which cluster it is about.
type Name struct {
	// Context is the kubeconfig's context. It is absent inside a Pod.
	Context string `json:"context,omitempty"`
	// Server is the address of the API server.
	Server string `json:"server"`
}

func (n Name) String() string {
	return cmp.Or(n.Context, n.Server)
}

// ControllerLease is the Lease of leasetune's own controller, in the namespace of the cluster's policy.
const ControllerLease = "leasetune-controller"

// Unfinished is a field selector for the Pods that have not reached a terminal phase.
const Unfinished = "status.phase!=Succeeded,status.phase!=Failed"

// FieldManager is the field manager of every write that leasetune makes. The name must not start with kubectl, because
// Flux undoes the fields of such managers.
const FieldManager = "leasetune"

// DryRun returns options that send an object through admission without storing it.
func DryRun() metav1.CreateOptions {
	return metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: FieldManager}
}

// LacksPermission reports whether a request was forbidden by authorization, as opposed to admission.
func LacksPermission(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), `" cannot `)
}

// TimedOut reports whether the API server did not answer a request in time.
func TimedOut(err error) bool {
	request, ok := errors.AsType[*url.Error](err)
	return ok && request.Timeout()
}

// Explained adds advice to an authorization error, a timeout or an expired list. It returns any other error unchanged. In an
// authorization error, the API server's own message already names the user, the verb and the resource.
func Explained(err error) error {
	switch {
	case LacksPermission(err):
		return fmt.Errorf("%w; ask for that permission", err)
	case apierrors.IsResourceExpired(err):
		return fmt.Errorf("a list took so long that the API server dropped it, twice; try again, or name one namespace with -n: %w", err)
	case TimedOut(err):
		return fmt.Errorf("%w; see whether the API server works, or give it longer with --request-timeout", err)
	}
	return err
}

// Time returns the time by the cluster's clock, or else by this machine's.
func (c Cluster) Time() time.Time {
	if c.Now == nil {
		return time.Now()
	}
	return c.Now()
}
