package integration

import (
	"encoding/json"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

const statusHeadings = "WORKLOAD  CONTAINER  PROFILE  SOURCE  WANTED  RUNNING  PODS  LEASE  STATE\n"

func namedPod(name string, annotations stringMap) *corev1.Pod {
	pod := newPod(attacherImage, annotations)
	pod.Name = name
	return pod
}

func TestStatusOfAFleetWithEveryState(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.add("StatefulSet", "stale", optIn)
	f.add("Deployment", "current", "{leasetune.io/profile: fast}")
	f.add("Deployment", "ignored", "{leasetune.io/profile: fast}")
	f.add("Deployment", "skipped", optIn, attacherImage, "csi-attacher:v3.0.0")
	f.add("Deployment", "late", "null")
	f.add("Deployment", "left", optIn)
	f.add("Deployment", "unknown", "{leasetune.io/profile: fasst}")
	f.add("Deployment", "bystander", "null")
	f.add("Deployment", "idle", optIn)
	f.kubectl("", "scale deployment idle --replicas=0")
	f.kubectl("", "wait pods -l app=idle --for=delete")
	env.createPod(t, f.ns, namedPod("bare", stringMap{profileKey: "fast"}))
	f.held.Store("", true)
	env.createPod(t, f.ns, namedPod("finished", stringMap{profileKey: "default"}))
	f.kubectl("", `patch pod finished --subresource=status -p {"status":{"phase":"Succeeded"}}`)
	env.whileDown(t, func() {
		f.add("DaemonSet", "missed", optIn)
		f.kubectl("", "annotate deployment late leasetune.io/profile=fast")
		f.kubectl("", "annotate deployment left leasetune.io/profile-")
	})
	f.setPreset("kubernetes", "15s/10s/2s")
	f.hold("a", f.pod("current").Name, 6)
	f.hold("b", f.pod("ignored").Name, 15)
	f.hold("c", "someone-else", 1)

	f.expect("status", 1, statusHeadings+`daemonset/missed  main  default  NS/leasetune-policy  15s/10s/2s  -  0/1  -  Missed
deployment/current  main  fast  built-in  6s/4s/1s  6s/4s/1s  1/1  6s  Current
deployment/idle  main  default  NS/leasetune-policy  15s/10s/2s  -  0/0  -  Current
deployment/ignored  main  fast  built-in  6s/4s/1s  6s/4s/1s  1/1  15s(!)  Current
deployment/late  main  fast  built-in  6s/4s/1s  -  0/1  -  Missed
deployment/left  main  -  -  -  75s/65s/5s  0/1  -  Stale
deployment/skipped  main  default  NS/leasetune-policy  -  -  0/1  -  Skipped(UnsupportedVersion)
deployment/unknown  -  fasst  -  -  -  0/1  -  Skipped(UnknownProfile)
pod/bare  main  fast  built-in  6s/4s/1s  6s/4s/1s  1/1  -  Current
statefulset/stale  main  default  NS/leasetune-policy  15s/10s/2s  75s/65s/5s  0/1  -  Stale

NS deployment/ignored main: its Lease NS/b lasts 15s, so the program ignores its timers; look for a config file or a variable that overrides them
NS deployment/skipped main: "csi-attacher" takes timers in versions >=3.3.0, and this is 3.0.0; upgrade to one of those versions
NS deployment/unknown: no profile is named "fasst"; add it to the leasetune-policy ConfigMap, or write "fast"
To restart what is Stale or Missed, run this, with the same --kubeconfig:
  leasetune rollout -n NS
`)

	out, _ := f.run("status -A -o json")
	var report struct{ Workloads []json.RawMessage }
	check(t, json.Unmarshal([]byte(out.Stdout), &report))
	const want = `{"namespace":"NS","kind":"Deployment","name":"ignored","container":"main","profile":"fast","source":"built-in",` +
		`"wanted":{"leaseDuration":"6s","renewDeadline":"4s","retryPeriod":"1s"},"running":{"leaseDuration":"6s","renewDeadline":"4s","retryPeriod":"1s"},` +
		`"state":"Current","pods":1,"currentPods":1,"lease":{"namespace":"NS","name":"b","durationSeconds":15,"disagrees":true}}`
	if all := toJSON(t, report.Workloads); !strings.Contains(all, want) || strings.Count(all, `{"namespace":"NS","kind"`) != 10 {
		t.Errorf("got %s", all)
	}
}

func TestStatusOfALabelledNamespace(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, optedIn)
	f.add("Deployment", "a", "null")
	f.add("Deployment", "web", "null", attacherImage, "nginx")
	const current = statusHeadings + "deployment/a  main  default  built-in  75s/65s/5s  75s/65s/5s  1/1  "
	f.expect("status", 0, current+"-  Current\n")

	f.hold("a", f.pod("a").Name, 15)
	if out, status := f.run("status"); status != 1 || !strings.HasPrefix(out.Stdout, current+"15s(!)  Current\n") {
		t.Errorf("with a Lease that disagrees it ends with %d: %v", status, out)
	}

	env.kubectl(t, "", "label", "namespace", f.ns, "leasetune.io/inject-")
	if out, status := f.run("status"); status != 1 || !strings.Contains(out.Stdout, "deployment/a  main  -  -  -  75s/65s/5s  0/1  15s(!)  Stale\n") {
		t.Errorf("without the label it ends with %d: %v", status, out)
	}
}

func TestDiscoverPrintsACommandThatWorks(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	f := env.newFleet(t, nil)
	f.add("StatefulSet", "a", "null")
	f.add("Deployment", "web", "null", attacherImage, "nginx")
	f.add("Deployment", "out", "{leasetune.io/profile: none}")
	if out := f.expect("status", 0, ""); out.Stderr != "No workload in the namespace NS gets timers from leasetune. To see what could be, run leasetune status -A --discover\n" {
		t.Errorf("got %s", out.Stderr)
	}
	const command = "annotate statefulset/a -n NS leasetune.io/profile=default"
	// As before leasetune is installed: no webhook answers, and its namespace does not exist.
	env.whileDown(t, func() {
		f.expect("status --discover --policy-namespace=none", 0, "NOT OPTED IN  CONTAINERS  TO OPT IT IN\nstatefulset/a  main  kubectl "+command+"\n")
	})
	env.kubectl(t, "", strings.Fields(strings.ReplaceAll(command, "NS", f.ns))...)
	f.kubectl("", "rollout status statefulset a")
	f.expect("status --discover", 0, statusHeadings+"statefulset/a  main  default  built-in  75s/65s/5s  75s/65s/5s  1/1  -  Current\n")
}

func TestARefusalNamesThePermission(t *testing.T) {
	parallel(t)
	env := borrowEnvironment(t)
	const want = `leasetune: namespaces is forbidden: User "system:serviceaccount:leasetune-system:leasetune" cannot list resource "namespaces" ` +
		`in API group "" at the cluster scope; ask for that permission` + "\n"
	for _, command := range []string{"status", "rollout"} {
		if out, status := leasetune(t, "", command, "-A", "--kubeconfig", env.hook.Kubeconfig); status != 2 || out.Stdout != "" || out.Stderr != want {
			t.Errorf("%s ends with %d: %v", command, status, out)
		}
	}
}
