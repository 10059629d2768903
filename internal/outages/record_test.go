package outages

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func holding(text string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "home", Name: ConfigMapName}, Data: map[string]string{recordKey: text}}
}

func outageAt(hour int, leaders ...Leader) Outage {
	start := noon.Add(time.Duration(hour) * time.Hour)
	return New(start, start.Add(40*time.Second), leaders)
}

func add(t *testing.T, cm *corev1.ConfigMap, all ...Outage) []Outage {
	t.Helper()
	for _, o := range all {
		if isNew, err := Add(cm, o); err != nil || !isNew {
			t.Fatalf("adding the outage at %s gives %t, %v", o.Start, isNew, err)
		}
	}
	read, err := Read(cm)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// Every later release must read this text, so it never changes.
const version1 = `{"version":1,"outages":[{"start":"2026-03-01T12:00:00Z","end":"2026-03-01T12:00:40Z","leaders":[` +
	`{"namespace":"b","name":"lock","outcome":"Lost"},` +
	`{"namespace":"a","name":"lock","outcome":"Saved","renewedAfterSeconds":43,"ownLimitSeconds":12}],"omitted":{"Survived":2}}]}`

func TestVersion1OfTheFormat(t *testing.T) {
	want := outageAt(0, Leader{Namespace: "a", Name: "lock", Outcome: Saved, RenewedAfter: 43, OwnLimit: 12}, Leader{Namespace: "b", Name: "lock", Outcome: Lost})
	want.Omitted = map[Outcome]int{Survived: 2}
	same(t, []Outage{want}, add(t, holding(version1)))
	written := &corev1.ConfigMap{}
	add(t, written, want)
	same(t, version1, written.Data[recordKey])
	same(t, "An outage began at 2026-03-01 12:00:00 UTC and lasted 40s. It ended 1 of 4 leaders, and leasetune saved 1. The other 2 survived.", want.String())
}

func TestTheRecordKeepsTheLast20NewestFirst(t *testing.T) {
	cm := &corev1.ConfigMap{}
	for hour := range 25 {
		add(t, cm, outageAt(hour^1))
	}
	read := add(t, cm)
	same(t, []time.Time{outageAt(25).Start, outageAt(23).Start, outageAt(5).Start}, []time.Time{read[0].Start, read[1].Start, read[len(read)-1].Start})

	ofAnotherReplica := New(read[0].Start.Add(time.Second), read[0].End.Add(2*time.Second), nil)
	if isNew, err := Add(cm, ofAnotherReplica); isNew || err != nil {
		t.Errorf("the same outage is added again: %t, %v", isNew, err)
	}
}

func TestTheRecordOf3000LeadersFitsAConfigMap(t *testing.T) {
	for name, tc := range map[string]struct {
		namespace, lease, damaged string
		// named is the least number of names that the newest outage must have.
		named int
	}{
		"usual names":          {namespace: "team-of-the-platform", lease: "external-attacher-leader-ebs-csi-aws-com", named: 3000},
		"the longest names":    {namespace: strings.Repeat("n", 63), lease: strings.Repeat("l", 249), named: 1000},
		"beside a damaged one": {namespace: "team", lease: "lock", damaged: strings.Repeat("x", 1<<20), named: 400},
	} {
		t.Run(name, func(t *testing.T) {
			var leaders []Leader
			for i := range 3000 {
				leaders = append(leaders, Leader{Namespace: tc.namespace, Name: fmt.Sprint(tc.lease, i), Outcome: Saved, RenewedAfter: 600, OwnLimit: 12})
			}
			leaders[2999].Outcome = Lost
			cm := holding(tc.damaged)
			SetAside(cm)
			for hour := range MaxOutages + 1 {
				add(t, cm, outageAt(hour, leaders...))
			}
			if size := len(cm.Data[recordKey]) + len(cm.Data[damagedKey]); size > 1<<20-len(recordKey+damagedKey) {
				t.Errorf("it has %d bytes", size)
			}
			read := add(t, cm)
			for _, o := range read {
				same(t, []int{1, 2999}, []int{o.Count(Lost), o.Count(Saved)})
				same(t, Lost, o.Leaders[0].Outcome)
			}
			if len(read) != MaxOutages || len(read[0].Leaders) < tc.named {
				t.Errorf("it has %d outages, and the newest has %d names", len(read), len(read[0].Leaders))
			}
		})
	}
}

func TestADamagedRecordIsSetAside(t *testing.T) {
	for _, text := range []string{
		"", "null", "[]", version1[:100], `{"outages":[]}`, `{"version":1,"outages":[{}]}`, strings.Replace(version1, "Lost", "lost", 1),
		strings.Replace(version1, "12:00:40", "11:00:00", 1),
	} {
		cm := holding(text)
		if isNew, err := Add(cm, outageAt(1)); isNew || !errors.Is(err, ErrDamaged) {
			t.Errorf("%q gives %t, %v", text, isNew, err)
		}
		SetAside(cm)
		same(t, []Outage{outageAt(1)}, add(t, cm, outageAt(1)))
		same(t, text, cm.Data[damagedKey])
	}
}

func TestTheRecordOfANewerReleaseStaysAsItIs(t *testing.T) {
	const newer = `{"version":2,"outages":"in another shape"}`
	cm := holding(newer)
	_, err := Add(cm, outageAt(1))
	same(t, "home/leasetune-outages: outages.json was written by a newer leasetune, with version 2 of the format; upgrade leasetune, or remove that key", fmt.Sprint(err))
	same(t, newer, cm.Data[recordKey])
}
