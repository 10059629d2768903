package recorder

import (
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/leasetune/leasetune/internal/fixture"
	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/outages"
)

func TestAnOutageIsReportedOnceAndWrittenWhenItCanBe(t *testing.T) {
	client := fake.NewClientset()
	var events []string
	client.PrependReactor("create", "events", func(action clienttesting.Action) (bool, runtime.Object, error) {
		event := action.(clienttesting.CreateAction).GetObject().(*corev1.Event)
		events = append(events, event.Type+" "+event.Reason)
		return true, event, nil
	})
	replica := func() *publisher {
		return newPublisher(kube.Cluster{Client: client, PolicyNamespace: "home"}, prometheus.NewRegistry())
	}
	first, outage := replica(), outages.New(at(100), at(140), []outages.Leader{{Namespace: "a", Name: "a", Outcome: outages.Lost}})

	first.publish(t.Context(), outage)
	first.saveAgain(t.Context())
	fixture.Same(t, []string{"Warning Outage"}, events)

	configMaps := client.CoreV1().ConfigMaps("home")
	if _, err := configMaps.Create(t.Context(), &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: outages.ConfigMapName}, Data: map[string]string{"outages.json": "{"},
	}, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	first.saveAgain(t.Context())
	replica().publish(t.Context(), outages.New(at(101), at(141), nil))
	fixture.Same(t, []string{"Warning Outage", "Warning RecordDamaged"}, events)

	cm, err := first.read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	recorded, _ := outages.Read(cm)
	fixture.Same(t, []outages.Outage{outage}, recorded)
	fixture.Same(t, "{", cm.Data["damaged"])
	fixture.Same(t, nil, first.unsaved)
}
