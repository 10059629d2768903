package integration

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"
)

const emptyReview = `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"1"}}`

// anyCertificate is for tests that look at the certificate themselves, or not at all.
var anyCertificate = &tls.Config{InsecureSkipVerify: true}

// post sends a body straight to the Pod webhook, and reports whether the answer closes its connection.
func (env *environment) post(t *testing.T, body io.Reader) (status int, closes bool) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+env.hook.Address+"/mutate-pods", body)
	check(t, err)
	// With this the body is sent only if the webhook starts to read it.
	req.Header.Set("Expect", "100-continue")
	transport := &http.Transport{TLSClientConfig: anyCertificate, ExpectContinueTimeout: time.Minute}
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(req)
	check(t, err)
	check(t, response.Body.Close())
	return response.StatusCode, response.Close
}

func TestABadRequestIsRefusedAndTheNextIsServed(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	huge := strings.NewReader(emptyReview + strings.Repeat(" ", 7<<20))
	for body, want := range map[io.Reader]int{
		http.NoBody:               http.StatusBadRequest,
		strings.NewReader("{"):    http.StatusBadRequest,
		strings.NewReader("null"): http.StatusBadRequest,
		strings.NewReader(`{"apiVersion":"admission.k8s.io/v1"}`): http.StatusBadRequest,
		strings.NewReader(strings.Repeat("[", 1<<20)):             http.StatusBadRequest,
		huge: http.StatusRequestEntityTooLarge,
		// This one does not say how long it is.
		io.MultiReader(strings.NewReader(strings.Repeat(" ", 7<<20+1))): http.StatusRequestEntityTooLarge,
	} {
		if got, _ := env.post(t, body); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
		if got, closes := env.post(t, strings.NewReader(emptyReview)); got != http.StatusOK || closes {
			t.Errorf("the next request gets %d; that it closes its connection is %v", got, closes)
		}
	}
	if huge.Len() < 7<<20 {
		t.Error("a body that said it was too large was read")
	}
}

func TestACertificateIsReloadedAndAHalfWrittenOneIsNot(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	dir := t.TempDir()
	write := func(name string, data []byte) { check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600)) }
	check(t, os.CopyFS(dir, os.DirFS(env.hook.CertDir)))
	served := func() *x509.Certificate {
		conn, err := (&tls.Dialer{Config: anyCertificate}).DialContext(t.Context(), "tcp", env.hook.Address)
		check(t, err)
		defer func() { _ = conn.Close() }()
		return conn.(*tls.Conn).ConnectionState().PeerCertificates[0]
	}
	renewed, key, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{Host: "127.0.0.1", MaxAge: 48 * time.Hour})
	check(t, err)
	want, err := cert.ParseCertsPEM(renewed)
	check(t, err)

	env.whileDown(t, func() {
		check(t, env.hook.Start(t.Context(), "--cert-dir="+dir))
		defer func() { check(t, env.hook.Stop()) }()
		first := served()

		write("tls.crt", renewed)
		eventually(t, func() error {
			if !strings.Contains(env.hook.Log(), "private key does not match public key") {
				return errors.New("the webhook has not tried the half-written pair")
			}
			return nil
		})
		if !served().Equal(first) {
			t.Error("it does not serve the last good pair")
		}

		write("tls.key", key)
		eventually(t, func() error {
			if !served().Equal(want[0]) {
				return errors.New("it serves the old certificate")
			}
			return nil
		})
		line := "\nleasetune_certificate_expiry_timestamp_seconds " + strconv.FormatFloat(float64(want[0].NotAfter.Unix()), 'g', -1, 64) + "\n"
		if text, err := env.hook.Metrics(t.Context()); err != nil || !strings.Contains(text, line) {
			t.Errorf("the metrics lack %q: %v", line, err)
		}
	})
}

// Only the webhook loses the API server here, so that the API server can still ask it.
func TestTheWebhookStaysReadyWhileTheAPIServerIsAway(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	ns := env.newNamespace(t, nil)
	env.applyPolicy(t, ns, stringMap{"preset": "fast"})

	link, err := env.NewLink(t.Context(), env.hook.Kubeconfig)
	check(t, err)
	defer link.Cut()

	env.whileDown(t, func() {
		check(t, env.hook.Start(t.Context(), "--kubeconfig="+link.Kubeconfig))
		defer func() { check(t, env.hook.Stop()) }()
		link.Cut()
		eventually(t, func() error {
			if text, err := env.hook.Metrics(t.Context()); !strings.Contains(text, `rest_client_requests_total{code="<error>"`) {
				return errors.Join(errors.New("the webhook has not tried to reconnect"), err)
			}
			return nil
		})
		env.applyPolicy(t, ns, stringMap{"preset": "openshift"})
		// Its Event cannot be sent, and must hold up nothing.
		check(t, is(env.createPod(t, ns, skippedPod("owner")), "skipped: Unrecognized"))
		check(t, is(env.createPod(t, ns, newPod(attacherImage, stringMap{profileKey: "default"})), "6s/4s/1s from "+ns+"/leasetune-policy"))
		check(t, errors.Join(env.hook.Probe(t.Context(), "/readyz"), env.hook.Probe(t.Context(), "/healthz")))

		check(t, link.Restore(t.Context()))
		env.newPodsGet(t, ns, "default", "137s/107s/26s from "+ns+"/leasetune-policy")
	})
}
