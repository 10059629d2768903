package recorder

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/outages"
)

// publisher writes outages into the record, and reports them.
type publisher struct {
	cluster kube.Cluster
	// record is the object of the Events. It has a UID once the ConfigMap has been read.
	record corev1.ObjectReference
	// unsaved has the outages that have been reported, and could not be written yet.
	unsaved []outages.Outage
	count   prometheus.Counter
	leaders *prometheus.CounterVec
}

func newPublisher(cluster kube.Cluster, registry prometheus.Registerer) *publisher {
	p := &publisher{
		cluster: cluster,
		record:  corev1.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: cluster.PolicyNamespace, Name: outages.ConfigMapName},
		count:   prometheus.NewCounter(prometheus.CounterOpts{Name: "leasetune_outages_total", Help: "Outages that this replica has recorded."}),
		leaders: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "leasetune_outage_leaders_total", Help: "Leaders in the outages that this replica has recorded, by what became of them.",
		}, []string{"outcome"}),
	}
	for _, outcome := range outages.Outcomes() {
		p.leaders.WithLabelValues(string(outcome))
	}
	registry.MustRegister(p.count, p.leaders)
	return p
}

// publish reports an outage even if it cannot be written, but not if another replica has recorded it.
func (p *publisher) publish(ctx context.Context, outage outages.Outage) {
	if isNew, err := p.save(ctx, outage); err != nil {
		log.Log.Error(err, "Could not write an outage into the record, and will go on trying")
		p.unsaved = append(p.unsaved[max(0, len(p.unsaved)+1-outages.MaxOutages):], outage)
	} else if !isNew {
		return
	}
	p.count.Inc()
	for _, outcome := range outages.Outcomes() {
		p.leaders.WithLabelValues(string(outcome)).Add(float64(outage.Count(outcome)))
	}
	log.Log.Info("An outage is over", "summary", outage.String())
	eventType := corev1.EventTypeNormal
	if outage.Count(outages.Lost) > 0 {
		eventType = corev1.EventTypeWarning
	}
	p.sendEvent(ctx, eventType, "Outage", outage.String())
}

func (p *publisher) saveAgain(ctx context.Context) {
	p.unsaved = slices.DeleteFunc(p.unsaved, func(outage outages.Outage) bool {
		_, err := p.save(ctx, outage)
		return err == nil
	})
}

// checkRecord says at the start what would keep an outage out of the record.
func (p *publisher) checkRecord(ctx context.Context) {
	if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		_, err := p.read(ctx)
		return err
	}); err != nil && ctx.Err() == nil {
		log.Log.Error(err, "Could not read the record of outages")
	}
}

func (p *publisher) save(ctx context.Context, outage outages.Outage) (isNew bool, err error) {
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		cm, err := p.read(ctx)
		if err != nil {
			return err
		}
		if isNew, err = outages.Add(cm, outage); isNew && err == nil {
			_, err = p.update(ctx, cm)
		}
		return err
	})
	return isNew, err
}

// read returns the ConfigMap, after it has set a damaged record aside.
func (p *publisher) read(ctx context.Context) (*corev1.ConfigMap, error) {
	cm, err := p.cluster.Client.CoreV1().ConfigMaps(p.record.Namespace).Get(ctx, p.record.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%w; apply the controller's manifests again, since the controller may not create it", err)
	} else if err != nil {
		return nil, kube.Explained(err)
	}
	p.record.UID = cm.UID
	_, fault := outages.Read(cm)
	if !errors.Is(fault, outages.ErrDamaged) {
		return cm, fault
	}
	outages.SetAside(cm)
	if cm, err = p.update(ctx, cm); err == nil {
		log.Log.Error(fault, "Set a damaged record of outages aside")
		p.sendEvent(ctx, corev1.EventTypeWarning, "RecordDamaged", fault.Error())
	}
	return cm, err
}

func (p *publisher) update(ctx context.Context, cm *corev1.ConfigMap) (*corev1.ConfigMap, error) {
	cm, err := p.cluster.Client.CoreV1().ConfigMaps(cm.Namespace).Update(ctx, cm, metav1.UpdateOptions{FieldManager: kube.FieldManager})
	return cm, kube.Explained(err)
}

// sendEvent does without client-go's EventRecorder, which would merge or drop the Events of outages that follow one another.
func (p *publisher) sendEvent(ctx context.Context, eventType, reason, message string) {
	now := metav1.Now()
	_, err := p.cluster.Client.CoreV1().Events(p.record.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: p.record.Name + "-"},
		InvolvedObject: p.record, Source: corev1.EventSource{Component: "leasetune"},
		Type: eventType, Reason: reason, Message: message, Count: 1, FirstTimestamp: now, LastTimestamp: now,
	}, metav1.CreateOptions{FieldManager: kube.FieldManager})
	if err != nil {
		log.Log.Error(err, "Could not create an Event", "reason", reason)
	}
}
