package reason

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func namesIn(t *testing.T, path, pattern string) []string {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(file, -1) {
		names = append(names, string(match[1]))
	}
	if names == nil {
		t.Fatalf("nothing in %s matches %s", path, pattern)
	}
	slices.Sort(names)
	return names
}

func TestTheManualHasEveryCode(t *testing.T) {
	declared, documented := namesIn(t, "reason.go", `Code = "(\w+)"`), namesIn(t, "../../docs/reasons.md", "(?m)^\\| `(\\w+)` \\|")
	if diff := cmp.Diff(declared, documented); diff != "" {
		t.Errorf("(-declared +documented):\n%s", diff)
	}
	if codes := Codes(); len(codes) != len(declared) || len(slices.Compact(slices.Sorted(slices.Values(codes)))) != len(codes) {
		t.Errorf("Codes returns %q", codes)
	}
}
