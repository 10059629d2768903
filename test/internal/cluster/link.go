package cluster

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/client-go/tools/clientcmd"
)

// Link is a way to the API server that can be cut, as when the API server is down, or silenced, as in a partition.
type Link struct {
	// Kubeconfig is a file that leads over the link.
	Kubeconfig string

	address, apiServer string
	listener           *net.TCPListener
	// cut ends the listener and the connections that it has made.
	cut func()
	// swallow makes the connections that exist drop everything for good, and also those that are accepted before the next resume.
	swallow func()
	// pause stops accepting connections.
	pause func()
	// resume accepts connections again.
	resume func()
	// accepted counts the connections.
	accepted atomic.Int64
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
	l.listener = listener.(*net.TCPListener)
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	l.resume = func() {
		isSilent, stopped := new(atomic.Bool), make(chan struct{})
		work.Go(func() {
			defer close(stopped)
			for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
				l.accepted.Add(1)
				work.Go(func() { l.carry(ctx, near, isSilent) })
			}
		})
		l.swallow = func() { isSilent.Store(true) }
		l.pause = func() {
			_ = l.listener.SetDeadline(time.Now())
			<-stopped
		}
	}
	l.cut = func() {
		_ = listener.Close()
		cancel()
		work.Wait()
	}
	l.resume()
	return nil
}

// Cut closes the port, and every connection through it.
func (l *Link) Cut() {
	l.cut()
}

// Connections returns how many connections the link has accepted.
func (l *Link) Connections() int {
	return int(l.accepted.Load())
}

// Swallow drops everything on the open connections for good, and on those that are made until Heal is called.
func (l *Link) Swallow() {
	l.swallow()
}

// Silence drops everything on the open connections for good, and makes a dial hang until Heal is called.
//
// A dial hangs once the listen queue is full. Without that, the TLS handshake would give up after 10 s, which is sooner than
// a client does in a real partition.
func (l *Link) Silence(ctx context.Context) error {
	l.swallow()
	l.pause()
	if err := l.setBacklog(1); err != nil {
		return err
	}
	const maxQueued = 16
	for range maxQueued {
		filler, err := (&net.Dialer{Timeout: 200 * time.Millisecond}).DialContext(ctx, "tcp", l.address)
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			return nil
		} else if err != nil {
			return err
		}
		// A connection stays in the queue after its client has closed it.
		_ = filler.Close()
	}
	return errors.New("the listen queue does not fill, so a dial would not hang")
}

// Heal lets new connections through after Swallow or Silence.
func (l *Link) Heal() error {
	l.pause()
	if err := errors.Join(l.setBacklog(syscall.SOMAXCONN), l.listener.SetDeadline(time.Time{})); err != nil {
		return err
	}
	l.resume()
	return nil
}

func (l *Link) setBacklog(length int) error {
	socket, err := l.listener.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := socket.Control(func(fd uintptr) { err = syscall.Listen(int(fd), length) })
	return errors.Join(controlErr, err)
}

func (l *Link) carry(ctx context.Context, near net.Conn, isSilent *atomic.Bool) {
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
			_, _ = io.Copy(silenceable{ends[0], isSilent}, ends[1])
			// A silent connection does not pass on its end either.
			if !isSilent.Load() {
				ended()
			}
		}()
	}
	<-ctx.Done()
}

// silenceable drops what is written to it once isSilent is set.
type silenceable struct {
	io.Writer
	isSilent *atomic.Bool
}

func (s silenceable) Write(data []byte) (int, error) {
	if s.isSilent.Load() {
		return len(data), nil
	}
	return s.Writer.Write(data)
}
