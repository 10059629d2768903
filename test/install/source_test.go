package install

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The module cache is a new one, so that the made-up version does not stay in the caller's. The caller's serves as
// a proxy for the dependencies, which go.sum has vouched for.
func TestGoInstall(t *testing.T) {
	u := newUser(t)
	u.sh(`git config --global "url.$REPOSITORY.insteadOf" https://` + module + `
		export GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)" GONOPROXY=` + module + ` GOSUMDB=off
		GOMODCACHE=$PWD/modules GOBIN=$PWD/bin CGO_ENABLED=0 go install -modcacherw -trimpath ` + module + `/cmd/leasetune@` + tag)
	u.canUse("bin/leasetune")
}

func TestGoModHasNothingThatGoInstallRefuses(t *testing.T) {
	var file struct {
		Module           struct{ Path string }
		Replace, Exclude []json.RawMessage
	}
	if err := json.Unmarshal([]byte(newUser(t).sh(`go mod edit -json "$CHECKOUT/go.mod"`)), &file); err != nil || file.Module.Path != module {
		t.Fatalf("read %v: %v", file, err)
	}
	if file.Replace != nil || file.Exclude != nil {
		t.Errorf("go.mod replaces %s, and excludes %s", file.Replace, file.Exclude)
	}
}

func TestKustomizeFromAGitURL(t *testing.T) {
	u := newUser(t)
	for _, folder := range []string{"deploy/default", "deploy/examples/controller", "deploy/examples/renamed"} {
		want := u.sh(`kubectl kustomize "$CHECKOUT/` + folder + `"`)
		if !strings.Contains(want, "kind: MutatingWebhookConfiguration") {
			t.Fatalf("%s is:\n%s", folder, want)
		}
		if diff := cmp.Diff(want, u.sh(`kubectl kustomize "$REPOSITORY//`+folder+`?ref=`+tag+`"`)); diff != "" {
			t.Errorf("%s (-checkout +URL):\n%s", folder, diff)
		}
	}
}
