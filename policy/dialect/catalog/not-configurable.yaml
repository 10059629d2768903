# Programs with their timers in a file or a ConfigMap.
- name: kueue
  images: [kueue]
  notConfigurable: its timers are in its --config file; set them there, under leaderElection
  defaults: [15s/10s/2s]
  leaseNames: [c1f6bfd2.kueue.x-k8s.io]
  source: kubernetes-sigs/kueue cmd/kueue/main.go, pkg/config/config.go

- name: gardener-controller-manager
  images: [gardener/controller-manager]
  notConfigurable: its timers are in its --config file; set them there, under leaderElection
  defaults: [15s/10s/2s]
  leaseNames: [gardener-controller-manager-leader-election]
  source: gardener/gardener cmd/gardener-controller-manager/app/options.go

- name: envoy-gateway
  images: [envoyproxy/gateway]
  notConfigurable: its timers are in its --config-path file; set them there, under provider.kubernetes.leaderElection
  defaults: [15s/10s/2s]
  leaseNames: [5b9825d2.gateway.envoyproxy.io]
  source: envoyproxy/gateway api/v1alpha1/envoygateway_types.go

- name: knative
  images: [knative.dev/serving/cmd/controller, knative.dev/eventing/cmd/controller]
  notConfigurable: >-
    its timers are in the ConfigMap config-leader-election; set lease-duration, renew-deadline and retry-period there
  defaults: [60s/40s/10s]
  source: knative/pkg leaderelection/config.go

- name: tekton-pipelines
  images: [tektoncd/pipeline/cmd/controller, controller-10a3e32792f33651396d02b6855a6e36]
  notConfigurable: >-
    its timers are in the ConfigMap config-leader-election-controller; set lease-duration, renew-deadline and
    retry-period there
  defaults: [60s/40s/10s]
  leaseNames: ["tekton-pipelines-controller.*"]
  source: tektoncd/pipeline config/config-leader-election-controller.yaml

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
  notConfigurable: >-
    its timers are fixed at 15s/10s/2s, with no setting; if your build has one, describe it in dialects.yaml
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
  notConfigurable: >-
    its timers are fixed at 15s/10s/2s, with no setting; if your build has one, describe it in dialects.yaml
  defaults: [15s/10s/2s]
  leaseNames: [elastic-operator-leader]
  source: elastic/cloud-on-k8s cmd/manager/main.go

- name: istiod
  images: [istio/pilot, registry.istio.io/release/pilot]
  notConfigurable: >-
    its timers are fixed at 30s/15s/7.5s, with no setting; if your build has one, describe it in dialects.yaml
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
  notConfigurable: >-
    its timers are fixed at 137s/107s/26s, with no setting; if your build has one, describe it in dialects.yaml
  defaults: [137s/107s/26s]
  leaseNames: [9f7554c3.opentelemetry.io]
  source: open-telemetry/opentelemetry-operator internal/operator/setup.go

# Programs with no election.
- name: gatekeeper
  images: [openpolicyagent/gatekeeper]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  source: open-policy-agent/gatekeeper main.go

- name: metallb
  images: [metallb/controller, metallb/speaker]
  notConfigurable: it holds no Lease; there is nothing to set, so opt it out
  source: metallb/metallb internal/k8s/k8s.go

- name: prometheus-operator
  images: [prometheus-operator]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  source: prometheus-operator/prometheus-operator cmd/operator/main.go

- name: vpa-admission-controller
  images: [vpa-admission-controller]
  notConfigurable: it holds no leader election, and its Lease is a heartbeat; there is nothing to set, so opt it out
  otherLeases: [vpa-admission-controller]
  source: kubernetes/autoscaler vertical-pod-autoscaler/pkg/utils/status/status_object.go
