package node

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/leasetune/leasetune/test/internal/manual"
)

// byChance matches what differs from run to run: the seconds that a drill counts, and the lines of progress that depend
// on how long a wait takes.
var byChance = regexp.MustCompile(`(?m)\d+s without a renewal|^.*(: | still )waiting for .*\n`)

func TestGettingStarted(t *testing.T) {
	const page = "docs/getting-started.md"
	blocks := manual.Blocks(t)
	optOut := manual.Find(t, "docs/install.md", "profile: none")
	inACopy(t)
	defer sh(t, `helm uninstall leasetune -n leasetune-system --ignore-not-found
		kubectl delete namespace/demo namespace/leasetune-system clusterrolebinding/demo --ignore-not-found`)

	commands := 0
	for _, block := range blocks {
		if block.Page != page || block.Language != "console" {
			continue
		}
		for _, step := range strings.Split("\n"+block.Text, "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			follow(t, strings.ReplaceAll(command, "registry.k8s.io/", "localhost/"), strings.TrimSpace(want))
			commands++
		}
	}
	if commands == 0 {
		t.Error("the page has no commands")
	}

	// The manual's uninstall gives the leader its own timers back.
	sh(t, optOut)
	follow(t, "kubectl get lease kube-scheduler -n demo -o jsonpath={.spec.leaseDurationSeconds}", "15")
}

// follow runs a command, and compares what it prints with the page, where "..." stands for anything.
// An audit is run again until the cluster has caught up, as a reader would.
func follow(t *testing.T, command, want string) {
	t.Helper()
	if want == "..." {
		sh(t, command)
		return
	}
	compare := func() error {
		// A finding ends with 1.
		if got := sh(t, command+" || [ $? = 1 ]"); byChance.ReplaceAllString(got, "") != byChance.ReplaceAllString(want, "") {
			return fmt.Errorf("$ %s\n%s\n\nThe page has:\n%s", command, got, want)
		}
		return nil
	}
	if strings.HasPrefix(command, "leasetune audit") {
		eventually(t, compare)
	} else {
		check(t, compare())
	}
}
