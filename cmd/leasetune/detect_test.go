package main

import (
	"strconv"
	"strings"
	"testing"
)

const operatorHelp = `Usage of /manager:
  -leader-lease-duration int
    	The lease, in seconds (default 15)
  -leader-renew-deadline int
    	The deadline, in seconds (default 10)
`

func TestDetect(t *testing.T) {
	const generic = "  --leader-elect-lease-duration duration\r\n  --leader-elect-renew-deadline duration\r\n  --leader-elect-retry-period duration\r\n"
	commandResult{
		stdout: "leader-elect\n", stderr: "If leasetune does not recognize the image, annotate the workload with leasetune.io/dialect=leader-elect\n",
	}.check(t, "\ufeff"+generic, "detect")
	commandResult{stdout: "{\n  \"dialect\": \"leader-elect\"\n}\n"}.check(t, generic, "detect", "-o", "json")
	commandResult{
		stderr: "no flag sets a leader-election timer; try the help of a subcommand, or look for variables and a config file; " +
			`if the program is yours, see "Make your operator tunable" in docs/recipes.md` + "\n", status: 1,
	}.check(t, "  -leader-elect\n", "detect")
	commandResult{
		stderr: "leasetune: standard input: the input is over 1 MiB; pass less at a time\n", status: 2,
	}.check(t, strings.Repeat(" ", 1<<20+1), "detect")
	commandResult{
		stderr: `leasetune: invalid argument "yaml" for "-o, --output" flag: write json, or leave it out; see leasetune detect --help` + "\n", status: 2,
	}.check(t, generic, "detect", "-o", "yaml")
}

func TestADetectedEntryWorksAsPrinted(t *testing.T) {
	const entry = `# no flag sets retryPeriod, so it is taken to be controller-runtime's 2s; check that in the program's source
- name: my-manager
  binaries: [manager]
  parser: flag
  timers:
    leaseDuration:
      flag: --leader-lease-duration
      unit: seconds
    renewDeadline:
      flag: --leader-renew-deadline
      unit: seconds
    retryPeriod:
      fixed: 2s
`
	commandResult{
		stdout: entry,
		stderr: "Add this to dialects.yaml in the cluster's policy, and annotate the workload with leasetune.io/dialect=my-manager\n" +
			"To have it recognized without that, list its images, and check binaries and subcommand against the container's command.\n",
	}.check(t, operatorHelp, "detect")

	inFolderWith(t, map[string]string{"policy": policyFile("", "dialects.yaml: "+strconv.Quote(entry))})
	manifest := strings.Replace(deployment("annotations: {leasetune.io/dialect: my-manager}"), "csi-attacher", "operator", 1)
	commandResult{
		stdout: strings.Replace(manifest, "-v=2", `-v=2, "--leader-lease-duration=131", "--leader-renew-deadline=62"`, 1),
	}.check(t, manifest, "render", "-f", "-", "--policy", "policy", "--profile", "default")
}
