# The names under which vendors publish other projects' programs. rebuilt.go explains the fields.

# A model read these from rancher/artifact-mirror config.yaml, rancher/rke2 scripts/build-images, and the Dockerfiles of
# rancher/image-build-*, which build upstream's source with its flags.
- vendor: rancher
  # Both segments can hold dashes, so only a list can tell where the first ends.
  flattened:
    prefix: mirrored-
    organizations:
      - banzaicloud
      - brancz
      - cilium
      - cloud-pv-vsphere
      - coreos
      - istio
      - jetstack
      - k8scsi
      - kube-logging
      - kube-vip
      - longhornio
      - openpolicyagent
      - prometheus-operator
      - sig-storage
  # The rest of a hardened name need not be upstream's: hardened-cluster-autoscaler is cluster-proportional-autoscaler.
  renamed:
    hardened-cloud-provider-vsphere: [cloud-pv-vsphere/cloud-provider-vsphere]
    hardened-csi-attacher: [sig-storage/csi-attacher]
    hardened-csi-node-driver-registrar: [sig-storage/csi-node-driver-registrar]
    hardened-csi-provisioner: [sig-storage/csi-provisioner]
    hardened-csi-resizer: [sig-storage/csi-resizer]
    hardened-csi-snapshotter: [sig-storage/csi-snapshotter]
    hardened-kubernetes: [kube-scheduler, kube-controller-manager, kube-apiserver]
    hardened-livenessprobe: [sig-storage/livenessprobe]
    hardened-snapshot-controller: [sig-storage/snapshot-controller]
    hardened-vsphere-csi-syncer: [csi-vsphere/syncer]
    mirrored-calico-operator: [tigera/operator]
    mirrored-cloud-provider-vsphere: [cloud-pv-vsphere/cloud-provider-vsphere]
    mirrored-cloud-provider-vsphere-cpi-release-manager: [cloud-provider-vsphere/cpi/release/manager]
    mirrored-cloud-provider-vsphere-csi-release-syncer: [csi-vsphere/syncer]
    mirrored-cluster-api-controller: [cluster-api/cluster-api-controller]
    mirrored-kube-rbac-proxy: [kubebuilder/kube-rbac-proxy]
    mirrored-kubernetes-external-dns: [external-dns/external-dns]
    nginx-ingress-controller: [ingress-nginx/controller]
