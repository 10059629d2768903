package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const podSpec = `{containers: [{name: main, image: "csi-attacher:v4.10.0", args: [-v=2]}]}`

func deployment(metadata string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: w, " + metadata + "}\nspec: {template: {spec: " + podSpec + "}}\n"
}

func policyFile(metadata, data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: leasetune-policy, " + metadata + "}\ndata: {" + data + "}\n"
}

// withTimers returns manifests as render should print them, given a triple such as 6s/4s/1s.
func withTimers(manifests, triple string) string {
	t := strings.Split(triple, "/")
	return strings.ReplaceAll(manifests, "-v=2", fmt.Sprintf(
		`-v=2, "--leader-election-lease-duration=%s", "--leader-election-renew-deadline=%s", "--leader-election-retry-period=%s"`, t[0], t[1], t[2]))
}

func inFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRenderKnowsEveryKindWithAPodTemplate(t *testing.T) {
	const template = "{metadata: {annotations: {leasetune.io/profile: fast}}, spec: " + podSpec + "}"
	manifests := []string{
		"{apiVersion: v1, kind: Pod, " + template[1:],
		"{apiVersion: v1, kind: PodTemplate, template: " + template + "}",
		"{apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: " + template + "}}}}",
	}
	for _, kind := range []string{"v1 ReplicationController", "apps/v1 Deployment", "apps/v1 StatefulSet", "apps/v1 DaemonSet", "apps/v1 ReplicaSet", "batch/v1 Job"} {
		version, kind, _ := strings.Cut(kind, " ")
		manifests = append(manifests, fmt.Sprintf("{apiVersion: %s, kind: %s, spec: {template: %s}}", version, kind, template))
	}
	for _, stream := range []string{
		"---\n" + strings.Join(manifests, "\n---\n") + "\n",
		"apiVersion: v1\nkind: List\nitems:\n- " + strings.Join(manifests, "\n- ") + "\n",
	} {
		want := commandResult{stdout: withTimers(stream, "6s/4s/1s")}
		want.check(t, stream, "render", "-f", "-")
		want.check(t, want.stdout, "render", "-f", "-")
	}
}

func TestRender(t *testing.T) {
	inFolderWith(t, map[string]string{
		"cluster.yaml": "kind: Namespace\n---\n" + policyFile("", "preset: openshift, ci.preset: kubernetes"),
		"team.json": `{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "data": {"preset": "fast"}, "kind": "ConfigMap",
			"metadata": {"creationTimestamp": "2026-01-01T00:00:00Z", "name": "leasetune-policy", "namespace": "team", "resourceVersion": "7"}}]}`,
		"empty.yaml": strings.Replace(policyFile("", "preset: fast"), "\ndata:", "\nspec:", 1),
		"bad.yaml":   policyFile("namespace: leasetune-system", "ci.preset: fast, ci.leaseDuration: 60"),
	})
	const at, on = `standard input:1: Deployment "w": `, "annotations: {leasetune.io/profile: default}"
	const nothing = "no Pod or workload is opted in, so nothing changes; annotate one with leasetune.io/profile, or pass --profile\n"
	for _, tc := range []struct {
		name, stdin, flags string
		// triple is empty where the output is the input.
		triple, stderr string
		status         int
	}{
		{name: "without a policy the presets apply", stdin: deployment(on), triple: "75s/65s/5s"},
		{name: "--profile opts in", stdin: deployment(""), flags: "--profile fast", triple: "6s/4s/1s"},
		{name: "an annotation outranks --profile", stdin: deployment(on), flags: "--profile fast", triple: "75s/65s/5s"},
		{name: "an opt-out outranks --profile", stdin: deployment("annotations: {leasetune.io/profile: none}"), flags: "--profile fast",
			stderr: "the input holds no Pod or workload that has not opted out, so nothing changes; pass one, as a document or in a List\n"},
		{name: "nothing is opted in", stdin: deployment(""), stderr: nothing},
		{name: "a labelled Namespace", triple: "75s/65s/5s",
			stdin: deployment("namespace: team") + "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: team, labels: {leasetune.io/inject: enabled}}\n"},

		{name: "a policy with no namespace is the cluster's", stdin: deployment(on), flags: "--policy cluster.yaml", triple: "137s/107s/26s"},
		{name: "a namespace's policy wins", stdin: deployment("namespace: team, " + on), flags: "--policy cluster.yaml --policy team.json", triple: "6s/4s/1s"},
		{name: "--namespace chooses a namespace's policy", stdin: deployment(on), flags: "--policy team.json -n team", triple: "6s/4s/1s"},
		{name: "--policy-namespace chooses the cluster's policy", stdin: deployment(on), flags: "--policy team.json --policy-namespace team", triple: "6s/4s/1s"},
		{name: "a policy that is not used", stdin: deployment(on), flags: "--policy team.json", triple: "75s/65s/5s",
			stderr: `team.json:1: ConfigMap "leasetune-policy": this policy is not used, since no workload is in its namespace, "team"; ` +
				"pass that as --namespace, or as --policy-namespace if this is the cluster's policy\n"},
		{name: "a policy with no data", stdin: deployment(on), flags: "--policy empty.yaml", triple: "75s/65s/5s",
			stderr: `empty.yaml:1: ConfigMap "leasetune-policy": this policy sets nothing; write its keys under data` + "\n"},
		{name: "a policy among the manifests", stdin: deployment(on) + "---\n" + policyFile("", "preset: fast"), triple: "75s/65s/5s",
			stderr: `standard input:6: ConfigMap "leasetune-policy": a policy among the manifests is not used; pass it as --policy too` + "\n"},
		{name: "an invalid policy spoils only its part", stdin: deployment(on), flags: "--policy bad.yaml", triple: "75s/65s/5s", status: 1,
			stderr: `bad.yaml:1: ConfigMap "leasetune-policy": ci.leaseDuration "60" has no unit; write 60s` + "\n"},

		{name: "a skip", stdin: deployment(""), flags: "--profile fasst", status: 1,
			stderr: at + `no timers are set (UnknownProfile): no profile is named "fasst"; add it to the leasetune-policy ConfigMap, or write "fast"` + "\n"},
		{name: "a skip beside a success", stdin: deployment("annotations: {leasetune.io/containers: 'main, mane'}"), flags: "--profile fast",
			triple: "6s/4s/1s", status: 1,
			stderr: at + `container "mane" gets no timers (UnknownContainer): the Pod has no such container; in leasetune.io/containers, write "main"` + "\n"},
		{name: "a mirror Pod", stdin: "apiVersion: v1\nkind: Pod\nmetadata: {name: p, annotations: {kubernetes.io/config.mirror: x}}\nspec: " + podSpec + "\n",
			flags: "--profile fast", status: 1, stderr: `standard input:1: Pod "p": this only mirrors a static Pod; render that Pod's file on its node` + "\n"},
		{name: "containers are named, but no profile", stdin: deployment("annotations: {leasetune.io/containers: main}"),
			stderr: at + "this workload has no leasetune.io/profile; add it, unless the policy or a label opts its namespace in\n" + nothing},
		{name: "a Job's own annotation", stdin: strings.NewReplacer("apps/", "batch/", "Deployment", "Job").Replace(deployment(on)),
			stderr: `standard input:1: Job "w": leasetune.io/profile has no effect where it stands; ` +
				"annotate a Pod template, a Deployment, a StatefulSet or a DaemonSet\n", status: 1},
		{name: "a CronJob's Job template", stdin: "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: w}\nspec: {jobTemplate: {metadata: {" + on + "}}}\n",
			stderr: `standard input:1: CronJob "w": leasetune.io/profile has no effect where it stands; ` +
				"annotate a Pod template, a Deployment, a StatefulSet or a DaemonSet\n", status: 1},
		{name: "an apiVersion that is gone", stdin: strings.Replace(deployment(""), "apps/v1", "extensions/v1beta1", 1), flags: "--profile fast",
			stderr: at + "no cluster serves this kind with this apiVersion; write apps/v1\n", status: 1},
		{name: "a custom kind", stdin: "apiVersion: acme.example/v1\nkind: Deployment\nmetadata: {name: w}\nspec: {template: {metadata: {" + on + "}}}\n",
			stderr: at + `render cannot set timers through "spec.template" of this kind; ` +
				"leave that to the webhook, or render the workload that is made from it\n", status: 1},
		{name: "a workload with no containers", stdin: strings.Replace(deployment(on), podSpec, "{}", 1),
			stderr: at + "it has no containers to set timers in; render the whole object, after kustomize or Helm\n", status: 1},
		{name: "placeholders in other fields", stdin: strings.Replace(deployment(on), "args:", "ports: $PORTS, args:", 1), triple: "75s/65s/5s"},
		{name: "an invalid workload that is not opted in", stdin: strings.Replace(deployment(""), "[-v=2]", "[80]", 1), stderr: nothing},
	} {
		t.Run(tc.name, func(t *testing.T) {
			want := commandResult{stdout: tc.stdin, stderr: tc.stderr, status: tc.status}
			if tc.triple != "" {
				want.stdout = withTimers(tc.stdin, tc.triple)
			}
			want.check(t, tc.stdin, strings.Fields("render -f - "+tc.flags)...)
		})
	}
}

func TestRenderOptsNamespacesInAsAClusterDoes(t *testing.T) {
	inFolderWith(t, map[string]string{
		"policy.yaml": policyFile("", `survive: 90s, namespaces: "team-*"`),
		"values.yaml": "\ufeffreplicas: 3\r\npolicy:\r\n  ci.survive: 90s\r\n  survive: null\r\n  namespaces: [a, team-a]\r\n  rules.yaml: [{programs: [csi-attacher], profile: ci}]\r\n",
	})
	const exempt = "{apiVersion: v1, kind: Namespace, metadata: {name: team-a, labels: {leasetune.io/inject: disabled}}}\n---\n"
	for name, tc := range map[string]struct {
		before, namespace, flags string
		isOptedIn                bool
	}{
		"a listed namespace":         {namespace: "team-a", flags: "--policy policy.yaml", isOptedIn: true},
		"by the chart's values":      {namespace: "team-a", flags: "--policy values.yaml", isOptedIn: true},
		"another namespace":          {namespace: "other", flags: "--policy policy.yaml"},
		"another, with --inject":     {namespace: "other", flags: "--policy policy.yaml --inject", isOptedIn: true},
		"an exempt namespace":        {before: exempt, namespace: "team-a", flags: "--policy policy.yaml"},
		"exempt, even with --inject": {before: exempt, namespace: "team-a", flags: "--policy policy.yaml --inject"},
	} {
		got := runWith(strings.NewReader(tc.before+deployment("namespace: "+tc.namespace)), strings.Fields("render -f - "+tc.flags)...)
		if strings.Contains(got.stdout, "--leader-election-lease-duration=105s") != tc.isOptedIn || got.status != 0 {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestRenderTakesFilesAsPeopleSaveThem(t *testing.T) {
	clean, policy := "# é\n"+deployment("annotations: {leasetune.io/profile: default}")+"---\nkind: Other\n", policyFile("", "preset: fast")
	for name, save := range map[string]func(string) string{
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"a BOM":            func(s string) string { return "\ufeff" + s },
		"BOMs from cat":    func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "---\n", "\ufeff---\n") },
		"no final newline": strings.TrimSpace,
		"empty documents":  func(s string) string { return "---\n---\n" + strings.ReplaceAll(s, "---\n", "---\n\n---\n") + "---\n" },
		"UTF-16, as PowerShell redirects": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
			return encoded
		},
	} {
		t.Run(name, func(t *testing.T) {
			inFolderWith(t, map[string]string{"in.yaml": save(clean), "policy.yaml": save(policy)})
			commandResult{stdout: withTimers(clean, "6s/4s/1s")}.check(t, "", "render", "-f", "in.yaml", "--policy", "policy.yaml")
		})
	}
}

func TestRenderPrintsNothingWhenItCannotRun(t *testing.T) {
	inFolderWith(t, map[string]string{
		"good": deployment(""), "broken": "a: 1\nb: c: d\n", "latin1": "a: 1\nb: \xe9\n", "number": strings.Replace(deployment(""), "-v=2", "80", 1),
		"policy": policyFile("", ""), "nested": policyFile("", "ci: {preset: fast}"), "huge": "",
	})
	if err := os.Truncate("huge", 64<<20); err != nil {
		t.Fatal(err)
	}
	for flags, want := range map[string]string{
		"":                  "no manifests are given; write -f FILE, or -f - for standard input",
		"-f good broken":    `"broken" is not a flag; write -f before each file`,
		"-f good -n A":      `--namespace "A" is not a namespace's name; write one such as leasetune-system`,
		"-f good -f broken": "broken:2: this is not valid YAML (mapping values are not allowed in this context); correct it",
		"-f latin1":         "latin1:2: this is not UTF-8 text; save it as UTF-8",
		"-f none":           "none: no such file or directory; name a file that can be read",
		"-f .":              ".: is a directory; name a file that can be read",
		"-f - --policy -":   "standard input: standard input can be read only once; name a file for one of its uses",
		"-f good -f huge":   "huge: the input is over 64 MiB; pass less at a time",
		"-f number --profile fast": `number:1: Deployment "w": spec.template.spec.containers."main".args holds a value of the type number; ` +
			"write text, in quotes",
		"-f good --policy good": "good: the file holds no policy; write one with kind: ConfigMap and the name leasetune-policy, or the chart's value policy",
		"-f good --policy nested": `nested:1: ConfigMap "leasetune-policy": the value of "ci" is not text; ` +
			`write "|" after its colon, or one flat key for each value`,
		"-f good --policy policy --policy policy": `policy:1: ConfigMap "leasetune-policy": the namespace "leasetune-system" has a policy already, ` +
			`at policy:1: ConfigMap "leasetune-policy"; pass one of them`,
	} {
		commandResult{stderr: "leasetune: " + want + "\n", status: 2}.check(t, "", strings.Fields("render "+flags)...)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestRenderRefusesWhatWouldTakeTooMuchMemory(t *testing.T) {
	const splitIt = "; if it is a List, pass its items as separate documents"
	list := func(item string, count int) string {
		return `{"kind": "List", "items": [` + strings.Repeat(item+",", count-1) + item + "]}\n"
	}
	pod := func(containers int) string {
		return `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [` + strings.Repeat("{},", containers-1) + "{}]}}\n"
	}
	for name, tc := range map[string]struct{ text, want string }{
		// The first document is not valid, so this also shows that nothing is parsed before a size is refused.
		"a YAML List of 10 MiB": {text: "a: b: c\n---\nkind: List\nitems:\n" + strings.Repeat("- "+strings.Repeat("x", 1021)+"\n", 10<<10), want: ":3: this document is over 8 MiB" + splitIt},
		"a JSON List of 10 MiB": {text: list(`"`+strings.Repeat("x", 1021)+`"`, 10<<10), want: ":1: this document is over 8 MiB" + splitIt},
		"a list of empty items": {text: list("{}", 500_000), want: ":1: this document has over 800000 values, by its commas, colons, dashes and brackets" + splitIt},
		"many items":            {text: list("{}", 200_001), want: ":1: the input has over 200000 documents and items of Lists; pass fewer at a time"},
		"many documents":        {text: strings.Repeat("a\n---\n", 200_001), want: ":400001: the input has over 200000 documents and items of Lists; pass fewer at a time"},
		"aliases": {
			text: "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [*a, *a, *a]\n", want: ":1: aliases expand this document by more than 2 MiB" + splitIt,
		},
		"many containers in a Pod": {text: pod(10_001), want: `:1: Pod "a": a Pod has over 10000 containers; write fewer`},
		"many containers":          {text: strings.Repeat(pod(10_000), 21), want: `:21: Pod "a": the input has over 200000 containers; pass fewer at a time`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := runWith(strings.NewReader(tc.text), "render", "-f", "-", "--profile=none"); got.status != 2 || got.stdout != "" || !strings.HasSuffix(got.stderr, "standard input"+tc.want+"\n") {
				t.Errorf("it ends with %d, and says %.300q", got.status, got.stderr)
			}
		})
	}
}

func TestRenderStopsReadingAtItsLimit(t *testing.T) {
	want := commandResult{stderr: "leasetune: standard input: the input is over 64 MiB; pass less at a time\n", status: 2}
	if diff := cmp.Diff(want, runWith(endless{}, "render", "-f", "-"), cmp.AllowUnexported(commandResult{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Time and memory are linear where MB/s and B/op ÷ workloads are the same at both sizes.
func BenchmarkRender(b *testing.B) {
	item := "{apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: " + podSpec + "}}}"
	asJSON := `{"apiVersion":"v1","kind":"Pod","spec":{"containers":[{"name":"main","image":"csi-attacher:v4.10.0"}]}}`
	for _, n := range []int{2_000, 20_000} {
		for shape, text := range map[string]string{
			"documents":  strings.Repeat(deployment("")+"---\n", n),
			"list":       "kind: List\nitems:\n" + strings.Repeat("- "+item+"\n", n),
			"one-line":   "{kind: List, items: [" + strings.Repeat(item+", ", n) + "]}",
			"json-list":  `{"kind":"List","items":[` + strings.Repeat(asJSON+",", n) + "{}]}",
			"containers": "kind: Pod\nspec:\n  containers:\n" + strings.Repeat("  - name: a\n    image: csi-attacher:v4.10.0\n", n),
		} {
			b.Run(fmt.Sprintf("%s/workloads=%d", shape, n), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					if got := runWith(strings.NewReader(text), "render", "-f", "-", "--profile", "fast"); got.stderr != "" {
						b.Fatal(got.stderr)
					}
				}
			})
		}
	}
}
