- entry: lws
  image: registry.k8s.io/lws/lws:v0.10.0
  line: "/manager | --config=/controller_manager_config.yaml --zap-log-level=2"
  gets: &elect --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s
- image: registry.k8s.io/lws/lws:v0.3.0
  line: "/manager | --leader-elect"
  skip: UnsupportedVersion

- entry: kro
  image: registry.k8s.io/kro/kro:v0.9.3
  line: "| --leader-elect"
  gets: &election --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
- image: registry.k8s.io/kro/kro:v0.8.5
  line: "| --leader-elect"
  skip: UnsupportedVersion
- image: registry.k8s.io/kro/kro@DIGEST
  line: "| --leader-elect"
  skip: UnknownVersion

- entry: kubevela
  image: oamdev/vela-core:v1.10.9
  line: "| --metrics-addr=:8080 --enable-leader-election"
  gets: *election
- image: oamdev/vela-core:v1.1.0
  line: "| --enable-leader-election"
  skip: UnsupportedVersion
# The ENTRYPOINT runs whatever program the first argument names.
- image: oamdev/vela-core:v1.1.1
  line: "| apiserver"
  skip: Unrecognized

- entry: kruise-manager
  image: openkruise/kruise-manager:v1.9.0
  line: "/manager | --enable-leader-election --logtostderr=true"
  gets: *election
- image: openkruise/kruise-manager:v1.3.0
  line: "/manager | --enable-leader-election"
  skip: UnsupportedVersion
# The daemon is in the same image, and has none of the flags.
- image: openkruise/kruise-manager:v1.9.0
  line: "/kruise-daemon | --logtostderr=true -v=5"
  skip: Unrecognized

- entry: volcano-agent-scheduler
  image: docker.io/volcanosh/vc-agent-scheduler:v1.15.1
  line: "| --logtostderr --leader-elect=true"
  gets: *elect
- image: docker.io/volcanosh/vc-agent-scheduler:v1.14.0-alpha.0
  line: "| --logtostderr"
  skip: UnsupportedVersion
- image: docker.io/volcanosh/vc-agent-scheduler@DIGEST
  line: "| --logtostderr"
  skip: UnknownVersion

- entry: koord-scheduler
  image: ghcr.io/koordinator-sh/koord-scheduler:v1.8.0
  line: "/koord-scheduler | --port=10251 --config=/config/koord-scheduler.config"
  gets: *elect
- image: ghcr.io/koordinator-sh/koord-scheduler:v1.2.0
  line: "/koord-scheduler | --config=/config/koord-scheduler.config"
  skip: UnsupportedVersion
- entry: koord-descheduler
  image: ghcr.io/koordinator-sh/koord-descheduler:v1.8.0
  line: "/koord-descheduler | --v=4 --config=/config/koord-descheduler.config"
  gets: *elect
- image: ghcr.io/koordinator-sh/koord-descheduler:v0.5.0
  line: "/koord-descheduler | --v=4"
  skip: UnsupportedVersion

- entry: virt-controller
  image: quay.io/kubevirt/virt-controller:v1.9.0
  line: "virt-controller | --launcher-image quay.io/kubevirt/virt-launcher:v1.9.0 --port 8443 -v 2"
  gets: *elect
- image: quay.io/kubevirt/virt-controller:v0.29.0
  line: "virt-controller | --port 8443"
  skip: UnsupportedVersion
# The operator holds an election too, and has none of the flags.
- image: quay.io/kubevirt/virt-operator:v1.9.0
  line: "virt-operator | --port 8443 -v 2"
  skip: NotConfigurable

- entry: reloader
  image: ghcr.io/stakater/reloader:v1.4.22
  line: "| --enable-ha=true"
  gets: --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
- image: ghcr.io/stakater/reloader@DIGEST
  line: "| --enable-ha=true"
  skip: UnknownVersion
