package main

import (
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/test/internal/cluster"
)

//go:embed rivals.yaml
var rivalsYAML string

// The namespace of each contender. rivals.yaml has these names too.
const (
	noWebhookNamespace = "no-webhook"
	celNamespace       = "cel"
	floorNamespace     = "floor"
	defaulterNamespace = "defaulter"
	leasetuneNamespace = "leasetune"
)

// labelledNamespace opts its Pods in.
const labelledNamespace = "labelled"

var errNoCEL = errors.New("the benchmark needs the MutatingAdmissionPolicy of Kubernetes 1.34 or later; unset KUBEBUILDER_ASSETS")

// startCluster returns errNoCEL where the API server is too old.
func startCluster(ctx context.Context) (*cluster.Cluster, error) {
	assets, err := cluster.Assets(ctx)
	if err != nil {
		return nil, err
	}
	printed, err := exec.CommandContext(ctx, filepath.Join(assets, "kube-apiserver"), "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("asking kube-apiserver for its version: %w", err)
	}
	if v, err := version.ParseGeneric(strings.TrimPrefix(string(printed), "Kubernetes ")); err == nil && !v.AtLeast(version.MajorMinor(1, 34)) {
		return nil, errNoCEL
	}
	return cluster.Start(ctx, "--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
}

// programs are the paths of the three webhooks.
type programs struct {
	leasetune, floor, defaulter string
}

// arena is one API server with every contender installed.
type arena struct {
	*cluster.Cluster
	// client speaks protobuf, as Kubernetes' controllers do, and has no rate limit.
	client           kubernetes.Interface
	hook             *cluster.Webhook
	floor, defaulter *cluster.Process
	ca               []byte
}

// newBareArena has leasetune as it is shipped, and no other contender.
func newBareArena(ctx context.Context, c *cluster.Cluster, p programs) (a *arena, err error) {
	a = &arena{Cluster: c}
	config := rest.CopyConfig(c.Config)
	config.QPS, config.ContentType, config.WarningHandler = -1, runtime.ContentTypeProtobuf, rest.NoWarnings{}
	if a.client, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	for _, name := range []string{noWebhookNamespace, celNamespace, floorNamespace, defaulterNamespace, leasetuneNamespace, labelledNamespace} {
		if err := a.ensureNamespace(ctx, name); err != nil {
			return nil, err
		}
	}
	if _, err := c.Kubectl(ctx, "", "label", "namespace", labelledNamespace, policy.InjectLabel+"=enabled"); err != nil {
		return nil, err
	}
	a.hook, err = c.Install(ctx, p.leasetune)
	return a, err
}

func newArena(ctx context.Context, c *cluster.Cluster, p programs) (*arena, error) {
	a, err := newBareArena(ctx, c, p)
	if err != nil {
		return nil, err
	}
	if _, err := c.Kubectl(ctx, "", "apply", "-f", "deploy/policy.yaml"); err != nil {
		return nil, err
	}
	return a, errors.Join(a.confineLeasetune(ctx), a.installRivals(ctx, p))
}

// confineLeasetune keeps the shipped webhook out of the other contenders' namespaces.
func (a *arena) confineLeasetune(ctx context.Context) error {
	configurations := a.client.AdmissionregistrationV1().MutatingWebhookConfigurations()
	shipped, err := configurations.Get(ctx, "leasetune", metav1.GetOptions{})
	if err != nil {
		return err
	}
	for _, webhook := range shipped.Webhooks {
		webhook.NamespaceSelector.MatchExpressions = append(webhook.NamespaceSelector.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn,
			Values: []string{noWebhookNamespace, celNamespace, floorNamespace, defaulterNamespace},
		})
	}
	_, err = configurations.Update(ctx, shipped, metav1.UpdateOptions{})
	return err
}

// installRivals gives the other webhooks leasetune's certificate, and its settings of Go's runtime.
func (a *arena) installRivals(ctx context.Context, p programs) (err error) {
	var floorAddress, defaulterAddress string
	if err := cluster.Reserve(ctx, &floorAddress, &defaulterAddress); err != nil {
		return err
	}
	if a.floor, err = a.StartProgram(p.floor, []string{floorAddress, a.hook.CertDir}, a.hook.Env...); err != nil {
		return err
	}
	if a.defaulter, err = a.StartProgram(p.defaulter, []string{defaulterAddress, a.hook.CertDir}, a.hook.Env...); err != nil {
		return err
	}
	if a.ca, err = os.ReadFile(filepath.Join(a.hook.CertDir, "tls.crt")); err != nil {
		return err
	}
	values := map[string]string{"floor": floorAddress, "defaulter": defaulterAddress, "ca": base64.StdEncoding.EncodeToString(a.ca)}
	_, err = a.Kubectl(ctx, os.Expand(rivalsYAML, func(name string) string { return values[name] }), "apply", "-f", "-")
	return err
}

// restartLeasetune gives the next measurement a process whose memory owes nothing to the last.
func (a *arena) restartLeasetune(ctx context.Context) error {
	return errors.Join(a.hook.Stop(), a.hook.Start(ctx))
}

func (a *arena) ensureNamespace(ctx context.Context, name string) error {
	_, err := a.client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// writePolicy creates or replaces a namespace's policy, and creates the namespace if need be.
func (a *arena) writePolicy(ctx context.Context, namespace string, data map[string]string) error {
	if err := a.ensureNamespace(ctx, namespace); err != nil {
		return err
	}
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: policy.ConfigMapName}, Data: data}
	_, err := a.client.CoreV1().ConfigMaps(namespace).Update(ctx, cm, metav1.UpdateOptions{})
	if apierrors.IsNotFound(err) {
		_, err = a.client.CoreV1().ConfigMaps(namespace).Create(ctx, cm, metav1.CreateOptions{})
	}
	if err != nil {
		return fmt.Errorf("writing the policy of %s: %w", namespace, err)
	}
	return nil
}

func (a *arena) dryRun(ctx context.Context, namespace string, pod *corev1.Pod) (*corev1.Pod, error) {
	return a.client.CoreV1().Pods(namespace).Create(ctx, pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
}
