# Controllers of cloud providers. Those that parse with cobra get their flags from kubernetes/controller-manager
# options/generic.go.
- name: vsphere-cloud-controller-manager
  images: [cloud-provider-vsphere, cloud-provider-vsphere/cpi/release/manager]
  binaries: [vsphere-cloud-controller-manager]
  entrypoint: true
  parser: cobra
  versions: ">=1.20.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["cloud-controller-manager*"]
  outage:
    - {versions: "<1.27.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.36.0
  source: kubernetes/cloud-provider-vsphere cmd/vsphere-cloud-controller-manager/main.go

- name: hcloud-cloud-controller-manager
  images: [hcloud-cloud-controller-manager]
  binaries: [hcloud-cloud-controller-manager]
  entrypoint: true
  parser: cobra
  versions: ">=1.13.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["cloud-controller-manager*"]
  outage:
    - {versions: "<1.16.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.35.0
  source: hetznercloud/hcloud-cloud-controller-manager main.go

# Before 0.1.68 the image has a CMD and no ENTRYPOINT.
- name: digitalocean-cloud-controller-manager
  images: [digitalocean-cloud-controller-manager]
  binaries: [digitalocean-cloud-controller-manager]
  parser: cobra
  versions: ">=0.1.14"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["cloud-controller-manager*"]
  outage:
    - {versions: "<0.1.43", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 0.1.68
  source: digitalocean/digitalocean-cloud-controller-manager cloud-controller-manager/cmd/digitalocean-cloud-controller-manager/main.go

# The image also has Oracle's CSI drivers and its volume provisioner.
- name: oci-cloud-controller-manager
  images: [cloud-provider-oci]
  binaries: [oci-cloud-controller-manager]
  parser: cobra
  versions: ">=0.13.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["cloud-controller-manager*"]
  outage:
    - {versions: "<1.27.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.35.0
  source: oracle/oci-cloud-controller-manager cmd/oci-cloud-controller-manager/main.go

- name: linode-cloud-controller-manager
  images: [linode-cloud-controller-manager]
  binaries: [linode-cloud-controller-manager, linode-cloud-controller-manager-linux, linode-cloud-controller-manager-linux-amd64]
  entrypoint: true
  parser: cobra
  versions: ">=0.3.16"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["cloud-controller-manager*"]
  outage:
    - {versions: "<0.4.3", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 0.9.8
  source: linode/linode-cloud-controller-manager main.go

- name: kube-vip-cloud-provider
  images: [kube-vip-cloud-provider]
  binaries: [kube-vip-cloud-provider]
  parser: cobra
  versions: ">=0.0.4"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [kube-vip-cloud-controller, "cloud-controller-manager*"]
  outage:
    - {versions: "<0.0.10", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 0.0.12
  source: kube-vip/kube-vip-cloud-provider main.go

- name: alibaba-cloud-controller-manager
  images: [acs/cloud-controller-manager-amd64, acs/cloud-controller-manager]
  binaries: [cloud-controller-manager]
  entrypoint: true
  parser: pflag
  versions: ">=2.1.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [ccm]
  outage:
    - {versions: "<2.8.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 2.14.0
  source: kubernetes/cloud-provider-alibaba-cloud pkg/config/runtime_config.go, cmd/manager/main.go

- name: ingress-gce
  images: [ingress-gce-glbc, ingress-gce-glbc-amd64]
  binaries: [glbc]
  entrypoint: true
  parser: pflag
  versions: ">=1.2.2"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [ingress-gce-lock, ingress-gce-neg-lock, l4-lb-controller-gce-lock, ingress-gce-multi-project-lock]
  outage:
    - {versions: ">=1.37.1", release: onCancel}
    - {versions: "<1.19.4 || >=1.20.0 <1.20.7 || >=1.21.0 <1.23.6 || >=1.24.0 <1.25.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.41.1
  source: kubernetes/ingress-gce pkg/flags/flags.go, cmd/glbc/main.go

- name: talos-cloud-controller-manager
  images: [talos-cloud-controller-manager]
  binaries: [talos-cloud-controller-manager]
  entrypoint: true
  parser: cobra
  versions: ">=1.3.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["cloud-controller-manager*"]
  outage:
    - {versions: ">=1.3.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.4.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 1.12.0
  source: siderolabs/talos-cloud-controller-manager cmd/talos-cloud-controller-manager/main.go

- name: proxmox-cloud-controller-manager
  images: [proxmox-cloud-controller-manager]
  binaries: [proxmox-cloud-controller-manager]
  entrypoint: true
  parser: cobra
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["cloud-controller-manager*"]
  outage: [{requestTimeout: halfRenewDeadline, onLoss: exits, release: never, standby: readsRecord}]
  read: 0.13.1
  source: sergelogvinov/proxmox-cloud-controller-manager cmd/proxmox-cloud-controller-manager/main.go

# Its tag is a version of k3s, and need not be the cluster's.
- name: rke2-cloud-controller-manager
  images: [rke2-cloud-provider]
  binaries: [cloud-controller-manager, rke2-cloud-provider]
  parser: cobra
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [rke2-cloud-controller-manager]
  outage:
    - {versions: ">=1.26.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.27.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 1.36.2
  source: rancher/image-build-rke2-cloud-provider main.go; k3s-io/k3s pkg/daemons/control/server.go
