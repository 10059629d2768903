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
  read: 1.21.1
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
  read: 1.17.1
  source: scylladb/scylla-operator pkg/cmd/operator/manager_controller.go, pkg/genericclioptions/genericclioptions.go

- name: scylla-webhook-server
  images: [scylla-operator]
  binaries: [scylla-operator]
  subcommand: run-webhook-server
  parser: cobra
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  read: 1.21.1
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
  read: 1.6.6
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
  read: 2.0.1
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
  read: 2.5.2
  source: kubeflow/spark-operator cmd/operator/controller/start.go, entrypoint.sh

- name: spark-operator-webhook
  images: [spark-operator/controller, kubeflow/spark-operator]
  binaries: [spark-operator]
  subcommand: webhook start
  parser: cobra
  versions: ">=2.6.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [spark-operator-lock, "*spark-operator*-webhook-lock"]
  outage: [{requestTimeout: halfRenewDeadline, onLoss: exits, release: never, standby: readsRecord}]
  read: 2.6.1
  source: kubeflow/spark-operator cmd/operator/webhook/start.go, entrypoint.sh

# This entry is not marked as fixed, since the flags on its command line would then outrank it.
- name: spark-operator-webhook-fixed
  program: spark-operator-webhook
  images: [spark-operator/controller, kubeflow/spark-operator]
  binaries: [spark-operator]
  subcommand: webhook start
  parser: cobra
  versions: "<2.6.0"
  requireVersion: true
  notConfigurable: before version 2.6.0 it accepts flags for its timers and never uses them; upgrade it to have them set
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [spark-operator-lock, "*spark-operator*-webhook-lock"]
  read: 2.6.1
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
  read: 2.22.3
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
  read: 1.20.1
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
  read: 2.2.0
  source: arkmq-org/arkmq-org-broker-operator main.go, entrypoint/entrypoint

- name: percona-pxc-operator
  images: [percona-xtradb-cluster-operator]
  binaries: [percona-xtradb-cluster-operator]
  parser: flag
  versions: ">=1.20.0"
  timers:
    leaseDuration: {env: PXCO_LEADER_ELECTION_LEASE_DURATION}
    renewDeadline: {env: PXCO_LEADER_ELECTION_RENEW_DEADLINE}
    retryPeriod: {env: PXCO_LEADER_ELECTION_RETRY_PERIOD}
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [08db1feb.percona.com]
  outage: [{requestTimeout: halfRenewDeadline, onLoss: exits, release: never, standby: readsRecord}]
  read: 1.20.0
  source: percona/percona-xtradb-cluster-operator cmd/manager/main.go

- name: percona-pxc-operator-fixed
  program: percona-pxc-operator
  images: [percona-xtradb-cluster-operator]
  binaries: [percona-xtradb-cluster-operator]
  versions: "<1.20.0"
  requireVersion: true
  notConfigurable: its timers are fixed at 15s/10s/2s before version 1.20.0; upgrade it to have them set
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [08db1feb.percona.com]
  read: 1.20.0
  source: percona/percona-xtradb-cluster-operator cmd/manager/main.go

# Before 2.9.0 its timers are fixed.
- name: percona-postgresql-operator
  images: [percona-postgresql-operator]
  binaries: [postgres-operator]
  versions: ">=2.9.0"
  timers:
    leaseDuration: {env: PGO_CONTROLLER_LEASE_DURATION}
    renewDeadline: {env: PGO_CONTROLLER_RENEW_DEADLINE}
    retryPeriod: {env: PGO_CONTROLLER_RETRY_PERIOD}
  holders: ["{host}_{uuid}"]
  defaults: [60s/40s/10s]
  leaseNames: [08db3feb.percona.com]
  outage:
    - {versions: ">=2.9.0", requestTimeout: halfRenewDeadline}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 3.0.0
  source: percona/percona-postgresql-operator cmd/postgres-operator/main.go, percona/runtime/runtime.go

# A database of CloudNativePG, whose primary holds a Lease from 1.30.0. An init container copies the program into
# PostgreSQL's image, so the tag is PostgreSQL's. The Lease has the name of the Cluster.
- name: cloudnative-pg-instance
  images: [cloudnative-pg/postgresql, cloudnative-pg/postgis]
  command: [/controller/manager, instance, run]
  binaries: [manager]
  subcommand: instance run
  parser: cobra
  notConfigurable: >-
    its primary keeps running through an outage of the API server, so it needs no longer timers; they are in
    .spec.primaryLease of its Cluster, and a longer lease delays a failover
  harm:
    - maxLease: 15s
      effect: a replica is promoted only once the lost primary's lease has run out, and until then the database takes no writes
  database: true
  outage: [{requestTimeout: none, onLoss: continues, release: never, standby: countsOwnLease}]
  read: 1.30.0
  source: cloudnative-pg/cloudnative-pg internal/cmd/manager/instance/run/lease/runnable.go
