package snapshot

import (
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// volumes maps the name of each of a Pod's volumes to the ConfigMaps that it shows as files.
type volumes map[string][]corev1.ConfigMapProjection

// volumesOf leaves out the volume of a ServiceAccount's token, whose ConfigMap has only the cluster's CA.
func volumesOf(pod *corev1.Pod) volumes {
	all := volumes{}
	for _, volume := range pod.Spec.Volumes {
		if cm := volume.ConfigMap; cm != nil {
			all[volume.Name] = []corev1.ConfigMapProjection{{LocalObjectReference: cm.LocalObjectReference, Items: cm.Items}}
		}
		if volume.Projected == nil {
			continue
		}
		for _, source := range volume.Projected.Sources {
			if source.ConfigMap != nil && source.ConfigMap.Name != "kube-root-ca.crt" {
				all[volume.Name] = append(all[volume.Name], *source.ConfigMap)
			}
		}
	}
	return all
}

// mounted is a key of a ConfigMap that a container sees as the file at path. If key is empty, the container sees every key
// as a file in the folder at path.
type mounted struct {
	configMap, key, path string
	isSubPath            bool
}

// maxMounted bounds the work for one container, which may mount a volume of many items many times.
const maxMounted = 1000

// mountedBy lists what the mounts show of ConfigMaps. It reports false if they have over maxMounted ConfigMaps and items.
func (v volumes) mountedBy(mounts []corev1.VolumeMount) (all []mounted, isWithinLimit bool) {
	count := 0
	for _, m := range mounts {
		for _, source := range v[m.Name] {
			if count += max(len(source.Items), 1); count > maxMounted {
				return nil, false
			}
			all = append(all, mountedFrom(source, m)...)
		}
	}
	return all, true
}

func mountedFrom(source corev1.ConfigMapProjection, m corev1.VolumeMount) (all []mounted) {
	subPath := strings.TrimPrefix(path.Join("/", m.SubPath), "/")
	if len(source.Items) == 0 {
		return []mounted{{configMap: source.Name, key: subPath, path: path.Clean(m.MountPath), isSubPath: subPath != ""}}
	}
	for _, item := range source.Items {
		within, isInSubPath := strings.CutPrefix(path.Join("/", item.Path)+"/", strings.TrimSuffix("/"+subPath, "/")+"/")
		if isInSubPath {
			all = append(all, mounted{configMap: source.Name, key: item.Key, path: path.Join(m.MountPath, within), isSubPath: subPath != "" && within == ""})
		}
	}
	return all
}

// narrowedTo returns the part that is the file which a command line names. A relative path starts at the image's working
// directory, which is not known.
func (m mounted) narrowedTo(file string) (part mounted, hasFile bool) {
	if m.key == "" {
		m.key = path.Base(file)
		m.path = path.Join(m.path, m.key)
	}
	return m, m.path == file || strings.HasSuffix(m.path, "/"+file)
}
