package recorder

import (
	"context"
	"slices"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/leasetune/leasetune/internal/drill"
	"github.com/leasetune/leasetune/internal/kube"
)

// drills remembers which Leases were drilled when. A drill removes its admission policy before its pauses are judged.
type drills struct {
	client kubernetes.Interface

	mu   sync.Mutex
	seen []drilled
}

// drilled lasts from the creation of a drill's admission policy until the end of its window.
type drilled struct {
	lease string
	span
}

func (d *drills) watch(ctx context.Context) {
	source := cache.NewFilteredListWatchFromClient(d.client.AdmissionregistrationV1().RESTClient(), "validatingadmissionpolicies", "",
		func(options *metav1.ListOptions) { options.LabelSelector = drill.Label })
	add := func(object any) { d.add(object.(*admissionv1.ValidatingAdmissionPolicy).ObjectMeta) }
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: kube.Persistent(source), ObjectType: &admissionv1.ValidatingAdmissionPolicy{},
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: add, UpdateFunc: func(_, object any) { add(object) }},
	})
	informer.RunWithContext(ctx)
}

func (d *drills) add(policy metav1.ObjectMeta) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen = slices.DeleteFunc(d.seen, func(old drilled) bool { return time.Since(old.end) > memory })
	if lease, until, isOfADrill := drill.RefusedBy(policy); isOfADrill {
		d.seen = append(d.seen, drilled{lease: lease, span: span{start: policy.CreationTimestamp.Time, end: until}})
	}
}

// cover reports whether a drill may have caused a pause.
func (d *drills) cover(p pause) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.ContainsFunc(d.seen, func(one drilled) bool { return one.lease == p.name().String() && one.within(p.failing()).length() > 0 })
}
