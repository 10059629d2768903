# Rancher's copies and builds. ../catalog.yaml explains the fields.
- entry: snapshot-controller
  image: rancher/hardened-snapshot-controller:v8.6.0-build20260819
  line: "| --leader-election=true"
  gets: &election --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
- entry: csi-attacher
  image: registry.rancher.com/rancher/hardened-csi-attacher:v4.11.0-build20260819
  line: "| --leader-election"
  gets: *election
- entry: csi-provisioner
  image: rancher/mirrored-longhornio-csi-provisioner:v5.3.0-20260428
  line: "| --leader-election"
  gets: *election
- entry: cilium-operator
  image: rancher/mirrored-cilium-operator-generic:v1.19.6
  line: "cilium-operator-generic | --config-dir=/tmp/cilium/config-map"
  gets: *election
- entry: ingress-nginx
  image: rancher/nginx-ingress-controller:v1.14.5-hardened2
  line: "| /nginx-ingress-controller"
  gets: --election-ttl=137s
- entry: kube-scheduler
  image: index.docker.io/rancher/hardened-kubernetes:v1.36.3-rke2r1-build20260723
  line: "kube-scheduler | --permit-port-sharing=true"
  gets: &elect --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s
- entry: kube-controller-manager
  image: rancher/hardened-kubernetes:v1.36.3-rke2r1-build20260723
  line: "kube-controller-manager | --permit-port-sharing=true"
  gets: *elect
- entry: rke2-cloud-controller-manager
  image: rancher/rke2-cloud-provider:v1.36.2-0.20260610225606-10b320a3ba51-build20260709
  line: "cloud-controller-manager | --cloud-provider=rke2"
  gets: *elect
- entry: vsphere-syncer
  image: rancher/hardened-vsphere-csi-syncer:v3.7.0-build20260819
  line: "/syncer | --leader-election"
  gets: *election
- entry: tigera-operator-fixed
  image: rancher/mirrored-calico-operator:v1.40.7
  line: "operator |"
  skip: NotConfigurable

# These only look like programs of the catalog.
- image: rancher/hardened-kubernetes:v1.36.3-rke2r1-build20260723
  line: "kube-proxy | --v=2"
  skip: Unrecognized
- image: rancher/hardened-cluster-autoscaler:v1.30.3-build20260819
  line: "| --target=deployment/coredns"
  skip: Unrecognized
- image: rancher/mirrored-cilium-cilium-envoy:v1.36.6
  line: "| --v=2"
  skip: Unrecognized
- image: rancher/mirrored-cloud-provider-vsphere-csi-release-driver:v3.7.0
  line: "| --v=2"
  skip: Unrecognized
- image: rancher/mirrored-acme-csi-attacher:v4.11.0
  line: "| --leader-election"
  skip: Unrecognized
- image: acme/hardened-snapshot-controller:v8.6.0
  line: "| --leader-election"
  skip: Unrecognized
- image: rancher/acme/hardened-snapshot-controller:v8.6.0
  line: "| --leader-election"
  skip: Unrecognized
- image: not-rancher/mirrored-cilium-operator-generic:v1.19.6
  line: "cilium-operator-generic | --v=2"
  skip: Unrecognized
- image: acme/nginx-ingress-controller:v1.14.5
  line: "| /nginx-ingress-controller"
  skip: Unrecognized
