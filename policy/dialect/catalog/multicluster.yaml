# Except for the operator, Karmada's programs keep their Leases in Karmada's own API server.
- name: karmada-controller-manager
  images: [karmada-controller-manager]
  binaries: [karmada-controller-manager]
  parser: cobra
  versions: ">=1.3.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [karmada-controller-manager]
  outage:
    - {versions: "<1.7.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.18.2
  source: karmada-io/karmada cmd/controller-manager/app/options/options.go

- name: karmada-agent
  images: [karmada-agent]
  binaries: [karmada-agent]
  parser: cobra
  versions: ">=1.3.0"
  speaks: leader-elect
  harm:
    - maxLease: 25s
      effect: >-
        only the leader sends its cluster's heartbeat, so a takeover of over 40s has Karmada mark the cluster as
        unreachable, and schedule nothing new to it
  defaults: [15s/10s/2s]
  leaseNames: ["karmada-agent-*"]
  outage:
    - {versions: "<1.7.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.18.2
  source: karmada-io/karmada cmd/agent/app/options/options.go

- name: karmada-scheduler
  images: [karmada-scheduler]
  binaries: [karmada-scheduler]
  parser: cobra
  versions: ">=1.8.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [karmada-scheduler]
  outage: [{release: never, standby: readsRecord}]
  read: 1.18.2
  source: karmada-io/karmada cmd/scheduler/app/options/options.go

- name: karmada-descheduler
  images: [karmada-descheduler]
  binaries: [karmada-descheduler]
  parser: cobra
  versions: ">=1.12.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [karmada-descheduler]
  outage: [{release: never, standby: readsRecord}]
  read: 1.18.2
  source: karmada-io/karmada cmd/descheduler/app/options/options.go

- name: karmada-operator
  images: [karmada-operator]
  binaries: [karmada-operator]
  parser: cobra
  versions: ">=1.5.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [karmada-operator]
  outage:
    - {versions: "<1.7.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.18.2
  source: karmada-io/karmada operator/cmd/operator/app/options/options.go

- name: azure-service-operator
  images: [azureserviceoperator]
  binaries: [aso-controller]
  entrypoint: true
  parser: flag
  versions: ">=2.22.0"
  timers:
    leaseDuration: {flag: --leader-lease-duration}
    renewDeadline: {flag: --leader-renew-deadline}
    retryPeriod: {flag: --leader-retry-period}
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [controllers-leader-election-azinfra-generated]
  outage: [{requestTimeout: halfRenewDeadline, onLoss: exits, release: onCancel, standby: readsRecord}]
  read: 2.23.0
  source: Azure/azure-service-operator v2/cmd/controller/app/flags.go, v2/cmd/controller/app/setup.go

- name: azure-service-operator-fixed
  program: azure-service-operator
  images: [azureserviceoperator]
  versions: "<2.22.0"
  requireVersion: true
  notConfigurable: its timers are fixed at 15s/10s/2s before version 2.22.0; upgrade it to have them set
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [controllers-leader-election-azinfra-generated]
  read: 2.23.0
  source: Azure/azure-service-operator v2/cmd/controller/app/flags.go, v2/cmd/controller/app/setup.go

- name: fleet-controller
  images: [rancher/fleet]
  binaries: [fleetcontroller]
  parser: cobra
  versions: ">=0.9.1"
  timers: &cattle
    leaseDuration: {env: CATTLE_ELECTION_LEASE_DURATION}
    renewDeadline: {env: CATTLE_ELECTION_RENEW_DEADLINE}
    retryPeriod: {env: CATTLE_ELECTION_RETRY_PERIOD}
  # The first are those of 0.9. From 0.13.0 it has none, and does not start without the variables.
  defaults: [45s/30s/2s, 15s/10s/2s]
  leaseNames: ["fleet-controller-leader-election-shard*", fleet-controller-lock]
  outage:
    - {versions: "<0.10.0", release: onCancel}
    - {release: never, standby: readsRecord}
  read: 0.16.1
  source: rancher/fleet internal/cmd/options.go, internal/cmd/controller/operator.go; rancher/wrangler pkg/leader/leader.go

- name: fleet-gitjob
  images: [rancher/fleet]
  binaries: [fleetcontroller]
  subcommand: gitjob
  parser: cobra
  versions: ">=0.10.0"
  timers: *cattle
  defaults: [15s/10s/2s]
  leaseNames: ["fleet-gitops-leader-election-shard*"]
  outage: [{release: never, standby: readsRecord}]
  read: 0.16.1
  source: rancher/fleet internal/cmd/options.go, internal/cmd/controller/gitops/operator.go

- name: fleet-helmops
  images: [rancher/fleet]
  binaries: [fleetcontroller]
  subcommand: helmops
  parser: cobra
  versions: ">=0.12.0"
  timers: *cattle
  defaults: [15s/10s/2s]
  leaseNames: ["fleet-helmops-leader-election-shard*"]
  outage: [{release: never, standby: readsRecord}]
  read: 0.16.1
  source: rancher/fleet internal/cmd/options.go, internal/cmd/controller/helmops/operator.go

- name: fleet-cleanup
  images: [rancher/fleet]
  binaries: [fleetcontroller]
  subcommand: cleanup
  parser: cobra
  versions: ">=0.10.0"
  timers: *cattle
  defaults: [45s/30s/2s]
  leaseNames: [fleet-cleanup-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 0.16.1
  source: rancher/fleet internal/cmd/controller/cleanup/start.go; rancher/wrangler pkg/leader/leader.go

- name: fleet-agentmanagement
  images: [rancher/fleet]
  binaries: [fleetcontroller]
  subcommand: agentmanagement
  parser: cobra
  versions: ">=0.10.0"
  timers: *cattle
  defaults: [45s/30s/2s]
  leaseNames: [fleet-agentmanagement-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 0.16.1
  source: rancher/fleet internal/cmd/controller/agentmanagement/start.go; rancher/wrangler pkg/leader/leader.go

- name: fleet-agent
  images: [rancher/fleet-agent]
  binaries: [fleetagent]
  parser: cobra
  versions: ">=0.9.1 <0.10.0 || >=0.12.0"
  timers: *cattle
  defaults: [45s/30s/2s]
  leaseNames: [fleet-agent, fleet-agent-lock]
  # The number is its process ID, which is the same at each start.
  holders: ["{host}-1"]
  outage:
    - {versions: "<0.10.0", release: onCancel}
    - {release: never, standby: readsRecord}
  read: 0.16.1
  source: rancher/fleet internal/cmd/options.go, internal/cmd/agent/root.go

- name: system-upgrade-controller
  images: [system-upgrade-controller]
  binaries: [system-upgrade-controller]
  entrypoint: true
  versions: ">=0.15.0"
  timers: *cattle
  defaults: [45s/30s/2s]
  leaseNames: [system-upgrade-controller]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 0.20.1
  source: rancher/system-upgrade-controller pkg/upgrade/controller.go; rancher/wrangler pkg/leader/leader.go

- name: submariner-gateway
  images: [submariner-gateway]
  binaries: [submariner.sh, submariner-gateway]
  versions: ">=0.9.0"
  timers:
    leaseDuration: {env: LEADERSHIP_LEASEDURATION, unit: seconds}
    renewDeadline: {env: LEADERSHIP_RENEWDEADLINE, unit: seconds}
    retryPeriod: {env: LEADERSHIP_RETRYPERIOD, unit: seconds}
  # Its own lease is 15s from 0.16.1, and 10s before.
  harm:
    - maxLease: 15s
      effect: >-
        only the leader runs the tunnels to other clusters, so when its node is lost no traffic passes between them
        until the lease has run out
  defaults: [15s/10s/2s, 10s/5s/2s]
  leaseNames: [submariner-gateway-lock]
  holders: ["{host}-submariner-gateway"]
  outage:
    - {versions: "<0.16.0", standby: countsOwnLease}
    - {versions: ">=0.16.1", onLoss: rejoins}
    - {release: never, standby: readsRecord}
  read: 0.18.1
  source: submariner-io/submariner main.go, pkg/gateway/gateway.go, package/submariner.sh

# Its variables outrank its config file.
- name: kuma-cp
  images: [kuma-cp]
  binaries: [kuma-cp]
  subcommand: run
  parser: cobra
  versions: ">=2.4.0"
  timers:
    leaseDuration: {env: KUMA_RUNTIME_KUBERNETES_LEADER_ELECTION_LEASE_DURATION}
    renewDeadline: {env: KUMA_RUNTIME_KUBERNETES_LEADER_ELECTION_RENEW_DEADLINE}
    retryPeriod: {fixed: 2s}
  defaults: [15s/10s/2s]
  leaseNames: [cp-leader-lease]
  outage: [{release: never, standby: readsRecord}]
  read: 2.14.3
  source: kumahq/kuma pkg/config/plugins/runtime/k8s/config.go, pkg/plugins/bootstrap/k8s/plugin.go
