// Command manager is an operator that takes its timers as flags, and releases its Lease on cancel.
package main

import (
	"flag"
	"fmt"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	options := manager.Options{
		LeaderElection:                true,
		LeaderElectionNamespace:       metav1.NamespaceSystem,
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 flag.Duration("leader-elect-lease-duration", 15*time.Second, "The lease duration"),
		RenewDeadline:                 flag.Duration("leader-elect-renew-deadline", 10*time.Second, "The renew deadline"),
		RetryPeriod:                   flag.Duration("leader-elect-retry-period", 2*time.Second, "The retry period"),
		Metrics:                       metricsserver.Options{BindAddress: "0"},
	}
	flag.StringVar(&options.LeaderElectionID, "leader-elect-resource-name", "manager", "The name of the Lease")
	flag.Parse()
	log.SetLogger(klog.Background())

	mgr, err := manager.New(config.GetConfigOrDie(), options)
	if err == nil {
		err = mgr.Start(signals.SetupSignalHandler())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
