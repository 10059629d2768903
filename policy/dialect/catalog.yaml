# The programs that leasetune recognizes. docs/dialects.md explains the fields.
# A wrong entry crashes someone's controller: each names its source, and has a case in catalog_test.go.

# Kubernetes. The ENTRYPOINT of these images is /go-runner, which needs the program among its args.
- name: kube-controller-manager
  images: [kube-controller-manager, kube-controller-manager-amd64, kube-controller-manager-arm64]
  binaries: [kube-controller-manager]
  parser: cobra
  speaks: leader-elect
  timers:
    nodeStartupGracePeriod: {flag: --node-startup-grace-period}
  source: kubernetes/component-base config/options/leaderelectionconfig.go; its --help

- name: kube-scheduler
  images: [kube-scheduler, kube-scheduler-amd64, kube-scheduler-arm64]
  binaries: [kube-scheduler]
  parser: cobra
  # Earlier releases can ignore the flags without a word. Builds numbered 0.x, like Kubernetes' libraries, follow 1.x.
  versions: ">=1.23.0 || >=0.23.0 <1.0.0"
  speaks: leader-elect
  source: kubernetes/kubernetes cmd/kube-scheduler/app/options/options.go, pull request 105915; its --help

# The CSI sidecars. Their help speaks of seconds, but they take Go durations.
- name: csi-provisioner
  images: [csi-provisioner, kubernetes-csi/external-provisioner]
  binaries: [csi-provisioner]
  entrypoint: true
  parser: pflag
  versions: ">=3.0.0"
  speaks: leader-election
  source: kubernetes-csi/external-provisioner cmd/csi-provisioner/csi-provisioner.go

- name: csi-attacher
  images: [csi-attacher, kubernetes-csi/external-attacher]
  binaries: [csi-attacher]
  entrypoint: true
  parser: flag
  versions: ">=3.3.0"
  speaks: leader-election
  source: kubernetes-csi/external-attacher cmd/csi-attacher/main.go

- name: csi-resizer
  images: [csi-resizer, kubernetes-csi/external-resizer]
  binaries: [csi-resizer]
  entrypoint: true
  parser: flag
  versions: ">=1.3.0"
  speaks: leader-election
  source: kubernetes-csi/external-resizer cmd/csi-resizer/main.go

- name: csi-snapshotter
  images: [csi-snapshotter]
  binaries: [csi-snapshotter]
  entrypoint: true
  parser: flag
  versions: ">=4.2.0"
  speaks: leader-election
  source: kubernetes-csi/external-snapshotter cmd/csi-snapshotter/main.go

- name: snapshot-controller
  images: [sig-storage/snapshot-controller, external-snapshotter/snapshot-controller]
  binaries: [snapshot-controller]
  entrypoint: true
  parser: flag
  versions: ">=4.2.0"
  speaks: leader-election
  source: kubernetes-csi/external-snapshotter cmd/snapshot-controller/main.go

# Unrelated programs are also called snapshot-controller, so under any other path only its version tells it from them.
- name: snapshot-controller-mirror
  images: [snapshot-controller]
  binaries: [snapshot-controller]
  entrypoint: true
  parser: flag
  versions: ">=4.2.0"
  requireVersion: true
  speaks: leader-election
  source: kubernetes-csi/external-snapshotter cmd/snapshot-controller/main.go
