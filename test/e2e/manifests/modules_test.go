package manifests

import (
	"os"
	"regexp"
	"testing"
)

// With another version of any library, a module would compile all of Kubernetes' libraries again.
func TestTheTestModulesHaveTheProductsVersions(t *testing.T) {
	versionsIn := func(path string) map[string]string {
		file, err := os.ReadFile(path)
		check(t, err)
		versions := map[string]string{}
		for _, match := range regexp.MustCompile(`(?m)^\t(\S+) (v\S+)`).FindAllStringSubmatch(string(file), -1) {
			versions[match[1]] = match[2]
		}
		same(t, path+" requires client-go", versions["k8s.io/client-go"] != "", true)
		return versions
	}
	product := versionsIn("../../../go.mod")
	for _, path := range []string{"../go.mod", "../../karpenter/go.mod"} {
		for module, version := range versionsIn(path) {
			if own := product[module]; own != "" && own != version {
				t.Errorf("%s has %s %s; run go get %[2]s@%[3]s in the top folder", path, module, version)
			}
		}
	}
}
