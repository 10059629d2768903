// Command defaulter adds three constant flags in controller-runtime's stock way, which decodes the Pod, encodes it
// again, and sends the difference. Its arguments are an address, and a folder with tls.crt and tls.key.
package main

import (
	"context"
	"crypto/tls"
	"log"
	"net/netip"
	"os"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

type defaulter struct{}

func (defaulter) Default(_ context.Context, pod *corev1.Pod) error {
	sidecar := &pod.Spec.Containers[1]
	sidecar.Args = append(sidecar.Args,
		"--leader-election-lease-duration=75s", "--leader-election-renew-deadline=65s", "--leader-election-retry-period=5s")
	return nil
}

func main() {
	runtimelog.SetLogger(logr.Discard())
	address := netip.MustParseAddrPort(os.Args[1])
	server := webhook.NewServer(webhook.Options{
		Host: address.Addr().String(), Port: int(address.Port()), CertDir: os.Args[2],
		TLSOpts: []func(*tls.Config){func(config *tls.Config) { config.NextProtos = []string{"http/1.1"} }},
	})
	server.Register("/", admission.WithDefaulter(scheme.Scheme, defaulter{}))
	log.Fatal(server.Start(context.Background()))
}
