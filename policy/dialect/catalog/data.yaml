# Operators of databases, message brokers and data processing.
- name: scylla-operator
  images: [scylla-operator]
  binaries: [scylla-operator]
  subcommand: operator
  parser: cobra
  versions: ">=1.4.0"
  speaks: leader-election
  defaults: [60s/35s/10s]
  leaseNames: [scylla-operator-lock]
  outage:
    - {versions: "<1.9.0", standby: countsOwnLease}
    - {release: onCancel, standby: readsRecord}
  source: scylladb/scylla-operator pkg/cmd/operator/operator.go, pkg/genericclioptions/genericclioptions.go

- name: scylla-manager-controller
  images: [scylla-operator]
  binaries: [scylla-operator]
  subcommand: manager-controller
  parser: cobra
  versions: ">=1.4.0 <1.18.0"
  requireVersion: true
  speaks: leader-election
  defaults: [60s/35s/10s]
  leaseNames: [scylla-manager-controller-lock]
  outage:
    - {versions: "<1.9.0", standby: countsOwnLease}
    - {release: onCancel, standby: readsRecord}
  source: scylladb/scylla-operator pkg/cmd/operator/manager_controller.go, pkg/genericclioptions/genericclioptions.go

- name: scylla-webhook-server
  images: [scylla-operator]
  binaries: [scylla-operator]
  subcommand: run-webhook-server
  parser: cobra
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  source: scylladb/scylla-operator pkg/cmd/operator/webhooks.go

- name: tidb-operator
  images: [tidb-operator]
  binaries: [tidb-controller-manager]
  parser: flag
  # The range leaves out 1.2.0-alpha.1, which lacks the flags.
  versions: ">=1.1.11 <=1.1.15 || >=1.2.0 <2.0.0"
  requireVersion: true
  timers:
    leaseDuration: {flag: --leader-lease-duration}
    renewDeadline: {flag: --leader-renew-deadline}
    retryPeriod: {flag: --leader-retry-period}
  defaults: [15s/10s/2s]
  leaseNames: [tidb-controller-manager, "tidb-controller-manager-*"]
  outage:
    - {versions: "<1.6.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  source: pingcap/tidb-operator pkg/controller/dependences.go, cmd/controller-manager/main.go

- name: tidb-operator-v2
  program: tidb-operator
  images: [tidb-operator]
  binaries: [tidb-operator]
  versions: ">=2.0.0-alpha"
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [c6a50700.pingcap.com]
  source: pingcap/tidb-operator cmd/tidb-operator/main.go

# Versions 2.0.0 to 2.3.0 accept the flags and never use them.
- name: spark-operator
  images: [spark-operator/controller, kubeflow/spark-operator]
  binaries: [spark-operator]
  subcommand: controller start
  parser: cobra
  versions: ">=2.4.0"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: [spark-operator-lock, "*spark-operator*-controller-lock"]
  outage: [{release: never, standby: readsRecord}]
  source: kubeflow/spark-operator cmd/operator/controller/start.go, entrypoint.sh

- name: spark-operator-webhook
  images: [spark-operator/controller, kubeflow/spark-operator]
  binaries: [spark-operator]
  subcommand: webhook start
  parser: cobra
  notConfigurable: >-
    it accepts flags for its timers and never uses them, so they stay at 15s/10s/2s; if your build uses them, describe
    it in dialects.yaml
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [spark-operator-lock, "*spark-operator*-webhook-lock"]
  source: kubeflow/spark-operator cmd/operator/webhook/start.go

# RabbitMQ's operators exit on a value that is not a whole number.
- name: rabbitmq-cluster-operator
  images: [rabbitmq/cluster-operator, rabbitmqoperator/cluster-operator]
  binaries: [manager]
  entrypoint: true
  versions: ">=0.10.0"
  timers: &rabbitmq
    leaseDuration: {env: LEASE_DURATION, unit: seconds}
    renewDeadline: {env: RENEW_DEADLINE, unit: seconds}
    retryPeriod: {env: RETRY_PERIOD, unit: seconds}
  defaults: [15s/10s/2s]
  leaseNames: [rabbitmq-cluster-operator-leader-election]
  outage:
    - {versions: "<2.3.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  source: rabbitmq/cluster-operator cmd/main.go

- name: rabbitmq-messaging-topology-operator
  images: [messaging-topology-operator, rmq-messaging-topology-operator]
  binaries: [manager]
  entrypoint: true
  versions: ">=1.10.1"
  timers: *rabbitmq
  defaults: [15s/10s/2s]
  leaseNames: [messaging-topology-operator-leader-election]
  outage:
    - {versions: "<1.11.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  source: rabbitmq/messaging-topology-operator cmd/main.go

# Its manifests start it through the script entrypoint, which passes the flags on. A flag in the variable ARGS outranks them.
- name: arkmq-broker-operator
  images: [activemq-artemis-operator, arkmq-org-broker-operator]
  binaries: [activemq-artemis-operator, arkmq-org-broker-operator, entrypoint]
  parser: flag
  versions: ">=1.0.16"
  timers:
    leaseDuration: {flag: --lease-duration, unit: seconds}
    renewDeadline: {flag: --renew-deadline, unit: seconds}
    retryPeriod: {flag: --retry-period, unit: seconds}
  defaults: [15s/10s/2s]
  leaseNames: [d864aab0.amq.io]
  outage:
    - {versions: "<1.0.17", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  source: arkmq-org/arkmq-org-broker-operator main.go, entrypoint/entrypoint
