# Twice it came to parse its flags before it had declared these, and exited on them. Reports name 1.28.0, 1.28.1 and
# 1.32.0. 1.26.5 and 1.27.4 were cut between the backport of the fault and that of its fix. 1.25 may have the fault too.
- name: cluster-autoscaler
  images: [cluster-autoscaler, cluster-autoscaler-amd64, cluster-autoscaler-arm64]
  binaries: [cluster-autoscaler]
  parser: pflag
  versions: ">=1.20.0 <=1.25.3 || >=1.26.0 !=1.26.5 !=1.27.4 !=1.28.0 !=1.28.1 !=1.32.0"
  speaks: leader-elect
  timers:
    registrationTTL: {flag: --max-node-provision-time}
  defaults: [15s/10s/2s]
  leaseNames: [cluster-autoscaler]
  outage:
    - {versions: ">=1.22.0", release: onCancel}
    - {versions: "<1.27.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, standby: readsRecord}
  read: 1.36.1
  source: kubernetes/autoscaler cluster-autoscaler/main.go; issues 6421 and 7668, pull requests 6115, 6340 and 7761

# The gaps do not reach this flag, so a profile with no leader-election timers works there too.
- name: cluster-autoscaler-ttl
  program: cluster-autoscaler
  images: [cluster-autoscaler, cluster-autoscaler-amd64, cluster-autoscaler-arm64]
  binaries: [cluster-autoscaler]
  parser: pflag
  timers:
    registrationTTL: {flag: --max-node-provision-time}
  defaults: [15s/10s/2s]
  leaseNames: [cluster-autoscaler]
  outage:
    - {versions: ">=1.22.0", release: onCancel}
    - {versions: "<1.27.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, standby: readsRecord}
  read: 1.36.1
  source: kubernetes/autoscaler cluster-autoscaler/main.go

# Gardener's fork has patch numbers of its own, so each minor version with a gap is left out whole.
- name: cluster-autoscaler-gardener
  program: cluster-autoscaler
  images: [gardener/autoscaler/cluster-autoscaler]
  binaries: [cluster-autoscaler]
  parser: pflag
  versions: ">=1.20.0 <1.25.0 || >=1.29.0 <1.32.0 || >=1.33.0"
  speaks: leader-elect
  timers:
    registrationTTL: {flag: --max-node-provision-time}
  defaults: [15s/10s/2s]
  leaseNames: [cluster-autoscaler]
  outage:
    - {versions: ">=1.22.0", release: onCancel}
    - {versions: "<1.27.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, standby: readsRecord}
  read: main
  source: kubernetes/autoscaler cluster-autoscaler/main.go; gardener/gardener pull request 7787

- name: vpa-recommender
  images: [vpa-recommender]
  binaries: [recommender]
  entrypoint: true
  parser: pflag
  versions: ">=1.3.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [vpa-recommender-lease]
  outage: [{requestTimeout: none, onLoss: exits, release: onCancel, standby: readsRecord}]
  read: 1.7.3
  ran: 1.7.3
  source: kubernetes/autoscaler vertical-pod-autoscaler/pkg/recommender/main.go

- name: vpa-updater
  images: [vpa-updater]
  binaries: [updater]
  entrypoint: true
  parser: pflag
  versions: ">=1.3.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [vpa-updater]
  outage: [{requestTimeout: none, onLoss: exits, release: onCancel, standby: readsRecord}]
  read: 1.7.3
  ran: 1.7.3
  source: kubernetes/autoscaler vertical-pod-autoscaler/pkg/updater/main.go

# The images of 1.2 have flags in their CMD, which new args would drop.
- name: vpa-recommender-1-2
  program: vpa-recommender
  images: [vpa-recommender]
  binaries: [recommender]
  parser: pflag
  versions: 1.2.x
  requireVersion: true
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [vpa-recommender-lease, vpa-recommender]
  outage: [{requestTimeout: none, onLoss: exits, release: onCancel, standby: readsRecord}]
  read: 1.2.2
  source: kubernetes/autoscaler vertical-pod-autoscaler/pkg/recommender/main.go

- name: vpa-updater-1-2
  program: vpa-updater
  images: [vpa-updater]
  binaries: [updater]
  parser: pflag
  versions: 1.2.x
  requireVersion: true
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [vpa-updater]
  outage: [{requestTimeout: none, onLoss: exits, release: onCancel, standby: readsRecord}]
  read: 1.2.2
  source: kubernetes/autoscaler vertical-pod-autoscaler/pkg/updater/main.go

- name: keda-operator
  images: [kedacore/keda]
  binaries: [keda]
  parser: pflag
  versions: ">=2.8.0"
  timers:
    leaseDuration: {env: KEDA_OPERATOR_LEADER_ELECTION_LEASE_DURATION}
    renewDeadline: {env: KEDA_OPERATOR_LEADER_ELECTION_RENEW_DEADLINE}
    retryPeriod: {env: KEDA_OPERATOR_LEADER_ELECTION_RETRY_PERIOD}
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [operator.keda.sh]
  outage:
    - {versions: ">=2.17.0", requestTimeout: halfRenewDeadline}
    - {versions: "<2.11.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 2.21.0
  ran: 2.21.0
  source: kedacore/keda cmd/operator/main.go

- name: descheduler
  images: [descheduler]
  binaries: [descheduler]
  parser: cobra
  versions: ">=0.24.0"
  speaks: leader-elect
  defaults: [137s/107s/26s]
  leaseNames: [descheduler]
  outage:
    - {versions: "<0.27.0", standby: countsOwnLease}
    - {onLoss: exits, release: onCancel, standby: readsRecord}
  read: 0.36.0
  ran: 0.36.0
  source: kubernetes-sigs/descheduler cmd/descheduler/app/options/options.go

- name: volcano-scheduler
  images: [vc-scheduler]
  binaries: [vc-scheduler]
  entrypoint: true
  parser: pflag
  versions: ">=1.10.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [volcano]
  outage: [{release: never, standby: readsRecord}]
  read: 1.15.1
  source: volcano-sh/volcano cmd/scheduler/main.go

- name: volcano-controller-manager
  images: [vc-controller-manager]
  binaries: [vc-controller-manager]
  entrypoint: true
  parser: pflag
  versions: ">=1.10.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [vc-controller-manager]
  outage: [{release: never, standby: readsRecord}]
  read: 1.15.1
  source: volcano-sh/volcano cmd/controller-manager/main.go
