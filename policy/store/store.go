// Package store watches the policy ConfigMaps, and parses each once a change.
package store

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/policy"
)

// Store holds every namespace's policy. Reading it makes no API call, and is safe for concurrent use.
type Store struct {
	clusterNamespace string
	cache            cache.Cache
	registration     toolscache.ResourceEventHandlerRegistration

	mu       sync.RWMutex
	policies map[string]*policy.Policy
}

// New returns a Store that fills once it is started. The cluster's policy is the one in clusterNamespace.
// It does not contact the API server, so the webhook can start while that is away.
func New(ctx context.Context, config *rest.Config, clusterNamespace string) (*Store, error) {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("ConfigMap"), meta.RESTScopeNamespace)
	c, err := cache.New(config, cache.Options{
		Mapper: mapper,
		// RBAC grants list and watch by resourceNames only to a request that selects that name.
		DefaultFieldSelector: fields.OneTermEqualSelector("metadata.name", policy.ConfigMapName),
		// kubectl apply keeps a second copy of the data in an annotation.
		DefaultTransform: func(object any) (any, error) {
			if cm, ok := object.(*corev1.ConfigMap); ok {
				cm.Annotations, cm.ManagedFields = nil, nil
			}
			return object, nil
		},
	})
	if err != nil {
		return nil, fmt.Errorf("creating the policy cache: %w", err)
	}
	informer, err := c.GetInformer(ctx, &corev1.ConfigMap{})
	if err != nil {
		return nil, fmt.Errorf("creating the policy informer: %w", err)
	}
	s := &Store{clusterNamespace: clusterNamespace, cache: c, policies: map[string]*policy.Policy{}}
	s.registration, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: s.add, UpdateFunc: s.update, DeleteFunc: s.remove})
	if err != nil {
		return nil, fmt.Errorf("watching policies: %w", err)
	}
	return s, nil
}

// Start watches until ctx ends.
func (s *Store) Start(ctx context.Context) error {
	return s.cache.Start(ctx)
}

// Synced reports whether every policy that existed at the start has been parsed. Once true, it stays true.
func (s *Store) Synced() bool {
	return s.registration.HasSynced()
}

// View returns the policies that bear on a namespace.
func (s *Store) View(namespace string) policy.View {
	if !s.Synced() {
		return policy.View{Unsynced: true}
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return policy.ViewOf(s.policies, s.clusterNamespace, namespace)
}

func (s *Store) add(object any) {
	cm := object.(*corev1.ConfigMap)
	p := policy.Parse(cm, s.clusterNamespace)
	s.mu.Lock()
	s.policies[cm.Namespace] = p
	s.mu.Unlock()

	if problems := p.Problems(); len(problems) > 0 {
		log.Log.Error(nil, "Read an invalid policy", "policy", p.Source(), "problems", problems)
	} else {
		log.Log.Info("Read a policy", "policy", p.Source())
	}
}

func (s *Store) update(old, object any) {
	if !policy.SameData(old.(*corev1.ConfigMap), object.(*corev1.ConfigMap)) {
		s.add(object)
	}
}

func (s *Store) remove(object any) {
	name, err := toolscache.DeletionHandlingObjectToName(object)
	if err != nil {
		log.Log.Error(err, "Could not tell which policy was deleted")
		return
	}
	s.mu.Lock()
	delete(s.policies, name.Namespace)
	s.mu.Unlock()
	log.Log.Info("Dropped a deleted policy", "policy", name.String())
}
