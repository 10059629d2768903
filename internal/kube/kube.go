// Package kube holds what the packages with a cluster client have in common: paging, dry runs, errors that name a
// permission, and reading the policies.
package kube

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"

	"github.com/leasetune/leasetune/policy"
)

// Cluster has the same fields as audit.Cluster, which explains them.
type Cluster struct {
	Client          kubernetes.Interface
	Metadata        metadata.Interface
	Namespace       string
	PolicyNamespace string
	Now             func() time.Time
	Preview         map[string]*policy.Policy
	PreviewLabels   map[string]policy.Label
	Context         string
}

// FieldManager is the field manager of every write that leasetune makes. The name must not start with kubectl, because
// Flux undoes the fields of such managers.
const FieldManager = "leasetune"

// DryRun returns options that send an object through admission without storing it.
func DryRun() metav1.CreateOptions {
	return metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: FieldManager}
}

// Each pages through a list, and holds no more than a few pages at a time. If the list takes so long that its continue token
// expires, Each lists once more, and passes on only the items that it has not passed on before.
func Each[Item any, List runtime.Object](
	ctx context.Context, list func(context.Context, metav1.ListOptions) (List, error), options metav1.ListOptions, f func(*Item),
) error {
	p := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return list(ctx, options)
	})
	p.PageBufferSize = 1
	passedOn, isSecondList := sets.Set[string]{}, false
	passOn := func(item runtime.Object) error {
		name, err := cache.MetaNamespaceKeyFunc(item)
		if err == nil && (!isSecondList || !passedOn.Has(name)) {
			passedOn.Insert(name)
			f(any(item).(*Item))
		}
		return err
	}
	err := p.EachListItem(ctx, options, passOn)
	if apierrors.IsResourceExpired(err) {
		isSecondList = true
		err = p.EachListItem(ctx, options, passOn)
	}
	return Explained(err)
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
