package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
	"github.com/leasetune/leasetune/policy/internal/cluster/snapshot"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/reason"
	"github.com/leasetune/leasetune/policy/timers"
)

// FixKind says why a leader lacks timers that survive the outage. It is one of the constants below, or the code of the
// reason for which leasetune would skip the container.
type FixKind string

// The kinds that are not reason codes. docs/audit.md explains each.
const (
	FixOptIn         FixKind = "OptIn"
	FixLongerProfile FixKind = "LongerProfile"
	FixRestart       FixKind = "Restart"
	FixOverridden    FixKind = "Overridden"
	FixControlPlane  FixKind = "ControlPlane"
	FixUnknownHolder FixKind = "UnknownHolder"
	FixNoLeader      FixKind = "NoLeader"
)

func (k FixKind) givesTimers() bool {
	return k == FixOptIn || k == FixLongerProfile || k == FixRestart
}

// Fix is what to do about a Lease that is Exposed or Leaderless.
type Fix struct {
	Kind    FixKind `json:"kind"`
	Message string  `json:"message"`
	// Lines are to be pasted where the message says.
	Lines []string `json:"lines,omitempty"`
	// Commands are for a POSIX shell, in this order.
	Commands []string `json:"commands,omitempty"`
}

const controlPlaneRecipe = `"Protect the control plane of kubeadm, k3s or RKE2" in docs/recipes.md`

var controlPlaneLease = regexp.MustCompile(`^(kube-scheduler|kube-controller-manager|(k3s-|rke2-)?cloud-controller-manager|(k3s|rke2)(-etcd)?)$`)

func isOfTheControlPlane(l snapshot.Lease) bool {
	return l.Namespace == metav1.NamespaceSystem && controlPlaneLease.MatchString(l.Name)
}

// fixFor returns nil for a Lease that needs no fix.
func (a auditor) fixFor(e *Election, l snapshot.Lease) *Fix {
	isControlPlane := isOfTheControlPlane(l)
	switch {
	case e.Verdict == Leaderless:
		return leaderlessFix(e, l, a.At)
	case e.Verdict != Exposed:
		return nil
	case isControlPlane && e.IsOutside:
		return &Fix{Kind: FixControlPlane, Message: "if the control plane is yours, see " + controlPlaneRecipe + "; a managed one is its provider's"}
	case l.Pod == nil:
		return &Fix{Kind: FixUnknownHolder, Message: a.whyUnknown(l)}
	}
	program, ok := programIn(a.Snapshot, l.Pod.Pod, e.Container)
	switch {
	case isControlPlane && l.Pod.Workload.Kind == StaticPod && e.Program == "":
		return &Fix{Kind: FixControlPlane, Message: "it is a static Pod of the control plane; see " + controlPlaneRecipe}
	case !ok:
		return a.fixWithoutContainer(l)
	}
	return fixer{auditor: a, lease: l, program: program}.fix()
}

// fixWithoutContainer handles a Lease whose holding container is unknown. It advises on the likely container, provided
// that the Lease's duration matches that container's timers.
func (a auditor) fixWithoutContainer(l snapshot.Lease) *Fix {
	if likely, ok := programIn(a.Snapshot, l.Pod.Pod, l.Holder.Likely); ok {
		if _, source := timersOf(likely, l); source != "" {
			fix := fixer{auditor: a, lease: l, program: likely}.fix()
			fix.Message = fmt.Sprintf("its holder is likely the container %s; %s", l.Holder.Likely, fix.Message)
			return fix
		}
	}
	return &Fix{Kind: FixUnknownHolder, Message: "which of its containers holds this Lease is not known; " +
		"describe that program in dialects.yaml, with the Lease among its leaseNames"}
}

func (a auditor) whyUnknown(l snapshot.Lease) string {
	switch {
	case a.LacksPods():
		return "its holder is not known; audit again with the right to list Pods"
	case l.Holder.IsAmbiguous:
		return "several workloads could be its holder; describe the right one in dialects.yaml, with the Lease among its leaseNames"
	case a.Namespace != "":
		return "no Pod of this namespace holds it; audit again with -A"
	}
	return "no Pod is known to hold it, so set its timers where it runs; if that is a Pod, give its dialect the form of its holder"
}

// leaderlessFix is for a Lease that has run out. If such a Lease is that of an election, it has a renewTime.
func leaderlessFix(e *Election, l snapshot.Lease, now time.Time) *Fix {
	message := fmt.Sprintf("nobody has renewed its Lease for %s", now.Sub(l.Spec.RenewTime.Time).Truncate(time.Second))
	if l.Pod == nil {
		return &Fix{Kind: FixNoLeader, Message: message + ", and it may be that of several workloads; see why none leads, or delete the Lease if none uses it"}
	}
	command := fmt.Sprintf("kubectl logs -n %s %s --all-containers", l.Pod.Namespace, l.Pod.Name)
	if e.Container != "" {
		command = fmt.Sprintf("kubectl logs -n %s %s -c %s", l.Pod.Namespace, l.Pod.Name, e.Container)
	}
	if e.Restarts > 0 {
		message += fmt.Sprintf(", and its restarts have come to %d", e.Restarts)
	}
	return &Fix{Kind: FixNoLeader, Message: message + "; see why it does not lead, or delete the Lease if it is no longer used", Commands: []string{command}}
}

// fixer finds the fix for an exposed container.
type fixer struct {
	auditor
	lease   snapshot.Lease
	program inject.Program
}

func (f fixer) fix() *Fix {
	in := f.Inspect(f.lease.Pod.Workload, f.lease.Pod.Pod)
	name := cmp.Or(in.Profile, policy.DefaultProfile)
	isWholePodSkipped := len(in.Containers) > 0 && in.Containers[0].Name == ""
	if isWholePodSkipped {
		return skipFix(in.Containers[0].Skip)
	}
	profile, skip := f.Policies.For(f.lease.Pod.Workload.Namespace).Policies.Resolve(name)
	if skip != nil {
		return skipFix(skip)
	}
	trial := f.program.Try(profile)
	if fix := f.configFix(trial, profile); fix != nil {
		return fix
	}
	if !f.survives(trial) {
		return f.longerProfile(name)
	}
	i := slices.IndexFunc(in.Containers, func(c inject.InspectedContainer) bool { return c.Name == f.program.Container.Name })
	isOptedIn := i >= 0 && in.Containers[i].Wanted != nil
	switch {
	case isOptedIn && in.Containers[i].Current && f.lease.Holder.IsGone:
		return &Fix{Kind: FixRestart, Message: "its Pods have timers that survive, and the Lease is still that of an earlier Pod; audit again once it has run out"}
	case isOptedIn && in.Containers[i].Current:
		return &Fix{Kind: FixOverridden, Message: "it is given timers that survive, and its Lease does not show them; " +
			"look for a config file or a variable that overrides them, or for a second election with timers of its own"}
	case isOptedIn:
		return f.restart()
	case trial.Harm != "":
		return harmFix(trial)
	case i < 0 && in.Profile != "":
		return &Fix{Kind: FixOptIn, Message: fmt.Sprintf("its Pod is opted in, and leasetune.io/containers leaves it out; add %s there", f.program.Container.Name)}
	}
	message, commands := f.adviser().optIn(name)
	return &Fix{Kind: FixOptIn, Message: message, Commands: commands}
}

func (f fixer) survives(trial inject.Trial) bool {
	triple, ok := trial.Timers.Triple()
	return ok && triple.Guarantees().Outage >= f.outage
}

func skipFix(skip *reason.Skip) *Fix {
	return &Fix{Kind: FixKind(skip.Reason), Message: skip.Message}
}

func harmFix(trial inject.Trial) *Fix {
	return &Fix{Kind: FixKind(reason.UnsafeTimers), Message: "timers that survive would harm it, since " + trial.Harm}
}

func (f fixer) adviser() adviser {
	return adviser{Snapshot: f.Snapshot, workload: f.lease.Pod.Workload, pod: f.lease.Pod.Pod, container: f.program.Container.Name}
}

func (f fixer) restart() *Fix {
	const fault = "it is opted in, and its Pod is older than its timers; "
	if kind := f.lease.Pod.Workload.Kind; kind == BarePod || kind == StaticPod {
		return &Fix{Kind: FixRestart, Message: fault + "create it again"}
	}
	return &Fix{Kind: FixRestart, Message: fault + "restart it", Commands: []string{f.adviser().rolloutCommand()}}
}

// longerProfile returns the fix for a program that would not survive under the profile that it has, or would be given.
// It lengthens the default preset, and names the new profile after its lease duration, so that the same name always
// means the same timers.
func (f fixer) longerProfile(tried string) *Fix {
	preset, _ := timers.Preset(policy.DefaultProfile)
	if skip := f.program.Try(policy.Profile{Timers: preset.Values()}).Skip; skip != nil {
		return f.withDetect(skipFix(skip))
	}
	longer, _, ok := f.program.Dialect.Stretch(preset, f.outage)
	longer.Renew = longer.Lease - (preset.Lease - preset.Renew)
	trial := f.program.Try(policy.Profile{Timers: longer.Values()})
	switch {
	case !ok || !f.survives(trial):
		return &Fix{Kind: FixKind(reason.InvalidTimers), Message: "no timers that it takes survive so long an outage"}
	case trial.Harm != "":
		return harmFix(trial)
	}
	name := "lease-" + timers.Format(longer.Lease)
	running, _ := trial.Timers.Triple()
	lead := fmt.Sprintf("the profile %s is too short for it, and under %s a takeover can take %s; ",
		text.Quote(tried), name, timers.Format(timers.RoundUp(running.Guarantees().Failover, time.Second)))
	if f.lease.Pod.Workload.Kind == StaticPod {
		return &Fix{Kind: FixLongerProfile, Message: fmt.Sprintf("%sit is a static Pod, so give it %s as in %s", lead, longer, controlPlaneRecipe)}
	}
	message, commands := f.adviser().optIn(name)
	return &Fix{Kind: FixLongerProfile, Message: lead + "add that profile, and " + message, Commands: append([]string{f.addProfileCommand(name, longer)}, commands...)}
}

// addProfileCommand returns a command that adds a profile, whether or not the policy ConfigMap exists. The command uses
// a field manager of its own, so that server-side apply leaves every other key alone.
func (f fixer) addProfileCommand(name string, t timers.Triple) string {
	words := []string{"kubectl create configmap", policy.ConfigMapName, "-n", f.PolicyNamespace}
	for _, timer := range timers.TripleNames() {
		words = append(words, fmt.Sprintf("--from-literal=%s.%s=%s", name, timer, timers.Format(t.Values()[timer])))
	}
	return strings.Join(words, " ") + " --dry-run=client -o yaml | kubectl apply --server-side --field-manager=leasetune-" + name + " -f -"
}

// withDetect adds the command that asks an unrecognized program for its flags, if the container's spec has a command.
func (f fixer) withDetect(fix *Fix) *Fix {
	c, pod := f.program.Container, f.lease.Pod.Pod
	if fix.Kind == FixKind(reason.Unrecognized) && len(c.Command) > 0 && text.IsShellWord(c.Command[0]) {
		fix.Commands = []string{fmt.Sprintf("kubectl exec -n %s %s -c %s -- %s --help 2>&1 | leasetune detect",
			pod.Namespace, pod.Name, c.Name, c.Command[0])}
	}
	return fix
}
