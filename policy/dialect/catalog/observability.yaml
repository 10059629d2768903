# Operators of monitoring and tracing.
- name: tetragon-operator
  images: [tetragon-operator]
  binaries: [tetragon-operator]
  subcommand: serve
  parser: cobra
  versions: ">=1.4.0"
  # The flags outrank the same keys in its --config-dir, where its chart puts them.
  speaks: leader-election
  defaults: [15s/5s/2s]
  leaseNames: [tetragon-operator-resource-lock]
  outage:
    - {versions: ">=1.4.0", requestTimeout: halfRenewDeadline}
    - {release: onCancel, standby: readsRecord}
  read: 1.7.0
  source: cilium/tetragon operator/cmd/serve/serve.go, operator/option/config.go

- name: victoriametrics-operator
  images: [victoriametrics/operator]
  binaries: [app]
  entrypoint: true
  parser: flag
  versions: ">=0.59.0"
  # Its config reloader is /app in the same image. Its tags, such as config-reloader-v0.74.1, name no version, so it gets no flags.
  timers:
    leaseDuration: {flag: --leader-elect-lease-duration}
    renewDeadline: {flag: --leader-elect-renew-deadline}
    retryPeriod: {fixed: 2s}
  defaults: [15s/10s/2s]
  leaseNames: [57410f0d.victoriametrics.com]
  outage: [{release: never, standby: readsRecord}]
  read: 0.74.1
  source: VictoriaMetrics/operator internal/manager/manager.go, Makefile

- name: datadog-operator
  images: [datadoghq/operator, datadog/operator, registry.datadoghq.com/operator]
  binaries: [manager]
  entrypoint: true
  parser: flag
  versions: ">=0.7.0"
  timers:
    leaseDuration: {flag: --leader-election-lease-duration}
    renewDeadline: {from: leaseDuration, times: 0.5}
    retryPeriod: {from: leaseDuration, times: 0.25}
  defaults: [60s/30s/15s]
  leaseNames: [datadog-operator-lock]
  locks: [{kind: configmapsleases, versions: ">=1.1.0 <1.8.0"}]
  outage:
    - {versions: "<1.8.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.29.0
  source: DataDog/datadog-operator cmd/main.go

- name: dynatrace-operator
  images: [dynatrace-operator]
  binaries: [dynatrace-operator, entrypoint]
  subcommand: operator
  parser: cobra
  versions: ">=0.11.0"
  # It ignores a value that is not a whole number.
  timers:
    leaseDuration: {env: LEADER_ELECTION_LEASE_DURATION, unit: seconds}
    renewDeadline: {env: LEADER_ELECTION_RENEW_DEADLINE, unit: seconds}
    retryPeriod: {env: LEADER_ELECTION_RETRY_PERIOD, unit: seconds}
  defaults: [30s/20s/6s]
  leaseNames: [dynatrace-operator-lock]
  outage:
    - {versions: "<0.14.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.10.2
  source: Dynatrace/dynatrace-operator cmd/operator/manager.go, cmd/operator/config.go

- name: kuberhealthy
  images: [kuberhealthy]
  binaries: [kuberhealthy]
  versions: ">=3.0.0"
  timers:
    leaseDuration: {env: KH_LEADER_ELECTION_LEASE_DURATION}
    renewDeadline: {env: KH_LEADER_ELECTION_RENEW_DEADLINE}
    retryPeriod: {env: KH_LEADER_ELECTION_RETRY_PERIOD}
  defaults: [15s/10s/2s]
  leaseNames: [kuberhealthy-controller]
  outage:
    - {versions: ">=3.0.0", onLoss: idles, probe: /healthz}
    - {release: onCancel, standby: readsRecord}
  read: 3.0.13
  source: kuberhealthy/kuberhealthy cmd/kuberhealthy/config.go, cmd/kuberhealthy/leaderElection.go

- name: kubearchive-operator
  images: [kubearchive/operator]
  notConfigurable: >-
    only its lease has a flag, and its renew deadline is fixed at 10s, so a longer lease survives no longer an outage;
    if your build can set the deadline, describe it in dialects.yaml
  defaults: [15s/10s/2s]
  leaseNames: [e7a70c64.kubearchive.org]
  read: 1.23.0
  source: kubearchive/kubearchive cmd/operator/main.go

# It locks a ConfigMap, unless DD_LEADER_ELECTION_DEFAULT_RESOURCE says otherwise. Its tags could not be read.
- name: datadog-cluster-agent
  images:
    - datadoghq/cluster-agent
    - datadog/cluster-agent
    - registry.datadoghq.com/cluster-agent
    - datadoghq.azurecr.io/cluster-agent
  binaries: [datadog-cluster-agent, entrypoint.sh]
  subcommand: start
  parser: cobra
  timers:
    leaseDuration: {env: DD_LEADER_LEASE_DURATION, unit: seconds}
    renewDeadline: {from: leaseDuration, times: 0.5}
    retryPeriod: {from: leaseDuration, times: 0.25}
  harm:
    - maxLease: 60s
      effect: >-
        only the leader hands out cluster checks and refreshes the external metrics that autoscalers use, so after a
        crash, and in some versions after any restart, both wait until the lease has run out
  defaults: [60s/30s/15s]
  leaseNames: [datadog-leader-election, "*datadog*-leader-election"]
  locks: [{kind: configmaps}]
  outage:
    - {onLoss: rejoins, release: onCancel, standby: readsRecord}
  read: 7.75.4
  source: DataDog/datadog-agent pkg/util/kubernetes/apiserver/leaderelection, pkg/clusteragent/clusterchecks/handler.go
