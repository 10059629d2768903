package main

import (
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

func addProbeFlags(flags *pflag.FlagSet, metricsAddress, probeAddress *string) {
	flags.StringVar(metricsAddress, "metrics-bind-address", ":8080", "Address of /metrics; 0 turns it off")
	flags.StringVar(probeAddress, "health-probe-bind-address", ":8081", "Address of /healthz and /readyz; 0 turns them off")
}

// logAsJSON sends the logs of every library to stderr.
func logAsJSON() logr.Logger {
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	return logger
}
