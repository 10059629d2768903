package dialect

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/timers"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "- name: acme\n  images: [acme/operator]\n  timers:\n    ttl: {flag: --ttl, unit: seconds}\n"
	want, _ := mustParse(t, clean).Named("acme")
	for name, file := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"a BOM":            "\ufeff" + clean,
		"no final newline": strings.TrimSpace(clean),
		"empty documents":  "---\n# none\n---\n" + clean + "---\n",
		"a later document": "- {name: first, speaks: leader-elect}\n---\n" + clean,
		"JSON with tabs":   "[\n\t{\"name\": \"acme\", \"images\": [\"acme/operator\"],\n\t\"timers\": {\"ttl\": {\"flag\": \"--ttl\", \"unit\": \"seconds\"}}}\n]",
		"anchors":          "- &base {name: first, timers: {ttl: {flag: --ttl, unit: seconds}}}\n- {<<: *base, name: acme, images: [acme/operator]}",
	} {
		got, _ := mustParse(t, file).Named("acme")
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(Dialect{}, binding{})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	for _, empty := range []string{"", "\n", "# nothing yet\n", "[]", "---\n"} {
		if got := recognize(mustParse(t, empty), "csi-attacher"); got != "csi-attacher" {
			t.Errorf("behind %q the catalog gives %q", empty, got)
		}
	}
}

func TestEntryProblems(t *testing.T) {
	const twoFlags = "leaseDuration: {flag: --l}, renewDeadline: {flag: --d}"
	for fields, want := range map[string]string{
		"speaks: leader-elect, image: [a]":                     `"image" is not a field; write "images"`,
		"speaks: leader-elect, images: ['a/b:v1']":             `image "a/b:v1" is not the end of an image's path; write it in lower case with no tag, such as acme/operator`,
		"speaks: leader-elect, binaries: [/bin/a]":             `binary "/bin/a" is not a file name; write it without its directory or arguments`,
		"speaks: leader-elect, subcommand: run --x":            `subcommand holds "--x"; write only the words that select the command, such as serve`,
		"speaks: leader-elect, subcommand: a, entrypoint: yes": "entrypoint cannot go with subcommand, which new args would leave out; remove entrypoint",
		"speaks: leader-elect, parser: Cobra":                  `parser "Cobra" is not known; write "cobra"`,
		"speaks: leader-elect, otherCommands: [a b]":           `otherCommands holds "a b"; write one word for each other command, such as webhook`,
		"speaks: leader-elect, elector: fabric":                `elector "fabric" is not known; write "fabric8"`,
		"speaks: leader-elect, versions: new":                  `versions "new" is not a range; write one such as ">=1.2.0 <1.5.0 || >=1.5.3"`,
		"speaks: leader-elect, requireVersion: true":           "requireVersion has no versions to require; add versions, or remove it",
		"speaks: leader-elected":                               `speaks "leader-elected", which is not a generic dialect; write "leader-elect"`,
		"images: [a]":                                          "must say how the program takes its timers, or that it takes none; write speaks or timers, or else notConfigurable",
		"speaks: leader-elect, notConfigurable: no timers":     "must say how the program takes its timers, or that it takes none; write speaks or timers, or else notConfigurable",
		`notConfigurable: "\e[2J"`:                             "notConfigurable is not a short sentence; write at most 400 bytes of plain text",

		"speaks: leader-elect, timers: {retryPeriod: {fixed: 2s}}": "timers.retryPeriod is given by speaks already; remove it, or write all three timers in place of speaks",

		"speaks: leader-elect, elector: none":                         "elector none says that it writes no Lease; remove that, or else its timers and the names of its Leases",
		"elector: none, leaseNames: [a]":                              "elector none says that it writes no Lease; remove that, or else its timers and the names of its Leases",
		"speaks: leader-elect, fixedLeaseNames: true":                 "fixedLeaseNames has no names to fix; add leaseNames or leasePrefix, or write elector: none if it writes no Lease",
		"speaks: leader-elect, locks: [{kind: configmapleases}]":      `locks[0].kind "configmapleases" is not known; write "configmapsleases"`,
		"speaks: leader-elect, locks: [{kind: leases, version: '1'}]": `locks[0]: "version" is not a field; write "versions"`,

		"speaks: leader-elect, harm: [{maxLease: 15s}]":                        "harm[0] must say which lease is harmless, and what a longer one does; write both maxLease and effect",
		"speaks: leader-elect, harm: [{maxLease: 15, effect: a}]":              `harm[0].maxLease "15" has no unit; write 15s`,
		"speaks: leader-elect, harm: [{maxLease: 1s, effect: a, version: b}]":  `harm[0]: "version" is not a field; write "versions"`,
		"speaks: leader-elect, harm: [{maxLease: 1s, effect: a, versions: b}]": `harm[0].versions "b" is not a range; write one such as ">=1.2.0 <1.5.0 || >=1.5.3"`,
		`speaks: leader-elect, harm: [{maxLease: 1s, effect: "\e"}]`:           "harm[0].effect is not a short sentence; write at most 400 bytes of plain text",
		"timers: {t: {env: T}}, harm: [{maxLease: 1s, effect: a}]": "harm is about a lease that the dialect does not set; " +
			"describe the three leader-election timers, or remove it",

		"timers: {a.b: {flag: --a}}":                   `timer "a.b" is not a timer's name; write letters, digits and dashes, such as registrationTTL`,
		"timers: {retryperiod: {flag: --a}}":           `timer "retryperiod" is in the wrong case; write retryPeriod`,
		"timers: {t: {flag: --a, env: A}}":             "timers.t must say how the program gets it; write exactly one of flag, env, fixed and from",
		"timers: {t: {flag: --a, units: s}}":           `timers.t: "units" is not a field; write "unit"`,
		"timers: {t: {flag: --a=1}}":                   `timers.t.flag "--a=1" is not a flag; write two dashes and its name, such as --lease`,
		"timers: {t: {env: A=B}}":                      `timers.t.env "A=B" is not a variable's name; write letters, digits and underscores`,
		"timers: {t: {env: A, unit: second}}":          `timers.t.unit "second" is not known; write "seconds"`,
		"timers: {t: {env: A, times: 2}}":              "timers.t has times or plus, but no from; name the timer that it follows",
		"timers: {t: {fixed: 1s}}":                     "timers.t cannot be set, so no policy could use it; give it a flag or an env, or remove it",
		"timers: {t: {flag: --a_b}, u: {flag: --a-b}}": `timers.t and timers.u are both set through "--a-b"; give each its own`,

		"timers: {" + twoFlags + "}":                                                  "timers lacks retryPeriod; describe all three, with fixed or from for one that cannot be set",
		"timers: {" + twoFlags + ", retryPeriod: {fixed: 2}}":                         `timers.retryPeriod.fixed "2" has no unit; write 2s`,
		"timers: {" + twoFlags + ", retryPeriod: {fixed: 2s, unit: seconds}}":         "timers.retryPeriod.unit goes only with flag or env; remove it",
		"timers: {" + twoFlags + ", retryPeriod: {from: leaseDuration}}":              `timers.retryPeriod must say how it follows "leaseDuration"; write either times or plus`,
		"timers: {" + twoFlags + ", retryPeriod: {from: leaseDuration, times: .nan}}": "timers.retryPeriod.times is NaN; write a number from 0.01 to 100",
		"timers: {" + twoFlags + ", retryPeriod: {from: retryPeriod, times: 2}}": `timers.retryPeriod.from is "retryPeriod"; ` +
			"name one of the three leader-election timers that has a flag or an env",
		"timers: {leaseDuration: {fixed: 9s}, renewDeadline: {fixed: 5s}, retryPeriod: {fixed: 1s}}": "timers has all three leader-election " +
			"timers fixed; leave them out, or write notConfigurable",
	} {
		_, got := Parse("origin", "\n- {name: d, "+fields+"}")
		if diff := cmp.Diff([]string{`line 2, dialect "d": ` + want}, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", fields, diff)
		}
	}
}

func TestFileProblems(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("- &a0 {name: a}\n")
	for i := range 30 {
		fmt.Fprintf(&bomb, "- &a%d {<<: [*a%d, *a%[2]d, *a%[2]d, *a%[2]d]}\n", i+1, i)
	}
	if _, problems := Parse("origin", bomb.String()); !strings.Contains(problems[len(problems)-1], "excessive aliasing") {
		t.Errorf("an alias bomb gives %q", problems)
	}

	for file, want := range map[string][]string{
		"name: a":                          {`line 1 is not a list; start each dialect with "- name:"`},
		"- name: a\n\tspeaks: b":           {`is not valid YAML ("line 2: found a tab character that violates indentation"); correct it`},
		"- name: a\n  name: b":             {`is not valid YAML ("line 2: mapping key \"name\" already defined at line 1"); correct it`},
		"- {name: a, harm: {effect: b}}":   {"line 1 has the wrong kind of value; write a list, such as [{maxLease: 15s, effect: only the leader serves}]"},
		"- acme":                           {"line 1 has the wrong kind of value; write a dialect, with a name and timers"},
		strings.Repeat("#", 64<<10) + "\n": {"is over 64 KiB; shorten it"},
		"- name: [a]\n  images: a\n  timers:\n    t: --t\n  entrypoint: maybe": {
			"line 1 has the wrong kind of value; write plain text",
			"line 2 has the wrong kind of value; write a list, such as [one, two]",
			"line 4 has the wrong kind of value; write a mapping, such as {flag: --lease}",
			"line 5 has the wrong kind of value; write true or false",
		},
		"- {name: a, speaks: leader-elect}\n- {name: a, speaks: leader-elect}\n- {name: leader-elect, speaks: leader-elect}\n- {speaks: leader-elect}": {
			`line 2, dialect "a": its name is taken; choose another`,
			`line 3, dialect "leader-elect": its name is taken; choose another`,
			`line 4, dialect "": name "" is not a DNS label; write up to 63 lower-case letters, digits and dashes`,
		},
	} {
		_, got := Parse("origin", file)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%.80q (-want +got):\n%s", file, diff)
		}
	}
}

// A catalog that grows must not break a policy that had the name first.
func TestOwnDialectMayReuseACatalogName(t *testing.T) {
	d, _ := mustParse(t, "- {name: csi-attacher, speaks: leader-elect}").Named("csi-attacher")
	if d.Speaks() != "leader-elect" {
		t.Errorf("got the catalog's dialect, which speaks %s", d.Speaks())
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range []string{"catalog/operators.yaml", "catalog/network.yaml", "catalog/security.yaml"} {
		file, err := catalog.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for entry := range strings.SplitSeq(string(file), "\n\n") {
			f.Add(entry)
		}
	}
	f.Add(programs)
	want, _ := timers.Preset("default")
	f.Fuzz(func(t *testing.T, file string) {
		s, problems := Parse("origin", file)
		for _, problem := range problems {
			if strings.ContainsFunc(problem, unicode.IsControl) || !strings.Contains(problem, "; ") {
				t.Errorf("%q is not one line with a fix", problem)
			}
		}
		for image := range s.byImage {
			recognize(s, image+":v1.2.3-rc.1")
			recognize(s, image)
		}
		for _, d := range s.byName {
			running, _ := d.TimersUnder(want.Values())
			if _, whole := running.Triple(); whole != d.HasTriple() {
				t.Errorf("%s gives %v", d.name, running)
			}
			program := election.Program{Behavior: d.BehaviorIn(&corev1.Container{}), Shape: d.Shape()}
			if fitted := election.Fit(program, election.DefaultGoal).Timers; !fitted.IsZero() && (fitted.Values().Validate() != nil || program.Guarantees(fitted).Margin < 0) {
				t.Errorf("%s is fitted with %s", d.name, fitted)
			}
		}
	})
}

func TestTheFactsOfAnElectionAreChecked(t *testing.T) {
	for field, want := range map[string]string{
		`holders: ["{hots}-x"]`:      `holder "{hots}-x" holds "{hots}", which is no placeholder; write "{host}"`,
		`holders: ["{host}-{node}"]`: `holder "{host}-{node}" names its holder or its Lease twice; keep one`,
		`leaseNames: ["*"]`:          `leaseNames holds "*"; write the name of a Lease, with * for any text`,
		`otherLeases: [Lock]`:        `otherLeases holds "Lock"; write the name of a Lease, with * for any text`,
		`defaults: [15s/20s/2s]`:     `defaults holds "15s/20s/2s", which is not a valid triple; write one such as 15s/10s/2s, and try it with leasetune explain`,
	} {
		if _, problems := Parse("file", "- {name: a, speaks: leader-elect, "+field+"}"); len(problems) != 1 || !strings.HasSuffix(problems[0], want) {
			t.Errorf("%s: %q", field, problems)
		}
	}
}
