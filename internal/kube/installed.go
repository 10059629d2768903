package kube

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FindComponent looks for the Deployment of one of leasetune's components, in the namespace of the cluster's policy. It returns nil
// if the component is not installed.
func (c Cluster) FindComponent(ctx context.Context, component string) (found *appsv1.Deployment, err error) {
	options := metav1.ListOptions{LabelSelector: "app.kubernetes.io/name=leasetune,app.kubernetes.io/component=" + component}
	err = Each(ctx, c.Client.AppsV1().Deployments(c.PolicyNamespace).List, options, func(d *appsv1.Deployment) { found = d })
	return found, err
}

// ReadConfigMap returns a ConfigMap of that namespace, or nil if there is none. Permission either to get or to list it is enough.
func (c Cluster) ReadConfigMap(ctx context.Context, name string) (found *corev1.ConfigMap, err error) {
	configMaps := c.Client.CoreV1().ConfigMaps(c.PolicyNamespace)
	_, err = readByName(ctx, name, configMaps.Get, configMaps.List, func(cm *corev1.ConfigMap) { found = cm })
	return found, err
}
