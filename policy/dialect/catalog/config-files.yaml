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
