# Cases for policy/dialect/catalog/config-files.yaml. ../catalog.yaml explains the fields.
- entry: jobset
  image: registry.k8s.io/jobset/jobset:v0.12.0
  line: "/manager | --config=/controller_manager_config.yaml"
  skip: NotConfigurable
- entry: kubeflow-trainer
  image: ghcr.io/kubeflow/trainer/trainer-controller-manager:v2.1.0
  line: "| --config=/controller_manager_config.yaml"
  skip: NotConfigurable
- entry: spire-controller-manager
  image: ghcr.io/spiffe/spire-controller-manager:0.6.6
  line: "| --config=spire-controller-manager-config.yaml"
  skip: NotConfigurable
- entry: gardenlet
  image: europe-docker.pkg.dev/gardener-project/releases/gardener/gardenlet:v1.155.2
  skip: NotConfigurable
- entry: gardener-operator
  image: europe-docker.pkg.dev/gardener-project/releases/gardener/operator:v1.155.2
  skip: NotConfigurable
- entry: nfd-master
  image: registry.k8s.io/nfd/node-feature-discovery:v0.19.0
  line: "nfd-master | -enable-leader-election"
  skip: NotConfigurable
- image: registry.k8s.io/nfd/node-feature-discovery:v0.19.0
  line: "nfd-worker |"
  skip: Unrecognized
- image: registry.k8s.io/nfd/node-feature-discovery:v0.19.0
  line: "nfd-gc |"
  skip: Unrecognized
- entry: apisix-ingress-controller
  image: apache/apisix-ingress-controller:2.2.0
  skip: NotConfigurable
- entry: apisix-ingress-controller-1
  image: apache/apisix-ingress-controller:1.8.4
  skip: NotConfigurable
- entry: vcluster
  image: ghcr.io/loft-sh/vcluster-pro:0.36.1
  skip: NotConfigurable
- entry: flink-kubernetes-operator
  image: ghcr.io/apache/flink-kubernetes-operator:1.15.0
  line: "/docker-entrypoint.sh operator |"
  skip: NotConfigurable
- image: ghcr.io/apache/flink-kubernetes-operator:1.15.0
  line: "/docker-entrypoint.sh webhook |"
  skip: ShellCommand
- entry: knative-webhook
  image: gcr.io/knative-releases/knative.dev/serving/cmd/webhook@DIGEST
  skip: NotConfigurable
- entry: knative-webhook
  image: gcr.io/knative-releases/knative.dev/eventing/cmd/webhook@DIGEST
  skip: NotConfigurable
- entry: knative-autoscaler
  image: gcr.io/knative-releases/knative.dev/serving/cmd/autoscaler@DIGEST
  skip: NotConfigurable
- image: gcr.io/knative-releases/knative.dev/serving/cmd/activator@DIGEST
  skip: Unrecognized
- entry: tekton-pipelines-webhook
  image: ghcr.io/tektoncd/pipeline/webhook-d4749e605405422fd87700164e31b2d1:v1.17.0
  skip: NotConfigurable
- entry: tekton-triggers
  image: ghcr.io/tektoncd/triggers/controller-f656ca31de179ab913fa76abc255c315:v0.37.0
  skip: NotConfigurable
- entry: sigstore-policy-controller
  image: ghcr.io/sigstore/policy-controller/policy-controller:v0.15.1
  skip: NotConfigurable
# Another project's image has the same last segment.
- entry: linkerd-policy-controller
  image: cr.l5d.io/linkerd/policy-controller:stable-2.14.10
  skip: NotConfigurable
- image: acme.example/policy-controller:1.0.0
  skip: Unrecognized
