// Package node tests the image and the manifests on a real node. `make e2e` starts one, and runs these in the checkout.
//
// test/e2e/run.sh installs containerd, buildah and related tools with apt-get if they are missing. In private network,
// mount and process namespaces it builds the Dockerfile, with your Go toolchain in place of the golang image. It then
// starts a kubelet, kube-proxy and cert-manager's own controllers.
//
// The tests follow Getting started, time the handover, drill the cluster, and freeze its control plane for the record of outages.
// They install deploy/default and five of the examples, audit a
// real kube-scheduler and a controller-runtime manager, and roll the scheduler out. They create 25 Pods a second, at least
// 500 each time, during a rolling restart, a certificate renewal and an upgrade, and fail if a Pod misses its timers.
// Last, they remove cert-manager, and do the same with Helm 4 and the self-signed certificate.
package node
