# The head of ../catalog.yaml explains the fields.

# Scylla
- entry: scylla-operator
  image: docker.io/scylladb/scylla-operator:1.21
  line: "| operator --loglevel=2"
  gets: &election --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
- entry: scylla-operator
  image: docker.io/scylladb/scylla-operator:1.4.0
  line: "| operator --loglevel=2"
  gets: *election
- image: docker.io/scylladb/scylla-operator:1.3.0
  line: "| operator"
  skip: UnsupportedVersion
# The webhook server is in the same image, and exits on the flags.
- entry: scylla-webhook-server
  image: docker.io/scylladb/scylla-operator:1.21
  line: "| run-webhook-server --loglevel=2 --port=5000"
  skip: NotConfigurable
- image: docker.io/scylladb/scylla-operator:1.21
  line: "| node-setup-daemon --loglevel=2"
  skip: Unrecognized
- entry: scylla-manager-controller
  image: docker.io/scylladb/scylla-operator:1.16
  line: "| manager-controller --loglevel=2"
  gets: *election
- image: docker.io/scylladb/scylla-operator:1.3.0
  line: "| manager-controller"
  skip: UnsupportedVersion

# TiDB's flags have the names of CloudNativePG's, and take durations where those take seconds.
- entry: tidb-operator
  image: pingcap/tidb-operator:v1.6.6
  line: "/usr/local/bin/tidb-controller-manager -cluster-scoped=true -auto-failover=true |"
  gets: &tidb --leader-lease-duration=137s --leader-renew-deadline=107s --leader-retry-period=26s
- entry: tidb-operator
  image: pingcap/tidb-operator:v1.1.11
  line: "/usr/local/bin/tidb-controller-manager -cluster-scoped=true |"
  gets: *tidb
- image: pingcap/tidb-operator:v1.1.10
  line: "/usr/local/bin/tidb-controller-manager |"
  skip: UnsupportedVersion
# This pre-release sorts after 1.1.11, and lacks the flags.
- image: pingcap/tidb-operator:v1.2.0-alpha.1
  line: "/usr/local/bin/tidb-controller-manager |"
  skip: UnsupportedVersion
- image: pingcap/tidb-operator:latest
  line: "/usr/local/bin/tidb-controller-manager |"
  skip: UnknownVersion
- image: pingcap/tidb-operator:v1.6.6
  line: "/usr/local/bin/tidb-discovery |"
  skip: Unrecognized
# Version 2 keeps the image and has none of the flags.
- entry: tidb-operator-v2
  image: pingcap/tidb-operator:v2.0.1
  line: "/tidb-operator | --backup-manager-image=pingcap/tidb-backup-manager:v2.0.1"
  skip: NotConfigurable
- entry: tidb-operator-v2
  image: pingcap/tidb-operator:v2.0.0-beta.0
  line: "| --leader-elect=true"
  skip: NotConfigurable
- image: pingcap/tidb-operator:latest
  line: "| --leader-elect=true"
  skip: NotConfigurable

# Spark
- entry: spark-operator
  image: ghcr.io/kubeflow/spark-operator/controller:2.5.2
  line: "| controller start --zap-log-level=info --leader-election=true"
  gets: *election
- entry: spark-operator
  image: ghcr.io/kubeflow/spark-operator/controller:2.4.0
  line: "| controller start --leader-election=true"
  gets: *election
# Before 2.4.0 the controller declares the flags and never uses them.
- image: ghcr.io/kubeflow/spark-operator/controller:2.3.0
  line: "| controller start --leader-election=true"
  skip: UnsupportedVersion
- image: docker.io/kubeflow/spark-operator:2.0.0
  line: "| controller start --leader-election=true"
  skip: UnsupportedVersion
- image: ghcr.io/kubeflow/spark-operator/controller@DIGEST
  line: "| controller start --leader-election=true"
  skip: UnknownVersion
# The webhook declares the flags and never uses them, in any version.
- entry: spark-operator-webhook-fixed
  image: ghcr.io/kubeflow/spark-operator/controller:2.5.2
  line: "| webhook start --zap-log-level=info --leader-election=true"
  skip: NotConfigurable
# Unused flags on its command line do not make it a generic dialect.
- entry: spark-operator-webhook-fixed
  image: ghcr.io/kubeflow/spark-operator/controller:2.5.2
  line: "| webhook start --leader-election-lease-duration=15s --leader-election-renew-deadline=14s --leader-election-retry-period=4s"
  skip: NotConfigurable

# RabbitMQ's operators exit on 137s.
- entry: rabbitmq-cluster-operator
  image: ghcr.io/rabbitmq/cluster-operator:2.22.3
  line: "/manager | --health-probe-bind-address=:8081"
  gets: &rabbitmq LEASE_DURATION=137 RENEW_DEADLINE=107 RETRY_PERIOD=26
- entry: rabbitmq-cluster-operator
  image: rabbitmqoperator/cluster-operator:2.19.0
  line: "/manager |"
  gets: *rabbitmq
- image: rabbitmqoperator/cluster-operator:0.8.0
  line: "/manager |"
  skip: UnsupportedVersion
- image: example.com/acme/cluster-operator:2.22.3
  line: "/manager |"
  skip: Unrecognized
- entry: rabbitmq-messaging-topology-operator
  image: ghcr.io/rabbitmq/messaging-topology-operator:1.20.1
  line: "/manager | --leader-elect --health-probe-bind-address=:8081"
  gets: *rabbitmq
- entry: rabbitmq-messaging-topology-operator
  image: docker.io/bitnami/rmq-messaging-topology-operator:1.17.4-debian-12-r0
  line: "/manager | --metrics-bind-address=:8080"
  gets: *rabbitmq
- image: rabbitmqoperator/messaging-topology-operator:1.10.0
  line: "/manager |"
  skip: UnsupportedVersion

- entry: arkmq-broker-operator
  image: quay.io/arkmq-org/activemq-artemis-operator:2.2.0
  line: "/home/activemq-artemis-operator/bin/entrypoint | --zap-log-level=info --leader-elect"
  gets: &arkmq --lease-duration=137 --renew-deadline=107 --retry-period=26
- entry: arkmq-broker-operator
  image: quay.io/artemiscloud/activemq-artemis-operator:1.0.16
  line: "/home/activemq-artemis-operator/bin/activemq-artemis-operator | --leader-elect"
  gets: *arkmq
- image: quay.io/artemiscloud/activemq-artemis-operator:1.0.15
  line: "/home/activemq-artemis-operator/bin/activemq-artemis-operator | --leader-elect"
  skip: UnsupportedVersion

- entry: percona-pxc-operator
  image: percona/percona-xtradb-cluster-operator:1.20.0
  line: "percona-xtradb-cluster-operator |"
  gets: PXCO_LEADER_ELECTION_LEASE_DURATION=137s PXCO_LEADER_ELECTION_RENEW_DEADLINE=107s PXCO_LEADER_ELECTION_RETRY_PERIOD=26s
- entry: percona-postgresql-operator
  image: docker.io/percona/percona-postgresql-operator:3.0.0
  gets: PGO_CONTROLLER_LEASE_DURATION=137s PGO_CONTROLLER_RENEW_DEADLINE=107s PGO_CONTROLLER_RETRY_PERIOD=26s
- image: docker.io/percona/percona-postgresql-operator:2.8.2
  skip: UnsupportedVersion
- entry: spark-operator-webhook
  image: ghcr.io/kubeflow/spark-operator/controller:2.6.0
  line: "| webhook start --leader-election=true"
  gets: --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
- entry: cloudnative-pg-instance
  image: ghcr.io/cloudnative-pg/postgresql:18.4-system-trixie
  line: "/controller/manager instance run --status-port-tls |"
  skip: NotConfigurable
- entry: cloudnative-pg-instance
  image: example.com/own-postgres:17
  line: "/controller/manager instance run |"
  skip: NotConfigurable
- image: example.com/own-postgres:17
  line: "/manager instance run |"
  skip: Unrecognized
