package main

import (
	"crypto/tls"
	"fmt"
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
)

// certificate is the serving certificate. Once started it follows its files, and keeps the last good pair.
type certificate struct {
	*certwatcher.CertWatcher
}

func loadCertificate(dir string) (certificate, error) {
	watcher, err := certwatcher.New(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
	if err != nil {
		return certificate{}, fmt.Errorf("--cert-dir %q: %w; put the serving certificate there, as tls.crt and tls.key", dir, err)
	}
	return certificate{watcher}, nil
}

// configure offers HTTP/1.1 only. The API server speaks nothing else to a Service, and a drain relies on it.
func (c certificate) configure(config *tls.Config) {
	config.GetCertificate, config.NextProtos = c.GetCertificate, []string{"http/1.1"}
}

func (c certificate) expiryMetric() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "leasetune_certificate_expiry_timestamp_seconds",
		Help: "When the certificate that is being served expires, in Unix time.",
	}, func() float64 {
		current, _ := c.GetCertificate(nil)
		return float64(current.Leaf.NotAfter.Unix())
	})
}
