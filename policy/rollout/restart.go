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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/leasetune/leasetune/policy/audit"
	"github.com/leasetune/leasetune/policy/inject"
)

// restart is one step of a plan, as it runs.
type restart struct {
	*Plan
	*Step
	Options
	mark mark
}

// mark is the value of leasetune.io/rollout. It lets a later run carry on, and knows the Leases that the old Pods held.
type mark struct {
	// Timers is a digest of those that the restart is to give.
	Timers string                 `json:"timers"`
	Leases []types.NamespacedName `json:"leases,omitempty"`
}

func (r *restart) run(ctx context.Context) error {
	if err := r.checkPolicies(ctx); err != nil {
		return err
	}
	l, err := r.get(ctx, r.Workload)
	if err != nil {
		return err
	}
	// A mark that cannot be read is as good as none.
	_ = json.Unmarshal([]byte(l.Meta.Annotations[inject.RolloutKey]), &r.mark)
	isBehind := slices.ContainsFunc(r.rows, (*audit.Row).IsBehind)
	if digest := r.digest(); isBehind && (r.mark.Timers != digest || l.pending == "") {
		if err := r.begin(ctx, digest); err != nil {
			return err
		}
	} else {
		r.Progress(r.Workload, "carrying on with its restart")
	}

	if err := r.await(ctx); ctx.Err() != nil {
		return errors.New("interrupted; run leasetune rollout again to carry on")
	} else if err != nil {
		return fmt.Errorf("%w; %s", err, wayBack(r.Workload, l))
	}
	_, err = r.annotate(ctx, map[string]*string{inject.RolloutKey: nil})
	return err
}

// checkPolicies keeps a run from restarting workloads for timers that are already out of date.
func (r *restart) checkPolicies(ctx context.Context) error {
	now, err := r.cluster.ReadPolicies(ctx)
	if err == nil && now.Version != r.policies.Version {
		return errors.New("a policy has changed since this began; run leasetune rollout again")
	}
	return err
}

func (r *restart) digest() string {
	hash := sha256.New()
	for _, row := range r.rows {
		if row.Wanted != nil {
			// A hash takes every write, and a map prints in the order of its keys.
			_, _ = fmt.Fprintln(hash, row.Container, row.Wanted)
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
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
	if err != nil {
		return fmt.Errorf("in a dry run its new Pod is refused, so it is left alone: %w", audit.Explained(err))
	}
	if behind := r.behind(pod, l); behind != "" {
		return fmt.Errorf("in a dry run its new Pod does not get the policy's timers (%s), %s", behind, advice)
	}
	return nil
}

// behind names the containers of a Pod that are Stale or Missed.
func (r *restart) behind(pod *corev1.Pod, l live) string {
	var names []string
	in := inject.Inspect(pod, &l.Owner, r.policies.For(r.Namespace))
	for _, c := range in.Containers {
		if state := audit.StateOf(in, c); state == audit.Stale || state == audit.Missed {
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
