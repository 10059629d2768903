# Cases for policy/dialect/catalog/fixed.yaml. ../catalog.yaml explains the fields.
- entry: ack-s3-controller
  image: public.ecr.aws/aws-controllers-k8s/s3-controller:1.10.0
  skip: NotConfigurable
- entry: aws-gateway-controller
  image: public.ecr.aws/aws-application-networking-k8s/aws-gateway-controller:v2.1.3
  skip: NotConfigurable
- entry: crossplane-provider-kubernetes
  image: xpkg.crossplane.io/crossplane-contrib/provider-kubernetes:v1.2.1
  skip: NotConfigurable
- entry: nfs-subdir-external-provisioner
  image: registry.k8s.io/sig-storage/nfs-subdir-external-provisioner:v4.0.2
  skip: NotConfigurable
- entry: openebs-localpv
  image: openebs/provisioner-localpv:4.0.0
  skip: NotConfigurable
- entry: ceph-csi-operator
  image: quay.io/cephcsi/ceph-csi-operator:v1.0.4
  skip: NotConfigurable
- entry: piraeus-operator
  image: quay.io/piraeusdatastore/piraeus-operator:v2.6.0
  skip: NotConfigurable
- entry: volsync
  image: quay.io/backube/volsync:0.16.0
  line: "/manager | --leader-elect"
  skip: NotConfigurable
- image: quay.io/backube/volsync:0.16.0
  line: "/mover-restic/entry.sh |"
  skip: ShellCommand
- entry: security-profiles-operator
  image: gcr.io/k8s-staging-sp-operator/security-profiles-operator:v1.0.0
  line: "| manager"
  skip: NotConfigurable
- image: gcr.io/k8s-staging-sp-operator/security-profiles-operator:v1.0.0
  line: "| daemon"
  skip: Unrecognized
- entry: scheduler-plugins-controller
  image: registry.k8s.io/scheduler-plugins/controller:v0.34.7
  skip: NotConfigurable
- entry: crunchy-pgo
  image: registry.developers.crunchydata.com/crunchydata/postgres-operator:ubi9-6.0.3-0
  skip: NotConfigurable
- entry: percona-pxc-operator-fixed
  image: percona/percona-xtradb-cluster-operator:1.19.0
  line: "percona-xtradb-cluster-operator |"
  skip: NotConfigurable
- image: percona/percona-xtradb-cluster-operator:1.19.0
  line: "/pxc-init-entrypoint.sh |"
  skip: ShellCommand
- entry: percona-psmdb-operator
  image: percona/percona-server-mongodb-operator:1.22.0
  line: "percona-server-mongodb-operator |"
  skip: NotConfigurable
- image: percona/percona-server-mongodb-operator:1.22.0
  line: "/init-entrypoint.sh |"
  skip: ShellCommand
- entry: mariadb-operator
  image: ghcr.io/mariadb-operator/mariadb-operator:26.6.0
  line: "| --metrics-addr=:8080 --leader-elect"
  skip: NotConfigurable
- image: ghcr.io/mariadb-operator/mariadb-operator:26.6.0
  line: "| webhook"
  skip: Unrecognized
- entry: opstree-redis-operator
  image: quay.io/opstree/redis-operator:v0.26.0
  line: "/operator manager | --leader-elect"
  skip: NotConfigurable
- image: quay.io/opstree/redis-operator:v0.26.0
  line: "/operator agent | bootstrap"
  skip: Unrecognized
- entry: cass-operator
  image: k8ssandra/cass-operator:v1.32.0
  skip: NotConfigurable
- entry: minio-operator
  image: quay.io/minio/operator:v7.1.1
  line: "| controller"
  skip: NotConfigurable
- image: quay.io/minio/operator:v5.0.15
  line: "| ui"
  skip: Unrecognized
- entry: opensearch-operator
  image: opensearchproject/opensearch-operator:2.8.0
  skip: NotConfigurable
- entry: dragonfly-operator
  image: docker.dragonflydb.io/dragonflydb/operator:v1.6.1
  skip: NotConfigurable
- entry: cluster-api-provider-hetzner
  image: ghcr.io/syself/caph:v1.1.8
  skip: NotConfigurable
- entry: cluster-api-ipam-in-cluster
  image: registry.k8s.io/capi-ipam-ic/cluster-api-ipam-in-cluster-controller:v1.0.3
  skip: NotConfigurable
- entry: kamaji
  image: clastix/kamaji:v1.0.0
  line: "| manager --leader-elect"
  skip: NotConfigurable
- image: clastix/kamaji:v1.0.0
  line: "| migrate"
  skip: Unrecognized
- entry: kuberay
  image: quay.io/kuberay/operator:v1.7.0
  skip: NotConfigurable
- entry: kserve
  image: kserve/kserve-controller:v0.20.0
  skip: NotConfigurable
- entry: katib
  image: ghcr.io/kubeflow/katib/katib-controller:v0.19.0
  skip: NotConfigurable
- entry: mpi-operator
  image: mpioperator/mpi-operator:0.8.0
  skip: NotConfigurable
- entry: kai-scheduler
  image: ghcr.io/nvidia/kai-scheduler/scheduler:v0.20.1
  skip: NotConfigurable
- entry: koord-manager
  image: ghcr.io/koordinator-sh/koord-manager:v1.8.0
  line: "/koord-manager | --enable-leader-election"
  skip: NotConfigurable
- image: ghcr.io/koordinator-sh/koordlet:v1.8.0
  line: "/koordlet |"
  skip: Unrecognized
- entry: nvidia-network-operator
  image: mellanox/network-operator:v26.4.1
  skip: NotConfigurable
- entry: trivy-operator
  image: mirror.gcr.io/aquasec/trivy-operator:0.32.0
  skip: NotConfigurable
- entry: vault-secrets-operator
  image: hashicorp/vault-secrets-operator:1.4.1
  skip: NotConfigurable
# Another project's image has the same last segment.
- image: ghcr.io/ricoberger/vault-secrets-operator:v1.26.0
  skip: Unrecognized
- entry: bank-vaults-operator
  image: ghcr.io/bank-vaults/vault-operator:v1.24.0
  skip: NotConfigurable
- entry: approver-policy
  image: quay.io/jetstack/cert-manager-approver-policy:v0.27.0
  skip: NotConfigurable
- entry: istio-csr
  image: quay.io/jetstack/cert-manager-istio-csr:v0.17.0
  skip: NotConfigurable
- entry: aws-privateca-issuer
  image: public.ecr.aws/k1n1h4h4/cert-manager-aws-privateca-issuer:v1.9.0
  skip: NotConfigurable
- entry: reloader-fixed
  image: ghcr.io/stakater/reloader:v1.4.21
  skip: NotConfigurable
- entry: kong-ingress-controller
  image: kong/kubernetes-ingress-controller:3.5.13
  skip: NotConfigurable
- entry: f5-nginx-ingress
  image: nginx/nginx-ingress:5.5.4
  skip: NotConfigurable
- entry: nginx-gateway-fabric
  image: ghcr.io/nginx/nginx-gateway-fabric:2.6.7
  line: "| controller"
  skip: NotConfigurable
- image: ghcr.io/nginx/nginx-gateway-fabric:2.6.7
  line: "| generate-certs"
  skip: Unrecognized
- entry: haproxy-ingress
  image: quay.io/jcmoraisjr/haproxy-ingress:v0.16.1
  skip: NotConfigurable
- entry: linkerd-destination
  image: cr.l5d.io/linkerd/controller:edge-25.10.1
  line: "| destination -addr=:8086"
  skip: NotConfigurable
- image: cr.l5d.io/linkerd/controller:edge-25.10.1
  line: "| identity"
  skip: Unrecognized
- image: cr.l5d.io/linkerd/controller:edge-25.10.1
  line: "| sp-validator"
  skip: Unrecognized
- entry: consul-connect-inject
  image: hashicorp/consul-k8s-control-plane:2.0.3
  line: "/bin/sh -ec | exec consul-k8s-control-plane inject-connect"
  skip: NotConfigurable
- image: hashicorp/consul-k8s-control-plane:2.0.3
  line: "consul-k8s-control-plane sync-catalog |"
  skip: Unrecognized
- entry: argocd-applicationset
  image: quay.io/argoproj/argocd:v3.5.1
  line: "| /usr/local/bin/argocd-applicationset-controller"
  skip: NotConfigurable
- image: quay.io/argoproj/argocd:v3.5.1
  line: "| /usr/local/bin/argocd-application-controller"
  skip: Unrecognized
- image: quay.io/argoproj/argocd:v3.5.1
  line: "| /usr/local/bin/argocd-server"
  skip: Unrecognized
- entry: argo-events-controller
  image: quay.io/argoproj/argo-events:v1.9.11
  line: "| controller"
  skip: NotConfigurable
- image: quay.io/argoproj/argo-events:v1.9.11
  line: "| webhook-service"
  skip: Unrecognized
- entry: argocd-image-updater
  image: quay.io/argoprojlabs/argocd-image-updater:v1.3.0
  line: "| run"
  skip: NotConfigurable
- entry: flagger
  image: ghcr.io/fluxcd/flagger:1.44.0
  skip: NotConfigurable
- entry: actions-runner-controller
  image: summerwind/actions-runner-controller:v0.27.6
  line: "/manager | --enable-leader-election"
  skip: NotConfigurable
- image: summerwind/actions-runner-controller:v0.27.6
  line: "/github-webhook-server |"
  skip: Unrecognized
- image: ghcr.io/actions/gha-runner-scale-set-controller:0.12.1
  line: "/ghalistener |"
  skip: Unrecognized
- entry: grafana-operator
  image: ghcr.io/grafana/grafana-operator:v5.24.0
  skip: NotConfigurable
- entry: logging-operator
  image: ghcr.io/kube-logging/logging-operator:6.7.0
  skip: NotConfigurable
- entry: dapr-operator
  image: ghcr.io/dapr/operator:1.18.3
  line: "/operator |"
  skip: NotConfigurable
- image: daprio/dapr:1.18.3
  line: "/sentry |"
  skip: Unrecognized
- entry: virt-operator
  image: quay.io/kubevirt/virt-operator:v1.9.0
  line: "virt-operator | --port 8443"
  skip: NotConfigurable
- image: quay.io/kubevirt/virt-api:v1.9.0
  line: "virt-api |"
  skip: Unrecognized
- entry: olm-v1-operator-controller
  image: quay.io/operator-framework/operator-controller:v1.11.0
  skip: NotConfigurable
- entry: olm-v1-catalogd
  image: quay.io/operator-framework/catalogd:v1.11.0
  skip: NotConfigurable
- entry: openshift-service-ca-operator
  image: quay.io/openshift/origin-service-ca-operator:latest
  line: "service-ca-operator operator | --config=/var/run/configmaps/config/operator-config.yaml"
  skip: NotConfigurable
- entry: linkerd-policy-controller
  image: cr.l5d.io/linkerd/controller:edge-26.8.3
  line: "/linkerd-policy-controller |"
  skip: NotConfigurable
- entry: camel-k
  image: docker.io/apache/camel-k:2.9.0
  line: "kamel operator |"
  skip: NotConfigurable

- entry: istiod
  image: gcr.io/istio-release/pilot:1.30.3
  line: "| discovery"
  skip: NotConfigurable
- entry: ack-controller
  image: public.ecr.aws/aws-controllers-k8s/iam-controller:1.7.0
  line: "./bin/controller | --enable-leader-election"
  skip: NotConfigurable
- entry: cloudnative-pg-barman-plugin
  image: ghcr.io/cloudnative-pg/plugin-barman-cloud:v0.14.0
  line: "| operator --leader-elect"
  skip: NotConfigurable
- entry: crossplane-provider-helm
  image: xpkg.crossplane.io/crossplane-contrib/provider-helm:v1.4.0
  skip: NotConfigurable
- entry: cdi-controller
  image: quay.io/kubevirt/cdi-controller:v1.66.0
  line: "| -v=1"
  skip: NotConfigurable
- entry: cdi-operator
  image: quay.io/kubevirt/cdi-operator:v1.66.0
  skip: NotConfigurable
- entry: rancher-webhook
  image: rancher/rancher-webhook:v0.12.0
  skip: NotConfigurable
- entry: kong-gateway-operator
  image: kong/gateway-operator:1.6.3
  skip: NotConfigurable
- entry: percona-ps-operator
  image: percona/percona-server-mysql-operator:1.2.0
  line: "percona-server-mysql-operator | --leader-elect"
  skip: NotConfigurable
- entry: mariadb-operator-cert-controller
  image: ghcr.io/mariadb-operator/mariadb-operator:26.6.0
  line: "| cert-controller --leader-elect"
  skip: NotConfigurable
