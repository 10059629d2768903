- entry: cluster-api-operator
  image: registry.k8s.io/capi-operator/cluster-api-operator:v0.28.0
  line: "/manager | --leader-elect"
  gets: &elect --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s
- entry: cluster-api-provider-metal3
  image: quay.io/metal3-io/cluster-api-provider-metal3:v1.13.2
  line: "/manager | --webhook-port=9443"
  gets: *elect
- image: quay.io/metal3-io/cluster-api-provider-metal3:v0.5.0
  line: "/manager | --webhook-port=9443"
  skip: UnsupportedVersion
- entry: cluster-api-rke2-bootstrap
  image: ghcr.io/rancher/cluster-api-provider-rke2-bootstrap:v0.25.0
  line: "/manager | --leader-elect"
  gets: *elect
- image: ghcr.io/rancher/cluster-api-provider-rke2-bootstrap:v0.1.0-alpha.1
  line: "/manager | --leader-elect"
  skip: UnsupportedVersion
- entry: cluster-api-rke2-control-plane
  image: ghcr.io/rancher/cluster-api-provider-rke2-controlplane:v0.25.0
  line: "/manager | --leader-elect"
  gets: *elect
- image: ghcr.io/rancher/cluster-api-provider-rke2-controlplane:v0.1.0-alpha.1
  line: "/manager | --leader-elect"
  skip: UnsupportedVersion
- entry: cluster-api-addon-provider-helm
  image: registry.k8s.io/cluster-api-helm/cluster-api-helm-controller:v0.6.4
  line: "| --leader-elect --v=2"
  gets: *elect
- image: registry.k8s.io/cluster-api-helm/cluster-api-helm-controller:v0.1.0-alpha.10
  line: "| --leader-elect"
  skip: UnsupportedVersion
- entry: baremetal-operator
  image: quay.io/metal3-io/baremetal-operator:v0.8.0
  line: "/baremetal-operator | --enable-leader-election"
  gets: --lease-duration-seconds=137 --renew-deadline-seconds=107 --retry-period-seconds=26
- image: quay.io/metal3-io/baremetal-operator:v0.6.3
  line: "/baremetal-operator | --enable-leader-election"
  skip: UnsupportedVersion
# This tag has the version of another program, and is older than v0.8.0.
- image: quay.io/metal3-io/baremetal-operator:capm3-v1.1.2
  line: "/baremetal-operator | --enable-leader-election"
  skip: UnknownVersion
- entry: gardener-machine-controller-manager
  image: europe-docker.pkg.dev/gardener-project/public/gardener/machine-controller-manager:v0.62.1
  line: "./machine-controller-manager --safety-up=2 |"
  gets: *elect
- image: europe-docker.pkg.dev/gardener-project/public/gardener/machine-controller-manager:0.2.0
  line: "./machine-controller-manager --safety-up=2 |"
  skip: UnsupportedVersion
- entry: gardener-machine-controller
  image: europe-docker.pkg.dev/gardener-project/public/gardener/machine-controller-manager-provider-aws:v0.28.0
  line: "./machine-controller --control-kubeconfig=inClusterConfig |"
  gets: *elect
- entry: gardener-machine-controller
  image: europe-docker.pkg.dev/gardener-project/public/gardener/machine-controller-manager-provider-azure:v0.21.0
  line: "./machine-controller --control-kubeconfig=inClusterConfig |"
  gets: *elect
- entry: gardener-machine-controller
  image: europe-docker.pkg.dev/gardener-project/public/gardener/machine-controller-manager-provider-gcp:v0.28.1
  line: "./machine-controller --control-kubeconfig=inClusterConfig |"
  gets: *elect
- entry: gardener-machine-controller
  image: europe-docker.pkg.dev/gardener-project/public/gardener/machine-controller-manager-provider-openstack:v0.26.0
  line: "./machine-controller --control-kubeconfig=inClusterConfig |"
  gets: *elect
