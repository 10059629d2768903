# From 0.6.0 the flags are deprecated, and still override its config file.
- name: lws
  images: [lws/lws]
  binaries: [manager]
  entrypoint: true
  parser: flag
  versions: ">=0.4.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [b8b2488c.x-k8s.io]
  outage: [{release: never, standby: readsRecord}]
  read: 0.10.0
  source: kubernetes-sigs/lws cmd/main.go

- name: kro
  images: [kro/kro]
  binaries: [controller]
  parser: flag
  versions: ">=0.9.0"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: [controller.kro.run]
  outage: [{release: never, standby: readsRecord}]
  read: 0.9.3
  source: kubernetes-sigs/kro cmd/controller/main.go, Makefile

# Its ENTRYPOINT is a script that runs manager when the first argument is a flag. The parser differs by version.
- name: kubevela
  images: [vela-core]
  binaries: [manager]
  entrypoint: true
  versions: ">=1.1.1"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: ["kubevela*"]
  locks: [{kind: configmapsleases, versions: ">=1.1.1 <1.10.0"}]
  outage:
    - {versions: "<1.10.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.10.9
  source: kubevela/kubevela cmd/core/app/options/options.go, cmd/core/app/server.go, entrypoint.sh

- name: kruise-manager
  images: [kruise-manager]
  binaries: [manager]
  entrypoint: true
  parser: pflag
  versions: ">=1.4.0"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: [kruise-manager]
  outage:
    - {versions: "<1.7.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.9.0
  source: openkruise/kruise main.go

- name: volcano-agent-scheduler
  images: [vc-agent-scheduler]
  binaries: [vc-agent-scheduler]
  entrypoint: true
  parser: pflag
  versions: ">=1.14.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [agent-scheduler]
  outage: [{release: never, standby: readsRecord}]
  read: 1.15.1
  source: volcano-sh/volcano cmd/agent-scheduler/main.go, cmd/agent-scheduler/app/server.go

# It has kube-scheduler's options. Before 1.3.0 they are those of Kubernetes 1.22, which that entry leaves out too.
- name: koord-scheduler
  images: [koord-scheduler]
  binaries: [koord-scheduler]
  entrypoint: true
  parser: cobra
  versions: ">=1.3.0"
  speaks: leader-elect
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [koord-scheduler]
  outage:
    - {versions: ">=1.3.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.5.0", standby: countsOwnLease}
    - {release: onCancel, standby: readsRecord}
  read: 1.8.0
  source: koordinator-sh/koordinator cmd/koord-scheduler/app/options/options.go, cmd/koord-scheduler/app/server.go

- name: koord-descheduler
  images: [koord-descheduler]
  binaries: [koord-descheduler]
  entrypoint: true
  parser: cobra
  versions: ">=0.6.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [koord-descheduler]
  outage:
    - {versions: ">=0.6.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.5.0", standby: countsOwnLease}
    - {release: onCancel, standby: readsRecord}
  read: 1.8.0
  source: koordinator-sh/koordinator cmd/koord-descheduler/app/options/options.go

- name: virt-controller
  images: [virt-controller]
  binaries: [virt-controller]
  entrypoint: true
  parser: pflag
  versions: ">=0.30.0"
  speaks: leader-elect
  defaults: [15s/10s/2s]
  leaseNames: [virt-controller]
  locks: [{kind: endpointsleases, versions: ">=1.0.0 <1.3.0"}]
  outage:
    - {versions: "<1.3.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, standby: readsRecord, probe: /healthz}
  read: 1.9.0
  source: kubevirt/kubevirt pkg/virt-controller/leaderelectionconfig/config.go, pkg/virt-controller/watch/application.go

- name: reloader
  images: [stakater/reloader]
  binaries: [manager]
  entrypoint: true
  parser: cobra
  versions: ">=1.4.22"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: [stakater-reloader-lock]
  outage: [{requestTimeout: none, onLoss: idles, release: onCancel, standby: readsRecord}]
  read: 1.4.25
  source: stakater/Reloader internal/pkg/util/util.go, internal/pkg/cmd/reloader.go, internal/pkg/leadership/leadership.go

- name: reloader-fixed
  program: reloader
  images: [stakater/reloader]
  versions: "<1.4.22"
  requireVersion: true
  notConfigurable: its timers are fixed at 15s/10s/2s before version 1.4.22; upgrade it to have them set
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [stakater-reloader-lock]
  outage: [{onLoss: idles}]
  read: 1.4.25
  source: stakater/Reloader internal/pkg/leadership/leadership.go
