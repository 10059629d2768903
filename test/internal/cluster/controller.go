package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// StartController runs the controller of deploy/examples/controller-rollout. The function that it returns reads the metrics.
func (c *Cluster) StartController(ctx context.Context, binary string, flags ...string) (*Process, func(context.Context) (string, error), error) {
	return c.startOptional(ctx, "deploy/examples/controller-rollout", "controller", binary, flags)
}

// StartEvictingController does the same for deploy/examples/controller-evict.
func (c *Cluster) StartEvictingController(ctx context.Context, binary string, flags ...string) (*Process, func(context.Context) (string, error), error) {
	return c.startOptional(ctx, "deploy/examples/controller-evict", "controller", binary, flags)
}

// StartHandover runs one replica of the handover of deploy/examples/handover. The function that it returns reads the metrics.
func (c *Cluster) StartHandover(ctx context.Context, binary string, flags ...string) (*Process, func(context.Context) (string, error), error) {
	return c.startOptional(ctx, "deploy/examples/handover", "handover", binary, flags)
}

// startOptional applies a component's part of an overlay, and starts the binary in place of its Pod, with the
// Deployment's arguments and ServiceAccount.
func (c *Cluster) startOptional(ctx context.Context, overlay, component, binary string, flags []string) (*Process, func(context.Context) (string, error), error) {
	// kubectl would want to know cert-manager's kinds, even to leave them out.
	manifests, err := c.manifestsOf(ctx, overlay)
	if err != nil {
		return nil, nil, err
	}
	var stream strings.Builder
	for _, object := range manifests {
		if object.GetLabels()["app.kubernetes.io/component"] != component {
			continue
		}
		if err := json.NewEncoder(&stream).Encode(object.Object); err != nil {
			return nil, nil, err
		}
	}
	if _, err := c.Kubectl(ctx, stream.String(), "apply", "--warnings-as-errors", "-f", "-"); err != nil {
		return nil, nil, err
	}
	deployment, err := c.Client.AppsV1().Deployments(Namespace).Get(ctx, "leasetune-"+component, metav1.GetOptions{})
	if err != nil {
		return nil, nil, err
	}
	var address string
	kubeconfig := filepath.Join(c.dir, component+".kubeconfig")
	if err := errors.Join(Reserve(ctx, &address), c.writeKubeconfig(ctx, kubeconfig, Namespace, deployment.Spec.Template.Spec.ServiceAccountName)); err != nil {
		return nil, nil, err
	}
	process, err := c.StartProgram(binary, slices.Concat(expandedArgs(deployment),
		[]string{"--kubeconfig=" + kubeconfig, "--metrics-bind-address=" + address, "--health-probe-bind-address=0"}, flags))
	return process, func(ctx context.Context) (string, error) { return get(ctx, address, "/metrics") }, err
}
