// Package selfsigned has the webhook keep its own CA and serving certificate in a Secret, and renew them.
package selfsigned

import (
	"net/http"
	"path"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Options name the objects of an installation.
type Options struct {
	// Namespace holds the Secret and the Service.
	Namespace string
	// Secret must exist, and may be empty. The kubelet mounts it at CertDir.
	Secret, CertDir string
	// Name is the name of the Service and of both webhook configurations.
	Name string
}

// Add has the manager fill the Secret, and write the Secret's CA into the webhook configurations. Every replica does so.
// The API server accepts only the first write to the empty Secret, and the other replicas then use that certificate.
func Add(mgr manager.Manager, o Options) error {
	config := rest.CopyConfig(mgr.GetConfig())
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return byName{next, map[string]string{
			"secrets":                         o.Secret,
			"mutatingwebhookconfigurations":   o.Name,
			"validatingwebhookconfigurations": o.Name,
		}}
	})
	return rotator.AddRotator(withConfig{mgr, config}, &rotator.CertRotator{
		SecretKey:      types.NamespacedName{Namespace: o.Namespace, Name: o.Secret},
		CertDir:        o.CertDir,
		CAName:         "leasetune-ca",
		CAOrganization: "leasetune",
		DNSName:        o.Name + "." + o.Namespace + ".svc",
		Webhooks:       []rotator.WebhookInfo{{Name: o.Name, Type: rotator.Mutating}, {Name: o.Name, Type: rotator.Validating}},
		FieldOwner:     "leasetune",
		IsReady:        make(chan struct{}),
	})
}

// withConfig is a Manager that hands cert-controller a separate REST config for its watches.
type withConfig struct {
	manager.Manager
	config *rest.Config
}

func (m withConfig) GetConfig() *rest.Config {
	return m.config
}

// byName narrows each list and watch of a resource to one object. Otherwise cert-controller would watch every Secret of
// the namespace and every webhook configuration, and RBAC could not restrict it with resourceNames.
type byName struct {
	next http.RoundTripper
	// names maps each resource to the name of the only object that is listed and watched.
	names map[string]string
}

func (t byName) RoundTrip(req *http.Request) (*http.Response, error) {
	if name, isNarrowed := t.names[path.Base(req.URL.Path)]; isNarrowed {
		req = req.Clone(req.Context())
		query := req.URL.Query()
		query.Set("fieldSelector", fields.OneTermEqualSelector("metadata.name", name).String())
		req.URL.RawQuery = query.Encode()
	}
	return t.next.RoundTrip(req)
}
