- name: cluster-api-operator
  images: [cluster-api-operator]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.1.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [controller-leader-election-capi-operator]
  outage:
    - {versions: "<0.5.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 0.28.0
  source: kubernetes-sigs/cluster-api-operator cmd/main.go

- name: cluster-api-provider-metal3
  images: [cluster-api-provider-metal3]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.5.1"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [controller-leader-election-capm3]
  outage:
    - {versions: "<1.5.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.13.2
  source: metal3-io/cluster-api-provider-metal3 main.go

- name: cluster-api-rke2-bootstrap
  images: [cluster-api-provider-rke2-bootstrap]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.1.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [rke2-bootstrap-manager-leader-election-capi]
  outage:
    - {versions: "<0.2.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 0.25.0
  source: rancher/cluster-api-provider-rke2 bootstrap/main.go

- name: cluster-api-rke2-control-plane
  images: [cluster-api-provider-rke2-controlplane]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.1.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [rke2-controlplane-manager-leader-election-capi]
  outage:
    - {versions: "<0.2.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 0.25.0
  source: rancher/cluster-api-provider-rke2 controlplane/main.go

- name: cluster-api-addon-provider-helm
  images: [cluster-api-helm-controller]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.2.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [controller-leader-election-caaph]
  outage: [{release: never, standby: readsRecord}]
  read: 0.6.4
  source: kubernetes-sigs/cluster-api-addon-provider-helm main.go

# Its flags outrank its variables, such as LEASE_DURATION_SECONDS. Tags such as capm3-v1.1.2 are older than the flags.
- name: baremetal-operator
  images: [metal3-io/baremetal-operator]
  binaries: [baremetal-operator]
  entrypoint: true
  parser: flag
  versions: ">=0.8.0"
  timers:
    leaseDuration: {flag: --lease-duration-seconds, unit: seconds}
    renewDeadline: {flag: --renew-deadline-seconds, unit: seconds}
    retryPeriod: {flag: --retry-period-seconds, unit: seconds}
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [baremetal-operator]
  outage:
    - {versions: ">=0.9.0", requestTimeout: halfRenewDeadline}
    - {release: onCancel, standby: readsRecord}
  read: 0.13.2
  source: metal3-io/baremetal-operator main.go

- name: gardener-machine-controller-manager
  images: [gardener/machine-controller-manager]
  binaries: [machine-controller-manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.3.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [machine-controller-manager]
  outage:
    - {versions: "<0.50.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 0.62.1
  source: gardener/machine-controller-manager cmd/machine-controller-manager/app/controllermanager.go, pkg/util/client/leaderelectionconfig/config.go

# A provider runs in the Pod of machine-controller-manager, and holds an election of its own.
- name: gardener-machine-controller
  images:
    - machine-controller-manager-provider-aws
    - machine-controller-manager-provider-azure
    - machine-controller-manager-provider-gcp
    - machine-controller-manager-provider-openstack
  binaries: [machine-controller]
  entrypoint: true
  parser: pflag
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [machine-controller]
  outage:
    - {versions: "<0.19.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 0.28.0
  source: gardener/machine-controller-manager pkg/util/provider/app/app.go; gardener/machine-controller-manager-provider-aws cmd/machine-controller/main.go
