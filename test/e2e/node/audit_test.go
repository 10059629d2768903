package node

import "testing"

func TestAuditOfRealLeaders(t *testing.T) {
	const audit, fix = "leasetune audit -n audited -o wide", "kubectl annotate deployment/scheduler -n audited leasetune.io/profile=default"
	sh(t, `kubectl create namespace audited
		kubectl create clusterrolebinding audited --clusterrole=cluster-admin --serviceaccount=audited:default
		kubectl create deployment manager -n audited --image=localhost/manager:1 -- /manager
		kubectl create deployment scheduler -n audited --image=localhost/kube-scheduler:v1.34.3 -- \
			kube-scheduler --secure-port=0 --leader-elect-resource-namespace=audited`)
	defer sh(t, "kubectl delete namespace/audited clusterrolebinding/audited; kubectl delete -k deploy/default --ignore-not-found")

	// Nothing is installed yet.
	const manager = `audited manager.example deployment/manager manager 15s/\?/\? lease under 15s over 15s 0 - Exposed 1`
	prints(t, audit, 1, manager, "audited kube-scheduler deployment/scheduler kube-scheduler 15s/10s/2s defaults 8s 23.8s 0 exits Exposed plan",
		" leasetune audit -n audited -o plan . kubectl apply --server-side -f -", "0 of 2 leaders survive a 60s outage; 1 more can survive with leasetune")

	sh(t, "kubectl apply -k deploy/default; leasetune doctor --wait; "+fix)
	prints(t, audit, 1, manager, "audited kube-scheduler deployment/scheduler kube-scheduler 108s/65s/5s container 60s 130s 0 exits Survives -",
		"1 of 2 leaders survive a 60s outage")
}
