// Package integration tests the shipped manifests and the real binary on a real control plane.
// Most tests run side by side, and each has a cluster and its webhook to itself while it runs.
package integration

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// binary is the path of leasetune, which is built once for all tests.
var binary string

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	rest.SetDefaultWarningHandler(rest.NoWarnings{})
	flag.Parse()
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	// etcd and kube-apiserver have process groups of their own, so a Ctrl-C does not reach them.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A Ctrl-C also ends a program that reads the output, and the next line printed must not end this one before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	if err := setUpTurns(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "leasetune-build-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if binary, err = cluster.Build(ctx, dir, "cmd/leasetune"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, clusters.stopAll()) }()

	finished := make(chan int, 1)
	go func() { finished <- m.Run() }()
	select {
	case <-ctx.Done():
		return errors.New("interrupted")
	case code := <-finished:
		if code != 0 {
			err = errors.New("some tests failed")
		}
		return errors.Join(err, clusters.stopIdleWebhooks())
	}
}
