package kube

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// StoredPolicy says who has written which parts of the ConfigMap that holds the cluster's policy. Its zero value stands for
// a ConfigMap that does not exist.
type StoredPolicy struct {
	Exists bool
	// IsFromChart is set if the ConfigMap's data comes from the chart's value policy, through Helm or through Argo CD.
	IsFromChart bool
	// Labels and Annotations are those that an earlier kubectl apply has written. The next apply deletes any that its
	// manifest leaves out, so a manifest must state them again.
	Labels, Annotations map[string]string
	// OtherManagers maps a key of the data to its field manager, if that manager is not kubectl apply.
	OtherManagers map[string]string

	// trackers has, for each tool that may prune the ConfigMap, the group of objects that the tool keeps it in.
	trackers map[Pruner]string
}

func describeStored(meta *metav1.ObjectMeta) StoredPolicy {
	s := StoredPolicy{Exists: true, Labels: map[string]string{}, Annotations: map[string]string{}, OtherManagers: map[string]string{}, trackers: trackersOf(meta)}
	s.IsFromChart = meta.Annotations[HelmReleaseKey] != ""
	for _, entry := range meta.ManagedFields {
		var fields struct {
			Data     fieldSet `json:"f:data"`
			Metadata struct {
				Labels      fieldSet `json:"f:labels"`
				Annotations fieldSet `json:"f:annotations"`
			} `json:"f:metadata"`
		}
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			continue
		}
		// Argo CD renders a chart without making a release. The chart's own annotation then shows where the ConfigMap is from.
		isArgo := strings.HasPrefix(entry.Manager, "argocd")
		if isArgo && meta.Annotations["helm.sh/resource-policy"] != "" {
			s.IsFromChart = true
		}
		// kubectl takes over what it wrote with client-side apply, which it recognizes by that annotation.
		isServerSide := entry.Manager == "kubectl" && entry.Operation == metav1.ManagedFieldsOperationApply
		if isServerSide || (!isArgo && slices.Contains(fields.Metadata.Annotations.keys(), corev1.LastAppliedConfigAnnotation)) {
			fields.Metadata.Labels.copyOwned(s.Labels, meta.Labels)
			fields.Metadata.Annotations.copyOwned(s.Annotations, meta.Annotations)
			continue
		}
		for _, key := range fields.Data.keys() {
			s.OtherManagers[key] = cmp.Or(s.OtherManagers[key], entry.Manager)
		}
	}
	return s
}

// HelmReleaseKey is the annotation with which Helm marks the objects of a release.
const HelmReleaseKey = "meta.helm.sh/release-name"

// addedByTools are the labels and annotations that a tool adds as it applies a manifest. A manifest must not repeat them.
var addedByTools = []string{corev1.LastAppliedConfigAnnotation, applySetLabel, argoTrackingID, argoInstanceLabel}

// fieldSet has the keys of a mapping that one manager owns, each with the prefix "f:".
type fieldSet map[string]struct{}

func (f fieldSet) keys() (keys []string) {
	for field := range f {
		if key, isKey := strings.CutPrefix(field, "f:"); isKey {
			keys = append(keys, key)
		}
	}
	return keys
}

func (f fieldSet) copyOwned(to, from map[string]string) {
	for _, key := range f.keys() {
		if value, exists := from[key]; exists && !slices.Contains(addedByTools, key) {
			to[key] = value
		}
	}
}
