package main

import (
	"fmt"
	"strings"
	"testing"
)

const (
	optIn = "annotations: {leasetune.io/profile: fast}"
	// cannotAct takes the place in an object.
	cannotAct = "render cannot set timers through %q of this kind; leave that to the webhook, or render the workload that is made from it"
	noEffect  = "leasetune.io/profile has no effect where it stands; annotate a Pod template, a Deployment, a StatefulSet or a DaemonSet"
)

// object returns a manifest of one line. In the rest, PLAIN stands for a Pod template, and ANNOTATED for one that opts in.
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
	for _, tc := range [][3]string{
		{"argoproj.io/v1alpha1", "Rollout", plain},
		{"argoproj.io/v1alpha1", "Experiment", "spec: {templates: [{template: TEMPLATE}, {template: TEMPLATE}]}"},
		{"apps.openshift.io/v1", "DeploymentConfig", plain},
		{"v1", "DeploymentConfig", plain},
		{kruise, "CloneSet", plain},
		{"apps.kruise.io/v1beta1", "StatefulSet", plain},
		{kruise, "DaemonSet", plain},
		{kruise, "BroadcastJob", plain},
		{kruise, "AdvancedCronJob", within("jobTemplate")},
		{kruise, "AdvancedCronJob", within("broadcastJobTemplate")},
		{kruise, "UnitedDeployment", within("statefulSetTemplate")},
		{kruise, "UnitedDeployment", within("advancedStatefulSetTemplate")},
		{kruise, "UnitedDeployment", within("cloneSetTemplate")},
		{kruise, "UnitedDeployment", within("deploymentTemplate")},
		{"operators.coreos.com/v1alpha1", "ClusterServiceVersion", "spec: {install: {spec: {deployments: [{" + plain + "}, {name: none}, {" + plain + "}]}}}"},
	} {
		for template, flags := range map[string]string{"ANNOTATED": "", "PLAIN": "--profile fast"} {
			in := object(tc[0], tc[1], strings.ReplaceAll(tc[2], "TEMPLATE", template)) + "---\n" + deployment(optIn)
			want := outcome{stdout: withTimers(in, "6s/4s/1s")}
			want.check(t, in, strings.Fields("render -f - "+flags)...)
			want.check(t, want.stdout, strings.Fields("render -f - "+flags)...)
		}
	}
}

func TestAClusterServiceVersionsOwnAnnotationWins(t *testing.T) {
	in := object("operators.coreos.com/v1alpha1", "ClusterServiceVersion", "metadata: {annotations: {leasetune.io/profile: kubernetes}}, "+
		"spec: {install: {spec: {deployments: [{spec: {template: PLAIN}}, {spec: {template: ANNOTATED}}]}}}")
	outcome{stdout: withTimers(in, "15s/10s/2s")}.check(t, in, "render", "-f", "-")
}

func TestRenderPassesNoOptInOver(t *testing.T) {
	template := func(item string) string {
		return object("template.openshift.io/v1", "Template", "objects: [{kind: Service}, {kind: Deployment, "+item+"}]")
	}
	for name, tc := range map[string]struct {
		manifest, flags string
		// why is empty where there is nothing to say.
		why    string
		status int
	}{
		"a template in a Template":   {template("spec: {template: ANNOTATED}"), "", fmt.Sprintf(cannotAct, "objects.1.spec.template"), 1},
		"a workload in a Template":   {template("metadata: {" + optIn + "}, spec: {template: PLAIN}"), "", fmt.Sprintf(cannotAct, "objects.1"), 1},
		"the same, by --profile":     {template("spec: {template: PLAIN}"), "--profile fast", fmt.Sprintf(cannotAct, "objects.1.spec.template"), 1},
		"the same, by --inject":      {template("spec: {template: PLAIN}"), "--inject", fmt.Sprintf(cannotAct, "objects.1.spec.template"), 0},
		"annotated, under --inject":  {template("spec: {template: ANNOTATED}"), "--inject", fmt.Sprintf(cannotAct, "objects.1.spec.template"), 1},
		"not asked for":              {template("spec: {template: PLAIN}"), "", "", 0},
		"a stranger, by --profile":   {template("spec: {template: {spec: {containers: [{name: a, image: nginx}]}}}"), "--profile fast", "", 0},
		"opted out":                  {strings.Replace(template("spec: {template: ANNOTATED}"), "fast", "none", 1), "--profile fast", "", 0},
		"a Rollout's own annotation": {object("argoproj.io/v1alpha1", "Rollout", "metadata: {name: o, "+optIn+"}, spec: {workloadRef: {name: w}}"), "", noEffect, 1},
		"a chart's values": {
			object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "spec: {values: {podAnnotations: {leasetune.io/profile: true}}}"),
			"", fmt.Sprintf(cannotAct, "spec.values.podAnnotations"), 1,
		},
		"a key that is not plain text": {object("a.example/v1", "A", `"a/\e": {`+optIn+"}"), "", fmt.Sprintf(cannotAct, "a/\x1b.annotations"), 1},
		"a label for an annotation":    {object("v1", "Service", "metadata: {name: o, labels: {leasetune.io/profile: fast}}"), "", noEffect, 1},
		"the namespace's label elsewhere": {
			object("v1", "Namespace", "metadata: {name: o, annotations: {leasetune.io/inject: enabled}}"),
			"", "leasetune.io/inject opts in only as a label of a Namespace among the manifests; put it there, or pass --inject", 1,
		},
		"opted out by its workload": {template("metadata: {annotations: {leasetune.io/profile: none}}, spec: {template: PLAIN}"), "--profile fast", "", 0},
		"with a placeholder for its args": {
			template(`spec: {template: {spec: {containers: [{name: a, image: "csi-attacher:v4.10.0", args: "${{ARGS}}"}]}}}`),
			"--profile fast", fmt.Sprintf(cannotAct, "objects.1.spec.template"), 1,
		},
		"a selector":        {object("a.example/v1", "A", "selector: {matchLabels: {leasetune.io/profile: fast, leasetune.io/inject: enabled}}"), "", "", 0},
		"a mention in text": {object("v1", "ConfigMap", `data: {notes: "leasetune.io/profile: fast"}`), "", "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			ordinary := "---\n" + deployment(optIn)
			want := outcome{stdout: tc.manifest + withTimers(ordinary, "6s/4s/1s"), status: tc.status}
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
	outcome{stdout: withTimers(job, "6s/4s/1s")}.check(t, job, "render", "-f", "-")

	job = object("batch/v1", "Job", "metadata: {name: o, "+optIn+"}, spec: {template: PLAIN}")
	outcome{withTimers(job, "15s/10s/2s"), `standard input:2: Job "o": ` + noEffect + "\n", 1}.check(t, job, "render", "-f", "-", "--profile", "kubernetes")
}

func TestRenderReportsEveryKeyThatStandsWhereNothingReadsIt(t *testing.T) {
	rollout := func(own, template string) string {
		return object("argoproj.io/v1alpha1", "Rollout", "metadata: {name: o, annotations: {"+own+"}}, spec: {template: "+template+"}")
	}
	const labelled = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {leasetune.io/inject: enabled}}}\n"
	for _, tc := range []struct{ manifest, flags, want string }{
		{rollout("leasetune.io/containers: other", "ANNOTATED"), "", "leasetune.io/containers has no effect"},
		{rollout("leasetune.io/dialect: leader-elect", "PLAIN"), "--inject", "leasetune.io/dialect has no effect"},
		{rollout("leasetune.io/profile: none", "PLAIN"), "--inject", "leasetune.io/profile has no effect"},
		{rollout("leasetune.io/profile: default", "{spec: {containers: [{name: a, image: 'kyverno/kyverno:v1.18.2'}]}}"), "--inject", "leasetune.io/profile has no effect"},
		{labelled + object("v1", "Namespace", "metadata: {name: o, annotations: {leasetune.io/inject: enabled}}"), "", "leasetune.io/inject opts in only"},
	} {
		if got := runWith(strings.NewReader(tc.manifest), strings.Fields("render -f - "+tc.flags)...); got.status != 1 || !strings.Contains(got.stderr, tc.want) {
			t.Errorf("%s: %v", tc.manifest, got)
		}
	}
}

func TestRenderRefusesWhatIsNestedTooDeeply(t *testing.T) {
	const pod = `{"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "a", "image": "csi-attacher:v4.10.0"}]},` + "\n  \"deep\": "
	nested := func(depth int) string { return strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) }
	refused := func(line int) outcome {
		return outcome{status: 2, stderr: fmt.Sprintf("leasetune: standard input:%d: mappings and lists are nested over 200 deep here; nest them less deeply\n", line)}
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
