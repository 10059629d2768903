// Command manager is an operator as kubebuilder scaffolds it: it has no flag for its timers, and does not release its Lease.
package main

import (
	"flag"
	"fmt"
	"os"
	"time"

	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	isSlow := flag.Bool("slow", false, "Have a fixed lease of 137s, in place of controller-runtime's timers")
	flag.Parse()
	log.SetLogger(klog.Background())

	options := manager.Options{LeaderElection: true, LeaderElectionID: "manager.example", Metrics: metricsserver.Options{BindAddress: "0"}}
	if *isSlow {
		options.LeaseDuration, options.RenewDeadline = new(137*time.Second), new(107*time.Second)
	}
	mgr, err := manager.New(config.GetConfigOrDie(), options)
	if err == nil {
		err = mgr.Start(signals.SetupSignalHandler())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
