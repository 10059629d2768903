- name: capsule
  images: [projectcapsule/capsule]
  binaries: [controller]
  parser: pflag
  versions: ">=0.13.10"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: [42c733ea.clastix.capsule.io]
  outage: [{release: never, standby: readsRecord}]
  read: 0.14.0
  source: projectcapsule/capsule cmd/controller/main.go, .ko.yaml

- name: tigera-operator
  images: [tigera/operator]
  binaries: [operator]
  entrypoint: true
  parser: flag
  versions: ">=1.44.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [operator-lock]
  outage: [{requestTimeout: halfRenewDeadline, onLoss: exits, release: never, standby: readsRecord}]
  read: 1.44.1
  source: tigera/operator cmd/main.go

- name: tigera-operator-fixed
  program: tigera-operator
  images: [tigera/operator]
  versions: "<1.44.0"
  requireVersion: true
  notConfigurable: its timers are fixed at 15s/10s/2s before version 1.44.0; upgrade it to have them set
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [operator-lock]
  read: 1.44.1
  source: tigera/operator cmd/main.go

# The flags are a backport to 1.15, which 1.16.0 to 1.16.2 lack. The script hands its arguments to the controller.
- name: kube-ovn-controller
  images: [kube-ovn]
  binaries: [kube-ovn-controller, start-controller.sh]
  parser: pflag
  versions: ">=1.15.23 <1.16.0 || >=1.16.3"
  requireVersion: true
  speaks: leader-elect
  harm:
    - maxLease: 60s
      effect: >-
        only the leader gives Pods their addresses, so when its node is lost no new Pod on its network can start until
        the lease has run out
  defaults: [30s/20s/6s]
  leaseNames: [kube-ovn-controller]
  outage:
    - {versions: ">=1.15.23", requestTimeout: halfRenewDeadline}
    - {onLoss: exits, release: onCancel, standby: readsRecord}
  read: 1.15.24
  source: kubeovn/kube-ovn pkg/controller/config.go, cmd/controller/controller.go, dist/images/start-controller.sh

# Every other part of kube-ovn is in the same image, and several of those start through a shell.
- name: kube-ovn-others
  images: [kube-ovn]
  binaries:
    - start-cniserver.sh
    - install-cni.sh
    - start-db.sh
    - start-ovs.sh
    - start-ovs-dpdk-v2.sh
    - start-ovn-monitor.sh
    - start-ic-controller.sh
    - kube-ovn-pinger
    - kube-ovn-speaker
    - kube-ovn-webhook
  notConfigurable: >-
    of the programs in its image only the controller holds an election, and this container does not start with
    start-controller.sh, so there is nothing to set
  elector: none
  read: 1.15.24
  source: kubeovn/kube-ovn cmd, pkg, dist/images/install.sh

- name: ovnkube-cluster-manager
  images: [ovn-kube-ubuntu, ovn-kube-fedora]
  binaries: [ovnkube.sh]
  subcommand: ovn-cluster-manager
  notConfigurable: >-
    its script passes on no flags, and its timers are 137s/107s/26s already; from 1.3.0, set election-lease-duration,
    election-renew-deadline and election-retry-period, in seconds, under [clustermgrha] in the ConfigMap ovnkube-config
  defaults: [137s/107s/26s]
  leaseNames: [ovn-kubernetes-master]
  read: 1.3.0
  source: ovn-kubernetes/ovn-kubernetes dist/images/ovnkube.sh, go-controller/pkg/config/config.go, go-controller/cmd/ovnkube/ovnkube.go

# The Flux Framework has an unrelated flux-operator, so the path must say whose it is.
- name: flux-operator
  images: [controlplaneio-fluxcd/flux-operator]
  binaries: [flux-operator]
  entrypoint: true
  parser: pflag
  versions: ">=0.39.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [35s/30s/5s]
  leaseNames: [flux-operator]
  outage:
    - {versions: ">=0.39.0", requestTimeout: halfRenewDeadline}
    - {release: onCancel, standby: readsRecord}
  read: 0.58.1
  source: controlplaneio-fluxcd/flux-operator cmd/operator/main.go; fluxcd/pkg runtime/leaderelection/leaderelection.go

# Its name is tf-controller before 0.16.
- name: tofu-controller
  images: [tofu-controller, weaveworks/tf-controller]
  binaries: [tofu-controller, tf-controller]
  entrypoint: true
  parser: pflag
  versions: ">=0.9.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [35s/30s/5s]
  leaseNames: [1953de50.contrib.fluxcd.io]
  outage:
    - {versions: ">=0.16.0-rc.5", requestTimeout: halfRenewDeadline}
    - {versions: "<0.15.0-rc.4", standby: countsOwnLease}
    - {release: onCancel, standby: readsRecord}
  read: 0.16.5
  source: flux-iac/tofu-controller cmd/manager/main.go; fluxcd/pkg runtime/leaderelection/leaderelection.go

# The flags are those of its base image, ansible-operator 1.30 or later. The subcommand run is in the ENTRYPOINT.
- name: awx-operator
  images: [awx-operator]
  binaries: [ansible-operator]
  entrypoint: true
  parser: cobra
  versions: ">=2.7.0"
  timers:
    leaseDuration: {flag: --leader-elect-lease-duration}
    renewDeadline: {flag: --leader-elect-renew-deadline}
    retryPeriod: {fixed: 2s}
  defaults: [15s/10s/2s]
  leaseNames: [awx-operator]
  outage:
    - {versions: "<2.12.2", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 2.19.1
  source: ansible/awx-operator Dockerfile; operator-framework/ansible-operator-plugins internal/ansible/flags/flag.go

- name: chaos-mesh
  images: [chaos-mesh]
  binaries: [chaos-controller-manager]
  versions: ">=2.1.0"
  timers:
    leaseDuration: {env: LEADER_ELECT_LEASE_DURATION}
    renewDeadline: {env: LEADER_ELECT_RENEW_DEADLINE}
    retryPeriod: {env: LEADER_ELECT_RETRY_PERIOD}
  defaults: [15s/10s/2s]
  leaseNames: [chaos-mesh]
  locks: [{kind: configmapsleases, versions: ">=2.4.0 <2.7.0"}]
  outage:
    - {versions: "<2.7.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 2.8.3
  source: chaos-mesh/chaos-mesh pkg/config/controller.go, cmd/chaos-controller-manager/provider/controller.go

# An event source that elects takes a Lease only with a Kafka event bus, or with LEADER_ELECTION=k8s. A sensor takes one
# only with that variable and another bus. Otherwise they ignore these variables.
- name: argo-events-eventsource
  images: [argo-events]
  binaries: [argo-events]
  subcommand: eventsource-service
  parser: cobra
  versions: ">=1.9.11"
  timers: &argo-events
    leaseDuration: {env: LEADER_ELECTION_LEASE_DURATION}
    renewDeadline: {env: LEADER_ELECTION_RENEW_DEADLINE}
    retryPeriod: {env: LEADER_ELECTION_RETRY_PERIOD}
  # That is its own lease.
  harm:
    - maxLease: 5s
      effect: >-
        where an event source holds an election, only the leader listens, so after a crash it takes in no events until
        the lease has run out
  defaults: [5s/2s/1s]
  leaseNames: ["eventsource-*"]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.9.11
  source: argoproj/argo-events pkg/shared/leaderelection/leaderelection.go, pkg/eventsources/eventing.go

- name: argo-events-sensor
  images: [argo-events]
  binaries: [argo-events]
  subcommand: sensor-service
  parser: cobra
  versions: ">=1.9.11"
  timers: *argo-events
  defaults: [5s/2s/1s]
  leaseNames: ["sensor-*"]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.9.11
  source: argoproj/argo-events pkg/shared/leaderelection/leaderelection.go, pkg/sensors/listener.go

# Its path is shorter than that of external-secrets, so that a container with no command or args goes to that entry.
- name: external-secrets-cert-controller
  images: [external-secrets]
  binaries: [external-secrets]
  subcommand: certcontroller
  parser: cobra
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [crd-certs-controller]
  read: 2.9.0
  source: external-secrets/external-secrets cmd/controller/certcontroller.go
