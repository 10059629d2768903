- entry: karmada-controller-manager
  image: docker.io/karmada/karmada-controller-manager:v1.3.0
  line: "/bin/karmada-controller-manager --cluster-status-update-frequency=10s |"
  gets: &elect --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s
- image: docker.io/karmada/karmada-controller-manager:v1.2.0
  line: "/bin/karmada-controller-manager --cluster-status-update-frequency=10s |"
  skip: UnsupportedVersion
- entry: karmada-agent
  image: docker.io/karmada/karmada-agent:v1.3.0
  line: "/bin/karmada-agent --cluster-name=member1 |"
  gets: *elect
- image: docker.io/karmada/karmada-agent:v1.2.0
  line: "/bin/karmada-agent --cluster-name=member1 |"
  skip: UnsupportedVersion
- entry: karmada-scheduler
  image: docker.io/karmada/karmada-scheduler:v1.8.0
  line: "/bin/karmada-scheduler --enable-scheduler-estimator=true |"
  gets: *elect
- image: docker.io/karmada/karmada-scheduler:v1.7.0
  line: "/bin/karmada-scheduler --enable-scheduler-estimator=true |"
  skip: UnsupportedVersion
- entry: karmada-descheduler
  image: docker.io/karmada/karmada-descheduler:v1.12.0
  line: "/bin/karmada-descheduler --kubeconfig=/etc/karmada/config/karmada.config |"
  gets: *elect
- image: docker.io/karmada/karmada-descheduler:v1.11.0
  line: "/bin/karmada-descheduler --kubeconfig=/etc/karmada/config/karmada.config |"
  skip: UnsupportedVersion
- entry: karmada-operator
  image: docker.io/karmada/karmada-operator:v1.5.0
  line: "/bin/karmada-operator --leader-elect-resource-namespace=karmada-system |"
  gets: *elect
- image: docker.io/karmada/karmada-operator:v1.18.2
  line: "/bin/karmada-operator version |"
  skip: Unrecognized
# Karmada's images have no ENTRYPOINT.
- image: docker.io/karmada/karmada-scheduler:v1.18.2
  skip: NoCommand
# The estimator's name starts with the scheduler's.
- image: docker.io/karmada/karmada-scheduler-estimator:v1.18.2
  line: "/bin/karmada-scheduler-estimator --cluster-name=member1 |"
  skip: Unrecognized
- entry: azure-service-operator-fixed
  image: mcr.microsoft.com/k8s/azureserviceoperator:v2.21.1
  line: "| --enable-leader-election"
  skip: NotConfigurable
- entry: fleet-controller
  image: rancher/fleet:v0.16.1
  line: "fleetcontroller |"
  gets: &cattle CATTLE_ELECTION_LEASE_DURATION=137s CATTLE_ELECTION_RENEW_DEADLINE=107s CATTLE_ELECTION_RETRY_PERIOD=26s
# The shard's name is no subcommand.
- entry: fleet-controller
  image: rancher/fleet:v0.16.1
  line: "fleetcontroller | --shard-id east --debug --debug-level 1"
  gets: *cattle
- image: rancher/fleet:v0.9.0
  line: "fleetcontroller |"
  skip: UnsupportedVersion
- entry: fleet-gitjob
  image: rancher/fleet:v0.16.1
  line: "fleetcontroller | gitjob --gitjob-image rancher/fleet:v0.16.1"
  gets: *cattle
- entry: fleet-gitjob
  image: rancher/fleet:v0.10.0
  line: "| fleetcontroller gitjob --gitjob-image rancher/fleet:v0.10.0"
  gets: *cattle
- entry: fleet-helmops
  image: rancher/fleet:v0.16.1
  line: "fleetcontroller | helmops"
  gets: *cattle
- image: rancher/fleet:v0.11.0
  line: "fleetcontroller | helmops"
  skip: UnsupportedVersion
- entry: fleet-cleanup
  image: rancher/fleet:v0.16.1
  line: "fleetcontroller | cleanup"
  gets: *cattle
- entry: fleet-agentmanagement
  image: rancher/fleet:v0.16.1
  line: "fleetcontroller | agentmanagement --disable-bootstrap"
  gets: *cattle
# The chart's Jobs run the client, which has a cleanup too.
- image: rancher/fleet:v0.10.0
  line: "fleet | cleanup"
  skip: Unrecognized
- image: rancher/fleet:v0.16.1
  line: "| fleet cleanup gitjob"
  skip: Unrecognized
- entry: fleet-agent
  image: rancher/fleet-agent:v0.12.0
  line: "fleetagent |"
  gets: *cattle
- image: rancher/fleet-agent:v0.11.0
  line: "fleetagent |"
  skip: UnsupportedVersion
# A variable cannot crash a version that ignores it.
- entry: fleet-agent
  image: rancher/fleet-agent:dev
  line: "fleetagent |"
  gets: *cattle
- entry: system-upgrade-controller
  image: rancher/system-upgrade-controller:v0.15.0
  gets: *cattle
- image: rancher/system-upgrade-controller:v0.14.0
  skip: UnsupportedVersion
- entry: submariner-gateway
  image: quay.io/submariner/submariner-gateway:0.18.1
  line: "submariner.sh |"
  gets: LEADERSHIP_LEASEDURATION=137 LEADERSHIP_RENEWDEADLINE=107 LEADERSHIP_RETRYPERIOD=26
- image: quay.io/submariner/submariner-route-agent:0.18.1
  line: "submariner-route-agent.sh |"
  skip: ShellCommand
- entry: kuma-cp
  image: docker.io/kumahq/kuma-cp:2.14.3
  line: "| run --log-level=info"
  gets: KUMA_RUNTIME_KUBERNETES_LEADER_ELECTION_LEASE_DURATION=137s KUMA_RUNTIME_KUBERNETES_LEADER_ELECTION_RENEW_DEADLINE=107s
- image: docker.io/kumahq/kuma-cp:2.3.0
  line: "| run --log-level=info"
  skip: UnsupportedVersion
- image: docker.io/kumahq/kuma-cp:2.14.3
  line: "| migrate up --log-level=info"
  skip: Unrecognized

- entry: azure-service-operator
  image: mcr.microsoft.com/k8s/azureserviceoperator:v2.22.0
  line: "| --enable-leader-election"
  gets: --leader-lease-duration=137s --leader-renew-deadline=107s --leader-retry-period=26s
