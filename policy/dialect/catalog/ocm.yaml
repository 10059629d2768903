# Open Cluster Management. Its images also run webhook servers, which do not take the flags.
- name: ocm-klusterlet-agent
  images: [open-cluster-management/registration-operator]
  binaries: [registration-operator]
  subcommand: agent
  parser: cobra
  versions: ">=0.12.0"
  speaks: leader-election
  defaults: [137s/107s/26s]
  leaseNames: [klusterlet-agent-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.3.1
  source: open-cluster-management-io/ocm pkg/cmd/spoke/operator.go, pkg/common/options/options.go

- name: ocm-klusterlet-operator
  images: [open-cluster-management/registration-operator]
  binaries: [registration-operator]
  subcommand: klusterlet
  parser: cobra
  versions: ">=0.12.0"
  speaks: leader-election
  defaults: [137s/107s/26s]
  leaseNames: [klusterlet-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.3.1
  source: open-cluster-management-io/ocm pkg/cmd/spoke/operator.go, pkg/common/options/options.go

- name: ocm-cluster-manager-operator
  images: [open-cluster-management/registration-operator]
  binaries: [registration-operator]
  subcommand: hub
  parser: cobra
  versions: ">=0.12.0"
  speaks: leader-election
  defaults: [137s/107s/26s]
  leaseNames: [clustermanager-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.3.1
  source: open-cluster-management-io/ocm pkg/cmd/hub/operator.go, pkg/common/options/options.go

- name: ocm-registration-agent
  images: [open-cluster-management/registration]
  binaries: [registration]
  subcommand: agent
  parser: cobra
  versions: ">=0.12.0"
  speaks: leader-election
  defaults: [137s/107s/26s]
  leaseNames: [registration-agent-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.3.1
  source: open-cluster-management-io/ocm pkg/cmd/spoke/registration.go, pkg/common/options/options.go

- name: ocm-registration-controller
  images: [open-cluster-management/registration]
  binaries: [registration]
  subcommand: controller
  parser: cobra
  versions: ">=0.11.0"
  speaks: leader-election
  defaults: [137s/107s/26s]
  leaseNames: [registration-controller-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.3.1
  source: open-cluster-management-io/ocm pkg/cmd/hub/registration.go, pkg/common/options/options.go

- name: ocm-work-agent
  images: [open-cluster-management/work]
  binaries: [work]
  subcommand: agent
  parser: cobra
  versions: ">=0.12.0"
  speaks: leader-election
  defaults: [137s/107s/26s]
  leaseNames: [work-agent-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.3.1
  source: open-cluster-management-io/ocm pkg/cmd/spoke/work.go, pkg/common/options/options.go

- name: ocm-work-manager
  images: [open-cluster-management/work]
  binaries: [work]
  subcommand: manager
  parser: cobra
  versions: ">=0.14.0"
  speaks: leader-election
  defaults: [137s/107s/26s]
  leaseNames: [work-manager-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.3.1
  source: open-cluster-management-io/ocm pkg/cmd/hub/work.go, pkg/common/options/options.go

- name: ocm-placement
  images: [open-cluster-management/placement]
  binaries: [placement]
  subcommand: controller
  parser: cobra
  versions: ">=0.12.0"
  speaks: leader-election
  defaults: [137s/107s/26s]
  leaseNames: [placement-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.3.1
  source: open-cluster-management-io/ocm pkg/cmd/hub/placement.go, pkg/common/options/options.go

- name: ocm-addon-manager
  images: [open-cluster-management/addon-manager]
  binaries: [addon]
  subcommand: manager
  parser: cobra
  versions: ">=0.12.0"
  speaks: leader-election
  defaults: [137s/107s/26s]
  leaseNames: [manager-lock]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.3.1
  source: open-cluster-management-io/ocm pkg/cmd/hub/addon.go, pkg/common/options/options.go
