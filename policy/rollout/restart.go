package rollout

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/inject"
)

// errPodRefused is not always a fault: a quota counts the Pod of a dry run beside those that it would replace.
var errPodRefused = errors.New("in a dry run its new Pod is refused")

// restart is one step of a plan, as it runs.
type restart struct {
	*Plan
	*Step
	Options
	mark mark
	// steadySince is since when its Pods have been ready, with restarts restarts of their containers.
	steadySince time.Time
	restarts    int32
}

// mark is the value of leasetune.io/rollout. It lets a later run carry on, and knows the Leases that the old Pods held.
type mark struct {
	// Timers is a digest of those that the restart is to give, and of their policies.
	Timers string                 `json:"timers"`
	Leases []types.NamespacedName `json:"leases,omitempty"`
}

// run returns an error beside Failed and CannotRestart. The plan may be old by now, so it looks at the workload again.
func (r *restart) run(ctx context.Context) (Result, error) {
	if err := r.checkPolicies(ctx); err != nil {
		return Failed, err
	}
	l, err := r.get(ctx, r.Workload)
	if err != nil {
		return Failed, err
	}
	pods, err := r.pods(ctx, l)
	if err != nil {
		return Failed, err
	}
	recorded, isBegun := l.Meta.Annotations[inject.RolloutKey]
	// A mark that cannot be read still says that a restart was begun.
	_ = json.Unmarshal([]byte(recorded), &r.mark)
	isBehind := !l.InStep() || slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return r.behind(&pod, l) != "" })

	switch digest := r.digest(); {
	case l.obstacle != "" && isBegun:
		return Failed, fmt.Errorf("its restart has not succeeded, and %s; to give up on it, remove its annotation %s", l.obstacle, inject.RolloutKey)
	case l.obstacle != "":
		return CannotRestart, errors.New(l.obstacle)
	case !isBehind && !isBegun:
		return Current, nil
	case !isBehind || r.mark.Timers == digest && l.pending != "":
		r.Progress(r.Workload, "carrying on with its restart")
	default:
		if err := r.begin(ctx, digest); errors.Is(err, errPodRefused) && !isBegun {
			return CannotRestart, err
		} else if err != nil {
			return Failed, err
		}
	}

	if err := r.await(ctx); ctx.Err() != nil {
		return Failed, errors.New("interrupted; run leasetune rollout again to carry on")
	} else if err != nil {
		return Failed, fmt.Errorf("%w; %s", err, wayBack(r.Workload, l))
	}
	if _, err := r.annotate(ctx, map[string]*string{inject.RolloutKey: nil}); err != nil {
		return Failed, err
	}
	r.Progress(r.Workload, "done")
	return Restarted, nil
}

// checkPolicies keeps a run from restarting a workload for timers that are already out of date.
func (r *restart) checkPolicies(ctx context.Context) error {
	now, err := r.cluster.ReadPolicies(ctx)
	if err == nil && now.Digest(r.Namespace) != r.policies.Digest(r.Namespace) {
		return errors.New("its policy has changed since this began; run leasetune rollout again")
	}
	return err
}

// digest covers the policies' data too, since a mended dialect gives the same durations through other flags.
func (r *restart) digest() string {
	text := []byte(r.policies.Digest(r.Namespace))
	for _, row := range r.rows {
		if row.Wanted != nil {
			text = fmt.Appendln(text, row.Container, row.Wanted)
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// pods returns those of the workload that run, or are to.
func (r *restart) pods(ctx context.Context, l live) ([]corev1.Pod, error) {
	list, err := r.cluster.Client.CoreV1().Pods(r.Namespace).List(ctx,
		metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(l.selector), FieldSelector: audit.Unfinished})
	if err != nil {
		return nil, audit.Explained(err)
	}
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil || !r.Owns(&pod) }), nil
}

// begin changes the workload's revision, once a dry run has shown that its new Pods will be right.
func (r *restart) begin(ctx context.Context, digest string) error {
	r.mark.Timers = digest
	for _, row := range r.rows {
		if row.Lease == nil {
			continue
		}
		if name := (types.NamespacedName{Namespace: row.Lease.Namespace, Name: row.Lease.Name}); !slices.Contains(r.mark.Leases, name) {
			r.mark.Leases = append(r.mark.Leases, name)
		}
	}
	mark, err := json.Marshal(r.mark)
	if err != nil {
		return err
	}
	annotations := map[string]*string{inject.RevisionKey: new(time.Now().UTC().Format("2006-01-02T15:04:05.000Z")), inject.RolloutKey: new(string(mark))}
	if err := r.prove(ctx, annotations); err != nil {
		return err
	}
	r.Progress(r.Workload, "restarting")
	_, err = r.annotate(ctx, annotations)
	return err
}

func (r *restart) prove(ctx context.Context, annotations map[string]*string) error {
	const advice = "so it is left alone; run leasetune doctor"
	l, err := r.annotate(ctx, annotations, metav1.DryRunAll)
	if err != nil {
		return err
	}
	if !l.InStep() {
		return errors.New("in a dry run the webhook does not pass its annotations on, " + advice)
	}
	pod, err := r.cluster.Client.CoreV1().Pods(r.Namespace).Create(ctx, l.newPod(), audit.DryRun())
	if (apierrors.IsForbidden(err) || apierrors.IsInvalid(err)) && !audit.LacksPermission(err) {
		return fmt.Errorf("%w (%w); mend that, or restart it yourself", errPodRefused, err)
	} else if err != nil {
		return audit.Explained(err)
	}
	if behind := r.behind(pod, l); behind != "" {
		return fmt.Errorf("in a dry run its new Pod does not get the policy's timers (%s), %s", behind, advice)
	}
	return nil
}

// behind names the containers of a Pod that are Stale or Missed.
func (r *restart) behind(pod *corev1.Pod, l live) string {
	var names []string
	owner := &l.Owner
	// The Pod of a dry run is made from the present template, as all are once a rollout is done.
	if l.pending == "" || pod.GenerateName == dryRunName {
		owner = owner.AsAdmitted(pod)
	}
	in := inject.Inspect(pod, owner, r.policies.For(r.Namespace))
	for _, c := range in.Containers {
		if state := audit.StateOf(in, c); state.IsBehind() {
			names = append(names, fmt.Sprintf("%s is %s", c.Name, state))
		}
	}
	return strings.Join(names, ", ")
}

// annotate sets annotations on the workload, and removes those that are nil.
func (r *restart) annotate(ctx context.Context, annotations map[string]*string, dryRun ...string) (live, error) {
	patch, err := json.Marshal(map[string]map[string]map[string]*string{"metadata": {"annotations": annotations}})
	if err != nil {
		return live{}, err
	}
	options := &metav1.PatchOptions{FieldManager: audit.FieldManager, DryRun: dryRun}
	return request(ctx, r.Workload, r.cluster.Client.AppsV1().RESTClient().Patch(types.MergePatchType).VersionedParams(options, scheme.ParameterCodec).Body(patch))
}
