package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/leasetune/leasetune/internal/holder"
	"github.com/leasetune/leasetune/internal/kube"
)

var errPodDeleted = errors.New("its holder's Pod was deleted meanwhile; try again")

// podWatch compares the holder's Pod with what it was before the outage. The zero value stands for no Pod.
type podWatch struct {
	cluster kube.Cluster
	before  *corev1.Pod
}

func newPodWatch(ctx context.Context, c kube.Cluster, name types.NamespacedName) (podWatch, error) {
	if name.Name == "" {
		return podWatch{}, nil
	}
	pod, err := c.Client.CoreV1().Pods(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	if err != nil {
		return podWatch{}, fmt.Errorf("reading its holder's Pod: %w", kube.Explained(err))
	}
	return podWatch{cluster: c, before: pod}, nil
}

// exits returns the containers that have ended since the Pod was first read.
func (w podWatch) exits(ctx context.Context) (exits []Exit, err error) {
	if w.before == nil {
		return nil, nil
	}
	pod, err := w.cluster.Client.CoreV1().Pods(w.before.Namespace).Get(ctx, w.before.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err), err == nil && (pod.UID != w.before.UID || pod.DeletionTimestamp != nil):
		return nil, errPodDeleted
	case err != nil:
		return nil, fmt.Errorf("reading its holder's Pod: %w", kube.Explained(err))
	}
	earlier := map[string]corev1.ContainerStatus{}
	for _, status := range holder.LongRunningStatuses(w.before) {
		earlier[status.Name] = status
	}
	for _, status := range holder.LongRunningStatuses(pod) {
		was := earlier[status.Name]
		hasStopped := status.State.Running == nil && was.State.Running != nil
		if status.RestartCount > was.RestartCount || hasStopped || (status.State.Terminated != nil && was.State.Terminated == nil) {
			end := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated, &corev1.ContainerStateTerminated{Reason: "Unknown"})
			exits = append(exits, Exit{Container: status.Name, Code: end.ExitCode, Reason: end.Reason})
		}
	}
	return exits, nil
}
