package rollout

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func backingOff(end *corev1.ContainerStateTerminated) corev1.ContainerStatus {
	return corev1.ContainerStatus{
		Name: "main", RestartCount: 2,
		State:                corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
		LastTerminationState: corev1.ContainerState{Terminated: end},
	}
}

func crashing(pod *corev1.Pod) {
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{backingOff(&corev1.ContainerStateTerminated{ExitCode: 2, Reason: "Error"})}
}

func TestHowACrashIsDescribed(t *testing.T) {
	const (
		crash  = "its new Pod p is in CrashLoopBackOff, since the container main ends with 2 (Error)"
		blames = `; unless you named or wrote its dialect, the catalog is wrong for the image "csi-attacher:v4.10.0", so please report that`
	)
	saying := func(message string) corev1.ContainerStatus {
		return backingOff(&corev1.ContainerStateTerminated{ExitCode: 2, Reason: "Error", Message: message})
	}
	terminated := func(exitCode, restarts int32) corev1.ContainerStatus {
		end := &corev1.ContainerStateTerminated{ExitCode: exitCode, Reason: "Error"}
		return corev1.ContainerStatus{Name: "main", RestartCount: restarts, State: corev1.ContainerState{Terminated: end}}
	}
	for name, tc := range map[string]struct {
		status    corev1.ContainerStatus
		isInit    bool
		log, want string
	}{
		"a container that runs again is no crash": {status: corev1.ContainerStatus{RestartCount: 3, LastTerminationState: terminated(2, 0).State}},
		"a pull that backs off is no crash":       {status: corev1.ContainerStatus{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}}},
		"a first failure is no crash":             {status: terminated(2, 0)},
		"a success after a restart is no crash":   {status: terminated(0, 1), isInit: true},
		"a second failure":                        {status: terminated(2, 1), want: crash},
		"a container that backs off":              {status: saying(""), want: crash},
		"an init container that backs off":        {status: saying(""), isInit: true, want: crash},
		"a container whose end is not recorded": {
			status: backingOff(nil), want: "its new Pod p is in CrashLoopBackOff, since the container main ends with 0 (no reason)",
		},
		"the log's last line is preferred to the termination message": {status: saying("bye"), log: "starting\n no socket \n", want: crash + `, and its last words are "no socket"`},
		"control characters are escaped":                              {status: saying("no \x1b[2J socket"), want: crash + `, and its last words are "no \x1b[2J socket"`},
		"a long line is cut":                                          {status: saying(strings.Repeat("x", 301)), want: crash + `, and its last words are "` + strings.Repeat("x", 300) + `"`},
		"the flag package's error is found before its usage text": {
			status: saying(""), log: "flag provided but not defined: -x\nUsage:\n  -v", want: crash + `, and its last words are "flag provided but not defined: -x"` + blames,
		},
		"pflag's error in the termination message is preferred to the log": {
			status: saying("unknown flag: --x"), log: "other", want: crash + `, and its last words are "unknown flag: --x"` + blames,
		},
		"kingpin's error blames the catalog": {status: saying(""), log: "unknown long flag '--x'", want: crash + `, and its last words are "unknown long flag '--x'"` + blames},
	} {
		t.Run(name, func(t *testing.T) {
			pod := currentPod("p")
			if tc.isInit {
				pod.Status.InitContainerStatuses = []corev1.ContainerStatus{tc.status}
			} else {
				pod.Status.ContainerStatuses = []corev1.ContainerStatus{tc.status}
			}
			expect(t, verdict{Failure: tc.want}, verdictOf("", crashOf(&pod, func(corev1.ContainerStatus) string { return tc.log })))
		})
	}
}
