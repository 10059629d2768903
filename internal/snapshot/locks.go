package snapshot

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/policy/election"
)

// lockPageSize is half the usual, because metadata includes the copy of a whole ConfigMap that kubectl apply keeps.
const lockPageSize = 250

// addLocks adds the elections that are recorded in an annotation of a ConfigMap or an Endpoints object, each as if it
// were a Lease. A program that locks two objects of one name, or once locked another, still gets one item.
func (s *Snapshot) addLocks(ctx context.Context, client metadata.Interface, leases []*coordinationv1.Lease) ([]*coordinationv1.Lease, error) {
	s.locks = map[*coordinationv1.Lease]election.Lock{}
	index := map[types.NamespacedName]int{}
	for i, l := range leases {
		index[types.NamespacedName{Namespace: l.Namespace, Name: l.Name}] = i
	}
	add := func(kind election.Lock, object *metav1.PartialObjectMetadata) {
		l := leaseIn(object)
		if l == nil {
			return
		}
		s.locks[l] = kind
		name := types.NamespacedName{Namespace: l.Namespace, Name: l.Name}
		if i, isTaken := index[name]; !isTaken {
			index[name] = len(leases)
			leases = append(leases, l)
		} else if holder.HasRunOut(leases[i], s.At) && !holder.HasRunOut(l, s.At) {
			leases[i] = l
		}
	}
	var refusal error
	for _, kind := range []election.Lock{election.ConfigMaps, election.Endpoints} {
		resource := client.Resource(corev1.SchemeGroupVersion.WithResource(string(kind)))
		for _, namespace := range s.namespacesOfLocks() {
			err := kube.Each(ctx, resource.Namespace(namespace).List, metav1.ListOptions{Limit: lockPageSize},
				func(object *metav1.PartialObjectMetadata) { add(kind, object) })
			switch {
			case kube.LacksPermission(err):
				refusal = cmp.Or(refusal, err)
			case err != nil && !apierrors.IsNotFound(err):
				// Endpoints are deprecated, so a cluster may not serve them.
				return nil, err
			}
		}
	}
	return leases, refusal
}

func (s *Snapshot) namespacesOfLocks() []string {
	if s.Namespace == "" {
		return []string{metav1.NamespaceAll}
	}
	return slices.Compact([]string{s.Namespace, metav1.NamespaceSystem})
}

// lockRecord is the annotation of a lock. Electors in other languages than Go write its duration in their own ways.
type lockRecord struct {
	HolderIdentity       string      `json:"holderIdentity"`
	LeaseDurationSeconds json.Number `json:"leaseDurationSeconds"`
	// LeaseDuration is fabric8's. It is a number of seconds, or a string such as PT1M15S.
	LeaseDuration json.RawMessage `json:"leaseDuration"`
	AcquireTime   metav1.Time     `json:"acquireTime"`
	RenewTime     metav1.Time     `json:"renewTime"`
}

func (r lockRecord) duration() (time.Duration, error) {
	written := strings.Trim(cmp.Or(r.LeaseDurationSeconds.String(), string(r.LeaseDuration)), `"`)
	if units, isISO8601 := strings.CutPrefix(written, "PT"); isISO8601 {
		return time.ParseDuration(strings.ToLower(units))
	}
	return time.ParseDuration(written + "s")
}

// longestLock is far above any real lease, and keeps the seconds of one within a Lease's field.
const longestLock = 365 * 24 * time.Hour

// leaseIn returns the election that an object's annotation records, or nil.
func leaseIn(object *metav1.PartialObjectMetadata) *coordinationv1.Lease {
	written, isLock := object.Annotations[resourcelock.LeaderElectionRecordAnnotationKey]
	var record lockRecord
	if !isLock || json.Unmarshal([]byte(written), &record) != nil {
		return nil
	}
	duration, err := record.duration()
	if err != nil || duration < 0 || duration > longestLock {
		return nil
	}
	// Old versions of client-go clear the times when they release a lock.
	renewed := cmp.Or(record.RenewTime, object.CreationTimestamp)
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: object.Namespace, Name: object.Name},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: &record.HolderIdentity, LeaseDurationSeconds: new(int32(duration / time.Second)),
			AcquireTime: new(metav1.MicroTime(cmp.Or(record.AcquireTime, renewed))), RenewTime: new(metav1.MicroTime(renewed)),
		},
	}
	lease.Spec.HolderIdentity = new(holder.ClippedIdentityOf(lease))
	return lease
}
