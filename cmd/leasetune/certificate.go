package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// certificate is the serving certificate. Once started, it reloads its files when they change, and keeps the last valid
// key pair if the new files are invalid.
type certificate struct {
	dir string
	// watcher is nil until the files have been read.
	watcher atomic.Pointer[certwatcher.CertWatcher]
}

func (c *certificate) load() error {
	watcher, err := certwatcher.New(filepath.Join(c.dir, "tls.crt"), filepath.Join(c.dir, "tls.key"))
	if err != nil {
		return fmt.Errorf("--cert-dir %q: %w; put the serving certificate there, as tls.crt and tls.key", c.dir, err)
	}
	c.watcher.Store(watcher)
	return nil
}

// Start implements manager.Runnable. If the files have not been read, it first waits for the kubelet to mount them.
func (c *certificate) Start(ctx context.Context) error {
	if c.watcher.Load() == nil {
		log.Log.Info("Waiting for the certificate to be mounted", "dir", c.dir)
		isLoaded := func(context.Context) (bool, error) { return c.load() == nil, nil }
		if err := wait.PollUntilContextCancel(ctx, time.Second, true, isLoaded); wait.Interrupted(err) {
			return nil
		}
	}
	return c.watcher.Load().Start(ctx)
}

func (c *certificate) get(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	watcher := c.watcher.Load()
	if watcher == nil {
		return nil, errors.New("the certificate has not been mounted yet")
	}
	return watcher.GetCertificate(hello)
}

// configure serves the certificate, over HTTP/1.1 only. The API server uses no other protocol to call a Service, and
// draining relies on HTTP/1.1's Connection: close.
func (c *certificate) configure(config *tls.Config) {
	config.GetCertificate = c.get
	config.NextProtos = []string{"http/1.1"}
}

func (c *certificate) expiryMetric() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "leasetune_certificate_expiry_timestamp_seconds",
		Help: "When the certificate that is being served expires, in Unix time. It is 0 while there is none.",
	}, func() float64 {
		current, err := c.get(nil)
		if err != nil {
			return 0
		}
		return float64(current.Leaf.NotAfter.Unix())
	})
}
