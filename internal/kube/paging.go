package kube

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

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

// ListReduced returns a list for an informer that keeps something smaller than each item. It reduces each page before it asks
// for the next, whereas an informer's own list would decode every item first.
//
// Do not pass on the informer's options: the API server may not page a list from the resourceVersion 0.
func ListReduced[Item any, List runtime.Object](
	ctx context.Context, list func(context.Context, metav1.ListOptions) (List, error), options metav1.ListOptions, reduce func(*Item) runtime.Object,
) (runtime.Object, error) {
	p := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page, err := list(ctx, options)
		if err != nil {
			return nil, err
		}
		position, err := meta.ListAccessor(page)
		if err != nil {
			return nil, err
		}
		reduced := &metainternal.List{ListMeta: metav1.ListMeta{ResourceVersion: position.GetResourceVersion(), Continue: position.GetContinue()}}
		return reduced, meta.EachListItem(page, func(item runtime.Object) error {
			reduced.Items = append(reduced.Items, reduce(any(item).(*Item)))
			return nil
		})
	})
	// One unpaged list could exceed the Pod's memory limit. The informer lists again after an error.
	p.FullListIfExpired = false
	all, _, err := p.List(ctx, options)
	return all, err
}
