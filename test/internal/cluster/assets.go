package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Root returns the top folder of the checkout that holds the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "deploy", "default")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("deploy/default is not above the working directory; run this inside the leasetune checkout")
}

// Assets returns the folder with the control plane's programs, installing them if need be.
func Assets(ctx context.Context) (string, error) {
	return Tool(ctx, "control-plane")
}

// installing keeps two tests from installing a tool into the same folder at once.
var installing sync.Mutex

// Tool returns the folder with one of the tools of test/tools.sh, installing it if need be.
func Tool(ctx context.Context, name string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	installing.Lock()
	defer installing.Unlock()
	cmd := exec.CommandContext(ctx, filepath.Join(root, "test", "tools.sh"), name)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("finding the %s: %w", name, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Build compiles a command into dir, with the race detector if the caller has it. The command is a folder of the
// checkout, or the absolute path of a Go file.
func Build(ctx context.Context, dir, command string, flags ...string) (string, error) {
	binary, source := filepath.Join(dir, strings.TrimSuffix(filepath.Base(command), ".go")), command
	if !filepath.IsAbs(command) {
		source = "./" + command
	}
	root, err := Root()
	if err != nil {
		return "", err
	}
	args := append([]string{"build", "-C", root, "-o", binary}, flags...)
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.CommandContext(ctx, "go", append(args, source)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", command, err, out)
	}
	return binary, nil
}
