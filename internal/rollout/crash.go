package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	// logLines is large enough to include the error that Go's flag package prints before its usage text.
	logLines   = 500
	logBytes   = 1 << 20
	logTimeout = 3 * time.Second
)

// unknownFlag matches the errors of Go's flag package, of pflag and cobra, and of kingpin.
var unknownFlag = regexp.MustCompile(`flag provided but not defined|unknown (long )?flag`)

// crashOf describes a container of the Pod that crashes again and again, or returns nil. It asks for that container's
// log unless the termination message already names an unknown flag.
func crashOf(pod *corev1.Pod, logOf func(corev1.ContainerStatus) string) error {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		// Between restarts, a crashing container shows as terminated or as backing off, depending on the kubelet's
		// version.
		end := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated, &corev1.ContainerStateTerminated{})
		isBackingOff := status.State.Waiting != nil && status.State.Waiting.Reason == "CrashLoopBackOff"
		hasFailedAgain := status.State.Terminated != nil && end.ExitCode != 0 && status.RestartCount > 0
		if !isBackingOff && !hasFailedAgain {
			continue
		}
		message := fmt.Sprintf("its new Pod %s is in CrashLoopBackOff, since the container %s ends with %d (%.63s)",
			pod.Name, status.Name, end.ExitCode, cmp.Or(end.Reason, "no reason"))
		words := errorLine(end.Message)
		if !unknownFlag.MatchString(words) {
			words = cmp.Or(errorLine(logOf(status)), words)
		}
		if words != "" {
			message += fmt.Sprintf(", and its last words are %.300q", words)
		}
		if unknownFlag.MatchString(words) {
			message += fmt.Sprintf("; unless you named or wrote its dialect, the catalog is wrong for the image %.253q, so please report that", imageOf(pod, status.Name))
		}
		return failure{errors.New(message)}
	}
	return nil
}

// logOf returns the end of the log of a container's last run. It returns "" if the log cannot be read, as without
// permission.
func (r *restart) logOf(ctx context.Context, pod *corev1.Pod, status corev1.ContainerStatus) string {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	log, err := r.cluster.Client.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
		Container: status.Name, Previous: status.State.Terminated == nil, TailLines: new(int64(logLines)), LimitBytes: new(int64(logBytes)),
	}).DoRaw(ctx)
	if err != nil {
		return ""
	}
	return string(log)
}

// errorLine returns the log's line about an unknown flag if there is such a line, and otherwise its last line.
func errorLine(log string) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	if i := slices.IndexFunc(lines, unknownFlag.MatchString); i >= 0 {
		return strings.TrimSpace(lines[i])
	}
	return strings.TrimSpace(lines[len(lines)-1])
}

func imageOf(pod *corev1.Pod, container string) string {
	for _, c := range containersOf(&pod.Spec) {
		if c.Name == container {
			return c.Image
		}
	}
	return ""
}
