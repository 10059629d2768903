package integration

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

// proxyTo serves the API server's answers on loopback, through a handler of the test's.
func (env *environment) proxyTo(t *testing.T, handle func(*httputil.ReverseProxy) http.Handler) string {
	t.Helper()
	target, err := url.Parse(env.Config.Host)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(env.Config)
	check(t, err)
	server := httptest.NewTLSServer(handle(proxy))
	t.Cleanup(server.Close)
	return server.URL
}

func (env *environment) proxyWithClock(t *testing.T, offset time.Duration) string {
	t.Helper()
	return env.proxyTo(t, func(proxy *httputil.ReverseProxy) http.Handler {
		proxy.ModifyResponse = func(response *http.Response) error {
			response.Header.Set("Date", time.Now().Add(offset).UTC().Format(http.TimeFormat))
			return nil
		}
		return proxy
	})
}

// proxyThatHangs accepts a request whose path holds the text, and never answers it.
func (env *environment) proxyThatHangs(t *testing.T, text string) string {
	t.Helper()
	return env.proxyTo(t, func(proxy *httputil.ReverseProxy) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, text) {
				<-r.Context().Done()
				return
			}
			proxy.ServeHTTP(w, r)
		})
	})
}

func TestEveryRequestHasADeadline(t *testing.T) {
	parallelWhileQuiet(t)
	env := borrowEnvironment(t)
	for command, hangsOn := range map[string]string{
		"doctor --wait=5s":             "/",
		"audit -A":                     "/",
		"doctor --request-timeout=1s":  "/configmaps",
		"status --request-timeout=1s":  "/pods",
		"rollout --request-timeout=1s": "/leases",
	} {
		t.Run(command, func(t *testing.T) {
			// These change nothing, and mostly wait.
			t.Parallel()
			args := append(strings.Fields(command), "--kubeconfig", env.Kubeconfig, "--server", env.proxyThatHangs(t, hangsOn), "--insecure-skip-tls-verify")
			if out, status := leasetune(t, "", args...); status != 2 || out.Stdout != "" || strings.Count(out.Stderr, "\n") != 1 {
				t.Errorf("it ends with %d: %v", status, out)
			}
		})
	}
}
