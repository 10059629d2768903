package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Webhook is `leasetune serve` as a local process. It can be stopped and started again.
type Webhook struct {
	*Process
	// Address is where the API server calls it, and CertDir holds the certificate that the API server trusts.
	Address, CertDir string
	// Kubeconfig is a file with the shipped ServiceAccount's token.
	Kubeconfig string
	// Env sets Go's runtime up as the shipped Deployment does.
	Env []string

	cluster                      *Cluster
	binary                       string
	caBundle                     []byte
	args                         []string
	metricsAddress, probeAddress string
}

// Launch starts the process, and does not wait for it. The flags override the usual ones.
func (w *Webhook) Launch(flags ...string) (err error) {
	w.Process, err = w.cluster.StartProgram(w.binary, slices.Concat(w.args, []string{
		"--kubeconfig=" + w.Kubeconfig,
		"--cert-dir=" + w.CertDir,
		"--webhook-bind-address=" + w.Address,
		"--metrics-bind-address=" + w.metricsAddress,
		"--health-probe-bind-address=" + w.probeAddress,
		"--shutdown-delay=0s",
	}, flags), w.Env...)
	return err
}

// Start launches the process, and waits until it is ready and the API server calls it.
func (w *Webhook) Start(ctx context.Context, flags ...string) error {
	if err := w.Launch(flags...); err != nil {
		return err
	}
	err := Poll(ctx, func() error {
		if w.Running() != nil {
			return nil //nolint:nilerr // There is nothing left to wait for, and Start reports it below.
		}
		if err := w.Probe(ctx, "/readyz"); err != nil {
			return err
		}
		return w.called(ctx)
	})
	if err != nil {
		return fmt.Errorf("waiting for the webhook: %w\n%s", err, tail(w.logPath))
	}
	return w.Running()
}

// Replace stops the webhook, and starts another build in its place, as an upgrade or a rollback does.
func (w *Webhook) Replace(ctx context.Context, binary string) error {
	if err := w.Stop(); err != nil {
		return err
	}
	w.binary = binary
	return w.Start(ctx)
}

// called checks both configurations with dry runs: the API server takes a moment to notice each.
func (w *Webhook) called(ctx context.Context) error {
	core, dryRun := w.cluster.Client.CoreV1(), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	pod, err := core.Pods("default").Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "probe", Annotations: map[string]string{"leasetune.io/profile": "default"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: "csi-attacher:v4.10.0"}}},
	}, dryRun)
	if err != nil || pod.Annotations["leasetune.io/status"] == "" {
		return errors.Join(errors.New("an annotated Pod got no status"), err)
	}
	bad := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "leasetune-policy"}, Data: map[string]string{"preset": ""}}
	if _, err := core.ConfigMaps("default").Create(ctx, bad, dryRun); !apierrors.IsInvalid(err) {
		return errors.Join(errors.New("a bad policy was not refused"), err)
	}
	return nil
}

// Probe returns an error unless /healthz or /readyz answers 200.
func (w *Webhook) Probe(ctx context.Context, path string) error {
	_, err := get(ctx, w.probeAddress, path)
	return err
}

// Metrics returns the text of /metrics.
func (w *Webhook) Metrics(ctx context.Context) (string, error) {
	return get(ctx, w.metricsAddress, "/metrics")
}

func get(ctx context.Context, address, path string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answers %s: %s", path, response.Status, body)
	}
	return string(body), err
}
