# Programs with their timers in their code.
- name: karpenter
  images: [karpenter/controller]
  notConfigurable: >-
    Karpenter has no setting upstream for its leader-election timers; for its registration TTL, install
    deploy/components/karpenter, which needs no annotation here
  registration: {timeout: 15m, versions: ">=1.0.0 <1.16.0"}
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [karpenter-leader-election]
  read: 1.15.2
  source: kubernetes-sigs/karpenter pkg/operator/options/options.go, pkg/controllers/nodeclaim/lifecycle/liveness.go

- name: aws-load-balancer-controller
  images: [aws-load-balancer-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [aws-load-balancer-controller-leader]
  locks:
    - {kind: configmapsleases, versions: ">=2.5.0 <2.8.1"}
    - {kind: configmaps, versions: "<2.5.0"}
  outage: [{onLoss: exits}, {versions: ">=3.5.0", requestTimeout: halfRenewDeadline}]
  read: 3.8.0
  ran: 3.5.0
  source: kubernetes-sigs/aws-load-balancer-controller pkg/config/runtime_config.go

- name: crossplane
  images: [crossplane/crossplane]
  notConfigurable: >-
    its timers are fixed at 60s/50s/2s (15s/10s/2s for rbac), with no setting; if your build has one, describe it in
    dialects.yaml
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [60s/50s/2s, 15s/10s/2s]
  leaseNames: [crossplane-leader-election-core, crossplane-leader-election-rbac]
  outage: [{onLoss: exits}, {versions: ">=2.3.0", requestTimeout: halfRenewDeadline}]
  read: 2.4.3
  source: crossplane/crossplane cmd/crossplane/core/core.go, cmd/crossplane/rbac/rbac.go

- name: eck-operator
  images: [eck-operator, eck-operator-ubi, eck-operator-fips, eck-operator-ubi-fips]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [elastic-operator-leader]
  outage: [{onLoss: exits}, {versions: ">=3.5.0", requestTimeout: halfRenewDeadline}]
  read: 3.5.0
  source: elastic/cloud-on-k8s cmd/manager/main.go

- name: istiod
  images: [istio/pilot, istio-release/pilot, registry.istio.io/release/pilot]
  fixed: true
  defaults: [30s/15s/7.5s]
  leaseNames: ["istio-gateway-*", istio-status-leader]
  outage: [{requestTimeout: none, onLoss: rejoins}]
  read: 1.30.3
  source: istio/istio pilot/pkg/leaderelection/leaderelection.go

- name: longhorn-manager
  images: [longhorn-manager]
  notConfigurable: >-
    the timers of its elections are fixed, with no setting; if your build has one, describe it in dialects.yaml
  read: 1.12.1
  source: longhorn/longhorn-manager app/daemon.go, upgrade/upgrade.go

- name: opentelemetry-operator
  images: [opentelemetry-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [137s/107s/26s]
  leaseNames: [9f7554c3.opentelemetry.io]
  outage: [{onLoss: exits}, {versions: ">=0.120.0", requestTimeout: halfRenewDeadline}]
  read: 0.165.0
  source: open-telemetry/opentelemetry-operator internal/operator/setup.go

- name: ack-s3-controller
  images: [aws-controllers-k8s/s3-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["ack-s3.*"]
  read: 1.10.0
  source: aws-controllers-k8s/s3-controller cmd/controller/main.go

- name: aws-gateway-controller
  images: [aws-gateway-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [amazon-vpc-lattice.io]
  read: 2.1.3
  source: aws/aws-application-networking-k8s cmd/aws-application-networking-k8s/main.go

- name: crossplane-provider-kubernetes
  images: [crossplane-contrib/provider-kubernetes, crossplanecontrib/provider-kubernetes]
  fixed: true
  defaults: [60s/50s/2s]
  leaseNames: [crossplane-leader-election-provider-kubernetes]
  read: 1.2.1
  source: crossplane-contrib/provider-kubernetes cmd/provider/main.go

- name: nfs-subdir-external-provisioner
  images: [nfs-subdir-external-provisioner]
  fixed: true
  defaults: [15s/10s/2s]
  locks: [{kind: endpoints}]
  outage: [{requestTimeout: none, onLoss: exits}]
  read: 4.0.2
  source: kubernetes-sigs/nfs-subdir-external-provisioner cmd/nfs-subdir-external-provisioner/provisioner.go

- name: openebs-localpv
  images: [provisioner-localpv]
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [openebs.io-local]
  locks: [{kind: endpointsleases, versions: ">=4.0.0 <4.1.0"}]
  read: 4.0.0
  source: openebs/dynamic-localpv-provisioner cmd/provisioner-localpv/app/start.go

- name: ceph-csi-operator
  images: [ceph-csi-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [0a62cc8a.ceph.io]
  read: 1.0.4
  source: ceph/ceph-csi-operator cmd/main.go

- name: piraeus-operator
  images: [piraeus-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [piraeus-operator, piraeus-operator-gencert]
  read: 2.6.0
  source: piraeusdatastore/piraeus-operator cmd/main.go, cmd/gencert/gencert.go

- name: volsync
  images: [volsync]
  binaries: [manager]
  fixed: true
  defaults: [137s/107s/26s]
  leaseNames: [b95b3104.backube]
  read: 0.16.0
  source: backube/volsync cmd/main.go

- name: security-profiles-operator
  images: [security-profiles-operator]
  binaries: [security-profiles-operator]
  subcommand: manager
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [security-profiles-operator-lock]
  read: 1.0.0
  source: kubernetes-sigs/security-profiles-operator cmd/security-profiles-operator/main.go

- name: scheduler-plugins-controller
  images: [scheduler-plugins/controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [sched-plugins-controllers]
  read: 0.34.7
  source: kubernetes-sigs/scheduler-plugins cmd/controller/app/server.go

- name: crunchy-pgo
  images: [crunchydata/postgres-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [cpk-leader-election-lease]
  read: 6.0.3
  source: CrunchyData/postgres-operator cmd/postgres-operator/main.go

- name: percona-psmdb-operator
  images: [percona-server-mongodb-operator]
  binaries: [percona-server-mongodb-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [08db0feb.percona.com]
  read: 1.22.0
  source: percona/percona-server-mongodb-operator cmd/manager/main.go

- name: mariadb-operator
  images: [mariadb-operator]
  binaries: [mariadb-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [mariadb-operator.mariadb.com]
  read: 26.6.0
  source: mariadb-operator/mariadb-operator cmd/controller/main.go

- name: opstree-redis-operator
  images: [opstree/redis-operator, ot-container-kit/redis-operator/redis-operator]
  otherCommands: [agent]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [6cab913b.redis.opstreelabs.in]
  read: 0.26.0
  source: OT-CONTAINER-KIT/redis-operator internal/cmd/manager/cmd.go

- name: cass-operator
  images: [cass-operator]
  notConfigurable: >-
    its timers are fixed at 15s/10s/2s from version 1.24.0; in 1.8.0 to 1.23.2, set them under leaderElection in its
    --config file
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [b569adb7.cassandra.datastax.com]
  read: 1.32.0
  source: k8ssandra/cass-operator cmd/main.go

- name: minio-operator
  images: [minio/operator]
  binaries: [minio-operator]
  subcommand: controller
  fixed: true
  defaults: [60s/15s/5s]
  leaseNames: [minio-operator-lock]
  read: 7.1.1
  source: minio/operator pkg/controller/main-controller.go

- name: opensearch-operator
  images: [opensearch-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [a867c7dc.opensearch.org, a867c7dc.opensearch.opster.io]
  read: 2.8.0
  source: opensearch-project/opensearch-k8s-operator opensearch-operator/main.go

- name: dragonfly-operator
  images: [dragonflydb/operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [31079dea.dragonflydb.io]
  read: 1.6.1
  source: dragonflydb/dragonfly-operator cmd/main.go

- name: cluster-api-provider-hetzner
  images: [syself/caph]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [hetzner.cluster.x-k8s.io]
  read: 1.1.8
  source: syself/cluster-api-provider-hetzner main.go

- name: cluster-api-ipam-in-cluster
  images: [cluster-api-ipam-in-cluster-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [7bb7acb4.ipam.cluster.x-k8s.io]
  read: 1.0.3
  source: kubernetes-sigs/cluster-api-ipam-provider-in-cluster main.go

- name: kamaji
  images: [kamaji]
  subcommand: manager
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [kamaji.clastix.io]
  read: 1.0.0
  source: clastix/kamaji cmd/manager/cmd.go

- name: kuberay
  images: [kuberay/operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [ray-operator-leader]
  outage: [{onLoss: exits}]
  read: 1.8.0
  ran: 1.7.3
  source: ray-project/kuberay ray-operator/main.go

- name: kserve
  images: [kserve-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [kserve-controller-manager-leader-lock]
  read: 0.20.0
  source: kserve/kserve cmd/manager/main.go

- name: katib
  images: [katib-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [3fbc96e9.katib.kubeflow.org]
  read: 0.19.0
  source: kubeflow/katib cmd/katib-controller/v1beta1/main.go

- name: mpi-operator
  images: [mpi-operator]
  fixed: true
  defaults: [15s/5s/3s]
  leaseNames: [mpi-operator]
  read: 0.8.2
  source: kubeflow/mpi-operator cmd/mpi-operator/app/server.go

- name: kai-scheduler
  images: [kai-scheduler/scheduler]
  fixed: true
  defaults: [15s/10s/5s]
  leaseNames: [kai-scheduler, "kai-scheduler-*"]
  read: 0.17.0
  source: NVIDIA/KAI-Scheduler cmd/scheduler/app/server.go

- name: koord-manager
  images: [koord-manager]
  binaries: [koord-manager]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [koordinator-manager]
  read: 1.8.0
  source: koordinator-sh/koordinator cmd/koord-manager/main.go

- name: nvidia-network-operator
  images: [mellanox/network-operator, nvidia/cloud-native/network-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [12620820.mellanox.com]
  read: 26.4.1
  source: Mellanox/network-operator main.go

- name: trivy-operator
  images: [trivy-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [trivyoperator-lock]
  read: 0.32.0
  source: aquasecurity/trivy-operator pkg/operator/operator.go

- name: vault-secrets-operator
  images: [hashicorp/vault-secrets-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [b0d477c0.hashicorp.com]
  read: 1.4.1
  source: hashicorp/vault-secrets-operator main.go

- name: bank-vaults-operator
  images: [bank-vaults/vault-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [vault-operator-lock]
  read: 1.24.0
  source: bank-vaults/vault-operator cmd/main.go

- name: approver-policy
  images: [cert-manager-approver-policy]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [policy.cert-manager.io]
  read: 0.27.0
  source: cert-manager/approver-policy pkg/internal/cmd/cmd.go

- name: istio-csr
  images: [cert-manager-istio-csr]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [istio-csr]
  read: 0.17.0
  source: cert-manager/istio-csr cmd/app/app.go

- name: aws-privateca-issuer
  images: [cert-manager-aws-privateca-issuer]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [b858308c.awspca.cert-manager.io]
  read: 1.9.0
  source: cert-manager/aws-privateca-issuer main.go

- name: kong-ingress-controller
  images: [kong/kubernetes-ingress-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [5b374a9e.konghq.com, "kong-ingress-controller-leader-*"]
  read: 3.5.13
  source: Kong/kubernetes-ingress-controller internal/manager/setup.go; Kong/charts charts/kong/templates/_helpers.tpl

- name: f5-nginx-ingress
  images: [nginx/nginx-ingress, nginx-plus-ingress]
  fixed: true
  defaults: [30s/15s/7.5s]
  leaseNames: [nginx-ingress-leader-election, "*nginx-ingress*-leader-election"]
  read: 5.5.4
  source: nginx/kubernetes-ingress internal/k8s/leader.go

# Its pull request 5761 adds flags after 2.6.7. No later source could be read, so their names are not known.
- name: nginx-gateway-fabric
  images: [nginx-gateway-fabric]
  binaries: [gateway]
  subcommand: controller
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [nginx-gateway-leader-election, nginx-gateway-leader-election-lock, "*nginx-gateway-fabric-leader-election"]
  read: 2.6.7
  source: nginx/nginx-gateway-fabric internal/controller/manager.go

- name: haproxy-ingress
  images: [jcmoraisjr/haproxy-ingress]
  # The second triple is that of its older controller, which is the only one in 0.14.
  fixed: true
  defaults: [15s/10s/2s, 30s/15s/7.5s]
  leaseNames: ["class-*.haproxy-ingress.github.io"]
  read: 0.16.1
  source: jcmoraisjr/haproxy-ingress pkg/controller/services/svcleader.go, pkg/common/ingress/controller/status.go

- name: linkerd-destination
  images: [linkerd/controller]
  binaries: [controller]
  subcommand: destination
  fixed: true
  defaults: [30s/10s/2s]
  leaseNames: [linkerd-destination-endpoint-write]
  outage: [{requestTimeout: none, onLoss: rejoins}]
  read: edge-26.8.3
  source: linkerd/linkerd2 controller/api/destination/external-workload/endpoints_controller.go

# It has shared linkerd-destination's image since 2.19.
- name: linkerd-policy-controller
  images: [linkerd/controller, linkerd/policy-controller]
  binaries: [linkerd-policy-controller]
  notConfigurable: its lease is fixed at 30s, with no setting; if your build has one, describe it in dialects.yaml
  elector: kubert
  leaseNames: [policy-controller-write]
  fixedLeaseNames: true
  outage: [{onLoss: rejoins}]
  read: edge-26.8.3
  source: linkerd/linkerd2 policy-controller/runtime/src/lease.rs; olix0r/kubert kubert/src/lease.rs

- name: consul-connect-inject
  images: [consul-k8s-control-plane]
  binaries: [consul-k8s-control-plane]
  subcommand: inject-connect
  # Its chart starts it through a shell, behind which the image's commands cannot be told apart.
  notConfigurable: >-
    the timers of its command inject-connect are fixed at 90s/60s/15s (15s/10s/2s in older versions), with no setting;
    if your build has one, describe it in dialects.yaml
  fixed: true
  defaults: [90s/60s/15s, 15s/10s/2s]
  leaseNames: [consul-controller-lock]
  read: 2.0.3
  source: hashicorp/consul-k8s control-plane/subcommand/inject-connect/command.go

- name: argocd-applicationset
  images: [argoproj/argocd]
  binaries: [argocd-applicationset-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [58ac56fa.applicationsets.argoproj.io]
  locks: [{kind: configmapsleases, versions: ">=2.4.0 <2.10.0"}]
  read: 3.5.1
  source: argoproj/argo-cd cmd/argocd-applicationset-controller/commands/applicationset_controller.go

- name: argo-events-controller
  images: [argo-events]
  binaries: [argo-events]
  subcommand: controller
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [argo-events-controller]
  locks: [{kind: configmapsleases, versions: ">=1.7.5 <1.9.2"}]
  read: 1.9.11
  source: argoproj/argo-events pkg/reconciler/cmd/start.go

- name: argocd-image-updater
  images: [argocd-image-updater]
  otherCommands: [webhook]
  notConfigurable: >-
    its timers are fixed at 15s/10s/2s, with no setting, and before version 1.0.0 it holds no election; if your build
    has one, describe it in dialects.yaml
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [c21b75f2.argoproj.io]
  read: 1.3.0
  source: argoproj-labs/argocd-image-updater cmd/run.go

- name: flagger
  images: [flagger]
  fixed: true
  defaults: [60s/15s/5s]
  leaseNames: [flagger-leader-election]
  locks: [{kind: configmapsleases, versions: ">=1.22.0 <1.38.0"}]
  read: 1.44.0
  source: fluxcd/flagger cmd/flagger/main.go

- name: actions-runner-controller
  images: [actions-runner-controller, gha-runner-scale-set-controller]
  binaries: [manager]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [actions-runner-controller, "*gha-rs-controller*"]
  read: 0.14.2
  source: actions/actions-runner-controller main.go

- name: grafana-operator
  images: [grafana-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["grafana-operator-*"]
  read: 5.24.0
  source: grafana/grafana-operator main.go

- name: logging-operator
  images: [logging-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["logging-operator.*"]
  read: 6.7.0
  source: kube-logging/logging-operator main.go

- name: dapr-operator
  images: [dapr/operator, daprio/operator, dapr/dapr, daprio/dapr]
  binaries: [operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [operator.dapr.io]
  read: 1.18.3
  source: dapr/dapr pkg/operator/operator.go

- name: virt-operator
  images: [virt-operator]
  binaries: [virt-operator]
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [virt-operator]
  locks: [{kind: endpointsleases, versions: ">=1.0.0 <1.3.0"}]
  read: 1.9.0
  source: kubevirt/kubevirt pkg/virt-operator/application.go

- name: olm-v1-operator-controller
  images: [operator-framework/operator-controller]
  fixed: true
  defaults: [137s/107s/26s]
  leaseNames: [9c4404e7.operatorframework.io]
  read: 1.11.0
  source: operator-framework/operator-controller cmd/operator-controller/main.go

- name: olm-v1-catalogd
  images: [operator-framework/catalogd]
  fixed: true
  defaults: [137s/107s/26s]
  leaseNames: [catalogd-operator-lock]
  read: 1.11.0
  source: operator-framework/operator-controller cmd/catalogd/main.go

- name: openshift-service-ca-operator
  images: [origin-service-ca-operator]
  # It overwrites the timers of its --config file. The second triple is for a cluster of one node.
  fixed: true
  defaults: [137s/107s/26s, 270s/240s/60s]
  leaseNames: [service-ca-operator-lock, service-ca-controller-lock]
  read: main
  source: openshift/service-ca-operator pkg/cmd/operator/cmd.go; openshift/library-go pkg/controller/controllercmd/cmd.go

- name: camel-k
  images: [camel-k]
  binaries: [kamel]
  subcommand: operator
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [camel-k-lock]
  read: 2.10.1
  source: apache/camel-k pkg/cmd/operator/operator.go

# The other controllers of ACK, from its umbrella chart. Each has its own versions, and all are generated from one
# template.
- name: ack-controller
  images:
    - aws-controllers-k8s/acm-controller
    - aws-controllers-k8s/acmpca-controller
    - aws-controllers-k8s/apigateway-controller
    - aws-controllers-k8s/apigatewayv2-controller
    - aws-controllers-k8s/applicationautoscaling-controller
    - aws-controllers-k8s/athena-controller
    - aws-controllers-k8s/autoscaling-controller
    - aws-controllers-k8s/backup-controller
    - aws-controllers-k8s/bedrock-controller
    - aws-controllers-k8s/bedrockagent-controller
    - aws-controllers-k8s/bedrockagentcorecontrol-controller
    - aws-controllers-k8s/cloudfront-controller
    - aws-controllers-k8s/cloudtrail-controller
    - aws-controllers-k8s/cloudwatch-controller
    - aws-controllers-k8s/cloudwatchlogs-controller
    - aws-controllers-k8s/codeartifact-controller
    - aws-controllers-k8s/cognitoidentityprovider-controller
    - aws-controllers-k8s/documentdb-controller
    - aws-controllers-k8s/dsql-controller
    - aws-controllers-k8s/dynamodb-controller
    - aws-controllers-k8s/ec2-controller
    - aws-controllers-k8s/ecr-controller
    - aws-controllers-k8s/ecrpublic-controller
    - aws-controllers-k8s/ecs-controller
    - aws-controllers-k8s/efs-controller
    - aws-controllers-k8s/eks-controller
    - aws-controllers-k8s/elasticache-controller
    - aws-controllers-k8s/elbv2-controller
    - aws-controllers-k8s/emrcontainers-controller
    - aws-controllers-k8s/emrserverless-controller
    - aws-controllers-k8s/eventbridge-controller
    - aws-controllers-k8s/glue-controller
    - aws-controllers-k8s/iam-controller
    - aws-controllers-k8s/kafka-controller
    - aws-controllers-k8s/keyspaces-controller
    - aws-controllers-k8s/kinesis-controller
    - aws-controllers-k8s/kms-controller
    - aws-controllers-k8s/lambda-controller
    - aws-controllers-k8s/memorydb-controller
    - aws-controllers-k8s/mq-controller
    - aws-controllers-k8s/mwaa-controller
    - aws-controllers-k8s/networkfirewall-controller
    - aws-controllers-k8s/opensearchserverless-controller
    - aws-controllers-k8s/opensearchservice-controller
    - aws-controllers-k8s/organizations-controller
    - aws-controllers-k8s/pipes-controller
    - aws-controllers-k8s/prometheusservice-controller
    - aws-controllers-k8s/quicksight-controller
    - aws-controllers-k8s/ram-controller
    - aws-controllers-k8s/rds-controller
    - aws-controllers-k8s/recyclebin-controller
    - aws-controllers-k8s/route53-controller
    - aws-controllers-k8s/route53resolver-controller
    - aws-controllers-k8s/s3control-controller
    - aws-controllers-k8s/s3files-controller
    - aws-controllers-k8s/s3tables-controller
    - aws-controllers-k8s/s3vectors-controller
    - aws-controllers-k8s/sagemaker-controller
    - aws-controllers-k8s/secretsmanager-controller
    - aws-controllers-k8s/ses-controller
    - aws-controllers-k8s/sfn-controller
    - aws-controllers-k8s/sns-controller
    - aws-controllers-k8s/sqs-controller
    - aws-controllers-k8s/ssm-controller
    - aws-controllers-k8s/wafv2-controller
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["ack-*.services.k8s.aws"]
  read: main
  source: aws-controllers-k8s/code-generator templates/cmd/controller/main.go.tpl; aws-controllers-k8s/ack-chart Chart.yaml

- name: cloudnative-pg-barman-plugin
  images: [plugin-barman-cloud]
  binaries: [manager]
  subcommand: operator
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [822e3f5c.cnpg.io]
  outage: [{release: onCancel}]
  read: 0.14.0
  source: cloudnative-pg/plugin-barman-cloud internal/cnpgi/operator/manager.go

# Its Lease does have the name of the template that it was made from.
- name: crossplane-provider-helm
  images: [crossplane-contrib/provider-helm, crossplanecontrib/provider-helm]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [60s/50s/2s]
  leaseNames: [crossplane-leader-election-provider-template]
  read: 1.4.0
  source: crossplane-contrib/provider-helm cmd/provider/main.go

- name: cdi-controller
  images: [cdi-controller]
  binaries: [cdi-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [cdi-controller-leader-election-helper]
  read: 1.66.0
  source: kubevirt/containerized-data-importer cmd/cdi-controller/controller.go

- name: cdi-operator
  images: [cdi-operator]
  binaries: [cdi-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [cdi-operator-leader-election-helper]
  locks: [{kind: configmapsleases, versions: ">=1.50.0 <1.57.0"}]
  read: 1.66.0
  source: kubevirt/containerized-data-importer cmd/cdi-operator/operator.go

# Its holder is a bare UUID, which ties the Lease to no Pod.
- name: rancher-webhook
  images: [rancher/rancher-webhook]
  notConfigurable: >-
    its timers are fixed at 15s/10s/2s, with no setting, and before version 0.10.0 it holds no election; if your build
    has one, describe it in dialects.yaml
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [rancher-webhook-leader]
  outage: [{requestTimeout: none, onLoss: idles, release: onCancel, standby: readsRecord}]
  read: 0.12.0
  source: rancher/webhook pkg/server/server.go

# This is kong-operator before 2.0.0.
- name: kong-gateway-operator
  images: [kong/gateway-operator, kong/gateway-operator-oss]
  binaries: [manager]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [a7feedc84.konghq.com]
  read: 1.6.3
  source: Kong/kong-operator modules/manager/run.go

- name: percona-ps-operator
  images: [percona-server-mysql-operator]
  binaries: [percona-server-mysql-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [08db2feb.percona.com]
  read: 1.2.0
  source: percona/percona-server-mysql-operator cmd/manager/main.go

- name: mariadb-operator-cert-controller
  images: [mariadb-operator]
  binaries: [mariadb-operator]
  subcommand: cert-controller
  parser: cobra
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [cert-controller.mariadb-operator.mariadb.com]
  read: 26.6.0
  source: mariadb-operator/mariadb-operator cmd/controller/cert_controller.go
