package webhook

import (
	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// plannedPod is the part of a Pod that inject.PlanPod reads. Decoding the rest would cost more than the plan does.
type plannedPod struct {
	// A patch adds the metadata anew where it is empty. So it is whole, but for what the managed fields hold.
	Metadata struct {
		metav1.ObjectMeta
		ManagedFields []struct{} `json:"managedFields"`
	} `json:"metadata"`
	Spec struct {
		InitContainers []plannedContainer `json:"initContainers"`
		Containers     []plannedContainer `json:"containers"`
	} `json:"spec"`
}

type plannedContainer struct {
	Name          string                         `json:"name"`
	Image         string                         `json:"image"`
	Command       []string                       `json:"command"`
	Args          []string                       `json:"args"`
	Env           []corev1.EnvVar                `json:"env"`
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy"`
}

// decodePod returns a Pod that has only the fields of plannedPod.
func decodePod(object []byte) (*corev1.Pod, error) {
	var p plannedPod
	if err := json.Unmarshal(object, &p, asKubernetesDoes); err != nil {
		return nil, err
	}
	if len(p.Metadata.ManagedFields) > 0 {
		p.Metadata.ObjectMeta.ManagedFields = make([]metav1.ManagedFieldsEntry, len(p.Metadata.ManagedFields))
	}
	return &corev1.Pod{
		ObjectMeta: p.Metadata.ObjectMeta,
		Spec:       corev1.PodSpec{InitContainers: asContainers(p.Spec.InitContainers), Containers: asContainers(p.Spec.Containers)},
	}, nil
}

func asContainers(planned []plannedContainer) []corev1.Container {
	containers := make([]corev1.Container, len(planned))
	for i, c := range planned {
		containers[i] = corev1.Container{Name: c.Name, Image: c.Image, Command: c.Command, Args: c.Args, Env: c.Env, RestartPolicy: c.RestartPolicy}
	}
	return containers
}
