# Programs with their timers in their code.
- name: karpenter
  images: [karpenter/controller]
  notConfigurable: >-
    Karpenter has no setting upstream for its leader-election timers; for its registration TTL, install
    deploy/components/karpenter, which needs no annotation here
  registration: {timeout: 15m, versions: ">=1.0.0 <1.15.0"}
  defaults: [15s/10s/2s]
  leaseNames: [karpenter-leader-election]
  source: kubernetes-sigs/karpenter pkg/operator/options/options.go, pkg/controllers/nodeclaim/lifecycle/liveness.go

- name: aws-load-balancer-controller
  images: [aws-load-balancer-controller]
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [aws-load-balancer-controller-leader]
  source: kubernetes-sigs/aws-load-balancer-controller pkg/config/runtime_config.go

- name: crossplane
  images: [crossplane/crossplane]
  notConfigurable: >-
    its timers are fixed at 60s/50s/2s (15s/10s/2s for rbac), with no setting; if your build has one, describe it in
    dialects.yaml
  defaults: [60s/50s/2s, 15s/10s/2s]
  source: crossplane/crossplane cmd/crossplane/core/core.go, cmd/crossplane/rbac/rbac.go

- name: eck-operator
  images: [eck-operator, eck-operator-ubi, eck-operator-fips, eck-operator-ubi-fips]
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [elastic-operator-leader]
  source: elastic/cloud-on-k8s cmd/manager/main.go

- name: istiod
  images: [istio/pilot, registry.istio.io/release/pilot]
  fixed: true
  defaults: [30s/15s/7.5s]
  leaseNames: ["istio-gateway-*", istio-status-leader]
  source: istio/istio pilot/pkg/leaderelection/leaderelection.go

- name: longhorn-manager
  images: [longhorn-manager]
  notConfigurable: >-
    the timers of its elections are fixed, with no setting; if your build has one, describe it in dialects.yaml
  source: longhorn/longhorn-manager app/daemon.go, upgrade/upgrade.go

- name: opentelemetry-operator
  images: [opentelemetry-operator]
  fixed: true
  defaults: [137s/107s/26s]
  leaseNames: [9f7554c3.opentelemetry.io]
  source: open-telemetry/opentelemetry-operator internal/operator/setup.go
