# The CSI sidecars. Their help speaks of seconds, but they take Go durations.
- name: csi-provisioner
  images: [csi-provisioner, kubernetes-csi/external-provisioner, mirrored-sig-storage-csi-provisioner]
  binaries: [csi-provisioner]
  entrypoint: true
  parser: pflag
  versions: ">=3.0.0"
  speaks: leader-election
  defaults: [15s/10s/5s]
  leaseNames: ["{driver}"]
  holders: ["{number}-{number}-{lease}"]
  fixedLeaseNames: true
  outage:
    - {versions: "<3.5.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, releaseGate: ReleaseLeaderElectionOnExit, standby: readsRecord}
  read: 6.3.0
  ran: 6.3.0
  source: kubernetes-csi/external-provisioner cmd/csi-provisioner/csi-provisioner.go

- name: csi-attacher
  images: [csi-attacher, kubernetes-csi/external-attacher, mirrored-sig-storage-csi-attacher]
  binaries: [csi-attacher]
  entrypoint: true
  parser: flag
  versions: ">=3.3.0"
  speaks: leader-election
  leasePrefix: external-attacher-leader-
  defaults: [15s/10s/5s]
  fixedLeaseNames: true
  outage:
    - {versions: "<4.3.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, releaseGate: ReleaseLeaderElectionOnExit, standby: readsRecord}
  read: 4.12.0
  ran: 4.12.0
  source: kubernetes-csi/external-attacher cmd/csi-attacher/main.go

- name: csi-resizer
  images: [csi-resizer, kubernetes-csi/external-resizer, mirrored-sig-storage-csi-resizer]
  binaries: [csi-resizer]
  entrypoint: true
  parser: flag
  versions: ">=1.3.0"
  speaks: leader-election
  leasePrefix: external-resizer-
  defaults: [15s/10s/5s]
  fixedLeaseNames: true
  outage:
    - {versions: "<1.8.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, releaseGate: ReleaseLeaderElectionOnExit, standby: readsRecord}
  read: 2.2.1
  ran: 2.2.0
  source: kubernetes-csi/external-resizer cmd/csi-resizer/main.go

- name: csi-snapshotter
  images: [csi-snapshotter, mirrored-sig-storage-csi-snapshotter]
  binaries: [csi-snapshotter]
  entrypoint: true
  parser: flag
  versions: ">=4.2.0"
  speaks: leader-election
  leasePrefix: external-snapshotter-leader-
  defaults: [15s/10s/5s]
  fixedLeaseNames: true
  outage:
    - {versions: "<6.3.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, releaseGate: ReleaseLeaderElectionOnExit, standby: readsRecord}
  read: 8.6.0
  ran: 8.6.0
  source: kubernetes-csi/external-snapshotter cmd/csi-snapshotter/main.go

- name: snapshot-controller
  images: [sig-storage/snapshot-controller, external-snapshotter/snapshot-controller]
  binaries: [snapshot-controller]
  entrypoint: true
  parser: flag
  versions: ">=4.2.0"
  speaks: leader-election
  defaults: [15s/10s/5s]
  leaseNames: [snapshot-controller-leader]
  outage:
    - {versions: "<6.3.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, releaseGate: ReleaseLeaderElectionOnExit, standby: readsRecord}
  read: 8.6.0
  ran: 8.6.0
  source: kubernetes-csi/external-snapshotter cmd/snapshot-controller/main.go

# Unrelated programs are also called snapshot-controller, so under any other path only its version tells it from them.
- name: snapshot-controller-mirror
  program: snapshot-controller
  images: [snapshot-controller]
  binaries: [snapshot-controller]
  entrypoint: true
  parser: flag
  versions: ">=4.2.0"
  requireVersion: true
  speaks: leader-election
  defaults: [15s/10s/5s]
  leaseNames: [snapshot-controller-leader]
  outage:
    - {versions: "<6.3.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, releaseGate: ReleaseLeaderElectionOnExit, standby: readsRecord}
  read: 8.6.0
  source: kubernetes-csi/external-snapshotter cmd/snapshot-controller/main.go
