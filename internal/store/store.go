// Package store watches the policy ConfigMaps, and keeps each as a parsed policy.
package store

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy"
)

// Store holds every namespace's policy. Reading it makes no API call, and is safe for concurrent use.
type Store struct {
	clusterNamespace string
	configMaps       corev1client.ConfigMapInterface
	informer         cache.SharedInformer
	registration     cache.ResourceEventHandlerRegistration
}

// New returns a Store that fills once it is started. The cluster's policy is the one in clusterNamespace.
// It does not contact the API server, so the webhook can start while the API server is unavailable.
func New(config *rest.Config, clusterNamespace string) (*Store, error) {
	// The store makes one request at a time, and client-go's rate limit would only slow down the pages of a long list.
	config = rest.CopyConfig(config)
	config.QPS = -1
	client, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("creating the client for policies: %w", err)
	}
	s := &Store{clusterNamespace: clusterNamespace, configMaps: client.ConfigMaps(metav1.NamespaceAll)}
	s.informer = cache.NewSharedInformer(kube.Persistent(&cache.ListWatch{ListWithContextFunc: s.list, WatchFuncWithContext: s.watch}), &corev1.ConfigMap{}, 0)
	if err := s.informer.SetTransform(s.transform); err != nil {
		return nil, fmt.Errorf("creating the policy informer: %w", err)
	}
	s.registration, err = s.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: logRead, UpdateFunc: logUpdate, DeleteFunc: logDeletion})
	if err != nil {
		return nil, fmt.Errorf("watching policies: %w", err)
	}
	return s, nil
}

// Start watches until ctx ends.
func (s *Store) Start(ctx context.Context) error {
	s.informer.RunWithContext(ctx)
	return nil
}

// Synced reports whether every policy that existed at the start has been parsed. Once true, it stays true.
func (s *Store) Synced() bool {
	return s.registration.HasSynced()
}

// View returns the policies that apply to a namespace.
func (s *Store) View(namespace string) policy.View {
	if !s.Synced() {
		return policy.View{Unsynced: true}
	}
	policies := map[string]*policy.Policy{namespace: s.policyIn(namespace), s.clusterNamespace: s.policyIn(s.clusterNamespace)}
	return policy.ViewOf(policies, s.clusterNamespace, namespace)
}

// policyIn returns the policy of a namespace, or nil if the namespace has none.
func (s *Store) policyIn(namespace string) *policy.Policy {
	// An informer's store never fails to look up a key.
	object, exists, _ := s.informer.GetStore().GetByKey(namespace + "/" + policy.ConfigMapName)
	if !exists {
		return nil
	}
	return object.(*parsed).policy
}

func logRead(object any) {
	p := object.(*parsed)
	if len(p.problems) > 0 {
		log.Log.Error(nil, "Read an invalid policy", "policy", p.policy.Source(), "problems", p.problems)
	} else {
		log.Log.Info("Read a policy", "policy", p.policy.Source())
	}
}

// logUpdate logs a policy only if its data changed.
func logUpdate(old, object any) {
	if object.(*parsed).hash != old.(*parsed).hash {
		logRead(object)
	}
}

func logDeletion(object any) {
	name, err := cache.DeletionHandlingObjectToName(object)
	if err != nil {
		log.Log.Error(err, "Could not tell which policy was deleted")
		return
	}
	log.Log.Info("Dropped a deleted policy", "policy", name.String())
}
