package cluster

import (
	"context"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// SlowEtcd is a cluster in which etcd's answers take a while to reach the API server.
type SlowEtcd struct {
	*Cluster
	latency atomic.Int64
}

// StartWithSlowEtcd is like Start. The latency is zero at first, and etcd is cut off when the context ends.
func StartWithSlowEtcd(ctx context.Context, apiServerFlags ...string) (*SlowEtcd, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	s := &SlowEtcd{}
	s.Cluster, err = startAdjusted(ctx, apiServerFlags, func(_ *Cluster, plane envtest.ControlPlane) error {
		plane.APIServer.Configure().Set("etcd-servers", "http://"+listener.Addr().String())
		go func() {
			for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
				go s.carry(ctx, near, plane.Etcd.URL.Host)
			}
		}()
		return nil
	})
	return s, err
}

// SetLatency delays everything that etcd sends from now on.
func (s *SlowEtcd) SetLatency(latency time.Duration) {
	s.latency.Store(int64(latency))
}

func (s *SlowEtcd) carry(ctx context.Context, near net.Conn, etcd string) {
	defer func() { _ = near.Close() }()
	far, err := new(net.Dialer).DialContext(ctx, "tcp", etcd)
	if err != nil {
		return
	}
	go func() {
		_, _ = far.(*net.TCPConn).ReadFrom(near)
		_ = far.Close()
	}()

	// Many answers are on their way at once, so the latency does not limit the throughput.
	type delivery struct {
		data []byte
		at   time.Time
	}
	underway := make(chan delivery, 1<<12)
	go func() {
		defer close(underway)
		buffer := make([]byte, 1<<15)
		for n, err := far.Read(buffer); err == nil; n, err = far.Read(buffer) {
			underway <- delivery{slices.Clone(buffer[:n]), time.Now().Add(time.Duration(s.latency.Load()))}
		}
	}()
	for d := range underway {
		time.Sleep(time.Until(d.at))
		_, _ = near.Write(d.data)
	}
}
