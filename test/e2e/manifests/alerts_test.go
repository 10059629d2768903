package manifests

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

func TestTheAlertsWithPromtool(t *testing.T) {
	tools, err := cluster.Tool(t.Context(), "promtool")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	check(t, err)
	spec := find[*monitoringv1.PrometheusRule](t, build(t, deploy+"/examples/monitoring")).Spec
	rules, err := json.Marshal(spec)
	check(t, err)
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	check(t, os.WriteFile(filepath.Join(dir, "rules.json"), rules, 0o600))
	cmd := exec.CommandContext(t.Context(), filepath.Join(tools, "promtool"), "test", "rules", filepath.Join(dir, "alerts.yaml"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}

	for _, path := range []string{"testdata/alerts.yaml", "../../../docs/monitoring.md"} {
		text, err := os.ReadFile(path)
		check(t, err)
		for _, rule := range spec.Groups[0].Rules {
			same(t, path+" has "+rule.Alert, strings.Contains(string(text), rule.Alert), true)
		}
	}
}
