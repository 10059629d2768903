package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Output is what a command printed. kubectl prints warnings and errors to Stderr.
type Output struct {
	Stdout, Stderr string
}

// Kubectl runs the real kubectl as an administrator, in the top folder of the checkout.
func (c *Cluster) Kubectl(ctx context.Context, stdin string, args ...string) (Output, error) {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, filepath.Join(c.assets, "kubectl"), args...)
	cmd.Dir, cmd.Env = c.root, append(c.environment(), "KUBECONFIG="+c.Kubeconfig)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	err := cmd.Run()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return Output{stdout.String(), stderr.String()}, err
}

// Shell runs a command line as a user would paste it, with the real kubectl first on its PATH.
func (c *Cluster) Shell(ctx context.Context, line string) (string, error) {
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	cmd.Dir, cmd.Env = c.root, append(c.environment(), "KUBECONFIG="+c.Kubeconfig, "PATH="+c.assets+":"+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", line, err, out)
	}
	return string(out), err
}
