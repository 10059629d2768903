package main

import (
	"errors"
	"log/slog"
	"net/http"
	"os"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// daemonFlags are the flags of every command that runs until it is stopped.
type daemonFlags struct {
	metricsAddress, probeAddress string
}

func (f *daemonFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.metricsAddress, "metrics-bind-address", ":8080", "Address of /metrics; 0 turns it off")
	flags.StringVar(&f.probeAddress, "health-probe-bind-address", ":8081", "Address of /healthz and /readyz; 0 turns them off")
}

// newManager returns a manager that serves the metrics and the liveness probe. The caller adds the readiness checks.
func (f *daemonFlags) newManager(config *rest.Config, options manager.Options) (manager.Manager, error) {
	options.Metrics.BindAddress, options.HealthProbeBindAddress = f.metricsAddress, f.probeAddress
	mgr, err := manager.New(config, options)
	if err != nil {
		return nil, err
	}
	return mgr, mgr.AddHealthzCheck("ping", healthz.Ping)
}

// readyWhen returns a readiness check that fails with the problem for as long as isReady returns false.
func readyWhen(isReady func() bool, problem string) healthz.Checker {
	return func(*http.Request) error {
		if !isReady() {
			return errors.New(problem)
		}
		return nil
	}
}

// logAsJSON sends the logs of every library to stderr.
func logAsJSON() logr.Logger {
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	return logger
}
