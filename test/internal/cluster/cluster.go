// Package cluster runs a throwaway control plane on loopback, with leasetune installed from the shipped manifests.
// It never reads the caller's kubeconfig.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Cluster is etcd, kube-apiserver and, if the assets have it, kube-controller-manager. It has no nodes.
type Cluster struct {
	// Config, Client and the file Kubeconfig are an administrator's.
	Config     *rest.Config
	Client     kubernetes.Interface
	Kubeconfig string

	root, assets string
	// dir holds everything that the cluster writes, apart from what envtest manages.
	dir string
	env *envtest.Environment

	// mu lets tests start processes side by side, and lets a Ctrl-C stop the cluster meanwhile.
	mu        sync.Mutex
	processes []*Process
	isStopped bool
}

// Start returns a running cluster, which the caller must stop. On an error nothing is left behind.
// Each of the API server's flags is written --name=value.
func Start(ctx context.Context, apiServerFlags ...string) (*Cluster, error) {
	return startAdjusted(ctx, apiServerFlags, func(*Cluster, envtest.ControlPlane) error { return nil })
}

// adjustment changes a control plane just before it starts.
type adjustment func(*Cluster, envtest.ControlPlane) error

func startAdjusted(ctx context.Context, apiServerFlags []string, adjust adjustment) (*Cluster, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	c := &Cluster{root: root}
	if c.assets, err = Assets(ctx); err != nil {
		return nil, err
	}
	if c.dir, err = os.MkdirTemp("", "leasetune-"); err != nil {
		return nil, err
	}
	if err := c.start(ctx, apiServerFlags, adjust); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, apiServerFlags []string, adjust adjustment) error {
	logPath := filepath.Join(c.dir, "control-plane.log")
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	// envtest would pick ports that any other listener may be given before these programs bind them.
	var apiServerAddress, etcdAddress, peerAddress string
	if err := Reserve(ctx, &apiServerAddress, &etcdAddress, &peerAddress); err != nil {
		return err
	}
	etcd := &envtest.Etcd{Path: filepath.Join(c.assets, "etcd"), URL: &url.URL{Scheme: "http", Host: etcdAddress}, Err: log}
	etcd.Configure().Set("listen-peer-urls", "http://"+peerAddress)
	// The data is thrown away, and a wait for a busy disk would delay the renewal of a Lease. envtest looks for this flag
	// in the help, where etcd 3.4 does not list it.
	etcd.Configure().Set("unsafe-no-fsync", "true")

	apiServer := &envtest.APIServer{Path: filepath.Join(c.assets, "kube-apiserver"), Err: log}
	apiServer.Address, apiServer.Port, _ = strings.Cut(apiServerAddress, ":")
	// By default it would advertise the machine's outward address, and fail on a machine that has none.
	apiServer.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	for _, flag := range apiServerFlags {
		name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		apiServer.Configure().Set(name, value)
	}
	c.env = &envtest.Environment{
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: time.Minute,
		ControlPlaneStopTimeout:  2 * time.Minute,
		ControlPlane: envtest.ControlPlane{
			APIServer:   apiServer,
			Etcd:        etcd,
			KubectlPath: filepath.Join(c.assets, "kubectl"),
		},
	}
	if err := adjust(c, c.env.ControlPlane); err != nil {
		return err
	}
	if c.Config, err = c.env.Start(); err != nil {
		return fmt.Errorf("starting the control plane: %w\n%s", err, tail(logPath))
	}
	if c.Client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	c.Kubeconfig = filepath.Join(c.dir, "admin.kubeconfig")
	if err := os.WriteFile(c.Kubeconfig, c.env.KubeConfig, 0o600); err != nil {
		return err
	}
	if c.Has("kube-controller-manager") {
		_, err = c.StartComponent("kube-controller-manager", "--leader-elect=false", "--controllers=deployment,replicaset,statefulset,daemonset,job,cronjob")
	}
	return err
}

// Has reports whether the assets hold a program. Those of setup-envtest have no controllers.
func (c *Cluster) Has(program string) bool {
	_, err := os.Stat(filepath.Join(c.assets, program))
	return err == nil
}

// StartComponent runs kube-scheduler or kube-controller-manager against the cluster, with no port of its own.
func (c *Cluster) StartComponent(program string, flags ...string) (*Process, error) {
	return c.StartProgram(filepath.Join(c.assets, program), append([]string{"--kubeconfig=" + c.Kubeconfig, "--secure-port=0"}, flags...))
}

// Stop ends every process that the cluster started, and removes its files. A second call only waits for the first.
func (c *Cluster) Stop() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isStopped {
		return nil
	}
	c.isStopped = true
	var errs []error
	for _, p := range slices.Backward(c.processes) {
		p.Kill()
	}
	if c.env != nil {
		errs = append(errs, c.env.Stop())
	}
	return errors.Join(append(errs, os.RemoveAll(c.dir))...)
}
