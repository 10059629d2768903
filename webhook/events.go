package webhook

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/leasetune/leasetune/policy/inject"
)

const (
	// eventBurst is how many Events one owner can get in a burst. After the burst, the owner gets one every five minutes.
	eventBurst = 5
	// maxTrackedOwners is how many recent owners that rate limit tracks. client-go's default of 4,096 would take
	// megabytes.
	maxTrackedOwners = 256
	// eventsPerSecond bounds the writes for all owners together.
	eventsPerSecond = 5
	// maxEventMessage is the limit of events.k8s.io, through which other programs may update the Event.
	maxEventMessage = 1024
)

// NewRecorder returns a recorder that never makes its caller wait. It sends Events from a bounded queue until ctx ends,
// and drops those that do not fit.
func NewRecorder(ctx context.Context, config *rest.Config) (record.EventRecorder, error) {
	config = rest.CopyConfig(config)
	config.QPS = eventsPerSecond
	config.Burst = 2 * eventsPerSecond
	client, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("creating the client for Events: %w", err)
	}
	// client-go's logs are discarded, because it logs the whole of an Event that it cannot send. The Event's message
	// may quote a word of a container's command, which may be a secret.
	quiet := logr.Discard()
	broadcaster := record.NewBroadcaster(record.WithContext(logr.NewContext(ctx, quiet)),
		record.WithCorrelatorOptions(record.CorrelatorOptions{BurstSize: eventBurst, LRUCacheSize: maxTrackedOwners}))
	broadcaster.StartRecordingToSink(loggingSink{&corev1client.EventSinkImpl{Interface: client.Events("")}})
	return broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "leasetune"}).WithLogger(quiet), nil
}

// loggingSink logs each Event that could not be created, but leaves out the Event's message.
type loggingSink struct {
	record.EventSink
}

func (s loggingSink) Create(event *corev1.Event) (*corev1.Event, error) {
	created, err := s.EventSink.Create(event)
	if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		log.Log.Error(err, "Could not create an Event", "namespace", event.Namespace, "owner", event.InvolvedObject.Name, "reason", event.Reason)
	}
	return created, err
}

// recordSkips records a Pod's skips as an Event on the Pod's controller, since the Pod itself has no UID yet. A Pod with
// no controller gets no Event, because the client that creates it sees the admission warnings.
func recordSkips(events record.EventRecorder, namespace string, pod *corev1.Pod, skips []inject.Skip) {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil || len(skips) == 0 {
		return
	}
	message := skips[0].String()
	if len(skips) > 1 {
		message = fmt.Sprintf("the first of %d skips in the Pod's leasetune.io/status: %s", len(skips), message)
	}
	// Truncating may cut a character in half.
	message = strings.ToValidUTF8(message[:min(len(message), maxEventMessage)], "")
	involved := &corev1.ObjectReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: namespace, Name: owner.Name, UID: owner.UID}
	events.Event(involved, corev1.EventTypeWarning, string(skips[0].Reason), message)
}
