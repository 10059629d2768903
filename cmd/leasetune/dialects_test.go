package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/leasetune/leasetune/policy/dialect"
)

func TestDialects(t *testing.T) {
	table := runWith(nil, "dialects").stdout
	for _, row := range []string{
		`NAME +IMAGE +COMMAND +RAN +TIMERS`,
		`contour +contour +serve +- +leader-election \(>=1\.20\.0\)`,
		`trust-manager +trust-manager +- +- +--leader-election-lease-duration, --leader-election-renew-deadline \(>=0\.12\.0\)`,
		`kueue +kueue +- +- +none: its timers are in the file that its --config names.*`,
		`csi-attacher +csi-attacher +- +4\.12\.0 +leader-election .*`,
	} {
		if !regexp.MustCompile(`(?m)^` + row + `$`).MatchString(table) {
			t.Errorf("no row is %s", row)
		}
	}

	// The JSON has the schema of dialects.yaml, so an entry can be copied into a policy and changed there.
	var entries []json.RawMessage
	if err := json.Unmarshal([]byte(runWith(nil, "dialects", "-o", "json").stdout), &entries); err != nil || len(entries) != strings.Count(table, "\n")-1 {
		t.Fatalf("%d entries: %v", len(entries), err)
	}
	for _, entry := range entries {
		if _, problems := dialect.Parse("", "["+string(entry)+"]"); problems != nil {
			t.Errorf("%s: %q", entry, problems)
		}
	}
}

func TestDialectsShowsOneEntry(t *testing.T) {
	for _, args := range [][]string{{"dialects", "contour"}, {"dialects", "contour", "-o", "json"}} {
		out := runWith(nil, args...).stdout
		if len(args) > 2 {
			out = "[" + out + "]"
		}
		if _, problems := dialect.Parse("", out); problems != nil || !strings.Contains(out, "cmd/contour/serve.go") || strings.Contains(out, "csi") {
			t.Errorf("%q gives %q:\n%s", args, problems, out)
		}
	}
	for name, want := range map[string]string{"contuor": `write "contour"`, "leader-elect": "is a generic dialect"} {
		if got := runWith(nil, "dialects", name); got.status != 2 || !strings.Contains(got.stderr, want) {
			t.Errorf("%s gives %+v", name, got)
		}
	}
}

func TestTheManualCountsTheCatalog(t *testing.T) {
	counts := map[string]int{}
	ran := 0
	for _, e := range dialect.Catalog() {
		if e.Ran != "" {
			ran++
		}
		switch {
		case e.Config != nil:
			counts["In a config file"]++
		case e.Fixed:
			counts["Fixed in their code"]++
		case e.NotConfigurable != "":
			counts["Absent"]++
		default:
			counts["Flags or variables"]++
		}
	}
	wanted := map[string][]string{"README.md": {
		fmt.Sprintf(" has %d entries", len(dialect.Catalog())),
		fmt.Sprintf("the timers of %d", counts["Flags or variables"]),
		fmt.Sprintf("%d have timers that are fixed", counts["Fixed in their code"]),
		fmt.Sprintf("[%d of those programs were run", ran),
	}}
	for kind, n := range counts {
		wanted["docs/catalog.md"] = append(wanted["docs/catalog.md"], fmt.Sprintf("| %d | %s", n, kind))
	}
	for path, texts := range wanted {
		page, err := os.ReadFile("../../" + path)
		for _, text := range texts {
			if !strings.Contains(string(page), text) {
				t.Errorf("%s lacks %q: %v", path, text, err)
			}
		}
	}
}

func TestTheManualHasTheCatalog(t *testing.T) {
	code := func(words ...string) string {
		if strings.Join(words, "") == "" {
			return ""
		}
		return "`" + strings.ReplaceAll(strings.Join(words, "`, `"), "|", `\|`) + "`"
	}
	var ran, with, harms, inConfig, fixed, without strings.Builder
	for _, e := range dialect.Catalog() {
		switch images := code(e.Images...); {
		case e.Config != nil:
			fmt.Fprintf(&inConfig, "| %s | %s | %s |\n", e.Name, images, e.Config.Place)
		case e.Fixed:
			fmt.Fprintf(&fixed, "| %s | %s | %s | %s |\n", e.Name, images, timersOfFixed(e), e.Read)
		case e.NotConfigurable != "":
			fmt.Fprintf(&without, "| %s | %s | %s |\n", e.Name, images, e.NotConfigurable)
		}
		if e.Ran != "" {
			fmt.Fprintf(&ran, "| %s | %s |\n", e.Name, e.Ran)
		}
		for _, h := range e.Harm {
			fmt.Fprintf(&harms, "| %s | %s | %s | %s |\n", e.Name, cmp.Or(code(h.Versions), "all"), h.MaxLease, h.Effect)
		}
		if e.NotConfigurable != "" {
			continue
		}
		versions := cmp.Or(code(e.Versions), "all")
		if e.RequireVersion {
			versions += ", named in the tag"
		}
		fmt.Fprintf(&with, "| %s | %s | %s | %s | %s |\n", e.Name, code(e.Images...), code(e.Subcommand), versions, code(settings(e)...))
	}
	tables := "# The catalog's entries\n\n[Which programs](../catalog.md) explains these tables.\n" +
		"\n## Programs that were run\n\n| Dialect | Version that was run |\n|---|---|\n" + ran.String() +
		"\n## Where a long lease does harm\n\n| Dialect | Versions | Longest harmless lease | Why |\n|---|---|---|---|\n" + harms.String() +
		"\n## Programs with timers\n\n| Dialect | Image ends in | Subcommand | Versions | Set through |\n|---|---|---|---|---|\n" + with.String() +
		"\n## Programs that get `NotConfigurable`\n" +
		"\n### With timers in a file or a ConfigMap\n\n| Name | Image ends in | Its timers are in |\n|---|---|---|\n" + inConfig.String() +
		"\n### With fixed timers\n\n| Name | Image ends in | Timers | As of |\n|---|---|---|---|\n" + fixed.String() +
		"\n### With no election, or for another reason\n\n| Name | Image ends in | Why |\n|---|---|---|\n" + without.String()
	matchReference(t, "catalog.md", tables)
}

// timersOfFixed gives the entry's own sentence, where that says more than its figures.
func timersOfFixed(e dialect.Entry) string {
	if figures := strings.Join(e.Defaults, " or "); strings.HasPrefix(e.NotConfigurable, "its timers are fixed at "+figures+", with no setting;") {
		return figures
	}
	return e.NotConfigurable
}
