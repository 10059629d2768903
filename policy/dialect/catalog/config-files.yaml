# Programs with their timers in a file or a ConfigMap.
- name: kueue
  images: [kueue]
  config:
    place: the file that its --config names, which is in the ConfigMap kueue-manager-config
    keys: [leaderElection.leaseDuration, leaderElection.renewDeadline, leaderElection.retryPeriod]
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [c1f6bfd2.kueue.x-k8s.io]
  outage: [{onLoss: exits}, {versions: ">=0.11.0", requestTimeout: halfRenewDeadline}]
  read: 0.19.2
  source: kubernetes-sigs/kueue cmd/kueue/main.go, pkg/config/config.go

- name: jobset
  images: [jobset]
  config:
    place: the file that its --config names, from version 0.7.0
    keys: [leaderElection.leaseDuration, leaderElection.renewDeadline, leaderElection.retryPeriod]
  defaults: [15s/10s/2s]
  leaseNames: [6d4f6a47.jobset.x-k8s.io]
  outage: [{onLoss: exits}]
  read: 0.12.0
  ran: 0.12.0
  source: kubernetes-sigs/jobset pkg/config/config.go

- name: kubeflow-trainer
  images: [trainer-controller-manager]
  config:
    place: the file that its --config names, from version 2.1.0
    keys: [leaderElection.leaseDuration, leaderElection.renewDeadline, leaderElection.retryPeriod]
  defaults: [15s/10s/2s]
  leaseNames: [trainer.kubeflow.org]
  read: 2.3.0
  source: kubeflow/trainer pkg/config/config.go

- name: spire-controller-manager
  images: [spire-controller-manager]
  config:
    place: the file that its --config names
    keys: [leaderElection.leaseDuration, leaderElection.renewDeadline, leaderElection.retryPeriod]
  defaults: [15s/10s/2s]
  read: 0.6.6
  source: spiffe/spire-controller-manager api/v1alpha1/controllermanagerconfig_loader.go

- name: gardener-controller-manager
  images: [gardener/controller-manager]
  config:
    place: the file that its --config names
    keys: [leaderElection.leaseDuration, leaderElection.renewDeadline, leaderElection.retryPeriod]
  defaults: [15s/10s/2s]
  leaseNames: [gardener-controller-manager-leader-election]
  read: 1.149.3
  source: gardener/gardener cmd/gardener-controller-manager/app/options.go

- name: gardenlet
  images: [gardenlet]
  config:
    place: the file that its --config names, whose ConfigMap is immutable and must be generated anew
    keys: [leaderElection.leaseDuration, leaderElection.renewDeadline, leaderElection.retryPeriod]
  defaults: [15s/10s/2s]
  leaseNames: [gardenlet-leader-election]
  read: 1.149.3
  source: gardener/gardener cmd/gardenlet/app/app.go

- name: gardener-operator
  images: [gardener/operator]
  config:
    place: >-
      the file that its --config names, which is in the ConfigMap whose name starts with gardener-operator-configmap
    keys: [leaderElection.leaseDuration, leaderElection.renewDeadline, leaderElection.retryPeriod]
  defaults: [15s/10s/2s]
  leaseNames: [gardener-operator-leader-election]
  read: 1.149.3
  source: gardener/gardener cmd/gardener-operator/app/app.go

- name: envoy-gateway
  images: [envoyproxy/gateway]
  config:
    place: the file that its --config-path names, which is envoy-gateway.yaml in the ConfigMap envoy-gateway-config
    keys:
      - provider.kubernetes.leaderElection.leaseDuration
      - provider.kubernetes.leaderElection.renewDeadline
      - provider.kubernetes.leaderElection.retryPeriod
  defaults: [15s/10s/2s]
  leaseNames: [5b9825d2.gateway.envoyproxy.io]
  outage: [{versions: ">=1.9.0", onLoss: idles}, {versions: ">=1.3.0", requestTimeout: halfRenewDeadline}]
  read: 1.9.0
  source: envoyproxy/gateway api/v1alpha1/envoygateway_types.go

- name: nfd-master
  images: [node-feature-discovery]
  binaries: [nfd-master]
  # Its flag -options outranks the file.
  config:
    place: the file nfd-master.conf, which is in the ConfigMap whose name ends in master-conf
    keys: [leaderElection.leaseDuration, leaderElection.renewDeadline, leaderElection.retryPeriod]
  defaults: [15s/10s/2s]
  leaseNames: [nfd-master.nfd.kubernetes.io]
  holders: ["{node}_{uuid}"]
  read: 0.19.0
  source: kubernetes-sigs/node-feature-discovery pkg/nfd-master/nfd-master.go

- name: apisix-ingress-controller
  images: [apisix-ingress-controller]
  versions: ">=2.0.0-0"
  config:
    place: the file that its --config-path or -c names, which is /app/conf/config.yaml in the image
    keys: [leader_election.lease_duration, leader_election.renew_deadline, leader_election.retry_period]
  defaults: [30s/20s/2s]
  leaseNames: [apisix-ingress-controller-leader, apisix-ingress-gateway-leader]
  read: 2.2.0
  source: apache/apisix-ingress-controller internal/controller/config/types.go, internal/manager/run.go

- name: apisix-ingress-controller-1
  program: apisix-ingress-controller
  images: [apisix-ingress-controller]
  versions: "<2.0.0-0"
  requireVersion: true
  fixed: true
  defaults: [15s/5s/2s]
  leaseNames: [ingress-apisix-leader]
  read: 1.8.4
  source: apache/apisix-ingress-controller pkg/providers/controller.go

- name: vcluster
  images: [vcluster-pro, vcluster-oss]
  config:
    place: its chart's values (vcluster.yaml), which fill the Secret vc-config-RELEASE, from version 0.20.0
    keys:
      - controlPlane.statefulSet.highAvailability.leaseDuration
      - controlPlane.statefulSet.highAvailability.renewDeadline
      - controlPlane.statefulSet.highAvailability.retryPeriod
    unit: seconds
  defaults: [60s/40s/15s]
  leaseNames: ["vcluster-*-controller"]
  holders: ["{host}-external-vcluster-controller"]
  read: 0.36.1
  source: loft-sh/vcluster pkg/leaderelection/leaderelection.go, chart/values.yaml

- name: flink-kubernetes-operator
  images: [flink-kubernetes-operator]
  binaries: [docker-entrypoint.sh]
  subcommand: operator
  config:
    place: flink-conf.yaml or config.yaml, whichever it mounts from the ConfigMap flink-operator-config
    keys:
      - kubernetes.operator.leader-election.lease-duration
      - kubernetes.operator.leader-election.renew-deadline
      - kubernetes.operator.leader-election.retry-period
    flat: true
  elector: fabric8
  defaults: [15s/10s/2s]
  read: 1.15.0
  source: apache/flink-kubernetes-operator KubernetesOperatorConfigOptions.java, FlinkOperatorConfiguration.java

- name: knative
  images: [knative.dev/serving/cmd/controller, knative.dev/eventing/cmd/controller]
  config:
    place: the ConfigMap config-leader-election of its namespace, which it reads only at its start
    keys: [data.lease-duration, data.renew-deadline, data.retry-period]
    configMap: config-leader-election
    configMapEnv: CONFIG_LEADERELECTION_NAME
  defaults: [60s/40s/10s]
  read: 1.23.0
  source: knative/pkg leaderelection/config.go

- name: knative-webhook
  images: [knative.dev/serving/cmd/webhook, knative.dev/eventing/cmd/webhook]
  config:
    place: the ConfigMap config-leader-election of its namespace, which it reads only at its start
    keys: [data.lease-duration, data.renew-deadline, data.retry-period]
    configMap: config-leader-election
    configMapEnv: CONFIG_LEADERELECTION_NAME
  defaults: [60s/40s/10s]
  read: 1.23.0
  source: knative/pkg leaderelection/config.go

- name: knative-autoscaler
  images: [knative.dev/serving/cmd/autoscaler]
  config:
    place: the ConfigMap config-leader-election of its namespace, which it reads only at its start
    keys: [data.lease-duration, data.renew-deadline, data.retry-period]
    configMap: config-leader-election
    configMapEnv: CONFIG_LEADERELECTION_NAME
  defaults: [60s/40s/10s]
  leaseNames: ["autoscaler-bucket-*"]
  read: 1.23.0
  source: knative/serving cmd/autoscaler/main.go; knative/pkg leaderelection/config.go

- name: tekton-pipelines
  images: [tektoncd/pipeline/cmd/controller, controller-10a3e32792f33651396d02b6855a6e36]
  config:
    place: >-
      the ConfigMap config-leader-election-controller (config-leader-election before 0.53.0), which it reads only at its
      start
    keys: [data.lease-duration, data.renew-deadline, data.retry-period]
    configMap: config-leader-election
    configMapEnv: CONFIG_LEADERELECTION_NAME
  defaults: [60s/40s/10s]
  leaseNames: ["tekton-pipelines-controller.*"]
  read: 1.15.0
  source: tektoncd/pipeline config/config-leader-election-controller.yaml

- name: tekton-pipelines-webhook
  images: [tektoncd/pipeline/cmd/webhook, webhook-d4749e605405422fd87700164e31b2d1]
  config:
    place: >-
      the ConfigMap config-leader-election-webhook (config-leader-election before 0.53.0), which it reads only at its
      start
    keys: [data.lease-duration, data.renew-deadline, data.retry-period]
    configMap: config-leader-election
    configMapEnv: CONFIG_LEADERELECTION_NAME
  defaults: [60s/40s/10s]
  read: 1.15.0
  source: tektoncd/pipeline config/webhook.yaml; knative/pkg leaderelection/config.go

- name: tekton-triggers
  images: [tektoncd/triggers/cmd/controller, controller-f656ca31de179ab913fa76abc255c315]
  config:
    place: >-
      the ConfigMap that its CONFIG_LEADERELECTION_NAME names, which you may have to create, since the release names
      config-leader-election-triggers-controllers and ships one without the last s
    keys: [data.lease-duration, data.renew-deadline, data.retry-period]
    configMap: config-leader-election
    configMapEnv: CONFIG_LEADERELECTION_NAME
  defaults: [60s/40s/10s]
  read: 0.37.0
  source: tektoncd/triggers config/controller.yaml, config/config-leader-election-controller.yaml

- name: sigstore-policy-controller
  images: [sigstore/policy-controller/policy-controller, projectsigstore/policy-controller]
  config:
    place: the ConfigMap config-leader-election of its namespace, which it reads only at its start
    keys: [data.lease-duration, data.renew-deadline, data.retry-period]
    configMap: config-leader-election
    configMapEnv: CONFIG_LEADERELECTION_NAME
  defaults: [60s/40s/10s]
  read: 0.15.1
  source: sigstore/policy-controller cmd/webhook/main.go, config/config-leader-election.yaml
