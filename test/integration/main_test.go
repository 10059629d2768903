// Package integration tests the shipped manifests and the real binary on a real control plane.
// The tests share one cluster, and with it one cluster policy and one webhook process, so none is parallel.
package integration

import (
	"context"
	"errors"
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

var (
	binary  string
	control *cluster.Cluster
	hook    *cluster.Webhook
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	rest.SetDefaultWarningHandler(rest.NoWarnings{})
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	// etcd and kube-apiserver have process groups of their own, so a Ctrl-C does not reach them.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	dir, err := os.MkdirTemp("", "leasetune-build-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if binary, err = cluster.Build(ctx, dir, "cmd/leasetune"); err != nil {
		return err
	}
	if control, err = cluster.Start(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, control.Stop()) }()
	if hook, err = control.Install(ctx, binary); err != nil {
		return err
	}

	finished := make(chan int, 1)
	go func() { finished <- m.Run() }()
	select {
	case <-ctx.Done():
		return errors.New("interrupted")
	case code := <-finished:
		if code != 0 {
			err = errors.New("some tests failed")
		}
		return errors.Join(err, hook.Stop())
	}
}
