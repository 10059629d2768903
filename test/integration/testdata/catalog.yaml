# What containers get from the profile "openshift", which is 137s/107s/26s. Every entry of the catalog needs a case,
# here or in a file of the folder catalog.
#
#   entry   the entry that must recognize the container, if that is the point of the case
#   image   DIGEST stands for a digest
#   line    its command and its args, with "|" between them
#   gets    the words that are added to its line, or the variables that are added to its env
#   skip    the reason why it gets none

# Kubernetes
- entry: kube-apiserver
  image: registry.k8s.io/kube-apiserver:v1.34.0
  line: "kube-apiserver --v=2 |"
  gets: &coordinated --coordinated-leadership-lease-duration=137s --coordinated-leadership-renew-deadline=107s --coordinated-leadership-retry-period=26s
- entry: kube-controller-manager
  image: registry.k8s.io/kube-controller-manager:v1.34.3
  line: "kube-controller-manager |"
  gets: &elect --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s
- entry: kube-controller-manager
  image: registry.k8s.io/kube-controller-manager:v1.34.3
  line: "| /go-runner /usr/local/bin/kube-controller-manager"
  gets: *elect
- entry: kube-scheduler
  image: registry.k8s.io/kube-scheduler:v1.23.0
  line: "kube-scheduler |"
  gets: *elect
- entry: kube-scheduler
  image: registry.k8s.io/scheduler-plugins/kube-scheduler:v0.30.6
  line: "| /bin/kube-scheduler"
  gets: *elect
- entry: aws-cloud-controller-manager
  image: registry.k8s.io/provider-aws/cloud-controller-manager:v1.34.0
  line: "| --v=2"
  gets: *elect
- entry: azure-cloud-controller-manager
  image: mcr.microsoft.com/oss/v2/kubernetes/azure-cloud-controller-manager:v1.34.1
  line: "cloud-controller-manager | --v=2"
  gets: *elect
- entry: gcp-cloud-controller-manager
  image: registry.k8s.io/cloud-provider-gcp/cloud-controller-manager:v35.0.8
  line: "/go-runner | --log-file=/log /cloud-controller-manager --v=2"
  gets: *elect
- entry: openstack-cloud-controller-manager
  image: registry.k8s.io/provider-os/openstack-cloud-controller-manager:v1.36.0
  line: "| /bin/openstack-cloud-controller-manager"
  gets: *elect
- image: registry.k8s.io/kube-apiserver:v1.33.9
  line: "kube-apiserver |"
  skip: UnsupportedVersion
- image: registry.k8s.io/kube-apiserver:v1.34.0-alpha.2
  line: "kube-apiserver |"
  skip: UnsupportedVersion
- image: registry.k8s.io/kube-apiserver@DIGEST
  line: "kube-apiserver |"
  skip: UnknownVersion
- image: registry.k8s.io/kube-scheduler:v1.22.2
  line: "kube-scheduler |"
  skip: UnsupportedVersion
- image: registry.k8s.io/kube-scheduler:v1.34.3
  line: "kube-scheduler help |"
  skip: Unrecognized
- image: registry.k8s.io/kube-controller-manager:v1.34.3
  line: "| /bin/sleep 60"
  skip: Unrecognized
- image: registry.k8s.io/provider-os/openstack-cloud-controller-manager:v1.36.0
  skip: NoCommand
- image: example.com/acme/cloud-controller-manager:v1.34.0
  line: "| --v=2"
  skip: Unrecognized

# CSI
- entry: csi-provisioner
  image: registry.k8s.io/sig-storage/csi-provisioner:v3.0.0
  gets: &election --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
- image: registry.k8s.io/sig-storage/csi-provisioner@DIGEST
  skip: UnknownVersion
- image: mirror.example:5000/csi-provisioner:canary
  skip: UnknownVersion
- entry: csi-provisioner
  image: mirror.example:5000/csi-provisioner:latest
  gets: *election
- entry: csi-provisioner
  image: public.ecr.aws/eks-distro/kubernetes-csi/external-provisioner:v3.5.0-eks-1-27-3
  gets: *election
- entry: csi-attacher
  image: registry.k8s.io/sig-storage/csi-attacher:v3.3.0
  gets: *election
- entry: csi-attacher
  image: rancher/mirrored-sig-storage-csi-attacher:v4.8.1
  gets: *election
- entry: csi-resizer
  image: registry.k8s.io/sig-storage/csi-resizer:v1.3.0
  gets: *election
- entry: csi-snapshotter
  image: public.ecr.aws/csi-components/csi-snapshotter:v4.2.0-eksbuild.1
  gets: *election
- image: registry.k8s.io/sig-storage/snapshot-controller@DIGEST
  skip: UnknownVersion
- entry: snapshot-controller
  image: registry.k8s.io/sig-storage/snapshot-controller:v8.2.0@DIGEST
  gets: *election
- entry: snapshot-controller-mirror
  image: mirror.example/snapshot-controller:v8.2.0
  gets: *election
- image: registry.k8s.io/sig-storage/csi-provisioner:v2.2.2
  skip: UnsupportedVersion
- image: registry.k8s.io/sig-storage/csi-provisioner:v2.2.2@DIGEST
  skip: UnsupportedVersion
- image: registry.k8s.io/sig-storage/csi-attacher:v3.2.1
  skip: UnsupportedVersion
- image: registry.k8s.io/sig-storage/csi-resizer:v1.2.0
  skip: UnsupportedVersion
- image: registry.k8s.io/sig-storage/csi-snapshotter:v4.1.1
  skip: UnsupportedVersion
- image: registry.k8s.io/sig-storage/snapshot-controller:v4.1.1
  skip: UnsupportedVersion
- image: openebs/snapshot-controller:latest
  skip: UnknownVersion
- image: example.com/acme/external-provisioner:v3.5.0
  skip: Unrecognized
- image: example.com/acme/my-csi-provisioner:v3.5.0
  skip: Unrecognized
- image: example.com/csi-provisioner/tools:v3.5.0
  skip: Unrecognized

# Scaling
- entry: cluster-autoscaler
  image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.25.3
  line: "./cluster-autoscaler |"
  gets: *elect
- entry: cluster-autoscaler
  image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.26.6
  line: "./cluster-autoscaler |"
  gets: *elect
- entry: cluster-autoscaler
  image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.27.5
  line: "./cluster-autoscaler |"
  gets: *elect
- entry: cluster-autoscaler
  image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.28.2
  line: "./cluster-autoscaler |"
  gets: *elect
- entry: cluster-autoscaler
  image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.31.0
  line: "./cluster-autoscaler |"
  gets: *elect
- entry: cluster-autoscaler
  image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.1
  line: "./cluster-autoscaler |"
  gets: *elect
- image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.26.5
  line: "./cluster-autoscaler |"
  skip: UnsupportedVersion
- image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.27.4
  line: "./cluster-autoscaler |"
  skip: UnsupportedVersion
- image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.28.0
  line: "./cluster-autoscaler |"
  skip: UnsupportedVersion
- image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.28.1
  line: "./cluster-autoscaler |"
  skip: UnsupportedVersion
- entry: cluster-autoscaler-ttl
  image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.0
  line: "./cluster-autoscaler |"
  skip: UnsupportedVersion
- image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.32.0-beta.0
  line: "./cluster-autoscaler |"
  skip: UnsupportedVersion
- image: registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.1
  skip: NoCommand
- entry: cluster-autoscaler-gardener
  image: example.com/gardener/autoscaler/cluster-autoscaler:v1.33.0
  line: "./cluster-autoscaler |"
  gets: *elect
- image: example.com/gardener/autoscaler/cluster-autoscaler:v1.32.1
  line: "./cluster-autoscaler |"
  skip: UnsupportedVersion
- entry: vpa-recommender
  image: registry.k8s.io/autoscaling/vpa-recommender:1.3.0
  gets: *elect
- entry: vpa-updater
  image: registry.k8s.io/autoscaling/vpa-updater:1.5.1
  gets: *elect
- entry: vpa-recommender-1-2
  image: registry.k8s.io/autoscaling/vpa-recommender:1.2.0
  line: "| --v=4"
  gets: *elect
- entry: vpa-updater-1-2
  image: registry.k8s.io/autoscaling/vpa-updater:1.2.2
  line: "| --v=4"
  gets: *elect
- image: registry.k8s.io/autoscaling/vpa-updater:1.2.2
  skip: NoCommand
- image: registry.k8s.io/autoscaling/vpa-updater:1.1.2
  line: "| --v=4"
  skip: UnsupportedVersion
- entry: keda-operator
  image: ghcr.io/kedacore/keda:2.8.0
  line: "/keda | --leader-elect"
  gets: KEDA_OPERATOR_LEADER_ELECTION_LEASE_DURATION=137s KEDA_OPERATOR_LEADER_ELECTION_RENEW_DEADLINE=107s KEDA_OPERATOR_LEADER_ELECTION_RETRY_PERIOD=26s
- entry: descheduler
  image: registry.k8s.io/descheduler/descheduler:v0.24.0
  line: "/bin/descheduler | --policy-config-file /p/policy.yaml --v 3"
  gets: *elect
- entry: volcano-scheduler
  image: volcanosh/vc-scheduler:v1.10.0
  line: "| -v=3 2>&1"
  gets: *elect
- entry: volcano-controller-manager
  image: volcanosh/vc-controller-manager:v1.10.0
  line: "| -v=4 2>&1"
  gets: *elect
- image: volcanosh/vc-scheduler:v1.9.0
  line: "| -v=3"
  skip: UnsupportedVersion

# Cluster API
- entry: cluster-api-core
  image: registry.k8s.io/cluster-api/cluster-api-controller:v0.4.0
  line: "/manager | --leader-elect"
  gets: *elect
- entry: cluster-api-kubeadm-bootstrap
  image: registry.k8s.io/cluster-api/kubeadm-bootstrap-controller:v1.11.0
  line: "/manager | --leader-elect"
  gets: *elect
- entry: cluster-api-kubeadm-control-plane
  image: registry.k8s.io/cluster-api/kubeadm-control-plane-controller:v1.11.0
  line: "/manager | --leader-elect"
  gets: *elect
- entry: cluster-api-provider-aws
  image: registry.k8s.io/cluster-api-aws/cluster-api-aws-controller:v2.5.0
  line: "| --leader-elect"
  gets: *elect
- entry: cluster-api-provider-azure
  image: registry.k8s.io/cluster-api-azure/cluster-api-azure-controller:v0.5.0
  line: "| --leader-elect"
  gets: *elect
- entry: cluster-api-provider-gcp
  image: registry.k8s.io/cluster-api-gcp/cluster-api-gcp-controller:v1.10.0
  line: "| --leader-elect"
  gets: *elect
- entry: cluster-api-provider-openstack
  image: registry.k8s.io/capi-openstack/capi-openstack-controller:v0.12.0
  line: "/manager | --leader-elect"
  gets: *elect
- entry: cluster-api-provider-vsphere
  image: registry.k8s.io/cluster-api-vsphere/cluster-api-vsphere-controller:v1.8.0
  line: "| --leader-elect"
  gets: *elect
- image: registry.k8s.io/cluster-api/cluster-api-controller:v0.3.25
  line: "/manager |"
  skip: UnsupportedVersion
- image: registry.k8s.io/cluster-api-aws/cluster-api-aws-controller:v2.4.2
  line: "| --leader-elect"
  skip: UnsupportedVersion

# Delivery
- entry: flux-source-controller
  image: fluxcd/source-controller
  line: "| --enable-leader-election"
  gets: *election
- entry: flux-kustomize-controller
  image: bitnami/fluxcd-kustomize-controller:1.8.5-debian-12-r0
  line: "| --enable-leader-election"
  gets: *election
- entry: flux-helm-controller
  image: ghcr.io/fluxcd/helm-controller:v0.9.0
  line: "| --enable-leader-election"
  gets: *election
- entry: flux-notification-controller
  image: ghcr.io/fluxcd/notification-controller:v1.7.0
  line: "| --enable-leader-election"
  gets: *election
- entry: flux-image-reflector-controller
  image: ghcr.io/fluxcd/image-reflector-controller:v1.0.0
  line: "| --enable-leader-election"
  gets: *election
- entry: flux-image-automation-controller
  image: ghcr.io/fluxcd/image-automation-controller:v1.0.0
  line: "| --enable-leader-election"
  gets: *election
- entry: argo-rollouts
  image: quay.io/argoproj/argo-rollouts:latest
  gets: *election
- entry: argo-workflows
  image: quay.io/argoproj/workflow-controller:v3.7.0
  line: "workflow-controller |"
  gets: LEADER_ELECTION_LEASE_DURATION=137s LEADER_ELECTION_RENEW_DEADLINE=107s LEADER_ELECTION_RETRY_PERIOD=26s
- image: rancher/helm-controller:v0.16.0
  line: "helm-controller |"
  skip: Unrecognized

# Open Cluster Management
- entry: ocm-klusterlet-agent
  image: quay.io/open-cluster-management/registration-operator:v1.1.0
  line: "| /registration-operator agent --v=2"
  gets: *election
- entry: ocm-klusterlet-operator
  image: quay.io/open-cluster-management/registration-operator:v1.1.0
  line: "| /registration-operator klusterlet --v=2"
  gets: *election
- entry: ocm-cluster-manager-operator
  image: quay.io/open-cluster-management/registration-operator:v1.1.0
  line: "| /registration-operator hub --v=2"
  gets: *election
- entry: ocm-registration-agent
  image: quay.io/open-cluster-management/registration:v1.1.0
  line: "| /registration agent --v=2"
  gets: *election
- entry: ocm-registration-controller
  image: quay.io/open-cluster-management/registration:v1.1.0
  line: "| /registration controller --v=2"
  gets: *election
- entry: ocm-work-agent
  image: quay.io/open-cluster-management/work:v1.1.0
  line: "| /work agent --v=2"
  gets: *election
- entry: ocm-work-manager
  image: quay.io/open-cluster-management/work:v1.1.0
  line: "| /work manager --v=2"
  gets: *election
- entry: ocm-placement
  image: quay.io/open-cluster-management/placement:v1.1.0
  line: "| /placement controller --v=2"
  gets: *election
- entry: ocm-addon-manager
  image: quay.io/open-cluster-management/addon-manager:v1.1.0
  line: "| /addon manager --v=2"
  gets: *election
- image: quay.io/open-cluster-management/registration:v1.1.0
  line: "| /registration webhook-server"
  skip: Unrecognized
- image: quay.io/open-cluster-management/placement:v1.1.0
  line: "| /placement debug"
  skip: Unrecognized
- image: quay.io/open-cluster-management/work:v0.13.0
  line: "| /work manager"
  skip: UnsupportedVersion

# Security
- entry: cert-manager-controller
  image: quay.io/jetstack/cert-manager-controller:v1.21.3
  line: "| --v=2"
  gets: *election
- entry: cert-manager-controller
  image: bitnami/cert-manager:1.14.5-debian-12-r0
  line: "| --v=2"
  gets: *election
- entry: cert-manager-cainjector
  image: quay.io/jetstack/cert-manager-cainjector:v1.2.0
  line: "| --v=2"
  gets: *election
- entry: trust-manager
  image: quay.io/jetstack/trust-manager:v0.12.0
  line: "| --log-level=1"
  gets: --leader-election-lease-duration=137s --leader-election-renew-deadline=107s
- entry: external-secrets
  image: ghcr.io/external-secrets/external-secrets:v2.8.0
  line: "| --concurrent=1"
  gets: *election
- entry: kyverno-admission-controller
  image: reg.kyverno.io/kyverno/kyverno:v1.9.0
  line: "| --v=2"
  gets: --leaderElectionRetryPeriod=23s
- entry: kyverno-background-controller
  image: reg.kyverno.io/kyverno/background-controller:v1.16.0
  line: "| --v=2"
  gets: --leaderElectionRetryPeriod=23s
- entry: kyverno-cleanup-controller
  image: ghcr.io/kyverno/cleanup-controller:v1.16.0
  line: "| --v=2"
  gets: --leaderElectionRetryPeriod=23s
- entry: kyverno-reports-controller
  image: reg.kyverno.io/kyverno/reports-controller:v1.16.0
  line: "| --v=2"
  gets: --leaderElectionRetryPeriod=23s
- image: quay.io/jetstack/cert-manager-webhook:v1.21.3
  line: "| --v=2"
  skip: Unrecognized
- image: ghcr.io/external-secrets/external-secrets:v2.8.0
  line: "| certcontroller --enable-leader-election"
  skip: NotConfigurable
- entry: external-secrets
  image: ghcr.io/external-secrets/external-secrets:v2.9.0
  gets: *election
- image: ghcr.io/external-secrets/external-secrets:v2.8.0
  line: "/bin/external-secrets | webhook"
  skip: Unrecognized
- image: ghcr.io/external-secrets/external-secrets:v2.8.0
  line: "| --enable-leader-election certcontroller"
  skip: Unrecognized
- image: ghcr.io/external-secrets/external-secrets:v2.7.0
  line: "| --concurrent=1"
  skip: UnsupportedVersion
- entry: external-secrets
  image: ghcr.io/external-secrets/external-secrets:main
  line: "| --concurrent=1"
  gets: *election
- image: ghcr.io/external-secrets/external-secrets@DIGEST
  line: "| --concurrent=1"
  skip: UnknownVersion
- image: reg.kyverno.io/kyverno/kyvernopre:v1.16.0
  line: "| --v=2"
  skip: Unrecognized

# Network
- entry: cilium-operator
  image: quay.io/cilium/operator-generic:v1.18.2@DIGEST
  line: "cilium-operator-generic | --debug=false"
  gets: *election
- entry: cilium-agent
  image: quay.io/cilium/cilium:v1.20.0@DIGEST
  line: "cilium-agent | --config-dir=/tmp/cilium/config-map"
  skip: NotConfigurable
- entry: contour
  image: ghcr.io/projectcontour/contour:main
  line: "contour | serve --incluster"
  gets: *election
- entry: ingress-nginx
  image: registry.k8s.io/ingress-nginx/controller:v1.10.1@DIGEST
  line: "| /nginx-ingress-controller"
  gets: --election-ttl=137s
- entry: ingress-nginx
  image: registry.k8s.io/ingress-nginx/controller-chroot:v1.11.0
  line: "| /nginx-ingress-controller"
  gets: --election-ttl=137s
- entry: kube-vip
  image: ghcr.io/kube-vip/kube-vip:v1.0.1
  line: "| manager"
  gets: vip_leaseduration=137 vip_renewdeadline=107 vip_retryperiod=26
- image: ghcr.io/projectcontour/contour:main
  line: "contour | gateway-provisioner --enable-leader-election"
  skip: Unrecognized
- image: registry.k8s.io/ingress-nginx/controller:v1.10.2
  line: "| /nginx-ingress-controller"
  skip: UnsupportedVersion
- image: registry.k8s.io/ingress-nginx/controller:v1.13.0
  skip: NoCommand

# Operators
- entry: cloudnative-pg
  image: ghcr.io/cloudnative-pg/cloudnative-pg:1.17.1
  line: "/manager | controller --leader-elect"
  gets: --leader-lease-duration=137 --leader-renew-deadline=107
- entry: cloudnative-pg
  image: bitnami/cloudnative-pg:1.16.3-debian-12-r0
  line: "| controller"
  gets: --leader-lease-duration=137 --leader-renew-deadline=107
- entry: nvidia-gpu-operator
  image: nvcr.io/nvidia/gpu-operator:v25.3.0
  line: "gpu-operator | --leader-elect"
  gets: --leader-lease-renew-deadline=107s
- entry: leasetune-controller
  image: leasetune:dev
  line: "| controller --rollout"
  gets: *elect
- image: leasetune:dev
  line: "| serve"
  skip: Unrecognized
- entry: rancher
  image: rancher/rancher:v2.8.3
  line: "| --add-local=true"
  gets: CATTLE_ELECTION_LEASE_DURATION=137s CATTLE_ELECTION_RENEW_DEADLINE=107s CATTLE_ELECTION_RETRY_PERIOD=26s
- entry: strimzi-cluster-operator
  image: quay.io/strimzi/operator:0.48.0
  line: "| /opt/strimzi/bin/cluster_operator_run.sh"
  gets: STRIMZI_LEADER_ELECTION_LEASE_DURATION_MS=137000 STRIMZI_LEADER_ELECTION_RENEW_DEADLINE_MS=107000 STRIMZI_LEADER_ELECTION_RETRY_PERIOD_MS=26000
- image: ghcr.io/cloudnative-pg/cloudnative-pg:1.17.0
  line: "/manager | controller"
  skip: UnsupportedVersion
- image: ghcr.io/cloudnative-pg/cloudnative-pg:1.16.2
  line: "/manager | controller"
  skip: UnsupportedVersion
- image: ghcr.io/cloudnative-pg/cloudnative-pg:1.27.0
  line: "/manager bootstrap /controller/manager |"
  skip: Unrecognized
- image: nvcr.io/nvidia/gpu-operator:v25.3.0
  line: "nvidia-validator |"
  skip: Unrecognized
- image: rocm/gpu-operator:v1.12.0
  line: "| --leader-elect"
  skip: Unrecognized
- image: quay.io/strimzi/operator:0.48.0
  line: "| /opt/strimzi/bin/topic_operator_run.sh"
  skip: ShellCommand
- image: controller:latest
  line: "/manager | --leader-elect"
  skip: Unrecognized

# Not configurable
- entry: kueue
  image: registry.k8s.io/kueue/kueue:v0.17.8
  skip: NotConfigurable
- entry: gardener-controller-manager
  image: europe-docker.pkg.dev/gardener-project/releases/gardener/controller-manager:v1.155.2
  skip: NotConfigurable
- entry: envoy-gateway
  image: envoyproxy/gateway:v1.10.0
  skip: NotConfigurable
- entry: knative
  image: gcr.io/knative-releases/knative.dev/serving/cmd/controller@DIGEST
  skip: NotConfigurable
- entry: tekton-pipelines
  image: ghcr.io/tektoncd/pipeline/controller-10a3e32792f33651396d02b6855a6e36:v1.17.0
  skip: NotConfigurable
- entry: karpenter
  image: public.ecr.aws/karpenter/controller:1.14.1
  skip: NotConfigurable
- entry: aws-load-balancer-controller
  image: public.ecr.aws/eks/aws-load-balancer-controller:v2.14.0
  skip: NotConfigurable
- entry: crossplane
  image: xpkg.crossplane.io/crossplane/crossplane:v2.0.0
  skip: NotConfigurable
- entry: eck-operator
  image: docker.elastic.co/eck/eck-operator:3.5.0
  skip: NotConfigurable
- entry: istiod
  image: istio/pilot:1.27.0
  skip: NotConfigurable
- entry: longhorn-manager
  image: longhornio/longhorn-manager:v1.13.1
  skip: NotConfigurable
- entry: opentelemetry-operator
  image: ghcr.io/open-telemetry/opentelemetry-operator/opentelemetry-operator:0.135.0
  skip: NotConfigurable
- entry: gatekeeper
  image: openpolicyagent/gatekeeper:v3.20.0
  skip: NotConfigurable
- entry: metallb
  image: quay.io/metallb/speaker:v0.15.2
  skip: NotConfigurable
- entry: prometheus-operator
  image: quay.io/prometheus-operator/prometheus-operator:v0.95.2
  skip: NotConfigurable
- entry: vpa-admission-controller
  image: registry.k8s.io/autoscaling/vpa-admission-controller:1.5.1
  line: "| --v=4"
  skip: NotConfigurable
