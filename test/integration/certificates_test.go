package integration

import (
	"bytes"
	"context"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/leasetune/leasetune/test/internal/cluster"
	"github.com/leasetune/leasetune/test/internal/manual"
)

const (
	selfSignedSecret = "leasetune-self-signed"
	serviceHost      = "leasetune.leasetune-system.svc"
)

// servedBy returns the certificate of a webhook, if each entry of both configurations would trust it.
func (env *environment) servedBy(ctx context.Context, address string) (*x509.Certificate, error) {
	out, err := env.Kubectl(ctx, "", "get", "mutatingwebhookconfigurations,validatingwebhookconfigurations",
		"-o", `go-template={{range .items}}{{range .webhooks}}{{base64decode .clientConfig.caBundle}},{{end}}{{end}}`)
	if err != nil {
		return nil, err
	}
	var served *x509.Certificate
	for bundle := range strings.SplitSeq(strings.TrimSuffix(out.Stdout, ","), ",") {
		roots, _ := cert.NewPoolFromBytes([]byte(bundle))
		conn, err := (&tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: serviceHost}}).DialContext(ctx, "tcp", address)
		if err != nil {
			return nil, err
		}
		served = conn.(*tls.Conn).ConnectionState().PeerCertificates[0]
		_ = conn.Close()
	}
	return served, nil
}

func TestTheWebhookKeepsItsOwnCertificate(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	check(t, env.hook.Stop())
	apply := func(flags ...string) {
		env.kubectl(t, "", append([]string{"apply", "-k", "deploy/examples/self-signed"}, flags...)...)
	}
	env.kubectl(t, "", "delete", "mutatingwebhookconfigurations,validatingwebhookconfigurations", "leasetune")
	apply()
	doctorSays := func(want string) {
		t.Helper()
		eventually(t, func() error {
			if out, _ := (&fleet{env: env, t: t, ns: "default"}).run("doctor"); !strings.Contains(out.Stdout, want) {
				return fmt.Errorf("doctor lacks %q:\n%s", want, out.Stdout)
			}
			return nil
		})
	}
	doctorSays("FAIL  self-signed  the Secret leasetune-system/leasetune-self-signed holds no CA yet; see kubectl logs")

	// This plays the kubelet, which mounts the Secret.
	dir, secrets := t.TempDir(), env.Client.CoreV1().Secrets(cluster.Namespace)
	repeat(t, func(ctx context.Context) {
		secret, err := secrets.Get(ctx, selfSignedSecret, metav1.GetOptions{})
		for _, name := range []string{"tls.key", "tls.crt"} {
			if mounted, _ := os.ReadFile(filepath.Join(dir, name)); err == nil && !bytes.Equal(mounted, secret.Data[name]) {
				_ = os.WriteFile(filepath.Join(dir, name), secret.Data[name], 0o600)
			}
		}
	})
	addresses := make([]string, 2)
	check(t, cluster.Reserve(t.Context(), &addresses[0], &addresses[1]))
	var replicas []*cluster.Process
	for _, address := range addresses {
		check(t, env.hook.Launch("--self-signed-secret="+selfSignedSecret, "--cert-dir="+dir,
			"--webhook-bind-address="+address, "--metrics-bind-address=0", "--health-probe-bind-address=0"))
		replicas = append(replicas, env.hook.Process)
	}
	// agreed waits until both serve one certificate that is trusted, is new, and is not the old one.
	agreed := func(old *x509.Certificate) (served *x509.Certificate) {
		t.Helper()
		eventually(t, func() error {
			check(t, errors.Join(replicas[0].Running(), replicas[1].Running()))
			first, firstErr := env.servedBy(t.Context(), addresses[0])
			second, secondErr := env.servedBy(t.Context(), addresses[1])
			served = first
			if firstErr != nil || secondErr != nil || !first.Equal(second) || first.Equal(old) || time.Until(first.NotAfter) < 360*24*time.Hour {
				return errors.Join(errors.New("the replicas do not serve one new certificate"), firstErr, secondErr)
			}
			return nil
		})
		return served
	}
	first := agreed(nil)
	doctorSays("ok  self-signed  the webhook may renew its certificate")

	const state = "kubectl get -k deploy/examples/self-signed -o jsonpath='{.items[*].data} {.items[*].webhooks}'"
	before, err := env.Shell(t.Context(), state)
	check(t, err)
	apply()
	apply("--server-side")
	if after, err := env.Shell(t.Context(), state); err != nil || after != before {
		t.Errorf("applying it again has changed the Secret or the configurations: %v", err)
	}

	// A certificate from the same CA that has a month left is renewed, and the CA stays.
	secret, err := secrets.Get(t.Context(), selfSignedSecret, metav1.GetOptions{})
	check(t, err)
	ca := authorityOf(t, secret.Data["ca.crt"], secret.Data["ca.key"])
	secret.Data["tls.crt"], secret.Data["tls.key"] = issue(t, ca, serviceHost, x509.ExtKeyUsageServerAuth)
	check(t, errorOf(secrets.Update(t.Context(), secret, metav1.UpdateOptions{})))
	renewed := agreed(first)
	check(t, renewed.CheckSignatureFrom(ca.Cert))

	// Once a deleted Secret is back, they make a new CA.
	check(t, secrets.Delete(t.Context(), selfSignedSecret, metav1.DeleteOptions{}))
	check(t, errorOf(env.Shell(t.Context(), manual.Find(t, "docs/troubleshooting.md", "kubectl create secret"))))
	agreed(renewed)

	for _, action := range []string{"list secrets", "get secret/other", "create secrets", "list mutatingwebhookconfigurations", "update mutatingwebhookconfigurations/other"} {
		if out, _ := env.Shell(t.Context(), "kubectl auth can-i -n leasetune-system --kubeconfig="+env.hook.Kubeconfig+" "+action); !strings.HasSuffix(out, "no\n") {
			t.Errorf("that it may %s is %s", action, out)
		}
	}
	env.kubectl(t, "", "delete", "clusterrolebinding", selfSignedSecret)
	doctorSays(`may not list mutatingwebhookconfigurations named "leasetune"`)
	check(t, errors.Join(replicas[0].Stop(), replicas[1].Stop()))
}

func authorityOf(t *testing.T, certificate, key []byte) *rotator.KeyPairArtifacts {
	t.Helper()
	pair, err := tls.X509KeyPair(certificate, key)
	check(t, err)
	return &rotator.KeyPairArtifacts{Cert: pair.Leaf, Key: pair.PrivateKey.(*rsa.PrivateKey), CertPEM: certificate}
}

func newAuthority(t *testing.T) *rotator.KeyPairArtifacts {
	t.Helper()
	ca, err := (&rotator.CertRotator{CAName: "callers"}).CreateCACert(time.Now().Add(-time.Hour), time.Now().Add(time.Hour))
	check(t, err)
	return ca
}

// issue returns a certificate that lasts a month, and its key.
func issue(t *testing.T, ca *rotator.KeyPairArtifacts, name string, usage x509.ExtKeyUsage) (certificate, key []byte) {
	t.Helper()
	issuer := &rotator.CertRotator{DNSName: name, ExtKeyUsages: &[]x509.ExtKeyUsage{usage}}
	certificate, key, err := issuer.CreateCertPEM(ca, time.Now().Add(-time.Hour), time.Now().AddDate(0, 1, 0))
	check(t, err)
	return certificate, key
}

func TestOnlyACallerWithACertificateIsAnswered(t *testing.T) {
	parallel(t)
	dir, ca := t.TempDir(), newAuthority(t)
	certificate, key := issue(t, ca, "kube-apiserver", x509.ExtKeyUsageClientAuth)
	// The test's API server reaches the webhook by a URL, for which the manual's files have no name.
	local := strings.NewReplacer("/etc/kubernetes/admission", dir, serviceHost, `"*"`)
	check(t, errors.Join(
		cert.WriteCert(filepath.Join(dir, "ca.crt"), ca.CertPEM),
		cert.WriteCert(filepath.Join(dir, "client.crt"), certificate),
		keyutil.WriteKey(filepath.Join(dir, "client.key"), key),
		os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(local.Replace(callerFiles(t)[0])), 0o600),
		os.WriteFile(filepath.Join(dir, "kubeconfig"), []byte(local.Replace(callerFiles(t)[1])), 0o600),
	))
	env := newEnvironment(t, "--admission-control-config-file="+filepath.Join(dir, "config.yaml"))
	check(t, errors.Join(env.hook.Stop(), env.hook.Start(t.Context(), "--client-ca-file="+filepath.Join(dir, "ca.crt"))))
	env.newPodsGet(t, "default", "default", "75s/65s/5s from built-in")
	env.fails(t, "", "")

	if status, _ := env.post(t, strings.NewReader(emptyReview)); status != http.StatusUnauthorized {
		t.Errorf("a caller with no certificate gets %d", status)
	}
	stranger, err := tls.X509KeyPair(issue(t, newAuthority(t), "kube-apiserver", x509.ExtKeyUsageClientAuth))
	check(t, err)
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true, Certificates: []tls.Certificate{stranger}}}
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+env.hook.Address+"/mutate-pods", strings.NewReader(emptyReview))
	check(t, err)
	if response, err := transport.RoundTrip(req); err == nil {
		body, _ := io.ReadAll(response.Body)
		t.Errorf("a caller with another CA's certificate gets %s: %v", body, response.Body.Close())
	}

	// An API server that the webhook does not trust admits Pods without it.
	check(t, errors.Join(cert.WriteCert(filepath.Join(dir, "other.crt"), newAuthority(t).CertPEM), env.hook.Stop(), env.hook.Launch("--client-ca-file="+filepath.Join(dir, "other.crt"))))
	eventually(t, func() error { return env.hook.Probe(t.Context(), "/readyz") })
	check(t, is(env.createPod(t, "default", newPod(attacherImage, stringMap{profileKey: "default"})), "untouched"))
}

// callerFiles returns the manual's AdmissionConfiguration and kubeconfig for an API server.
func callerFiles(t *testing.T) []string {
	t.Helper()
	return []string{manual.Find(t, "docs/security.md", "kind: AdmissionConfiguration"), manual.Find(t, "docs/security.md", "client-certificate:")}
}
