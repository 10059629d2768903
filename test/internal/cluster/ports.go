package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// These ports lie below those that Linux and macOS give to a connection, or to a listener that asks for any port.
const firstPort, portCount = 20000, 10000

// claims has a UDP socket for each reserved port. It leaves the TCP port free for its user, and shows every other call
// of Reserve, in any process, that the port is taken. The garbage collector would close a socket that is not kept here.
var claims struct {
	sync.Mutex
	sockets []net.PacketConn
}

// Reserve finds a free loopback port for each address. The port stays reserved until the calling process ends, so its
// user may bind it late, or close it and bind it again, while other clusters start.
func Reserve(ctx context.Context, addresses ...*string) (err error) {
	for _, address := range addresses {
		if *address, err = reserveOne(ctx); err != nil {
			return err
		}
	}
	return nil
}

func reserveOne(ctx context.Context) (address string, err error) {
	const maxTries = 100
	for range maxTries {
		address = fmt.Sprint("127.0.0.1:", firstPort+rand.N(portCount))
		if err = claim(ctx, address); err == nil {
			return address, nil
		}
	}
	return "", fmt.Errorf("finding a free port: %w", err)
}

// claim fails if the address is claimed already, or if some other program listens there.
func claim(ctx context.Context, address string) error {
	socket, err := new(net.ListenConfig).ListenPacket(ctx, "udp", address)
	if err != nil {
		return err
	}
	// A listener would test the port too, but a child that is being forked could keep that open after it was closed here.
	if conn, err := new(net.Dialer).DialContext(ctx, "tcp", address); err == nil {
		_, _ = conn.Close(), socket.Close()
		return fmt.Errorf("%s is in use", address)
	}
	claims.Lock()
	defer claims.Unlock()
	claims.sockets = append(claims.sockets, socket)
	return nil
}
