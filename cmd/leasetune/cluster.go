package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/leasetune/leasetune/internal/kube"

	// Kubeconfigs may name an OIDC provider, as they may for kubectl.
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"
)

// defaultRequestTimeout keeps a command from hanging if the API server accepts the connection and never answers.
const defaultRequestTimeout = 20 * time.Second

// clusterFlags are kubectl's ways to name a cluster and a namespace.
type clusterFlags struct {
	kubeconfig      string
	overrides       clientcmd.ConfigOverrides
	allNamespaces   bool
	policyNamespace string
}

func addKubeconfigFlag(flags *pflag.FlagSet, path *string) {
	flags.StringVar(path, "kubeconfig", "", "Path to a kubeconfig; by default kubectl's, or else the Pod's ServiceAccount")
}

func (f *clusterFlags) add(flags *pflag.FlagSet) {
	addPolicyNamespaceFlag(flags, &f.policyNamespace)
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Look at every namespace")
	f.addConnection(flags)
}

func (f *clusterFlags) addConnection(flags *pflag.FlagSet) {
	addKubeconfigFlag(flags, &f.kubeconfig)
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.ContextOverrideFlags.Namespace.Description = "Look at this namespace"
	names.Timeout.Description = "How long to wait for the answer to one request; 0 stands for " + defaultRequestTimeout.String()
	clientcmd.BindOverrideFlags(&f.overrides, flags, names)
}

// connection is a cluster, and how it was reached.
type connection struct {
	kube.Cluster
	config *rest.Config
	// ownNamespace is the namespace from -n, or else from the kubeconfig's context. It is set even with -A.
	ownNamespace string
}

// hiddenColumns returns how many leading columns a table leaves out. As with kubectl, only -A shows the namespace.
func (c connection) hiddenColumns() int {
	if c.Namespace == "" {
		return 0
	}
	return 1
}

// configForWatches returns a configuration with no timeout, which would end each watch.
func (c connection) configForWatches() *rest.Config {
	config := ownConfig(c.config)
	config.Timeout = 0
	return config
}

func (c connection) scope() string {
	if c.Namespace == "" {
		return "any namespace"
	}
	return "the namespace " + c.Namespace
}

// connect creates the clients for the cluster. The connection covers all namespaces if -A is given, or if allByDefault
// is set and -n is not given. Otherwise it covers one namespace.
func (f *clusterFlags) connect(allByDefault bool) (c connection, err error) {
	if err := checkNamespace("--policy-namespace", f.policyNamespace); err != nil {
		return c, err
	}
	loader := newLoader(f.kubeconfig, &f.overrides)
	if c.config, err = loadConfig(loader); err != nil {
		return c, err
	}
	if c.ownNamespace, _, err = loader.Namespace(); err != nil {
		return c, err
	}
	if err := checkNamespace("--namespace", c.ownNamespace); err != nil {
		return c, err
	}
	c.PolicyNamespace, c.Context = f.policyNamespace, f.overrides.CurrentContext
	c.Name = nameOf(loader, c.config, c.Context)
	defaultsToAll := allByDefault && f.overrides.Context.Namespace == ""
	if !f.allNamespaces && !defaultsToAll {
		c.Namespace = c.ownNamespace
	}

	// Most of what a command allocates is pages of Pods that it drops at once, so collecting sooner lowers its peak.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
	config := ownConfig(c.config)
	config.Timeout = cmp.Or(config.Timeout, defaultRequestTimeout)
	clock := &serverClock{}
	config.Wrap(clock.wrap)
	c.Now = clock.now
	c.Client, err = kubernetes.NewForConfig(config)
	if err != nil {
		return c, err
	}
	c.Metadata, err = metadata.NewForConfig(config)
	return c, err
}

// sameFlags returns words such as ", with the same --kubeconfig", or "". Printed commands repeat only the context, since
// these flags are long or secret.
func sameFlags(cmd *cobra.Command) string {
	var given []string
	for _, name := range []string{"kubeconfig", clientcmd.FlagClusterName, clientcmd.FlagAPIServer, clientcmd.FlagAuthInfoName, clientcmd.FlagBearerToken} {
		if cmd.Flags().Changed(name) {
			given = append(given, "--"+name)
		}
	}
	if given == nil {
		return ""
	}
	return ", with the same " + strings.Join(given, " and ")
}

// ownConfig returns a copy of the loaded configuration for leasetune's own clients.
func ownConfig(loaded *rest.Config) *rest.Config {
	config := rest.CopyConfig(loaded)
	// The clients make few requests at a time, so API Priority and Fairness is enough of a rate limit.
	config.QPS = -1
	config.ContentType = runtime.ContentTypeProtobuf
	// The webhook's warnings about leasetune's own dry runs would only repeat the report.
	config.WarningHandler = rest.NoWarnings{}
	config.UserAgent = "leasetune/" + version()
	return config
}

// newLoader returns a loader that finds the kubeconfig as kubectl does.
func newLoader(kubeconfig string, overrides *clientcmd.ConfigOverrides) clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
}

func loadConfig(loader clientcmd.ClientConfig) (*rest.Config, error) {
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured; pass --kubeconfig, or run in a Pod")
	} else if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w; pass a working one as --kubeconfig", err)
	}
	return config, nil
}

// nameOf leaves out the credentials that an address may hold, since reports are shared. It also leaves out a context that a flag
// has pointed at another server.
func nameOf(loader clientcmd.ClientConfig, config *rest.Config, contextFlag string) (name kube.Name) {
	if server, _, err := rest.DefaultServerUrlFor(config); err == nil {
		server.User = nil
		name.Server = server.String()
	}
	// The kubeconfig has been read already.
	file, _ := loader.RawConfig()
	chosen := cmp.Or(contextFlag, file.CurrentContext)
	if context := file.Contexts[chosen]; context != nil && file.Clusters[context.Cluster] != nil && file.Clusters[context.Cluster].Server == config.Host {
		name.Context = chosen
	}
	return name
}
