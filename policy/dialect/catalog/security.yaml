- name: cert-manager-controller
  images: [cert-manager-controller, bitnami/cert-manager, bitnamilegacy/cert-manager]
  binaries: [controller, cert-manager]
  entrypoint: true
  parser: cobra
  speaks: leader-election
  defaults: [60s/40s/15s]
  leaseNames: [cert-manager-controller]
  holders: ["{host}-external-cert-manager-controller"]
  outage:
    - {versions: ">=1.5.0", release: onCancel}
    - {versions: "<1.12.0", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, standby: readsRecord}
  read: 1.21.1
  ran: 1.21.1
  source: cert-manager/cert-manager cmd/controller/app/options/options.go

- name: cert-manager-cainjector
  images: [cert-manager-cainjector, bitnami/cainjector, bitnamilegacy/cainjector]
  binaries: [cainjector]
  entrypoint: true
  parser: cobra
  versions: ">=1.2.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [60s/40s/15s, 15s/10s/2s]
  leaseNames: ["cert-manager-cainjector-leader-election*"]
  outage:
    - {versions: ">=1.19.0", requestTimeout: halfRenewDeadline}
    - {versions: ">=1.5.0", release: onCancel}
    - {versions: "<1.12.0", standby: countsOwnLease}
    - {onLoss: exits, release: never, standby: readsRecord}
  read: 1.21.1
  ran: 1.21.1
  source: cert-manager/cert-manager cmd/cainjector/app/options/options.go

- name: trust-manager
  images: [trust-manager]
  binaries: [trust-manager]
  entrypoint: true
  parser: cobra
  versions: ">=0.12.0"
  timers:
    leaseDuration: {flag: --leader-election-lease-duration}
    renewDeadline: {flag: --leader-election-renew-deadline}
    retryPeriod: {fixed: 2s}
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [trust-manager-leader-election]
  outage:
    - {versions: ">=0.15.0", requestTimeout: halfRenewDeadline}
    - {release: onCancel, standby: readsRecord}
  read: 0.24.0
  source: cert-manager/trust-manager cmd/trust-manager/app/options/options.go

- name: external-secrets
  images: [external-secrets/external-secrets]
  binaries: [external-secrets]
  otherCommands: [webhook, certcontroller]
  entrypoint: true
  parser: cobra
  versions: ">=2.8.0"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: [external-secrets-controller]
  outage: [{release: never, standby: readsRecord}]
  read: 2.9.0
  source: external-secrets/external-secrets cmd/controller/root.go

- name: kyverno-admission-controller
  images: [kyverno/kyverno]
  binaries: [kyverno]
  entrypoint: true
  parser: flag
  versions: ">=1.9.0"
  timers: &kyverno
    leaseDuration: {from: retryPeriod, times: 6}
    renewDeadline: {from: retryPeriod, times: 5}
    retryPeriod: {flag: --leaderElectionRetryPeriod}
  # The leader writes a heartbeat every 10s. With a lease of 48s, a standby takes over before that is 100s old.
  harm:
    - maxLease: 48s
      versions: "<1.19.0"
      effect: >-
        a new leader that takes over more than 100s after the last heartbeat empties the webhook rules, and enforces
        no policy for about 10s
  defaults: [12s/10s/2s]
  leaseNames: [kyverno]
  otherLeases: [kyvernopre, kyvernopre-lock]
  outage:
    - {versions: "<=1.12.3", onLoss: idles}
    - {versions: "<1.10.0", release: onCancel, standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: never, standby: readsRecord}
  read: 1.19.1
  ran: 1.19.1
  source: kyverno/kyverno cmd/internal/flag.go, pkg/leaderelection/leaderelection.go, pkg/controllers/webhook/controller.go

- name: kyverno-background-controller
  images: [kyverno/background-controller]
  binaries: [background-controller]
  entrypoint: true
  parser: flag
  versions: ">=1.10.0"
  timers: *kyverno
  defaults: [12s/10s/2s]
  leaseNames: [kyverno-background-controller]
  outage:
    - {versions: "<=1.12.3", onLoss: idles}
    - {requestTimeout: none, onLoss: exits, release: never, standby: readsRecord}
  read: 1.19.1
  ran: 1.19.1
  source: kyverno/kyverno cmd/internal/flag.go, pkg/leaderelection/leaderelection.go

- name: kyverno-cleanup-controller
  images: [kyverno/cleanup-controller]
  binaries: [cleanup-controller]
  entrypoint: true
  parser: flag
  versions: ">=1.9.0"
  timers: *kyverno
  defaults: [12s/10s/2s]
  leaseNames: [kyverno-cleanup-controller]
  outage:
    - {versions: "<1.10.0", onLoss: rejoins, release: onCancel, standby: countsOwnLease}
    - {versions: ">=1.12.0 <=1.12.3", onLoss: idles}
    - {requestTimeout: none, onLoss: exits, release: never, standby: readsRecord}
  read: 1.19.1
  ran: 1.19.1
  source: kyverno/kyverno cmd/internal/flag.go, pkg/leaderelection/leaderelection.go

- name: kyverno-reports-controller
  images: [kyverno/reports-controller]
  binaries: [reports-controller]
  entrypoint: true
  parser: flag
  versions: ">=1.10.0"
  timers: *kyverno
  defaults: [12s/10s/2s]
  leaseNames: [kyverno-reports-controller]
  outage:
    - {versions: ">=1.12.0 <=1.12.3", onLoss: idles}
    - {requestTimeout: none, onLoss: exits, release: never, standby: readsRecord}
  read: 1.19.1
  ran: 1.19.1
  source: kyverno/kyverno cmd/internal/flag.go, pkg/leaderelection/leaderelection.go
