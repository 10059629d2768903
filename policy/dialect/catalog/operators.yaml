- name: cloudnative-pg
  images: [cloudnative-pg]
  binaries: [manager]
  subcommand: controller
  parser: cobra
  versions: ">=1.15.5 <1.16.0 || >=1.16.3 <1.17.0 || >=1.17.1"
  timers:
    leaseDuration: {flag: --leader-lease-duration, unit: seconds}
    renewDeadline: {flag: --leader-renew-deadline, unit: seconds}
    retryPeriod: {fixed: 2s}
  # That is its own lease.
  harm:
    - maxLease: 15s
      effect: >-
        only the leader promotes a PostgreSQL replica, so a database whose primary is lost with the leader's node takes
        no writes until the lease has run out
  defaults: [15s/10s/2s]
  leaseNames: [db9c8771.cnpg.io]
  outage:
    - {versions: ">=1.23.6 <1.24.0 || >=1.24.2", requestTimeout: halfRenewDeadline}
    - {versions: "<1.18.5 || >=1.19.0 <1.19.3 || >=1.20.0 <1.20.1", standby: countsOwnLease}
    - {release: onCancel, standby: readsRecord}
  read: 1.30.0
  source: cloudnative-pg/cloudnative-pg internal/cmd/manager/controller/cmd.go, internal/controller/replicas.go

- name: nvidia-gpu-operator
  images: [nvidia/gpu-operator]
  binaries: [gpu-operator]
  entrypoint: true
  parser: flag
  versions: ">=1.10.0"
  timers:
    leaseDuration: {from: renewDeadline, plus: 5s}
    renewDeadline: {flag: --leader-lease-renew-deadline}
    retryPeriod: {fixed: 2s}
  defaults: [15s/10s/2s]
  leaseNames: [53822513.nvidia.com]
  outage:
    - {versions: "<23.6.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 26.7.0
  source: NVIDIA/gpu-operator cmd/gpu-operator/main.go

- name: rancher
  images: [rancher/rancher]
  binaries: [entrypoint.sh, rancher]
  versions: ">=2.8.3"
  timers:
    leaseDuration: {env: CATTLE_ELECTION_LEASE_DURATION}
    renewDeadline: {env: CATTLE_ELECTION_RENEW_DEADLINE}
    retryPeriod: {env: CATTLE_ELECTION_RETRY_PERIOD}
  defaults: [45s/30s/2s]
  leaseNames: [cattle-controllers]
  locks: [{kind: configmapsleases, versions: ">=2.6.10 <2.8.3"}]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 2.15.0
  source: rancher/wrangler pkg/leader/leader.go; rancher/rancher-docs rancher-ha.md

- name: strimzi-cluster-operator
  images: [strimzi/operator]
  binaries: [cluster_operator_run.sh]
  versions: ">=0.31.0"
  timers:
    leaseDuration: {env: STRIMZI_LEADER_ELECTION_LEASE_DURATION_MS, unit: milliseconds}
    renewDeadline: {env: STRIMZI_LEADER_ELECTION_RENEW_DEADLINE_MS, unit: milliseconds}
    retryPeriod: {env: STRIMZI_LEADER_ELECTION_RETRY_PERIOD_MS, unit: milliseconds}
  elector: fabric8
  defaults: [15s/10s/2s]
  leaseNames: [strimzi-cluster-operator]
  outage:
    - {versions: "<0.50.0", standby: countsOwnLease}
    - {onLoss: exits, release: onCancel, standby: readsRecord}
  read: 1.2.0
  source: strimzi/strimzi-kafka-operator LeaderElectionManagerConfig.java; fabric8io/kubernetes-client LeaderElectorBuilder.java

- name: leasetune-controller
  images: [leasetune]
  binaries: [leasetune]
  subcommand: controller
  parser: cobra
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  # The second are those of earlier builds.
  defaults: [108s/65s/5s, 75s/65s/5s]
  leaseNames: [leasetune-controller]
  outage: [{requestTimeout: halfRenewDeadline, release: onCancel, standby: readsRecord, onLoss: rejoins}]
  read: main
  source: leasetune cmd/leasetune/controller.go
