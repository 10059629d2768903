# The control plane. The ENTRYPOINT of these images is /go-runner, which needs the program among its args.
- name: kube-controller-manager
  images: [kube-controller-manager, kube-controller-manager-amd64, kube-controller-manager-arm64]
  binaries: [kube-controller-manager]
  parser: cobra
  speaks: leader-elect
  timers:
    nodeStartupGracePeriod: {flag: --node-startup-grace-period}
  leasePrefix: kube-controller-manager
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  outage:
    - {versions: ">=1.23.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.27.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, releaseGate: ControllerManagerReleaseLeaderElectionLockOnExit, standby: readsRecord}
  read: 1.35.0
  source: kubernetes/component-base config/options/leaderelectionconfig.go; its --help

- name: kube-scheduler
  images: [kube-scheduler, kube-scheduler-amd64, kube-scheduler-arm64]
  binaries: [kube-scheduler]
  parser: cobra
  # Earlier releases can ignore the flags without a word. Builds numbered 0.x, like Kubernetes' libraries, follow 1.x.
  versions: ">=1.23.0 || >=0.23.0 <1.0.0"
  speaks: leader-elect
  leasePrefix: kube-scheduler
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  outage:
    - {versions: ">=1.23.0 || >=0.23.0 <1.0.0", requestTimeout: halfRenewDeadline}
    - {versions: "<0.27.0 || >=1.0.0 <1.27.0", standby: countsOwnLease}
    - {onLoss: exits, release: onCancel, standby: readsRecord}
  read: 1.35.0
  ran: 1.34.3
  source: kubernetes/kubernetes cmd/kube-scheduler/app/options/options.go, pull request 105915; its --help

# These time the API servers' own election, which decides who coordinates the other Leases.
- name: kube-apiserver
  images: [kube-apiserver, kube-apiserver-amd64, kube-apiserver-arm64]
  binaries: [kube-apiserver]
  parser: cobra
  versions: ">=1.34.0"
  speaks: coordinated-leadership
  leasePrefix: leader-election-controller
  defaults: [15s/10s/2s]
  outage: [{release: onCancel, standby: readsRecord}]
  read: 1.35.0
  source: kubernetes/kubernetes pull request 132433; its --help

# Cloud controller managers get their flags from kubernetes/controller-manager options/generic.go.
- name: aws-cloud-controller-manager
  images: [provider-aws/cloud-controller-manager]
  binaries: [aws-cloud-controller-manager]
  entrypoint: true
  parser: cobra
  speaks: leader-elect
  leasePrefix: cloud-controller-manager
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  outage:
    - {versions: ">=1.23.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.27.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 1.36.1
  source: kubernetes/cloud-provider-aws cmd/aws-cloud-controller-manager/main.go

- name: azure-cloud-controller-manager
  images: [azure-cloud-controller-manager]
  binaries: [cloud-controller-manager]
  entrypoint: true
  parser: cobra
  speaks: leader-elect
  leasePrefix: cloud-controller-manager
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  outage:
    - {versions: ">=1.23.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.27.1", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 1.36.5
  source: kubernetes-sigs/cloud-provider-azure cmd/cloud-controller-manager/app/options/options.go

# The ENTRYPOINT of some releases is /go-runner.
- name: gcp-cloud-controller-manager
  images: [cloud-provider-gcp/cloud-controller-manager]
  binaries: [cloud-controller-manager]
  parser: cobra
  speaks: leader-elect
  leasePrefix: cloud-controller-manager
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  outage:
    - {versions: ">=1.23.0", requestTimeout: halfRenewDeadline}
    - {versions: "<27.0.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 36.3.8
  source: kubernetes/cloud-provider-gcp cmd/cloud-controller-manager/main.go

- name: openstack-cloud-controller-manager
  images: [openstack-cloud-controller-manager]
  binaries: [openstack-cloud-controller-manager]
  parser: cobra
  speaks: leader-elect
  leasePrefix: cloud-controller-manager
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  outage:
    - {versions: ">=1.23.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.27.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 1.36.0
  source: kubernetes/cloud-provider-openstack cmd/openstack-cloud-controller-manager/main.go
