package dialect

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/reason"
)

func running(image, command, args string) *corev1.Container {
	return &corev1.Container{Image: image, Command: strings.Fields(command), Args: strings.Fields(args)}
}

func TestWhatIsSaidOfAVersionThatWasNotRead(t *testing.T) {
	const (
		detect = " --help 2>&1 | leasetune detect"
		asOf   = `"flagger": as of version 1.44.0, its timers are fixed at 60s/15s/5s, with no setting; to see whether this build has gained a setting, run: docker run --rm `
	)
	for want, c := range map[string]*corev1.Container{
		`"flagger": its timers are fixed at 60s/15s/5s, with no setting; if your build has one, describe it in dialects.yaml`:                running("fluxcd/flagger:1.44.0", "", ""),
		asOf + "--entrypoint ./flagger fluxcd/flagger:1.44.1" + detect:                                                                       running("fluxcd/flagger:1.44.1", "./flagger -log-level=info", ""),
		asOf + "fluxcd/flagger:latest serve" + detect:                                                                                        running("fluxcd/flagger:latest", "", "serve --v=2"),
		asOf + "fluxcd/flagger:nightly" + detect:                                                                                             running("fluxcd/flagger:nightly", "$(id)", "serve"),
		`"reloader-fixed": its timers are fixed at 15s/10s/2s before version 1.4.22; upgrade it to have them set`:                            running("stakater/reloader:v1.4.21", "", ""),
		`"kube-ovn-controller" takes timers in versions >=1.15.23 <1.16.0 || >=1.16.3, and this is 1.16.2; upgrade to one of those versions`: running("kube-ovn:v1.16.2", "", "/start-controller.sh"),
	} {
		if _, skip := Builtin().ByImage(c); skip == nil || skip.Message != want {
			t.Errorf("got  %v\nwant %s", skip, want)
		}
	}
}

func TestNoOlderVersionIsAdvised(t *testing.T) {
	s, problems := Parse("", `[{name: a, images: [a], speaks: leader-elect, versions: ">=1.0.0 <2.0.0 || >3.0.0 <=3.5.0"}]`)
	for tag, canUpgrade := range map[string]bool{"0.9.0": true, "1.0.0-rc.1": true, "2.0.0": true, "3.0.0": true, "3.5.1": false, "latest": false} {
		_, skip := s.ByImage(running("a:"+tag, "", "--v=2"))
		if skip == nil || strings.Contains(skip.Message, "upgrade") != canUpgrade || strings.HasSuffix(skip.Message, "leasetune detect") == canUpgrade {
			t.Errorf("%s: %v %q", tag, skip, problems)
		}
	}
}

func TestFlagsOnTheCommandLineOutrankAFixedEntry(t *testing.T) {
	const three = "--leader-election-lease-duration=15s --leader-election-renew-deadline=10s --leader-election-retry-period=2s"
	c := running("ghcr.io/nginx/nginx-gateway-fabric:2.7.0", "", "controller "+three)
	d, skip := Builtin().ByImage(c)
	if skip != nil || d.Speaks() != "leader-election" || d != Builtin().Program(c) {
		t.Fatalf("it gets %v, %v", d, skip)
	}
	if facts := ElectionIn(c, d); facts.HasFixedTimers || !facts.NamesLease("nginx-gateway-leader-election") {
		t.Errorf("its facts are %+v", facts)
	}
	istiod := running("istio/pilot:1.31.0", "", "discovery "+three)
	if d, _ := Builtin().ByImage(istiod); d == nil || d.BehaviorIn(istiod).OnLoss != election.Rejoins {
		t.Errorf("istiod gets %v", d)
	}

	own, _ := Parse("", `[{name: mine, images: [mine], fixed: true, defaults: [15s/10s/2s]}]`)
	for why, c := range map[string]*corev1.Container{
		"two flags":                 running(c.Image, "", "controller "+three[:strings.LastIndex(three, " ")]),
		"the flags of two dialects": running(c.Image, "", "controller "+three+" "+strings.ReplaceAll(three, "election", "elect")),
		"a user's own entry":        running("mine:1.0.0", "", three),
	} {
		if d, skip := own.ByImage(c); d != nil || skip.Reason != reason.NotConfigurable {
			t.Errorf("with %s it gets %v, %v", why, d, skip)
		}
	}
}

func TestAnEntryThatIsOutrankedKeepsItsHarm(t *testing.T) {
	d, _ := Entry{
		Name: "a", Fixed: true, Defaults: []string{"15s/10s/2s"}, Harm: []HarmEntry{{MaxLease: "20s", Effect: "nothing is served"}},
	}.withNotConfigurable().compile()
	for _, speaking := range d.speakingEachGeneric() {
		if harm := speaking.OwnHarmTo(running("a", "", "")); harm.MaxLease != 20*time.Second || !speaking.HasTriple() {
			t.Errorf("as %s it has the harm %v", speaking.Speaks(), harm)
		}
	}
}

func TestEveryRenamedImageIsAProgramOfTheCatalog(t *testing.T) {
	for _, v := range vendors() {
		for name, originals := range v.Renamed {
			for _, original := range originals {
				if Builtin().Program(running(original+":v99.0.0", "", "")) == nil {
					t.Errorf("%s stands for %s, which no entry lists", name, original)
				}
			}
		}
	}
}
