package election

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// fault is what goes wrong between a leader and its API server.
type fault string

const (
	isDown         fault = "the API server is down"
	stalls         fault = "the API server stalls"
	deadConnection fault = "the connection is dead, and a new one works"
	swallows       fault = "old and new connections are swallowed"
	dialHangs      fault = "the connection is dead, and a dial hangs"
)

// wire is a network in memory, so that client-go's real TLS and HTTP/2 transport can run in virtual time. It is the listener of a
// server that stores one Lease.
type wire struct {
	fault       fault
	from, until time.Time

	accepted chan net.Conn
	// ctx ends with the test.
	ctx context.Context
}

// certificate is made once, and outside virtual time.
var certificate = func() tls.Certificate {
	server := httptest.NewUnstartedServer(nil)
	server.StartTLS()
	defer server.Close()
	return server.TLS.Certificates[0]
}()

func newWire(t *testing.T, f fault, from time.Time, length time.Duration) *wire {
	w := &wire{fault: f, from: from, until: from.Add(length), accepted: make(chan net.Conn), ctx: t.Context()}
	server := &http.Server{Handler: &oneLease{}, TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}}, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.ServeTLS(w, "", "") }()
	t.Cleanup(func() { _ = server.Close() })
	return w
}

func (w *wire) Addr() net.Addr { return &net.TCPAddr{} }
func (w *wire) Close() error   { return nil }

func (w *wire) Accept() (net.Conn, error) {
	select {
	case conn := <-w.accepted:
		return conn, nil
	case <-w.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (w *wire) isFaulty() bool {
	return !time.Now().Before(w.from) && time.Now().Before(w.until)
}

// waitUntil returns early if the test ends.
func (w *wire) waitUntil(at time.Time) {
	select {
	case <-time.After(time.Until(at)):
	case <-w.ctx.Done():
	}
}

func (w *wire) dial(context.Context, string, string) (net.Conn, error) {
	switch {
	case w.isFaulty() && w.fault == isDown:
		return nil, errors.New("the connection is refused")
	case w.isFaulty() && w.fault == dialHangs:
		w.waitUntil(time.Now().Add(dialTimeout))
		return nil, errors.New("the dial has timed out")
	}
	client, near := net.Pipe()
	far, server := net.Pipe()
	closeBoth := func() { _, _ = near.Close(), far.Close() }
	context.AfterFunc(w.ctx, closeBoth)
	isOld := time.Now().Before(w.from)
	if w.fault == isDown && isOld {
		time.AfterFunc(time.Until(w.from), closeBoth)
	}
	// A connection stays silent for good once it has lost something.
	var isSilent atomic.Bool
	loses := func() bool {
		if w.isFaulty() && (w.fault == swallows || w.fault == dialHangs || (w.fault == deadConnection && isOld)) {
			isSilent.Store(true)
		}
		return isSilent.Load()
	}
	go w.carry(near, far, loses)
	go w.carry(far, near, loses)
	select {
	case w.accepted <- server:
	case <-w.ctx.Done():
	}
	return client, nil
}

// carry never keeps a sender waiting, as a socket's buffer would not.
func (w *wire) carry(from, to net.Conn, loses func() bool) {
	chunks := make(chan []byte, 4096)
	go func() {
		for chunk := range chunks {
			if w.fault == stalls && w.isFaulty() {
				w.waitUntil(w.until)
			}
			_, _ = to.Write(chunk)
		}
		if !loses() {
			_ = to.Close()
		}
	}()
	defer close(chunks)
	for {
		buffer := make([]byte, 2048)
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if !loses() {
			chunks <- buffer[:n]
		}
	}
}

// oneLease answers each write with what was written, and each read with the last write.
type oneLease struct {
	mu     sync.Mutex
	stored []byte
}

func (l *oneLease) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	written, err := io.ReadAll(r.Body)
	l.mu.Lock()
	if err == nil && len(written) > 0 {
		l.stored = written
	}
	answer := l.stored
	l.mu.Unlock()
	if answer == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(answer)
}
