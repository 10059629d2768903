package cluster

import (
	"context"
	"io"
	"net"
	"net/url"
	"os"
	"sync"

	"k8s.io/client-go/tools/clientcmd"
)

// Link is a way to the API server that can be cut. Its users then find the port closed, as when the API server is down.
type Link struct {
	// Kubeconfig is a file that leads over the link.
	Kubeconfig string

	address, apiServer string
	// cut ends the listener and the connections that it has made.
	cut func()
}

// NewLink returns a link for the user of a kubeconfig. The caller must cut it in the end.
func (c *Cluster) NewLink(ctx context.Context, kubeconfig string) (*Link, error) {
	server, err := url.Parse(c.Config.Host)
	if err != nil {
		return nil, err
	}
	l := &Link{apiServer: server.Host}
	if err := Reserve(ctx, &l.address); err != nil {
		return nil, err
	}
	config, err := clientcmd.LoadFromFile(kubeconfig)
	if err != nil {
		return nil, err
	}
	for _, cluster := range config.Clusters {
		cluster.Server = "https://" + l.address
	}
	file, err := os.CreateTemp(c.dir, "link-*.kubeconfig")
	if err != nil {
		return nil, err
	}
	l.Kubeconfig = file.Name()
	if err := file.Close(); err != nil {
		return nil, err
	}
	if err := clientcmd.WriteToFile(*config, l.Kubeconfig); err != nil {
		return nil, err
	}
	return l, l.Restore(ctx)
}

// Restore opens the port again.
func (l *Link) Restore(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", l.address)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	work.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			work.Go(func() { l.carry(ctx, near) })
		}
	})
	l.cut = func() {
		_ = listener.Close()
		cancel()
		work.Wait()
	}
	return nil
}

// Cut closes the port, and every connection through it.
func (l *Link) Cut() {
	l.cut()
}

func (l *Link) carry(ctx context.Context, near net.Conn) {
	defer func() { _ = near.Close() }()
	far, err := new(net.Dialer).DialContext(ctx, "tcp", l.apiServer)
	if err != nil {
		return
	}
	defer func() { _ = far.Close() }()
	ctx, ended := context.WithCancel(ctx)
	defer ended()
	for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			_, _ = io.Copy(ends[0], ends[1])
			ended()
		}()
	}
	<-ctx.Done()
}
