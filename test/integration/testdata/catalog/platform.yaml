- entry: capsule
  image: ghcr.io/projectcapsule/capsule:v0.14.0
  line: "| --webhook-port=9443 --enable-leader-election=true"
  gets: &election --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
- image: ghcr.io/projectcapsule/capsule:v0.13.9
  line: "| --webhook-port=9443"
  skip: UnsupportedVersion
- image: ghcr.io/projectcapsule/capsule@DIGEST
  line: "| --webhook-port=9443"
  skip: UnknownVersion

# The flags are on its development branch, and in no release.
- entry: tigera-operator-fixed
  image: quay.io/tigera/operator:v1.43.0
  line: "operator |"
  skip: NotConfigurable

- entry: kube-ovn-controller
  image: docker.io/kubeovn/kube-ovn:v1.15.23
  line: "| /kube-ovn/start-controller.sh --default-cidr=10.16.0.0/16"
  gets: &elect --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s
- image: docker.io/kubeovn/kube-ovn:v1.15.22
  line: "| /kube-ovn/start-controller.sh"
  skip: UnsupportedVersion
# A higher version lacks the flags that 1.15.23 has.
- image: docker.io/kubeovn/kube-ovn:v1.16.0
  line: "| /kube-ovn/start-controller.sh"
  skip: UnsupportedVersion
- image: docker.io/kubeovn/kube-ovn:v1.16.2
  line: "| /kube-ovn/start-controller.sh"
  skip: UnsupportedVersion
- image: docker.io/kubeovn/kube-ovn@DIGEST
  line: "| /kube-ovn/start-controller.sh"
  skip: UnknownVersion
# Every other component is in the same image.
- entry: kube-ovn-others
  image: docker.io/kubeovn/kube-ovn:v1.15.24
  line: "/kube-ovn/start-ic-controller.sh |"
  skip: NotConfigurable
- entry: kube-ovn-others
  image: docker.io/kubeovn/kube-ovn:v1.16.6
  line: "bash /kube-ovn/start-cniserver.sh |"
  skip: NotConfigurable
- entry: kube-ovn-others
  image: docker.io/kubeovn/kube-ovn:v1.16.2
  line: "sh -c cleanup |"
  skip: NotConfigurable
- entry: kube-ovn-controller
  image: docker.io/kubeovn/kube-ovn:v1.16.6
  line: "| /kube-ovn/start-controller.sh"
  gets: *elect

# The program has flags, which its script does not pass on.
- entry: ovnkube-cluster-manager
  image: ghcr.io/ovn-kubernetes/ovn-kubernetes/ovn-kube-ubuntu:master
  line: "/root/ovnkube.sh ovn-cluster-manager |"
  skip: NotConfigurable
- image: ghcr.io/ovn-kubernetes/ovn-kubernetes/ovn-kube-ubuntu:master
  line: "/root/ovnkube.sh run-ovn-northd |"
  skip: ShellCommand

- entry: flux-operator
  image: ghcr.io/controlplaneio-fluxcd/flux-operator:v0.58.1
  gets: *election
- image: ghcr.io/controlplaneio-fluxcd/flux-operator:v0.38.1
  skip: UnsupportedVersion
- image: ghcr.io/controlplaneio-fluxcd/flux-operator@DIGEST
  skip: UnknownVersion
# This is another project of the same name.
- image: ghcr.io/flux-framework/flux-operator:latest
  line: "| --leader-elect"
  skip: Unrecognized

- entry: tofu-controller
  image: ghcr.io/flux-iac/tofu-controller:v0.16.5
  line: "| --log-level=info --enable-leader-election"
  gets: *election
- entry: tofu-controller
  image: ghcr.io/weaveworks/tf-controller:v0.15.1
  line: "/sbin/tini -- tf-controller | --log-level=info --enable-leader-election"
  gets: *election
- image: ghcr.io/weaveworks/tf-controller:v0.8.0
  line: "| --enable-leader-election"
  skip: UnsupportedVersion

# It has two of the generic dialect's flags, and would exit on the third.
- entry: awx-operator
  image: quay.io/ansible/awx-operator:2.19.1
  line: "| --leader-elect --leader-election-id=awx-operator"
  gets: &ansible --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s
- image: quay.io/ansible/awx-operator:2.6.0
  line: "| --leader-elect --leader-election-id=awx-operator"
  skip: UnsupportedVersion

- entry: chaos-mesh
  image: ghcr.io/chaos-mesh/chaos-mesh:v2.8.3
  line: "/usr/local/bin/chaos-controller-manager |"
  gets: LEADER_ELECT_LEASE_DURATION=137s LEADER_ELECT_RENEW_DEADLINE=107s LEADER_ELECT_RETRY_PERIOD=26s
- image: ghcr.io/chaos-mesh/chaos-mesh:v2.0.7
  line: "/usr/local/bin/chaos-controller-manager |"
  skip: UnsupportedVersion
- image: ghcr.io/chaos-mesh/chaos-daemon:v2.8.3
  line: "/usr/local/bin/chaos-daemon |"
  skip: Unrecognized

- entry: argo-events-eventsource
  image: quay.io/argoproj/argo-events:v1.9.11
  line: "| eventsource-service"
  gets: &argo-events LEADER_ELECTION_LEASE_DURATION=137s LEADER_ELECTION_RENEW_DEADLINE=107s LEADER_ELECTION_RETRY_PERIOD=26s
- entry: argo-events-sensor
  image: quay.io/argoproj/argo-events:v1.9.11
  line: "| sensor-service"
  gets: *argo-events
- image: quay.io/argoproj/argo-events:v1.9.10
  line: "| eventsource-service"
  skip: UnsupportedVersion
- image: quay.io/argoproj/argo-events:v1.9.10
  line: "| sensor-service"
  skip: UnsupportedVersion
- entry: argo-events-sensor
  image: quay.io/argoproj/argo-events:latest
  line: "| sensor-service"
  gets: *argo-events

# The flags belong to the root command, and this one would exit on them.
- entry: external-secrets-cert-controller
  image: ghcr.io/external-secrets/external-secrets:v2.9.0
  line: "| certcontroller --crd-requeue-interval=5m --enable-leader-election=true"
  skip: NotConfigurable
- entry: external-secrets
  image: ghcr.io/external-secrets/external-secrets:v2.9.0
  line: "| --concurrent=1"
  gets: *election
- image: ghcr.io/external-secrets/external-secrets:v2.9.0
  line: "| webhook"
  skip: Unrecognized

- entry: tigera-operator
  image: quay.io/tigera/operator:v1.44.0
  line: "operator |"
  gets: --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
- entry: kong-operator
  image: kong/kong-operator:2.2.3
  gets: --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
