- name: cluster-api-core
  images: [cluster-api-controller]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.4.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [controller-leader-election-capi]
  outage:
    - {versions: "<1.5.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 1.14.2
  ran: 1.14.2
  source: kubernetes-sigs/cluster-api core/main.go

- name: cluster-api-kubeadm-bootstrap
  images: [kubeadm-bootstrap-controller]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.4.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [kubeadm-bootstrap-manager-leader-election-capi]
  outage:
    - {versions: "<1.5.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 1.14.2
  ran: 1.14.2
  source: kubernetes-sigs/cluster-api bootstrap/kubeadm/main.go

- name: cluster-api-kubeadm-control-plane
  images: [kubeadm-control-plane-controller]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.4.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [60s/40s/5s]
  leaseNames: [kubeadm-control-plane-manager-leader-election-capi]
  outage:
    - {versions: "<1.5.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 1.14.2
  ran: 1.14.2
  source: kubernetes-sigs/cluster-api controlplane/kubeadm/main.go

- name: cluster-api-provider-aws
  images: [cluster-api-aws-controller]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=2.5.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [controller-leader-elect-capa]
  outage: [{release: never, standby: readsRecord}]
  read: 2.11.1
  source: kubernetes-sigs/cluster-api-provider-aws main.go

- name: cluster-api-provider-azure
  images: [cluster-api-azure-controller]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.5.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [controller-leader-election-capz]
  outage:
    - {versions: "<1.11.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.26.0
  source: kubernetes-sigs/cluster-api-provider-azure main.go

- name: cluster-api-provider-gcp
  images: [cluster-api-gcp-controller]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.4.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [controller-leader-election-capg]
  outage:
    - {versions: "<1.5.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.12.0
  source: kubernetes-sigs/cluster-api-provider-gcp main.go

- name: cluster-api-provider-openstack
  images: [capi-openstack-controller]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=0.4.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [controller-leader-election-capo]
  outage:
    - {versions: ">=0.11.4", requestTimeout: halfRenewDeadline}
    - {versions: ">=0.11.0", release: onCancel}
    - {versions: "<0.8.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 0.14.7
  source: kubernetes-sigs/cluster-api-provider-openstack main.go

- name: cluster-api-provider-vsphere
  images: [cluster-api-vsphere-controller]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=1.8.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [capv-controller-manager-runtime]
  outage: [{release: never, standby: readsRecord}]
  read: 1.16.1
  source: kubernetes-sigs/cluster-api-provider-vsphere main.go
