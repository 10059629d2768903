package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	webhookserver "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/leasetune/leasetune/internal/selfsigned"
	"github.com/leasetune/leasetune/internal/store"
	"github.com/leasetune/leasetune/webhook"
)

type serveOptions struct {
	kubeconfig      string
	policyNamespace string
	certDir         string
	webhookAddress  string
	daemon          daemonFlags
	shutdownDelay   time.Duration
	clientCAFile    string
	// selfSignedSecret is empty if the certificate is issued by something else, such as cert-manager.
	selfSignedSecret, serviceName string
}

func newServeCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the admission webhooks",
		Long: "Serve the admission webhooks. It is ready once it has read the policies, and stays so while the API server is away.\n" +
			"A request that is malformed, over 7 MiB or slower than 10s gets an HTTP error, and the API server then admits the object.",
		Example: "  leasetune serve --kubeconfig=test.kubeconfig --cert-dir=certs --webhook-bind-address=127.0.0.1:9443",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return o.serve() },
	}
	flags := cmd.Flags()
	addKubeconfigFlag(flags, &o.kubeconfig)
	addPolicyNamespaceFlag(flags, &o.policyNamespace)
	flags.StringVar(&o.certDir, "cert-dir", "/etc/leasetune/tls", "Folder with tls.crt and tls.key, which are read again when they change")
	flags.StringVar(&o.selfSignedSecret, "self-signed-secret", "", "Keep a CA and a certificate in this Secret of the policy's namespace, which is mounted at --cert-dir")
	flags.StringVar(&o.serviceName, "service-name", "leasetune", "With --self-signed-secret, the name of the Service and of both webhook configurations")
	flags.StringVar(&o.clientCAFile, "client-ca-file", "", "Answer only a caller that has a certificate from a CA in this file, which is read at the start")
	flags.StringVar(&o.webhookAddress, "webhook-bind-address", ":10250", "Address of the webhooks")
	o.daemon.add(flags)
	flags.DurationVar(&o.shutdownDelay, "shutdown-delay", 5*time.Second, "How long to serve on after SIGTERM, while the Service drops this Pod")
	return cmd
}

func (o serveOptions) serve() error {
	host, port, err := o.validate()
	if err != nil {
		return err
	}
	cert := &certificate{dir: o.certDir}
	// A self-signed certificate may not be mounted yet. cert.Start then waits for it.
	if err := cert.load(); err != nil && o.selfSignedSecret == "" {
		return err
	}
	callers, err := loadCallers(o.clientCAFile)
	if err != nil {
		return err
	}
	config, err := loadConfig(newLoader(o.kubeconfig, &clientcmd.ConfigOverrides{}))
	if err != nil {
		return err
	}
	logger := logAsJSON()
	signalled := signals.SetupSignalHandler()
	ctx := delayed(signalled, o.shutdownDelay)

	mgr, err := o.daemon.newManager(config, manager.Options{
		WebhookServer: webhookserver.NewServer(webhookserver.Options{Host: host, Port: port, TLSOpts: []func(*tls.Config){cert.configure, callers.configure}}),
	})
	if err != nil {
		return fmt.Errorf("setting up the server: %w", err)
	}
	policies, err := store.New(config, o.policyNamespace)
	if err != nil {
		return err
	}
	events, err := webhook.NewRecorder(ctx, config)
	if err != nil {
		return err
	}
	server := mgr.GetWebhookServer()
	handlers := webhook.Handlers(webhook.Config{
		Policies:        policies,
		PolicyNamespace: o.policyNamespace,
		Events:          events,
		Metrics:         metrics.Registry,
		Draining:        signalled.Done(),
	})
	for path, handler := range handlers {
		server.Register(path, callers.guard(handler))
	}
	if o.selfSignedSecret != "" {
		names := selfsigned.Options{Namespace: o.policyNamespace, Secret: o.selfSignedSecret, CertDir: o.certDir, Name: o.serviceName}
		if err := selfsigned.Add(mgr, names); err != nil {
			return fmt.Errorf("setting up the self-signed certificate: %w", err)
		}
	}
	if err := errors.Join(
		mgr.Add(policies),
		mgr.Add(cert),
		metrics.Registry.Register(policies),
		metrics.Registry.Register(cert.expiryMetric()),
		mgr.AddReadyzCheck("webhook", server.StartedChecker()),
		mgr.AddReadyzCheck("policies", readyWhen(policies.Synced, "the policies have not been read yet")),
	); err != nil {
		return fmt.Errorf("setting up the server: %w", err)
	}

	logger.Info("Starting leasetune", "version", version(), "policyNamespace", o.policyNamespace)
	return mgr.Start(ctx)
}

// validate checks the flags, and returns the parts of the webhooks' address.
func (o serveOptions) validate() (host string, port int, err error) {
	if err := checkNamespace("--policy-namespace", o.policyNamespace); err != nil {
		return "", 0, err
	}
	if o.selfSignedSecret != "" && len(validation.IsDNS1123Subdomain(o.selfSignedSecret)) > 0 {
		return "", 0, fmt.Errorf("--self-signed-secret %q is not the name of a Secret; write one such as leasetune-self-signed", o.selfSignedSecret)
	}
	if len(validation.IsDNS1123Label(o.serviceName)) > 0 {
		return "", 0, fmt.Errorf("--service-name %q is not the name of a Service; write one such as leasetune", o.serviceName)
	}
	if o.shutdownDelay < 0 {
		return "", 0, fmt.Errorf("--shutdown-delay %s is negative; write 0s or more", o.shutdownDelay)
	}
	host, digits, _ := net.SplitHostPort(o.webhookAddress)
	port, _ = strconv.Atoi(digits)
	if len(validation.IsValidPortNum(port)) > 0 {
		return "", 0, fmt.Errorf("--webhook-bind-address %q has no port from 1 to 65535; write it as :10250 or HOST:10250", o.webhookAddress)
	}
	return host, port, nil
}

// delayed returns a context that ends delay after ctx does. API servers keep calling the webhook's Pod for a moment after
// its SIGTERM, and each call that fails admits a Pod without its timers.
func delayed(ctx context.Context, delay time.Duration) context.Context {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		log.Log.Info("Serving on before shutdown", "delay", delay.String())
		time.AfterFunc(delay, cancel)
	})
	return later
}
