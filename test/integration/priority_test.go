package integration

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

const ownLevel = "leasetune-leases"

// account is a ServiceAccount with an administrator's rights, which gives it no priority.
type account struct {
	env                   *environment
	namespace, kubeconfig string
	config                *rest.Config
}

func (env *environment) newAccount(t *testing.T, namespace, name string) account {
	t.Helper()
	env.kubectl(t, "", "create", "serviceaccount", name, "-n", namespace)
	env.kubectl(t, "", "create", "clusterrolebinding", namespace+"-"+name, "--clusterrole=cluster-admin", "--serviceaccount="+namespace+":"+name)
	kubeconfig, err := env.KubeconfigOf(t.Context(), namespace, name)
	check(t, err)
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	check(t, err)
	config.QPS = -1
	return account{env: env, namespace: namespace, kubeconfig: kubeconfig, config: config}
}

// levelOf returns the priority level that the API server says it has given a request for a Lease. The request fails,
// since there is no such Lease.
func (a account) levelOf(t *testing.T, method, namespace string) string {
	t.Helper()
	client, err := rest.HTTPClientFor(a.config)
	check(t, err)
	url := strings.TrimSuffix(a.config.Host, "/") + "/apis/coordination.k8s.io/v1/namespaces/" + namespace + "/leases/absent"
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	check(t, err)
	response, err := client.Do(request)
	check(t, err)
	check(t, response.Body.Close())
	levels, err := a.env.Client.FlowcontrolV1().PriorityLevelConfigurations().List(t.Context(), metav1.ListOptions{})
	check(t, err)
	for _, level := range levels.Items {
		if string(level.UID) == response.Header.Get(flowcontrolv1.ResponseHeaderMatchedPriorityLevelConfigurationUID) {
			return level.Name
		}
	}
	return ""
}

// installLeasePriority waits until the account's renewals have the component's level.
func (env *environment) installLeasePriority(t *testing.T, a account) {
	t.Helper()
	check(t, env.hook.Apply(t.Context(), "deploy/examples/lease-priority"))
	eventually(t, func() error {
		if level := a.levelOf(t, http.MethodPut, a.namespace); level != ownLevel {
			return fmt.Errorf("a renewal has the level %s", level)
		}
		return nil
	})
}

func flowSchema(name, level string, precedence int, subject, rule string) string {
	return fmt.Sprintf("---\n{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, metadata: {name: %s}, spec: {matchingPrecedence: %d, "+
		"priorityLevelConfiguration: {name: %s}, rules: [{subjects: [%s], resourceRules: [{apiGroups: ['*'], %s}]}]}}\n", name, precedence, level, subject, rule)
}

func TestThePriorityLevelThatAuditNamesIsTheAPIServers(t *testing.T) {
	parallel(t)
	env := newEnvironment(t)
	const everything = "verbs: ['*'], resources: ['*'], namespaces: ['*']"
	byName := func(name string) string {
		return "{kind: ServiceAccount, serviceAccount: {namespace: default, name: " + name + "}}"
	}
	env.kubectl(t, "", "create", "namespace", "tenant")
	env.kubectl(t, strings.Join([]string{
		flowSchema("by-user", "global-default", 700, "{kind: User, user: {name: 'system:serviceaccount:default:by-user'}}", everything),
		flowSchema("by-group", "catch-all", 1000, "{kind: Group, group: {name: 'system:serviceaccounts:tenant'}}", everything),
		flowSchema("dangling", "absent", 10, byName("dangling"), everything),
		flowSchema("tie-b", "system", 700, byName("tie"), everything),
		flowSchema("tie-a", "exempt", 700, byName("tie"), everything),
		flowSchema("elsewhere", "exempt", 700, byName("'*'"), "verbs: ['*'], resources: [leases], namespaces: [kube-public]"),
		flowSchema("cluster-scope", "exempt", 700, "{kind: User, user: {name: '*'}}", "verbs: [update], resources: ['*'], clusterScope: true"),
		flowSchema("other-verbs", "exempt", 700, byName("plain"), "verbs: [list, delete], resources: [leases], namespaces: ['*']"),
		flowSchema("other-resources", "exempt", 700, byName("plain"), "verbs: ['*'], resources: [pods], namespaces: ['*']"),
	}, ""), "apply", "-f", "-")

	type leader struct {
		namespace, leaseNamespace, image string
		// before and after are its levels without the component and with it.
		before, after string
	}
	leaders := map[string]leader{
		"plain":     {namespace: "default", before: "workload-low", after: ownLevel},
		"by-user":   {namespace: "default", before: "global-default", after: "global-default"},
		"by-group":  {namespace: "tenant", before: "catch-all", after: ownLevel},
		"dangling":  {namespace: "default", before: "workload-low", after: ownLevel},
		"tie":       {namespace: "default", before: "exempt", after: "exempt"},
		"elsewhere": {namespace: "default", leaseNamespace: "kube-public", before: "exempt", after: "exempt"},
		"system":    {namespace: "kube-system", before: "leader-election", after: "leader-election"},
		"fabric8":   {namespace: "kube-system", image: "strimzi/operator:1.2.0", before: "workload-high", after: ownLevel},
	}
	accounts := map[string]account{}
	for name, l := range leaders {
		accounts[name] = env.newAccount(t, l.namespace, name)
		pod := newPod(cmp.Or(l.image, "acme/operator"), nil)
		pod.Name, pod.GenerateName, pod.Spec.ServiceAccountName = "", name+"-", name
		(&fleet{env: env, t: t, ns: cmp.Or(l.leaseNamespace, l.namespace)}).lead(name, env.createPod(t, l.namespace, pod).Name, 15)
	}
	compare := func(levelOf func(leader) string, wantHazards []string) {
		t.Helper()
		eventually(t, func() error {
			var report struct {
				Leases  []struct{ Name, PriorityLevel string }
				Hazards []struct {
					Object  struct{ Name string }
					Leaders []string
					Fix     struct{ Message string }
				}
			}
			out, _ := env.auditAll(t, "-o", "json")
			check(t, json.Unmarshal([]byte(out.Stdout), &report))
			want, named, answered := stringMap{}, stringMap{}, stringMap{}
			for _, row := range report.Leases {
				named[row.Name] = row.PriorityLevel
			}
			for name, l := range leaders {
				method := http.MethodPut
				if name == "fabric8" {
					method = http.MethodPatch
				}
				want[name], answered[name] = levelOf(l), accounts[name].levelOf(t, method, cmp.Or(l.leaseNamespace, l.namespace))
			}
			var hazards []string
			for _, h := range report.Hazards {
				hazards = append(hazards, fmt.Sprint(h.Object.Name, " ", h.Leaders, " ", strings.Fields(h.Fix.Message)[0]))
			}
			if diff := gocmp.Diff(want, answered) + gocmp.Diff(answered, named) + gocmp.Diff(wantHazards, hazards); diff != "" {
				return errors.New(diff)
			}
			return nil
		})
	}
	compare(func(l leader) string { return l.before }, []string{
		"catch-all [tenant/by-group] install", "workload-high [kube-system/fabric8] install",
		"workload-low [default/dangling default/plain] install", "global-default [default/by-user] raise",
	})
	env.installLeasePriority(t, accounts["plain"])
	compare(func(l leader) string { return l.after }, []string{"global-default [default/by-user] raise"})
	env.kubectl(t, "", "patch", "flowschema", "by-user", "-p", `{"spec":{"matchingPrecedence":851}}`)
	leaders["by-user"] = leader{namespace: "default", after: ownLevel}
	compare(func(l leader) string { return l.after }, nil)

	env.kubectl(t, flowSchema("mine", "leader-election", 900, byName("plain"), "verbs: ['*'], resources: [leases], namespaces: ['*']"), "apply", "-f", "-")
	compare(func(l leader) string { return l.after }, []string{"mine [default/plain] to"})
	env.kubectl(t, "", "patch", "flowschema", "mine", "-p", `{"spec":{"matchingPrecedence":849}}`)
	leaders["plain"] = leader{namespace: "default", after: "leader-election"}
	compare(func(l leader) string { return l.after }, nil)

	for _, tc := range []struct{ user, group, namespace, want string }{
		{user: "system:node:one", group: "system:nodes", namespace: corev1.NamespaceNodeLease, want: "node-high"},
		{user: "system:kube-scheduler", namespace: "kube-system", want: "leader-election"},
		{user: "system:kube-controller-manager", namespace: "kube-system", want: "leader-election"},
	} {
		as := account{env: env, config: rest.CopyConfig(env.Config)}
		as.config.Impersonate = rest.ImpersonationConfig{UserName: tc.user, Groups: strings.Fields(tc.group)}
		if got := as.levelOf(t, http.MethodPut, tc.namespace); got != tc.want {
			t.Errorf("with the component, %s renews in the level %s, want %s", tc.user, got, tc.want)
		}
	}
}

// scheduler is a real kube-scheduler, by default with the timers 15s/10s/2s, whose Lease is in its account's namespace.
type scheduler struct {
	*cluster.Process
	env       *environment
	namespace string
}

// startScheduler returns once its Lease is being renewed.
func (env *environment) startScheduler(t *testing.T, a account, flags ...string) scheduler {
	t.Helper()
	env.needs(t, "kube-scheduler")
	process, err := env.StartComponent("kube-scheduler", append(flags, "--kubeconfig="+a.kubeconfig, "--leader-elect-resource-namespace="+a.namespace)...)
	check(t, err)
	t.Cleanup(process.Kill)
	s := scheduler{Process: process, env: env, namespace: a.namespace}
	s.renewsAfter(t, time.Now())
	return s
}

// renewsAfter waits until the scheduler has renewed its Lease after a time, and fails at once if it exits.
func (s scheduler) renewsAfter(t *testing.T, after time.Time) {
	t.Helper()
	eventually(t, func() error {
		check(t, s.Running())
		lease, err := s.env.Client.CoordinationV1().Leases(s.namespace).Get(t.Context(), "kube-scheduler", metav1.GetOptions{})
		if err == nil && !lease.Spec.RenewTime.After(after) {
			return fmt.Errorf("its last renewal was at %s", lease.Spec.RenewTime)
		}
		return err
	})
}

func (s scheduler) losesItsElection(t *testing.T) {
	t.Helper()
	eventually(t, func() error {
		if s.Running() == nil {
			return errors.New("the scheduler still runs")
		}
		return nil
	})
	contains(t, s.Log(), "Leaderelection lost")
}

// flood has 120 callers repeat a request, for at most two minutes. The function that it returns stops them.
func flood(t *testing.T, a account, request func(context.Context, kubernetes.Interface)) (stop func()) {
	t.Helper()
	client, err := kubernetes.NewForConfig(a.config)
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	var callers sync.WaitGroup
	for range 120 {
		callers.Go(func() {
			for ctx.Err() == nil {
				request(ctx, client)
			}
		})
	}
	stop = func() {
		cancel()
		callers.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// queuesIn waits until the level has dozens of requests in its queues, and no other level has.
func (env *environment) queuesIn(t *testing.T, level string) {
	t.Helper()
	eventually(t, func() error {
		metrics, err := env.Client.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(t.Context())
		check(t, err)
		var full []string
		pattern := regexp.MustCompile(`(?m)^apiserver_flowcontrol_current_inqueue_requests\{.*priority_level="(.*)"\} (\d+)$`)
		for _, match := range pattern.FindAllStringSubmatch(string(metrics), -1) {
			if queued, _ := strconv.Atoi(match[2]); queued >= 24 {
				full = append(full, match[1])
			}
		}
		if strings.Join(full, " ") != level {
			return fmt.Errorf("the levels with long queues are %q", full)
		}
		return nil
	})
}

// The neighbor's requests wait for a webhook, so they fill the seats and leave the CPU free.
func TestALeaderOutlivesANeighborsLoadOnlyWithTheComponent(t *testing.T) {
	parallelWhileQuiet(t)
	env := newEnvironment(t, "--max-requests-inflight=40", "--max-mutating-requests-inflight=20")
	neighbor := env.newAccount(t, env.newNamespace(t, nil), "neighbor")
	dryRun := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	named := metav1.ObjectMeta{Name: "load"}
	env.addSlowWebhook(t, "configmaps", neighbor.namespace, "configmaps").delay.Store(int64(time.Hour))
	fillWorkloadLow := func() (stop func()) {
		stop = flood(t, neighbor, func(ctx context.Context, client kubernetes.Interface) {
			_, _ = client.CoreV1().ConfigMaps(neighbor.namespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: named}, dryRun)
		})
		env.queuesIn(t, "workload-low")
		return stop
	}

	without := env.startScheduler(t, env.newAccount(t, env.newNamespace(t, nil), "scheduler"))
	stop := fillWorkloadLow()
	began := time.Now()
	without.losesItsElection(t)
	lasted := time.Since(began)
	t.Logf("Without the component it exited after %s.", lasted.Round(time.Second))
	stop()

	a := env.newAccount(t, env.newNamespace(t, nil), "scheduler")
	env.installLeasePriority(t, a)
	with := env.startScheduler(t, a)
	stop = fillWorkloadLow()
	with.renewsAfter(t, time.Now().Add(min(lasted+5*time.Second, 45*time.Second)))
	env.queuesIn(t, "workload-low")
	stop()

	// A flood of Leases fills only the component's level, in which the scheduler has queues of its own.
	env.addSlowWebhook(t, "leases", neighbor.namespace, "leases").delay.Store(int64(500 * time.Millisecond))
	flood(t, neighbor, func(ctx context.Context, client kubernetes.Interface) {
		_, _ = client.CoordinationV1().Leases(neighbor.namespace).Create(ctx, &coordinationv1.Lease{ObjectMeta: named}, dryRun)
	})
	env.queuesIn(t, ownLevel)
	with.renewsAfter(t, time.Now().Add(15*time.Second))
	env.queuesIn(t, ownLevel)
}
