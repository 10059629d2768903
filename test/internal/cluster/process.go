package cluster

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Process is a program that runs beside the cluster, and ends with it at the latest.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	// err is how the process ended, once done is closed.
	done chan struct{}
	err  error
}

// StartProgram runs a program with these variables, and with none of the caller's but PATH.
func (c *Cluster) StartProgram(path string, args []string, env ...string) (*Process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isStopped {
		return nil, errors.New("the cluster has been stopped")
	}
	log, err := os.CreateTemp(c.dir, filepath.Base(path)+"-*.log")
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	p := &Process{logPath: log.Name(), done: make(chan struct{})}
	p.cmd = exec.Command(path, args...) //nolint:noctx // Stop ends it, in order with the others.
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append(c.environment(), env...), log, log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = p.cmd.Wait()
		close(p.done)
	}()
	c.processes = append(c.processes, p)
	return p, nil
}

// environment keeps the caller's kubeconfig, kubectl preferences and proxies away from the cluster's programs.
// A data race ends the program at once, so that no test can miss it.
func (c *Cluster) environment() []string {
	return []string{"HOME=" + c.dir, "TMPDIR=" + c.dir, "PATH=" + os.Getenv("PATH"), "GORACE=halt_on_error=1"}
}

// Running returns an error, with the end of the log, if the process has ended.
func (p *Process) Running() error {
	select {
	case <-p.done:
		return fmt.Errorf("%s has ended (%s):\n%s", filepath.Base(p.cmd.Path), p.cmd.ProcessState, tail(p.logPath))
	default:
		return nil
	}
}

// PID returns the process's id.
func (p *Process) PID() int {
	return p.cmd.Process.Pid
}

// Log returns what the process has written so far.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.logPath)
	return string(log)
}

// Terminate sends SIGTERM, and does not wait.
func (p *Process) Terminate() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
}

// Stop sends SIGTERM, and returns an error unless the process then exits with 0.
func (p *Process) Stop() error {
	p.Terminate()
	select {
	case <-p.done:
	case <-time.After(patience):
		p.Kill()
	}
	if p.err != nil {
		return p.Running()
	}
	return nil
}

// Kill ends the process at once, and waits for it.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

func tail(path string) string {
	log, _ := os.ReadFile(path)
	return string(log[max(0, len(log)-4000):])
}
