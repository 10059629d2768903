// Command demo shows leasetune at work on a throwaway control plane. Run it with `make demo`.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo PATH-TO-LEASETUNE")
		os.Exit(2)
	}
	log.SetLogger(logr.Discard())
	rest.SetDefaultWarningHandler(rest.NoWarnings{})

	// The signals stay caught to the end, so that a second Ctrl-C cannot cut the clean-up short.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, os.Args[1])
	if err != nil {
		// A Ctrl-C may end a child, and so the run, a moment before this process has handled its own signal.
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	if ctx.Err() != nil {
		fmt.Fprintln(os.Stderr, "demo: interrupted")
		os.Exit(130)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, binary string) (err error) {
	if binary, err = filepath.Abs(binary); err != nil {
		return err
	}
	fmt.Println("# Starting a control plane on loopback, and installing deploy/default with the webhook as a local process.")
	c, err := cluster.StartBreakable(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	if _, err := c.Install(ctx, binary); err != nil {
		return err
	}
	d := &demo{cluster: c, binary: binary}
	for _, step := range []func(context.Context) error{d.deploy, d.auditBefore, d.annotate, d.editPolicy, d.editBadly, d.check, d.auditAfter, d.drill, d.outage} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}
