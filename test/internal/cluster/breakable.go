package cluster

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Breakable is a cluster whose two servers can be frozen, or killed and started again.
type Breakable struct {
	*Cluster
	APIServer, Etcd *Server
}

// Server is etcd or kube-apiserver.
type Server struct {
	cluster *Cluster
	// path is a link to record.sh, which writes its files beside that link.
	path string
}

// StartBreakable is like Start. The caller must thaw what it has frozen before it stops the cluster.
func StartBreakable(ctx context.Context) (*Breakable, error) {
	b := &Breakable{APIServer: &Server{}, Etcd: &Server{}}
	var err error
	b.Cluster, err = startAdjusted(ctx, nil, func(c *Cluster, plane envtest.ControlPlane) error {
		return errors.Join(b.APIServer.replace(c, &plane.APIServer.Path), b.Etcd.replace(c, &plane.Etcd.Path))
	})
	return b, err
}

// replace has envtest start a program through record.sh.
func (s *Server) replace(c *Cluster, program *string) error {
	s.cluster, s.path = c, filepath.Join(c.dir, filepath.Base(*program))
	err := errors.Join(os.Symlink(*program, s.path+".real"), os.Symlink(filepath.Join(c.root, "test", "internal", "cluster", "record.sh"), s.path))
	*program = s.path
	return err
}

// Signal sends a signal to the server, which must still run.
func (s *Server) Signal(signal syscall.Signal) error {
	text, err := os.ReadFile(s.path + ".pid")
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return err
	}
	return syscall.Kill(pid, signal)
}

// Restart starts a server that was killed, with the arguments that it had. It does not wait for the server to be ready.
func (s *Server) Restart() error {
	args, err := os.ReadFile(s.path + ".args")
	if err != nil {
		return err
	}
	_, err = s.cluster.StartProgram(s.path, strings.Split(strings.TrimSuffix(string(args), "\n"), "\n"))
	return err
}
