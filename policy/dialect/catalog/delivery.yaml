# Flux's names are common ones (k3s has a helm-controller), so the path must say fluxcd.
- name: flux-source-controller
  images: [fluxcd/source-controller, fluxcd-source-controller]
  binaries: [source-controller]
  entrypoint: true
  parser: pflag
  versions: ">=0.10.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [35s/30s/5s]
  leaseNames: ["source-controller-leader-election*"]
  outage:
    - {versions: ">=1.5.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.0.0", standby: countsOwnLease}
    - {onLoss: exits, release: onCancel, standby: readsRecord}
  read: 1.9.1
  source: fluxcd/source-controller main.go; fluxcd/pkg runtime/leaderelection/leaderelection.go

- name: flux-kustomize-controller
  images: [fluxcd/kustomize-controller, fluxcd-kustomize-controller]
  binaries: [kustomize-controller]
  entrypoint: true
  parser: pflag
  versions: ">=0.10.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [35s/30s/5s]
  leaseNames: ["kustomize-controller-leader-election*"]
  outage:
    - {versions: ">=1.5.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.0.0", standby: countsOwnLease}
    - {onLoss: exits, release: onCancel, standby: readsRecord}
  read: 1.9.6
  ran: 1.9.6
  source: fluxcd/kustomize-controller main.go; fluxcd/pkg runtime/leaderelection/leaderelection.go

- name: flux-helm-controller
  images: [fluxcd/helm-controller, fluxcd-helm-controller]
  binaries: [helm-controller]
  entrypoint: true
  parser: pflag
  versions: ">=0.9.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [35s/30s/5s]
  leaseNames: ["helm-controller-leader-election*"]
  outage:
    - {versions: ">=1.2.0", requestTimeout: halfRenewDeadline}
    - {versions: "<0.34.0", standby: countsOwnLease}
    - {onLoss: exits, release: onCancel, standby: readsRecord}
  read: 1.6.3
  source: fluxcd/helm-controller main.go; fluxcd/pkg runtime/leaderelection/leaderelection.go

- name: flux-notification-controller
  images: [fluxcd/notification-controller, fluxcd-notification-controller]
  binaries: [notification-controller]
  entrypoint: true
  parser: pflag
  versions: ">=0.11.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [35s/30s/5s]
  leaseNames: ["notification-controller-leader-election*"]
  outage:
    - {versions: ">=1.5.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.0.0", standby: countsOwnLease}
    - {onLoss: exits, release: onCancel, standby: readsRecord}
  read: 1.9.3
  source: fluxcd/notification-controller main.go; fluxcd/pkg runtime/leaderelection/leaderelection.go

- name: flux-image-reflector-controller
  images: [fluxcd/image-reflector-controller, fluxcd-image-reflector-controller]
  binaries: [image-reflector-controller]
  entrypoint: true
  parser: pflag
  versions: ">=0.8.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [35s/30s/5s]
  leaseNames: ["image-reflector-controller-leader-election*"]
  outage:
    - {versions: ">=0.34.0", requestTimeout: halfRenewDeadline}
    - {versions: "<0.28.0", standby: countsOwnLease}
    - {release: onCancel, standby: readsRecord}
  read: 1.2.0
  source: fluxcd/image-reflector-controller main.go; fluxcd/pkg runtime/leaderelection/leaderelection.go

- name: flux-image-automation-controller
  images: [fluxcd/image-automation-controller, fluxcd-image-automation-controller]
  binaries: [image-automation-controller]
  entrypoint: true
  parser: pflag
  versions: ">=0.8.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [35s/30s/5s]
  leaseNames: ["image-automation-controller-leader-election*"]
  outage:
    - {versions: ">=0.40.0", requestTimeout: halfRenewDeadline}
    - {versions: "<0.34.0", standby: countsOwnLease}
    - {release: onCancel, standby: readsRecord}
  read: 1.2.1
  source: fluxcd/image-automation-controller main.go; fluxcd/pkg runtime/leaderelection/leaderelection.go

- name: argo-rollouts
  images: [argo-rollouts]
  binaries: [rollouts-controller]
  entrypoint: true
  parser: cobra
  versions: ">=1.2.0"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: ["argo-rollouts-controller-lock*"]
  outage:
    - {versions: "<1.4.0", release: onCancel}
    - {versions: "<1.7.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 1.9.1
  source: argoproj/argo-rollouts cmd/rollouts-controller/main.go

- name: argo-workflows
  images: [argoproj/workflow-controller, argo-workflow-controller]
  binaries: [workflow-controller]
  parser: cobra
  versions: ">=3.1.0"
  timers:
    leaseDuration: {env: LEADER_ELECTION_LEASE_DURATION}
    renewDeadline: {env: LEADER_ELECTION_RENEW_DEADLINE}
    retryPeriod: {env: LEADER_ELECTION_RETRY_PERIOD}
  defaults: [15s/10s/5s]
  leaseNames: [workflow-controller, "workflow-controller-*"]
  outage:
    - {versions: ">=3.4.0 <=3.4.11", probe: /healthz}
    - {versions: "<3.3.0", release: onCancel}
    - {versions: "<3.6.0", standby: countsOwnLease}
    - {release: never, standby: readsRecord}
  read: 4.1.2
  source: argoproj/argo-workflows cmd/workflow-controller/main.go
