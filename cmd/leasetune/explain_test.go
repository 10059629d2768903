package main

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
)

// Each example is a command and all that it prints, or its start. The file in testdata has the examples that the manual leaves out.
func TestTheManualShowsWhatExplainPrints(t *testing.T) {
	page, pageErr := os.ReadFile("../../docs/timers.md")
	others, err := os.ReadFile("testdata/explain.md")
	if err := errors.Join(pageErr, err); err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```console\n\\$ leasetune (.*?)\n(.*?)```").FindAllStringSubmatch(string(page)+string(others), -1)
	if len(examples) != 4 {
		t.Fatalf("the manual has %d examples", len(examples))
	}
	for _, example := range examples {
		got := runWith(nil, strings.Fields(example[1])...)
		if start, isCut := strings.CutSuffix(example[2], "...\n"); got.status != 0 || !strings.HasPrefix(got.stdout, start) || !isCut && got.stdout != start {
			t.Errorf("%s ends with %d, and prints:\n%s%s", example[1], got.status, got.stdout, got.stderr)
		}
	}
}

const unmetGoal = "--failover 30s cannot be met together with --survive 60s, since a standby must wait for longer than a leader holds on; " +
	"raise --failover to 71.4s, or lower --survive to 18s"

func TestTheManualHasTheTimersThatProgramsGet(t *testing.T) {
	page, err := os.ReadFile("../../docs/timers.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| (\\S+s/\\S+s) \\| It").FindAllStringSubmatch(string(page), -1)
	if len(rows) < 5 {
		t.Fatalf("the manual has %d rows", len(rows))
	}
	for _, row := range rows {
		if got := runWith(nil, "explain", row[1]).stdout; !strings.Contains(got, " gets "+row[2]+" for survive: 60s\n") {
			t.Errorf("the manual has %s, and explain says:\n%s", row[2], got)
		}
	}
}

func TestTheManualHasTheFiguresOfThePresets(t *testing.T) {
	page, err := os.ReadFile("../../docs/timers.md")
	rows := regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| (\\S+s/\\S+s) \\| (\\S+) s \\| (\\S+) s \\|").FindAllStringSubmatch(string(page), -1)
	if len(rows) != 4 {
		t.Fatalf("the manual has %d rows: %v", len(rows), err)
	}
	for _, row := range rows {
		got := runWith(nil, "explain", row[1]).stdout
		for _, want := range []string{": " + row[2] + "\n", "a leader survives " + row[3] + "s.", "After a crash, a standby leads within " + row[4] + "s."} {
			if !strings.Contains(got, want) {
				t.Errorf("the manual has %q, and explain says:\n%s", want, got)
			}
		}
	}
}

func TestExplainAsJSON(t *testing.T) {
	commandResult{stdout: `{
  "profiles": [
    {
      "leaseDurationSeconds": 270,
      "renewDeadlineSeconds": 240,
      "retryPeriodSeconds": 60,
      "outageSurvivedSeconds": 180,
      "outlivesDeadConnection": true,
      "hangingOutageSurvivedSeconds": 120,
      "takeoverAfterCrashSeconds": 534,
      "takeoverAfterReleaseSeconds": 132,
      "takeoverWithHandoverSeconds": 225,
      "marginSeconds": -30,
      "marginWithHangingReleaseSeconds": -270,
      "leaseWritesPerMinute": 1,
      "warnings": [
        "two leaders can overlap for up to 30s, since renewDeadline + retryPeriod exceeds leaseDuration; to rule that out, raise leaseDuration to 300s"
      ]
    }
  ]
}
`}.check(t, "", "explain", "4m30s/4m/1m", "-o", "json")
	commandResult{status: 1, stdout: `{
  "profiles": [],
  "problems": [
    "` + unmetGoal + `"
  ],
  "shortestFailoverSeconds": 71.4
}
`}.check(t, "", "explain", "--survive=60s", "--failover=30s", "-o", "json")

	var presets struct{ Profiles []struct{ Name string } }
	if err := json.Unmarshal([]byte(runWith(nil, "explain", "-o", "json").stdout), &presets); err != nil || len(presets.Profiles) != 5 {
		t.Errorf("got %v, %v", presets, err)
	}
}

func TestExplainWarnsOfAnOverlapAndSucceeds(t *testing.T) {
	got := runWith(nil, "explain", "11s/10s/8s")
	for _, want := range []string{
		"Warning: two leaders can overlap for up to 7s, ", "A leader that is cut off may still run 7s after a standby leads.",
		"a leader survives 0s.", "It does not outlive a connection that dies in silence, which its client drops only after 45s.\n",
	} {
		if got.status != 0 || !strings.Contains(got.stdout, want) {
			t.Errorf("%v lacks %q", got, want)
		}
	}
}

func TestExplainRefuses(t *testing.T) {
	const several = "leasetune: those arguments ask for several things; give one triple such as 137s/107s/26s, or a preset, or --policy, or --survive and --failover\n"
	for args, want := range map[string]commandResult{
		"20s/12s/10s": {status: 1, stderr: "renewDeadline 12s must exceed 1.2 × retryPeriod (12s); raise it or lower retryPeriod\n" +
			"The nearest valid timers are 20s/13s/10s\n"},
		"137/107s/26":                 {status: 1, stderr: "leaseDuration \"137\" has no unit; write 137s\nretryPeriod \"26\" has no unit; write 26s\n"},
		"--survive 1m --failover 30s": {status: 1, stderr: unmetGoal + "\n"},
		"--failover 10s":              {status: 1, stderr: "no goal fails over so soon; raise --failover to 13.4s, or write three timers, as the preset fast has\n"},
		"kube-schedulr":               {status: 2, stderr: `leasetune: no program is named "kube-schedulr"; write kube-scheduler` + "\n"},
		"kube-scheduler:new":          {status: 2, stderr: `leasetune: "new" is not a version; write one such as kube-scheduler:1.2.3, or leave it out for the newest` + "\n"},
		"slow": {status: 2, stderr: `leasetune: "slow" is neither a program, a triple nor a preset; write a name from leasetune dialects, or LEASE/RENEW/RETRY, such as 137s/107s/26s, ` +
			"or one of default, fast, kubernetes, openshift, openshift-sno\n"},
		"--survive 60":             {status: 2, stderr: `leasetune: invalid argument "60" for "--survive" flag: "60" has no unit; write 60s; see leasetune explain --help` + "\n"},
		"137s 107s 26s":            {status: 2, stderr: several},
		"fast --policy -":          {status: 2, stderr: several},
		"--policy - --failover 1m": {status: 2, stderr: several},
		"--policy none":            {status: 2, stderr: "leasetune: none: no such file or directory; name a file that can be read\n"},
	} {
		want.check(t, "", strings.Fields("explain "+args)...)
	}
}

func TestExplainAPolicy(t *testing.T) {
	named := func(name, preset string) string {
		return strings.Replace(runWith(nil, "explain", preset).stdout, preset+" (built-in)", name+" (leasetune-system/leasetune-policy)", 1)
	}
	commandResult{
		stdout: named("ci", "fast") + "\n" + named("default", "openshift-sno") + "\nprofile ttl of leasetune-system/leasetune-policy leaves leader election alone\n",
		stderr: `standard input:1: ConfigMap "leasetune-policy": bad.preset "" is not a preset; write one of "default", "fast", "kubernetes", "openshift", "openshift-sno"` + "\n",
		status: 1,
	}.check(t, policyFile("", "preset: openshift-sno, ci.preset: fast, ttl.timer.registrationTTL: 1h, bad.preset: ''"), "explain", "--policy", "-")
	commandResult{
		stdout: "team/leasetune-policy has no profiles, so the built-in ones apply; leasetune explain shows them\n",
	}.check(t, policyFile("namespace: team", ""), "explain", "--policy", "-")
}

func TestDerivedLinesCanBePastedIntoAPolicy(t *testing.T) {
	lines, words, _ := strings.Cut(runWith(nil, "explain", "--survive=60s", "--failover=71.4s").stdout, "\n\n")
	got := runWith(strings.NewReader(policyFile("", strings.ReplaceAll(lines, "\n", ", "))), "explain", "--policy", "-")
	if got.status != 0 || got.stdout != "default (leasetune-system/leasetune-policy): "+words || strings.Contains(words, "Warning") {
		t.Errorf("%s gives %v", lines, got)
	}
}

func TestExplainAdvisesNothingThatItWouldRefuse(t *testing.T) {
	for triple, want := range map[string]string{
		"1s/121ms/100ms": "two failed requests; raise renewDeadline to 300ms\n",
		"24h/23h/19h":    "to rule that out, set renewDeadline to 64800s and retryPeriod to 21600s\n",
	} {
		if got := runWith(nil, "explain", triple); !strings.Contains(got.stdout, want) {
			t.Errorf("%s: %v", triple, got)
		}
	}
}

func TestExplainJudgesADeadConnectionAndADarkPath(t *testing.T) {
	for args, want := range map[string]commandResult{
		"default --survive 40s":                   {stdout: "Lease writes a minute: 12\n\nYes: a leader with 75s/65s/5s is sure to survive 60s, and the outage is 40s.\n"},
		"kubernetes":                              {stdout: "It does not outlive a connection that dies in silence, which its client drops only after 45s. It would with timer.deadConnection: 4s in its profile.\n"},
		"fast":                                    {stdout: "It would with timer.deadConnection: 2s in its profile.\n"},
		"csi-attacher --survive 20s":              {stdout: "It survives 20s in which the API server is down, stalls, or cannot reach etcd.\nIt does not outlive a connection"},
		"csi-attacher":                            {stdout: "It survives 60s in which the API server is down, stalls, or cannot reach etcd.\nAfter a crash"},
		"default --survive 40s --hanging":         {stdout: "Yes: if nothing that it sends is ever answered, a leader with 75s/65s/5s survives 40s at worst, and the outage is 40s.\n"},
		"default --survive 41s --hanging":         {status: 1, stdout: "No: if nothing that it sends is ever answered"},
		"46s/43s/3s --survive 20s --hanging":      {status: 1, stdout: "a leader with 46s/43s/3s survives 0s at worst"},
		"--survive 20s --hanging":                 {stdout: "a leader with 65s/56s/4s survives 41s at worst.\n"},
		"--survive 90s --hanging":                 {stdout: "a leader with 135s/125s/5s survives 90s at worst.\n"},
		"--survive 90s --failover 100s --hanging": {status: 1, stderr: "raise --failover to 131.4s, or lower --survive to 58s"},
		"12s/10s/300ms --survive 9.5s":            {status: 1, stdout: "No: a leader with 12s/10s/0.3s is sure to survive 9.4s"},
		"default --hanging":                       {status: 2, stderr: "give its length with --survive"},
	} {
		got := runWith(strings.NewReader(""), strings.Fields("explain "+args)...)
		if got.status != want.status || !strings.Contains(got.stdout, want.stdout) || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%s: %v", args, got)
		}
	}
}

func TestExplainAnswersWhetherTimersMeetANeed(t *testing.T) {
	for args, want := range map[string]commandResult{
		"15s/10s/2s --survive 45s":     {status: 1, stdout: "No: a leader with 15s/10s/2s is sure to survive 8s, and the outage is 45s.\n"},
		"15s/10s/2s --survive 8s":      {stdout: "Yes: a leader with 15s/10s/2s is sure to survive 8s, and the outage is 8s.\n"},
		"default --failover 90s":       {status: 1, stdout: "No: a standby with 75s/65s/5s leads within 97s of a crash, and the need is 90s.\n"},
		"default --survive 1m -o json": {stdout: `"meetsNeeds": true` + "\n}\n"},
	} {
		got := runWith(strings.NewReader(""), strings.Fields("explain "+args)...)
		if got.status != want.status || !strings.HasSuffix(got.stdout, want.stdout) {
			t.Errorf("%s: %v", args, got)
		}
	}
}

func TestExplainAProgram(t *testing.T) {
	policy := policyFile("", `survive: 90s, ci.preset: fast, dialects.yaml: "[{name: acme, images: [acme/operator], speaks: leader-elect, outage: [{release: never}]}]"`)
	const source = " (leasetune-system/leasetune-policy)"
	for args, want := range map[string]struct {
		status int
		lines  []string
	}{
		"kube-scheduler --policy -": {lines: []string{
			"kube-scheduler under ci" + source + " gets 6s/4s/1s",
			"kube-scheduler under default" + source + " gets 153s/95s/5s for survive: 90s",
			"It tries to release its Lease before it stops, which can hang for 47.5s. So a leader that is cut off stops within 147.5s.",
		}},
		"acme --policy -":       {lines: []string{"acme under default" + source + " gets 105s/95s/5s for survive: 90s", "Its own timers are not known."}},
		"leader-elect":          {lines: []string{"leader-elect under default (built-in) gets 140s/65s/5s for survive: 60s"}},
		"descheduler":           {lines: []string{"Those timers stay, since a goal never gives a program less than it had.", "With a lease of 137s, that leader may still run 103s after a standby leads."}},
		"kube-scheduler:1.25.3": {lines: []string{"kube-scheduler:1.25.3 under default (built-in) is left alone (CountsOwnLease): "}},
		"csi-attacher --survive 90s --failover 2m": {lines: []string{"csi-attacher gets 101s/93s/3s for survive: 90s, failover: 120s"}},
		"kube-scheduler --survive 90s --failover 2m": {status: 1, lines: []string{
			"Warning: it survives an outage of 71s, which is 19s short of the goal, because a takeover would take over 120s; to meet the goal, give it a profile with failover: 148s",
		}},
		"kube-scheduler --failover 2m": {lines: []string{"kube-scheduler gets 114s/72s/1s for survive: 71s, failover: 120s"}},
		"cilium-operator":              {lines: []string{"Warning: this assumes no liveness probe of /healthz, "}},
		"kube-vip --survive 90s":       {status: 1, lines: []string{"kube-vip is left alone (UnsafeTimers): "}},
		"kube-scheduler -o json":       {lines: []string{`      "goalSurviveSeconds": 60,`, `      "leaseDurationSeconds": 108,`, `      "marginSeconds": 5.5,`}},
	} {
		got := runWith(strings.NewReader(policy), strings.Fields("explain "+args)...)
		for _, line := range want.lines {
			if got.status != want.status || !strings.Contains("\n"+got.stdout, "\n"+line) {
				t.Errorf("%s: %v lacks %q", args, got, line)
			}
		}
	}
}

func TestTheControllersOwnTimersFollowTheRuleForOthers(t *testing.T) {
	flags := newControllerCommand().Flags()
	own := flags.Lookup("leader-elect-lease-duration").DefValue + "/" + flags.Lookup("leader-elect-renew-deadline").DefValue + "/" + flags.Lookup("leader-elect-retry-period").DefValue
	if got := runWith(nil, "dialects", "leasetune-controller").stdout; own != "108s/65s/5s" || !strings.Contains(got, own) {
		t.Errorf("its flags give %s, and the catalog says:\n%s", own, got)
	}
	// So a policy that covers every namespace never restarts the controller, which records outages.
	if got := runWith(nil, "explain", "leasetune-controller", "--survive", "90s").stdout; !strings.Contains(got, "is left alone (Rejoins)") {
		t.Errorf("explain says:\n%s", got)
	}
}
