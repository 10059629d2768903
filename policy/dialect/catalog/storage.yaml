# Storage drivers and their helpers.
- name: csi-external-health-monitor-controller
  images: [csi-external-health-monitor-controller]
  binaries: [csi-external-health-monitor-controller]
  entrypoint: true
  parser: flag
  versions: ">=0.4.0"
  speaks: leader-election
  leasePrefix: external-health-monitor-leader-
  defaults: [15s/10s/5s]
  outage:
    - {versions: "<0.9.0", standby: countsOwnLease}
    - {release: never, releaseGate: ReleaseLeaderElectionOnExit, standby: readsRecord}
  read: 0.18.0
  source: kubernetes-csi/external-health-monitor cmd/csi-external-health-monitor-controller/main.go

# With --operation-mode=WEBHOOK_SERVER it holds no election, and accepts the flags all the same.
- name: vsphere-syncer
  images: [csi-vsphere/syncer, cloud-provider-vsphere/csi/release/syncer]
  binaries: [vsphere-syncer, syncer]
  entrypoint: true
  parser: flag
  versions: ">=2.7.1"
  speaks: leader-election
  defaults: [15s/10s/5s]
  leaseNames: [vsphere-syncer]
  outage:
    - {versions: ">=3.3.1", release: onCancel}
    - {versions: "<3.3.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 3.7.3
  source: kubernetes-sigs/vsphere-csi-driver cmd/syncer/main.go

- name: csi-addons-controller
  images: [csiaddons/k8s-controller]
  binaries: [csi-addons-manager]
  entrypoint: true
  parser: flag
  versions: ">=0.9.0"
  speaks: leader-election
  harm: &fencing
    - maxLease: 15s
      effect: only the leader fences a lost node and promotes a replicated volume, so after a crash both wait until the lease has run out
  defaults: [15s/10s/5s]
  leaseNames: [e8cd140a.openshift.io]
  outage: [{release: never, standby: readsRecord}]
  read: 0.14.0
  source: csi-addons/kubernetes-csi-addons cmd/manager/main.go

# Beside a node plugin it holds no election, and accepts the flags all the same.
- name: csi-addons-sidecar
  images: [csiaddons/k8s-sidecar]
  binaries: [csi-addons-sidecar]
  entrypoint: true
  parser: flag
  versions: ">=0.8.0"
  speaks: leader-election
  harm: *fencing
  defaults: [15s/10s/5s]
  leaseNames: ["*-csi-addons"]
  outage: [{release: never, standby: readsRecord}]
  read: 0.14.0
  source: csi-addons/kubernetes-csi-addons sidecar/main.go

# The ENTRYPOINT is /hypertopolvm, which also runs topolvm-node, topolvm-scheduler and lvmd.
- name: topolvm-controller
  images: [topolvm, topolvm-with-sidecar]
  binaries: [topolvm-controller]
  parser: cobra
  versions: ">=0.20.0"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: [topolvm]
  outage:
    - {versions: "<0.22.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 0.41.0
  source: topolvm/topolvm cmd/topolvm-controller/app/root.go, cmd/topolvm-controller/app/run.go

# TopoLVM builds the CSI sidecars into its own image, so these versions are TopoLVM's.
- name: topolvm-csi-provisioner
  program: csi-provisioner
  images: [topolvm-with-sidecar]
  binaries: [csi-provisioner]
  parser: pflag
  versions: ">=0.20.0"
  speaks: leader-election
  defaults: [15s/10s/5s]
  leaseNames: ["{driver}"]
  holders: ["{number}-{number}-{lease}"]
  fixedLeaseNames: true
  outage:
    - {versions: "<0.22.0", standby: countsOwnLease}
    - {release: never, releaseGate: ReleaseLeaderElectionOnExit, standby: readsRecord}
  read: 0.41.0
  source: topolvm/topolvm Dockerfile, versions.mk; kubernetes-csi/external-provisioner cmd/csi-provisioner/csi-provisioner.go

- name: topolvm-csi-resizer
  program: csi-resizer
  images: [topolvm-with-sidecar]
  binaries: [csi-resizer]
  parser: flag
  versions: ">=0.20.0"
  speaks: leader-election
  leasePrefix: external-resizer-
  defaults: [15s/10s/5s]
  fixedLeaseNames: true
  outage:
    - {versions: "<0.22.0", standby: countsOwnLease}
    - {release: never, releaseGate: ReleaseLeaderElectionOnExit, standby: readsRecord}
  read: 0.41.0
  source: topolvm/topolvm Dockerfile, versions.mk; kubernetes-csi/external-resizer cmd/csi-resizer/main.go

- name: topolvm-csi-snapshotter
  program: csi-snapshotter
  images: [topolvm-with-sidecar]
  binaries: [csi-snapshotter]
  parser: flag
  versions: ">=0.20.0"
  speaks: leader-election
  leasePrefix: external-snapshotter-leader-
  defaults: [15s/10s/5s]
  fixedLeaseNames: true
  outage:
    - {versions: "<0.22.0", standby: countsOwnLease}
    - {release: never, releaseGate: ReleaseLeaderElectionOnExit, standby: readsRecord}
  read: 0.41.0
  source: topolvm/topolvm Dockerfile, versions.mk; kubernetes-csi/external-snapshotter cmd/csi-snapshotter/main.go

- name: juicefs-csi-driver
  images: [juicefs-csi-driver]
  notConfigurable: >-
    only its lease has a flag, and its renew deadline is fixed at 10s, so a longer lease survives no longer an outage;
    if your build can set the deadline, describe it in dialects.yaml
  defaults: [15s/10s/2s]
  leaseNames: [csi-controller.juicefs.com]
  read: 0.32.4
  source: juicedata/juicefs-csi-driver cmd/main.go, cmd/app/controller_manager.go, pkg/driver/provisioner.go

- name: ebs-volume-modifier
  images: [volume-modifier-for-k8s]
  notConfigurable: >-
    since 0.1.3 it never uses its leader-election flags, and follows the Lease of the csi-resizer in its Pod; set the
    timers of that container
  read: 0.9.5
  source: awslabs/volume-modifier-for-k8s cmd/main.go

# One Pod runs this binary in several containers, which differ only in --type. The entry names no Lease, since it cannot
# tell which of them holds it.
- name: ceph-csi
  images: [cephcsi]
  notConfigurable: >-
    with --type=controller its timers are fixed at 15s/10s/2s, with no setting, and its other types hold no leader
    election; set the timers of the CSI sidecars in its Pod
  fixed: true
  defaults: [15s/10s/2s]
  read: 3.12.2
  source: ceph/ceph-csi cmd/cephcsi.go, internal/controller/controller.go
