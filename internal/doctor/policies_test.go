package doctor

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func policyIn(namespace string, data map[string]string) corev1.ConfigMap {
	return corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "leasetune-policy"}, Data: data}
}

func policies(items ...corev1.ConfigMap) corev1.ConfigMapList {
	return corev1.ConfigMapList{Items: items}
}

// namespaces lists the namespace system, and some that opt their Pods in.
func namespaces(labelled ...string) corev1.NamespaceList {
	list := corev1.NamespaceList{Items: []corev1.Namespace{{ObjectMeta: metav1.ObjectMeta{Name: "system"}}}}
	for _, name := range labelled {
		list.Items = append(list.Items, corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"leasetune.io/inject": "enabled"}}})
	}
	return list
}

// named lists the metadata of ConfigMaps in the namespace system.
func named(names ...string) metav1.PartialObjectMetadataList {
	list := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "PartialObjectMetadataList"}}
	for _, name := range names {
		list.Items = append(list.Items, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: "system", Name: name}})
	}
	return list
}

func TestThePolicyChecks(t *testing.T) {
	invalid := policyIn("team", map[string]string{"preset": "fast", "leaseDuration": "60", "retryPeriod": "5"})
	testCheck(t, "policy", map[string]checkCase{
		"there is no policy": {want: "ok the cluster has no policy, so the built-in profiles apply"},
		"the namespace of the cluster's policy is missing": {
			answers: answers{listNamespaces: corev1.NamespaceList{}},
			want:    "ok there is no namespace system, so the built-in presets are assumed; if leasetune is installed elsewhere, pass that namespace as --policy-namespace",
		},
		"each policy has one line, in the order of the namespaces": {
			answers: answers{listPolicies: policies(invalid, policyIn("system", nil))},
			want: "ok system/leasetune-policy is valid\n" +
				`FAIL team/leasetune-policy: leaseDuration "60" has no unit; write 60s; retryPeriod "5" has no unit; write 5s`,
		},
		"the policies cannot be read": {answers: answers{listPolicies: down}, want: "FAIL etcd is down"},
		"a policy is checked though the user may not list namespaces": {
			answers: answers{listPolicies: policies(policyIn("system", nil)), listNamespaces: unauthorized},
			want:    "FAIL " + askForPermission + "\nok system/leasetune-policy is valid",
		},
	})
}

func TestThePolicyNamesCheck(t *testing.T) {
	const (
		noneIsNear = "ok no other ConfigMap looks like a misspelling of leasetune-policy"
		isIgnored  = " is ignored; a policy must be named just leasetune-policy, so drop any prefix, and give a configMapGenerator disableNameSuffixHash: true"
	)
	testCheck(t, "policy-names", map[string]checkCase{
		"a policy has its exact name":           {answers: answers{listNames: named("leasetune-policy", "kube-root-ca.crt")}, want: noneIsNear},
		"similar names lack the syllable tune":  {answers: answers{listNames: named("policy", "lease-policy")}, want: noneIsNear},
		"a name has a typo":                     {answers: answers{listNames: named("leasetune-polcy")}, want: `FAIL "system/leasetune-polcy"` + isIgnored},
		"the user may not list every ConfigMap": {answers: answers{listNames: unauthorized}, want: "FAIL " + askForPermission},
		"a generator has added a prefix or a hash": {
			answers: answers{listNames: named("production-leasetune-policy", "leasetune-policy-7h2k9c")},
			want:    `FAIL "system/production-leasetune-policy", "system/leasetune-policy-7h2k9c"` + isIgnored,
		},
		"with -n only that namespace and the one of the cluster's policy are read": {
			namespace: "team", answers: answers{listNames: unauthorized, "GET system/configmaps metadata": named("leasetune-polcy"), "GET team/configmaps metadata": named()},
			want: `FAIL "system/leasetune-polcy"` + isIgnored,
		},
	})
}
