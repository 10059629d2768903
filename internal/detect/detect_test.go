package detect

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/timers"
)

// program declares flags, each as "NAME TYPE USAGE".
func program(declarations ...string) *flag.FlagSet {
	flags := flag.NewFlagSet("/usr/bin/ctl", flag.ContinueOnError)
	flags.Bool("leader-elect", false, "Hold an election. See\n--leader-elect-lease-duration duration   for how long")
	flags.Bool("leader-election-release", false, "Release the lease on exit")
	flags.String("leader-election-lease", "ctl", "Name of the Lease")
	flags.Duration("dns-retry-period", time.Second, "Wait between lookups")
	flags.Duration("certificate-renew-duration", time.Hour, "When to renew")
	for _, declaration := range declarations {
		switch parts := strings.SplitN(declaration, " ", 3); parts[1] {
		case "duration":
			flags.Duration(parts[0], 15*time.Second, parts[2])
		case "int":
			flags.Int(parts[0], 15, parts[2])
		case "string":
			flags.String(parts[0], "15s", parts[2])
		}
	}
	return flags
}

// helpOf prints the flags with each real library.
func helpOf(t testing.TB, flags *flag.FlagSet) map[string]string {
	t.Helper()
	var std, cobras, kingpins strings.Builder
	flags.SetOutput(&std)
	_ = flags.Parse([]string{"--help"})

	pflags := pflag.NewFlagSet("ctl", pflag.ContinueOnError)
	pflags.AddGoFlagSet(flags)

	root, serve := &cobra.Command{Use: "ctl"}, &cobra.Command{Use: "serve CONFIG [<more>]", Run: func(*cobra.Command, []string) {}}
	root.AddCommand(serve)
	serve.Flags().AddGoFlagSet(flags)
	serve.SetOut(&cobras)
	if err := serve.Usage(); err != nil {
		t.Fatal(err)
	}

	app := kingpin.New("ctl", "").UsageWriter(&kingpins)
	command := app.Command("serve", "")
	flags.VisitAll(func(f *flag.Flag) { command.Flag(f.Name, f.Usage).Default(f.DefValue).SetValue(f.Value) })
	app.Usage([]string{"serve"})

	return map[string]string{
		"flag": std.String(), "pflag": pflags.FlagUsages(), "pflag, wrapped": pflags.FlagUsagesWrapped(60),
		"cobra": cobras.String(), "kingpin": kingpins.String(), "from a terminal": "\x1b[1m" + strings.ReplaceAll(cobras.String(), "\n", "\x1b[0m\r\n"),
	}
}

func triple(prefix, rest string) []string {
	return []string{prefix + "-lease-duration " + rest, prefix + "-renew-deadline " + rest, prefix + "-retry-period " + rest}
}

// detected sums up what FromHelp finds, and checks that a policy would accept the entry.
func detected(t *testing.T, help string) string {
	t.Helper()
	d, err := FromHelp(help)
	if err != nil {
		return err.Error()
	} else if d.Entry == nil {
		return d.Generic
	}
	printed, err := yaml.Marshal([]*dialect.Entry{d.Entry})
	if _, problems := dialect.Parse("origin", string(printed)); err != nil || problems != nil {
		t.Fatalf("%s\nis refused: %v %q", printed, err, problems)
	}
	var words []string
	for _, name := range timers.TripleNames() {
		words = append(words, d.Entry.Timers[name].Flag+d.Entry.Timers[name].Fixed, d.Entry.Timers[name].Unit)
	}
	return strings.Join(strings.Fields(strings.Join(append(words, d.Assumption), " ")), " ")
}

func TestDetect(t *testing.T) {
	const assumed = " 2s no flag sets retryPeriod, so it is taken to be controller-runtime's 2s; check that in the program's source"
	const none = "no flag sets a leader-election timer; try the help of a subcommand, or look for variables and a config file; " +
		`if the program is yours, see "Make your operator tunable" in docs/recipes.md`
	doubt := func(timer, flags string) string {
		return "the help leaves in doubt whether " + timer + " is set by " + flags + "; write the entry by hand"
	}
	for _, tc := range []struct {
		name  string
		flags []string
		want  string
	}{
		{name: "a generic dialect", flags: triple("leader-elect", "duration A timer"), want: "leader-elect"},
		{name: "durations that speak of seconds", flags: triple("leader-election", "duration Duration, in seconds"), want: "leader-election"},
		{name: "durations as strings", flags: triple("leader-election", "string A timer"), want: "leader-election"},
		{name: "timers beside another kind of lease",
			flags: append(triple("leader-election", "duration A timer"), "lease-duration duration Heartbeat"), want: "leader-election"},
		{name: "timers beside their old names",
			flags: append(triple("leader-elect", "duration A timer"), triple("leader-election", "duration DEPRECATED: old")...), want: "leader-elect"},
		{name: "generic names that take integers", flags: triple("leader-elect", "int In seconds"),
			want: "--leader-elect-lease-duration seconds --leader-elect-renew-deadline seconds --leader-elect-retry-period seconds"},
		{name: "client-go's names alone", flags: []string{"lease-duration duration Lease", "renew-deadline duration Renew", "retry-period duration Retry"},
			want: "--lease-duration --renew-deadline --retry-period"},
		{name: "a mention of an old flag", flags: triple("leader-elect", "duration Replaces the deprecated flag"), want: "leader-elect"},
		{name: "flags with the program's own names",
			flags: triple("election", "duration A timer"), want: "--election-lease-duration --election-renew-deadline --election-retry-period"},
		{name: "a unit in the name", flags: []string{"leaseDurationMs int For the leader", "leaseRenewMs int Renew", "leaseRetrySeconds int Retry"},
			want: "--leaseDurationMs milliseconds --leaseRenewMs milliseconds --leaseRetrySeconds seconds"},
		{name: "no retry flag",
			flags: triple("leader", "int Expressed in seconds")[:2], want: "--leader-lease-duration seconds --leader-renew-deadline seconds" + assumed},
		{name: "only two flags of a generic dialect", flags: triple("leader-election", "duration A timer")[:2],
			want: "--leader-election-lease-duration --leader-election-renew-deadline" + assumed},

		{name: "no timers", want: none},
		{name: "no unit", flags: triple("leader", "int A timer"),
			want: "the help does not say which unit --leader-lease-duration takes; find it in the program's source, and write the entry by hand"},
		{name: "one flag",
			flags: []string{"election-ttl duration A timer"}, want: `the help has only "--election-ttl", and does not say how the other timers follow; ` +
				"look for the program in leasetune dialects, or write its entry with fixed or from"},
		{name: "two dialects", flags: append(triple("leader-elect", "duration A timer"), triple("leader-election", "duration A timer")...),
			want: doubt("leaseDuration", `"--leader-elect-lease-duration", "--leader-election-lease-duration"`)},
		{name: "a retry flag with an unusual name", flags: append(triple("leader", "duration A timer")[:2], "leader-retry-wait duration A timer"),
			want: doubt("retryPeriod", `"--leader-retry-wait"`)},
		{name: "a retry flag of another prefix", flags: append(triple("leader", "duration A timer")[:2], "retry-period duration Between tries"),
			want: doubt("retryPeriod", `"--retry-period"`)},
		{name: "a lease of something else", flags: []string{"lease-duration duration DHCP lease", "renew-duration duration DHCP renewal"}, want: none},
		{name: "a renewal of something else", flags: []string{"election-lease-duration duration A timer", "token-renew-duration duration When the leader renews it"},
			want: `the help has only "--election-lease-duration", and does not say how the other timers follow; ` +
				"look for the program in leasetune dialects, or write its entry with fixed or from"},
		{name: "timers in minutes", flags: triple("leader", "int In minutes, at least 30 seconds"),
			want: "the help does not say which unit --leader-lease-duration takes; find it in the program's source, and write the entry by hand"},
	} {
		for library, help := range helpOf(t, program(tc.flags...)) {
			if got := detected(t, help); got != tc.want {
				t.Errorf("%s, by %s:\ngot  %s\nwant %s\n%s", tc.name, library, got, tc.want, help)
			}
		}
	}
	if got, want := detected(t, ""), "the input lists no flags; many programs print their help to stderr, so run PROGRAM --help 2>&1"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestDetectReadsTheCommand(t *testing.T) {
	helps := helpOf(t, program(triple("election", "duration A timer")...))
	for library, want := range map[string]string{
		"flag": `my-ctl [ctl] "" "flag"`, "pflag": `my-controller [] "" ""`,
		"cobra": `my-ctl-serve [ctl] "serve" "cobra"`, "kingpin": `my-ctl-serve [ctl] "serve" "kingpin"`,
	} {
		d, err := FromHelp(helps[library])
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%s %s %q %q", d.Entry.Name, d.Entry.Binaries, d.Entry.Subcommand, d.Entry.Parser); got != want {
			t.Errorf("%s: got %s, want %s", library, got, want)
		}
	}
}

func FuzzDetect(f *testing.F) {
	for _, flags := range [][]string{triple("leader-elect", "duration A timer"), triple("leader", "int In seconds")[:2]} {
		for _, help := range helpOf(f, program(flags...)) {
			f.Add(help)
		}
	}
	f.Fuzz(func(t *testing.T, help string) {
		if got := detected(t, help); got == "" || strings.ContainsAny(got, "\n\x1b") {
			t.Errorf("got %q", got)
		}
	})
}
