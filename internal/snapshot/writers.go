package snapshot

import (
	"context"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/workload"
	"github.com/leasetune/leasetune/policy/election"
)

// These bound the requests that a tenant can cause. Once the Pods of one namespace, or of all namespaces, have been denied that
// many Leases of a namespace, they count as denied for its other Leases.
const (
	maxDenialsToOneNamespace = 10
	maxDenials               = 200
)

// writers asks the API server whether Pods may write the Leases of other namespaces. It makes no request unless a Pod claims
// such a Lease. After an error, no further Pod counts as allowed.
type writers struct {
	client  kubernetes.Interface
	answers map[question]bool
	// denials has an empty ofPod for the sum over all Pods.
	denials map[namespacePair]int
	err     error
}

// question has no name if it is about every Lease, or every lock of a kind, in a namespace.
type question struct {
	account, object types.NamespacedName
	lock            election.Lock
}

type namespacePair struct {
	ofPod, ofLease string
}

func newWriters(client kubernetes.Interface) *writers {
	return &writers{client: client, answers: map[question]bool{}, denials: map[namespacePair]int{}}
}

// mayWrite reports false for a static Pod, whose credentials are not known.
func (w *writers) mayWrite(ctx context.Context, pod *Pod, l Lease) bool {
	aboutAll := question{account: types.NamespacedName{Namespace: pod.Namespace, Name: pod.ServiceAccount}, object: types.NamespacedName{Namespace: l.Namespace}, lock: l.Lock}
	aboutOne := aboutAll
	aboutOne.object.Name = l.Name
	return pod.Workload.Kind != workload.StaticPod && (w.ask(ctx, aboutAll) || w.ask(ctx, aboutOne))
}

func (w *writers) ask(ctx context.Context, q question) bool {
	toOne, toAll := namespacePair{ofPod: q.account.Namespace, ofLease: q.object.Namespace}, namespacePair{ofLease: q.object.Namespace}
	may, isAnswered := w.answers[q]
	if isAnswered || w.err != nil || w.denials[toOne] == maxDenialsToOneNamespace || w.denials[toAll] == maxDenials {
		return may
	}
	if q.lock == "" {
		may, w.err = kube.MayWriteLease(ctx, w.client, q.account, q.object)
	} else {
		update := authorizationv1.ResourceAttributes{Verb: "update", Resource: string(q.lock), Namespace: q.object.Namespace, Name: q.object.Name}
		may, w.err = kube.ServiceAccountMay(ctx, w.client, q.account.Namespace, q.account.Name, update)
	}
	w.answers[q] = may
	if !may {
		w.denials[toOne]++
		w.denials[toAll]++
	}
	return may
}
