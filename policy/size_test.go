package policy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// shapes make the i-th key and value of the policies that would cost the most for their size.
var shapes = map[string]func(i int) (key, value string){
	"profiles":       func(i int) (string, string) { return strconv.FormatInt(int64(i), 36) + ".preset", "fast" },
	"timers":         func(i int) (string, string) { return "timer.a" + strconv.FormatInt(int64(i), 36), "1s" },
	"short keys":     func(i int) (string, string) { return strconv.FormatInt(int64(i), 36), "" },
	"short profiles": func(i int) (string, string) { return strconv.FormatInt(int64(i), 36) + ".", "" },
}

func filled(size int, shape func(int) (string, string)) data {
	d := data{}
	for i := 0; ; i++ {
		key, value := shape(i)
		size -= len(key) + len(value)
		if size < 0 {
			return d
		}
		d[key] = value
	}
}

func TestAPolicyKeepsAtMostFourTimesItsBytes(t *testing.T) {
	for name, shape := range shapes {
		for _, size := range []int{100, 4 << 10, maxSize} {
			p := parseIn("team", filled(size, shape))
			if kept := len(p.items.text) + 4*cap(p.items.starts); kept == 0 || kept > 4*size {
				t.Errorf("%d bytes of %s take %d", size, name, kept)
			}
		}
	}
}

func TestEveryProfileOfAFullPolicyResolves(t *testing.T) {
	d := filled(maxSize, shapes["profiles"])
	p := parseIn("team", d)
	if problems := p.Problems(); problems != nil || len(p.Profiles()) != len(d) {
		t.Fatalf("%d of %d profiles are valid: %q", len(p.Profiles()), len(d), problems)
	}
	for key := range d {
		if got := resolved(View{Namespace: p}, strings.TrimSuffix(key, ".preset")); got != "team/leasetune-policy 6s/4s/1s" {
			t.Fatalf("%s gives %s", key, got)
		}
	}
}

func TestSomeProblemsAreAmongAll(t *testing.T) {
	p := parseIn("team", data{"a": "", "ci.leaseDuration": "9s", "ci.retryPeriod": "1s", "ci.x": "", "dialects.yml": "", "z.preset": "?"})
	all := p.Problems()
	if len(all) != 5 {
		t.Fatalf("got %q", all)
	}
	for limit := 1; limit <= 6; limit++ {
		some := p.SomeProblems(limit)
		if len(some) != min(limit, 5) || slices.ContainsFunc(some, func(problem string) bool { return !slices.Contains(all, problem) }) {
			t.Errorf("with a limit of %d: %q", limit, some)
		}
	}
}

func TestPackingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var items []item
	want := map[string][]item{}
	for i := range 500 {
		profile := fmt.Sprint("p", random.IntN(50))
		it := item{key: fmt.Sprint(profile, ".", strings.Repeat("k", random.IntN(300)), i), isBinary: random.IntN(5) == 0}
		if !it.isBinary {
			it.value = strings.Repeat("\x00\xff", random.IntN(2)*random.IntN(10_000))
		}
		items, want[profile] = append(items, it), append(want[profile], it)
	}
	p, got := pack(items), map[string][]item{}
	for name := range p.names() {
		got[name] = slices.Collect(p.group(name))
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(item{})); diff != "" || slices.Collect(p.group("q")) != nil {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
