# The head of ../catalog.yaml explains the fields.

# Tetragon
- entry: tetragon-operator
  image: quay.io/cilium/tetragon-operator:v1.7.0
  line: "/usr/bin/tetragon-operator | serve --config-dir=/etc/tetragon/operator.conf.d/"
  gets: --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
- image: quay.io/cilium/tetragon-operator:v1.3.0
  line: "/usr/bin/tetragon-operator | serve --config-dir=/etc/tetragon/operator.conf.d/"
  skip: UnsupportedVersion
- image: quay.io/cilium/tetragon-operator@DIGEST
  line: "/usr/bin/tetragon-operator | serve"
  skip: UnknownVersion
# The root command only registers the CRDs, and exits on the flags.
- image: quay.io/cilium/tetragon-operator:v1.7.0
  line: "/usr/bin/tetragon-operator | --config-dir=/etc/tetragon/operator.conf.d/"
  skip: Unrecognized

# VictoriaMetrics has two of the flags of leader-elect, and exits on the third.
- entry: victoriametrics-operator
  image: docker.io/victoriametrics/operator:v0.74.1
  line: "| --leader-elect --health-probe-bind-address=:8081"
  gets: &victoriametrics --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s
- entry: victoriametrics-operator
  image: quay.io/victoriametrics/operator:v0.59.0-fips
  line: "| --leader-elect"
  gets: *victoriametrics
- image: victoriametrics/operator:v0.58.1
  line: "| --leader-elect"
  skip: UnsupportedVersion
# The config reloader has the same image and binary, and none of the flags.
- image: victoriametrics/operator:config-reloader-v0.74.1
  line: "| --reload-url=http://localhost:8429/-/reload"
  skip: UnknownVersion
- image: victoriametrics/operator@DIGEST
  line: "| --reload-url=http://localhost:8429/-/reload"
  skip: UnknownVersion

# Datadog has one of the flags of leader-election, and exits on the other two.
- entry: datadog-operator
  image: gcr.io/datadoghq/operator:1.29.0
  line: "/manager | --enable-leader-election --pprof"
  gets: &datadog --leader-election-lease-duration=137s
- entry: datadog-operator
  image: registry.connect.redhat.com/datadog/operator:1.29.0
  line: "/manager | --enable-leader-election"
  gets: *datadog
- image: gcr.io/datadoghq/operator:0.6.0
  line: "/manager | --enable-leader-election"
  skip: UnsupportedVersion
- image: gcr.io/datadoghq/operator:1.29.0
  line: "/yaml-mapper |"
  skip: Unrecognized

# Dynatrace's variables have the names of Argo Workflows', and take seconds where those take durations.
- entry: dynatrace-operator
  image: public.ecr.aws/dynatrace/dynatrace-operator:v1.10.2
  line: "| operator"
  gets: LEADER_ELECTION_LEASE_DURATION=137 LEADER_ELECTION_RENEW_DEADLINE=107 LEADER_ELECTION_RETRY_PERIOD=26
- image: docker.io/dynatrace/dynatrace-operator:v0.10.4
  line: "| operator"
  skip: UnsupportedVersion
- image: public.ecr.aws/dynatrace/dynatrace-operator:v1.10.2
  line: "| webhook-server --certs-dir=/tmp/k8s-webhook-server/serving-certs/"
  skip: Unrecognized
- image: public.ecr.aws/dynatrace/dynatrace-operator:v1.10.2
  line: "| crd-storage-migration --retry"
  skip: Unrecognized

- entry: kuberhealthy
  image: docker.io/kuberhealthy/kuberhealthy:v3.0.4
  line: "|"
  gets: KH_LEADER_ELECTION_LEASE_DURATION=137s KH_LEADER_ELECTION_RENEW_DEADLINE=107s KH_LEADER_ELECTION_RETRY_PERIOD=26s
- image: docker.io/kuberhealthy/kuberhealthy:v2.7.1
  line: "/app/kuberhealthy |"
  skip: UnsupportedVersion

# The lease has a flag, but with the renew deadline fixed a longer one only slows a takeover.
- entry: kubearchive-operator
  image: quay.io/kubearchive/operator:v1.17.0
  line: "| --leader-elect"
  skip: NotConfigurable

- entry: datadog-operator
  image: registry.datadoghq.com/operator:1.29.0
  line: "| -metrics-addr=:8383"
  gets: --leader-election-lease-duration=137s
- entry: datadog-cluster-agent
  image: registry.datadoghq.com/cluster-agent:7.81.1
  gets: DD_LEADER_LEASE_DURATION=137
- image: registry.datadoghq.com/cluster-agent:7.81.1
  line: "cp -r | /etc/datadog-agent /opt"
  skip: Unrecognized
