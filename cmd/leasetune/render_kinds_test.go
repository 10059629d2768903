package main

import (
	"fmt"
	"strings"
	"testing"
)

const (
	optIn = "annotations: {leasetune.io/profile: fast}"
	// cannotAct is a format, whose argument is a place in an object.
	cannotAct = "render cannot set timers through %q of this kind; leave that to the webhook, or render the workload that is made from it"
	noEffect  = "leasetune.io/profile has no effect where it stands; annotate a Pod template, a Deployment, a StatefulSet or a DaemonSet"
)

// object returns a manifest of one line. In its other fields, PLAIN stands for a Pod template, and ANNOTATED for one that opts in.
func object(apiVersion, kind, rest string) string {
	rest = strings.NewReplacer("PLAIN", "{spec: "+podSpec+"}", "ANNOTATED", "{metadata: {"+optIn+"}, spec: "+podSpec+"}").Replace(rest)
	if !strings.HasPrefix(rest, "metadata:") {
		rest = "metadata: {name: o}, " + rest
	}
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, %s}\n", apiVersion, kind, rest)
}

func TestRenderKnowsTheWorkloadsOfOtherProjects(t *testing.T) {
	const plain, kruise = "spec: {template: TEMPLATE}", "apps.kruise.io/v1alpha1"
	within := func(key string) string { return "spec: {template: {" + key + ": {" + plain + "}}}" }
	for _, tc := range []struct{ apiVersion, kind, fields string }{
		{apiVersion: "argoproj.io/v1alpha1", kind: "Rollout", fields: plain},
		{apiVersion: "argoproj.io/v1alpha1", kind: "Experiment", fields: "spec: {templates: [{template: TEMPLATE}, {template: TEMPLATE}]}"},
		{apiVersion: "apps.openshift.io/v1", kind: "DeploymentConfig", fields: plain},
		{apiVersion: "v1", kind: "DeploymentConfig", fields: plain},
		{apiVersion: kruise, kind: "CloneSet", fields: plain},
		{apiVersion: "apps.kruise.io/v1beta1", kind: "StatefulSet", fields: plain},
		{apiVersion: kruise, kind: "DaemonSet", fields: plain},
		{apiVersion: kruise, kind: "BroadcastJob", fields: plain},
		{apiVersion: kruise, kind: "AdvancedCronJob", fields: within("jobTemplate")},
		{apiVersion: kruise, kind: "AdvancedCronJob", fields: within("broadcastJobTemplate")},
		{apiVersion: kruise, kind: "UnitedDeployment", fields: within("statefulSetTemplate")},
		{apiVersion: kruise, kind: "UnitedDeployment", fields: within("advancedStatefulSetTemplate")},
		{apiVersion: kruise, kind: "UnitedDeployment", fields: within("cloneSetTemplate")},
		{apiVersion: kruise, kind: "UnitedDeployment", fields: within("deploymentTemplate")},
		{apiVersion: "operators.coreos.com/v1alpha1", kind: "ClusterServiceVersion", fields: "spec: {install: {spec: {deployments: [{" + plain + "}, {name: none}, {" + plain + "}]}}}"},
	} {
		for template, flags := range map[string]string{"ANNOTATED": "", "PLAIN": "--profile fast"} {
			in := object(tc.apiVersion, tc.kind, strings.ReplaceAll(tc.fields, "TEMPLATE", template)) + "---\n" + deployment(optIn)
			want := commandResult{stdout: withTimers(in, "6s/4s/1s")}
			want.check(t, in, strings.Fields("render -f - "+flags)...)
			want.check(t, want.stdout, strings.Fields("render -f - "+flags)...)
		}
	}
}

func TestAClusterServiceVersionsOwnAnnotationWins(t *testing.T) {
	in := object("operators.coreos.com/v1alpha1", "ClusterServiceVersion", "metadata: {annotations: {leasetune.io/profile: kubernetes}}, "+
		"spec: {install: {spec: {deployments: [{spec: {template: PLAIN}}, {spec: {template: ANNOTATED}}]}}}")
	commandResult{stdout: withTimers(in, "15s/10s/2s")}.check(t, in, "render", "-f", "-")
}

func TestRenderPassesNoOptInOver(t *testing.T) {
	template := func(item string) string {
		return object("template.openshift.io/v1", "Template", "objects: [{kind: Service}, {kind: Deployment, "+item+"}]")
	}
	inTemplate := fmt.Sprintf(cannotAct, "objects.1.spec.template")
	for name, tc := range map[string]struct {
		manifest, flags string
		// why is empty where there is nothing to say.
		why    string
		status int
	}{
		"an annotated template in a Template": {
			manifest: template("spec: {template: ANNOTATED}"), why: inTemplate, status: 1,
		},
		"an annotated template in a Template, under --inject": {
			manifest: template("spec: {template: ANNOTATED}"), flags: "--inject", why: inTemplate, status: 1,
		},
		"an annotated workload in a Template": {
			manifest: template("metadata: {" + optIn + "}, spec: {template: PLAIN}"), why: fmt.Sprintf(cannotAct, "objects.1"), status: 1,
		},
		"a template in a Template, opted in by --profile": {
			manifest: template("spec: {template: PLAIN}"), flags: "--profile fast", why: inTemplate, status: 1,
		},
		"a template in a Template, opted in by --inject": {
			manifest: template("spec: {template: PLAIN}"), flags: "--inject", why: inTemplate,
		},
		"a template in a Template that nothing opts in": {
			manifest: template("spec: {template: PLAIN}"),
		},
		"an unknown program in a Template, under --profile": {
			manifest: template("spec: {template: {spec: {containers: [{name: a, image: nginx}]}}}"), flags: "--profile fast",
		},
		"a template in a Template that opts out": {
			manifest: strings.Replace(template("spec: {template: ANNOTATED}"), "fast", "none", 1), flags: "--profile fast",
		},
		"a template in a Template whose workload opts out": {
			manifest: template("metadata: {annotations: {leasetune.io/profile: none}}, spec: {template: PLAIN}"), flags: "--profile fast",
		},
		"a template with a placeholder for its args": {
			manifest: template(`spec: {template: {spec: {containers: [{name: a, image: "csi-attacher:v4.10.0", args: "${{ARGS}}"}]}}}`),
			flags:    "--profile fast", why: inTemplate, status: 1,
		},
		"a Rollout's own annotation": {
			manifest: object("argoproj.io/v1alpha1", "Rollout", "metadata: {name: o, "+optIn+"}, spec: {workloadRef: {name: w}}"),
			why:      noEffect, status: 1,
		},
		"an annotation among a chart's values": {
			manifest: object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "spec: {values: {podAnnotations: {leasetune.io/profile: true}}}"),
			why:      fmt.Sprintf(cannotAct, "spec.values.podAnnotations"), status: 1,
		},
		"an annotation under a key that is not plain text": {
			manifest: object("a.example/v1", "A", `"a/\e": {`+optIn+"}"), why: fmt.Sprintf(cannotAct, "a/\x1b.annotations"), status: 1,
		},
		"the profile written as a label": {
			manifest: object("v1", "Service", "metadata: {name: o, labels: {leasetune.io/profile: fast}}"), why: noEffect, status: 1,
		},
		"a Namespace's label written as an annotation": {
			manifest: object("v1", "Namespace", "metadata: {name: o, annotations: {leasetune.io/inject: enabled}}"),
			why:      "leasetune.io/inject opts in only as a label of a Namespace among the manifests; put it there, or pass --inject", status: 1,
		},
		"leasetune's keys in a selector": {
			manifest: object("a.example/v1", "A", "selector: {matchLabels: {leasetune.io/profile: fast, leasetune.io/inject: enabled}}"),
		},
		"an annotation mentioned in a string": {
			manifest: object("v1", "ConfigMap", `data: {notes: "leasetune.io/profile: fast"}`),
		},
	} {
		t.Run(name, func(t *testing.T) {
			ordinary := "---\n" + deployment(optIn)
			want := commandResult{stdout: tc.manifest + withTimers(ordinary, "6s/4s/1s"), status: tc.status}
			if tc.why != "" {
				kind, _, _ := strings.Cut(strings.SplitN(tc.manifest, "kind: ", 2)[1], ",")
				want.stderr = fmt.Sprintf("standard input:2: %s \"o\": %s\n", kind, tc.why)
			}
			want.check(t, tc.manifest+ordinary, strings.Fields("render -f - "+tc.flags)...)
		})
	}
}

func TestAnAnnotationWithNoEffectCountsOnlyIfItAsksForOtherTimers(t *testing.T) {
	job := object("batch/v1", "Job", "metadata: {name: o, "+optIn+"}, spec: {template: ANNOTATED}")
	commandResult{stdout: withTimers(job, "6s/4s/1s")}.check(t, job, "render", "-f", "-")

	job = object("batch/v1", "Job", "metadata: {name: o, "+optIn+"}, spec: {template: PLAIN}")
	want := commandResult{stdout: withTimers(job, "15s/10s/2s"), stderr: `standard input:2: Job "o": ` + noEffect + "\n", status: 1}
	want.check(t, job, "render", "-f", "-", "--profile", "kubernetes")
}

func TestRenderReportsEveryKeyThatStandsWhereNothingReadsIt(t *testing.T) {
	rollout := func(own, template string) string {
		return object("argoproj.io/v1alpha1", "Rollout", "metadata: {name: o, annotations: {"+own+"}}, spec: {template: "+template+"}")
	}
	const labelled = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {leasetune.io/inject: enabled}}}\n"
	for _, tc := range []struct{ manifest, flags, want string }{
		{manifest: rollout("leasetune.io/containers: other", "ANNOTATED"), want: "leasetune.io/containers has no effect"},
		{manifest: rollout("leasetune.io/dialect: leader-elect", "PLAIN"), flags: "--inject", want: "leasetune.io/dialect has no effect"},
		{manifest: rollout("leasetune.io/profile: none", "PLAIN"), flags: "--inject", want: "leasetune.io/profile has no effect"},
		{manifest: rollout("leasetune.io/profile: openshift", "{spec: {containers: [{name: a, image: 'kyverno/kyverno:v1.18.2'}]}}"), flags: "--inject --profile openshift", want: "leasetune.io/profile has no effect"},
		{manifest: labelled + object("v1", "Namespace", "metadata: {name: o, annotations: {leasetune.io/inject: enabled}}"), want: "leasetune.io/inject opts in only"},
	} {
		if got := runWith(strings.NewReader(tc.manifest), strings.Fields("render -f - "+tc.flags)...); got.status != 1 || !strings.Contains(got.stderr, tc.want) {
			t.Errorf("%s: %v", tc.manifest, got)
		}
	}
}

func TestRenderRefusesWhatIsNestedTooDeeply(t *testing.T) {
	const pod = `{"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "a", "image": "csi-attacher:v4.10.0"}]},` + "\n  \"deep\": "
	nested := func(depth int) string { return strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) }
	refused := func(line int) commandResult {
		return commandResult{status: 2, stderr: fmt.Sprintf("leasetune: standard input:%d: mappings and lists are nested over 200 deep here; nest them less deeply\n", line)}
	}
	for _, depth := range []int{201, 9_000, 20_000} {
		refused(2).check(t, pod+nested(depth)+"}", "render", "-f", "-", "--inject")
	}
	refused(1).check(t, "deep: "+nested(201)+"\n", "render", "-f", "-")

	wide := strings.Replace(pod, "\n  ", "\n"+strings.Repeat(" ", 10_000), 1)
	manyAtTheLimit := strings.Replace(nested(200), "[]", "["+strings.Repeat("0,", 10_000)+"0]", 1)
	for _, deep := range []string{nested(200), manyAtTheLimit} {
		got := runWith(strings.NewReader(wide+deep+"}"), "render", "--inject")
		if got.status != 0 || !strings.Contains(got.stdout, "=75s") || len(got.stdout) > 30_000 {
			t.Errorf("at the limit it ends with %d, and prints %d bytes: %s", got.status, len(got.stdout), got.stderr)
		}
	}
}
