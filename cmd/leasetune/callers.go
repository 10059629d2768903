package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"

	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// callers restricts who may call the webhooks, by client certificate. If cas is nil, anyone may call.
type callers struct {
	cas *x509.CertPool
}

func loadCallers(caFile string) (callers, error) {
	if caFile == "" {
		return callers{}, nil
	}
	cas, err := cert.NewPool(caFile)
	if err != nil {
		return callers{}, fmt.Errorf("--client-ca-file %q: %w; give it a file of PEM certificates", caFile, err)
	}
	return callers{cas}, nil
}

// configure verifies a client certificate if there is one. It still allows a TLS handshake without a certificate,
// because the readiness check and leasetune doctor connect that way. guard rejects the requests of such a connection.
func (c callers) configure(config *tls.Config) {
	if c.cas != nil {
		config.ClientCAs = c.cas
		config.ClientAuth = tls.VerifyClientCertIfGiven
	}
}

// guard refuses a request without a verified certificate, before any of its body is read.
func (c callers) guard(next http.Handler) http.Handler {
	if c.cas == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.TLS.VerifiedChains) == 0 {
			const problem = "the caller has no client certificate; give the API server one from the CA of --client-ca-file"
			log.Log.Error(nil, "Refused a request", "path", r.URL.Path, "from", r.RemoteAddr, "problem", problem)
			w.Header().Set("Connection", "close")
			http.Error(w, problem, http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
