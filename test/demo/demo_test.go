package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// watchedAssets returns a folder with the named programs, each of which appends its process id to the file "pids".
func watchedAssets(t *testing.T, programs ...string) string {
	t.Helper()
	assets, dir := must(cluster.Assets(t.Context())), t.TempDir()
	for _, program := range programs {
		script := fmt.Sprintf("#!/bin/sh\necho $$ >>'%s/pids'\nexec '%s/%s' \"$@\"\n", dir, assets, program)
		if err := os.WriteFile(filepath.Join(dir, program), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestDemo(t *testing.T) {
	dir := t.TempDir()
	demo, leasetune := must(cluster.Build(t.Context(), dir, "test/demo")), must(cluster.Build(t.Context(), dir, "cmd/leasetune"))
	for _, tc := range []struct {
		name, binary string
		// interruptAt is the output at which the process group gets a SIGINT, as from Ctrl-C.
		interruptAt string
		exitCode    int
		want        []string
	}{
		{name: "with no controllers", binary: leasetune, exitCode: 0, want: []string{
			"There is no kube-controller-manager here", "--leader-elect-lease-duration=153s", "write 60s", "There is no kube-scheduler here",
			"153s/95s/5s", "a bad policy is refused",
		}},
		{name: "interrupted as it starts", binary: leasetune, interruptAt: "# Starting", exitCode: 130, want: []string{"demo: interrupted"}},
		{name: "interrupted at work", binary: leasetune, interruptAt: "$ kubectl annotate", exitCode: 130, want: []string{"demo: interrupted"}},
		{name: "with a webhook that fails", binary: must(exec.LookPath("false")), exitCode: 1, want: []string{"demo: false has ended (exit status 1)"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			assets, tmp := watchedAssets(t, "etcd", "kube-apiserver", "kubectl"), t.TempDir()
			cmd := exec.CommandContext(t.Context(), demo, tc.binary)
			// The last two would make envtest use the caller's cluster, if the demo let them.
			cmd.Env = append(os.Environ(), "CI=", "KUBEBUILDER_ASSETS="+assets, "TMPDIR="+tmp, "KUBECONFIG="+assets, "USE_EXISTING_CLUSTER=true")
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			lines := bufio.NewScanner(must(cmd.StdoutPipe()))
			cmd.Stderr = cmd.Stdout
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			var output strings.Builder
			for lines.Scan() {
				output.WriteString(lines.Text() + "\n")
				if tc.interruptAt != "" && strings.HasPrefix(lines.Text(), tc.interruptAt) {
					_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)
				}
			}
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != tc.exitCode {
				t.Errorf("ended with %v, want status %d:\n%s", err, tc.exitCode, &output)
			}
			for _, want := range tc.want {
				if !strings.Contains(output.String(), want) {
					t.Errorf("the output lacks %q:\n%s", want, &output)
				}
			}

			if left := must(os.ReadDir(tmp)); len(left) > 0 {
				t.Errorf("files are left: %v", left)
			}
			pids, _ := os.ReadFile(filepath.Join(assets, "pids"))
			for pid := range strings.FieldsSeq(string(pids)) {
				if syscall.Kill(must(strconv.Atoi(pid)), 0) == nil {
					t.Errorf("process %s is left", pid)
				}
			}
		})
	}
}
