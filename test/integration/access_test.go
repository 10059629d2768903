package integration

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/leasetune/leasetune/internal/store"
	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

func errorOf[T any](_ T, err error) error {
	return err
}

func TestTheServiceAccountReadsPoliciesAndNothingElse(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	config, err := clientcmd.BuildConfigFromFlags("", env.hook.Kubeconfig)
	check(t, err)
	config.QPS = -1
	client, err := kubernetes.NewForConfig(config)
	check(t, err)
	ctx, core := t.Context(), client.CoreV1()

	ns := env.newNamespace(t, nil)
	env.applyPolicy(t, ns, stringMap{"preset": "fast"})
	own, err := core.ConfigMaps(ns).Get(ctx, policy.ConfigMapName, metav1.GetOptions{})
	check(t, err)

	for _, namespace := range []string{ns, cluster.Namespace} {
		for action, err := range map[string]error{
			"get another ConfigMap":           errorOf(core.ConfigMaps(namespace).Get(ctx, "other", metav1.GetOptions{})),
			"list ConfigMaps":                 errorOf(core.ConfigMaps(namespace).List(ctx, metav1.ListOptions{})),
			"watch ConfigMaps":                errorOf(core.ConfigMaps(namespace).Watch(ctx, metav1.ListOptions{})),
			"get the certificate's Secret":    errorOf(core.Secrets(namespace).Get(ctx, "leasetune-tls", metav1.GetOptions{})),
			"get a Secret of a policy's name": errorOf(core.Secrets(namespace).Get(ctx, policy.ConfigMapName, metav1.GetOptions{})),
			"list Secrets":                    errorOf(core.Secrets(namespace).List(ctx, metav1.ListOptions{})),
			"list Pods":                       errorOf(core.Pods(namespace).List(ctx, metav1.ListOptions{})),
			"update a policy":                 errorOf(core.ConfigMaps(ns).Update(ctx, own, metav1.UpdateOptions{})),
		} {
			if !apierrors.IsForbidden(err) {
				t.Errorf("%s in %s: got %v, want Forbidden", action, namespace, err)
			}
		}
	}
}

// The store runs as an administrator here, so that it is its own selector that keeps them out, and not RBAC.
func TestUnrelatedConfigMapsNeverEnterTheStore(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	unrelated, team := env.newNamespace(t, nil), env.newNamespace(t, nil)
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: policy.ConfigMapName + "-7h2k9c"}, Data: stringMap{"preset": "fast"}}
	check(t, errorOf(env.Client.CoreV1().ConfigMaps(unrelated).Create(t.Context(), cm, metav1.CreateOptions{})))
	env.applyPolicy(t, team, stringMap{"preset": "fast"})

	ctx, stop := context.WithCancel(t.Context())
	policies, err := store.New(env.Config, cluster.Namespace)
	check(t, err)
	if !policies.View(team).Unsynced {
		t.Error("a store that has not started claims to know the policies")
	}
	stopped := make(chan error)
	go func() { stopped <- policies.Start(ctx) }()
	defer func() {
		stop()
		check(t, <-stopped)
	}()

	eventually(t, func() error {
		if policies.View(team).Namespace == nil {
			return errors.New("the store lacks the policy")
		}
		return nil
	})
	if got := policies.View(unrelated).Namespace; got != nil {
		t.Errorf("the store holds %s", got.Source())
	}
}
