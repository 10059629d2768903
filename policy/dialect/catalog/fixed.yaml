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
  outage: [{onLoss: exits}, {versions: ">=2.3.0", requestTimeout: halfRenewDeadline}]
  source: crossplane/crossplane cmd/crossplane/core/core.go, cmd/crossplane/rbac/rbac.go

- name: eck-operator
  images: [eck-operator, eck-operator-ubi, eck-operator-fips, eck-operator-ubi-fips]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [elastic-operator-leader]
  outage: [{onLoss: exits}, {versions: ">=3.5.0", requestTimeout: halfRenewDeadline}]
  source: elastic/cloud-on-k8s cmd/manager/main.go

- name: istiod
  images: [istio/pilot, registry.istio.io/release/pilot]
  fixed: true
  defaults: [30s/15s/7.5s]
  leaseNames: ["istio-gateway-*", istio-status-leader]
  outage: [{requestTimeout: none, onLoss: rejoins}]
  source: istio/istio pilot/pkg/leaderelection/leaderelection.go

- name: longhorn-manager
  images: [longhorn-manager]
  notConfigurable: >-
    the timers of its elections are fixed, with no setting; if your build has one, describe it in dialects.yaml
  source: longhorn/longhorn-manager app/daemon.go, upgrade/upgrade.go

- name: opentelemetry-operator
  images: [opentelemetry-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [137s/107s/26s]
  leaseNames: [9f7554c3.opentelemetry.io]
  outage: [{onLoss: exits}, {versions: ">=0.120.0", requestTimeout: halfRenewDeadline}]
  source: open-telemetry/opentelemetry-operator internal/operator/setup.go

- name: ack-s3-controller
  images: [aws-controllers-k8s/s3-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["ack-s3.*"]
  source: aws-controllers-k8s/s3-controller cmd/controller/main.go

- name: aws-gateway-controller
  images: [aws-gateway-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [amazon-vpc-lattice.io]
  source: aws/aws-application-networking-k8s cmd/aws-application-networking-k8s/main.go

- name: crossplane-provider-kubernetes
  images: [crossplane-contrib/provider-kubernetes, crossplanecontrib/provider-kubernetes]
  fixed: true
  defaults: [60s/50s/2s]
  leaseNames: [crossplane-leader-election-provider-kubernetes]
  source: crossplane-contrib/provider-kubernetes cmd/provider/main.go

- name: nfs-subdir-external-provisioner
  images: [nfs-subdir-external-provisioner]
  fixed: true
  defaults: [15s/10s/2s]
  locks: [{kind: endpoints}]
  outage: [{requestTimeout: none, onLoss: exits}]
  source: kubernetes-sigs/nfs-subdir-external-provisioner cmd/nfs-subdir-external-provisioner/provisioner.go

- name: openebs-localpv
  images: [provisioner-localpv]
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [openebs.io-local]
  source: openebs/dynamic-localpv-provisioner cmd/provisioner-localpv/app/start.go

- name: ceph-csi-operator
  images: [ceph-csi-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [0a62cc8a.ceph.io]
  source: ceph/ceph-csi-operator cmd/main.go

- name: piraeus-operator
  images: [piraeus-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [piraeus-operator]
  source: piraeusdatastore/piraeus-operator cmd/main.go

- name: volsync
  images: [volsync]
  binaries: [manager]
  fixed: true
  defaults: [137s/107s/26s]
  leaseNames: [b95b3104.backube]
  source: backube/volsync cmd/main.go

- name: security-profiles-operator
  images: [security-profiles-operator]
  binaries: [security-profiles-operator]
  subcommand: manager
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [security-profiles-operator-lock]
  source: kubernetes-sigs/security-profiles-operator cmd/security-profiles-operator/main.go

- name: scheduler-plugins-controller
  images: [scheduler-plugins/controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [sched-plugins-controllers]
  source: kubernetes-sigs/scheduler-plugins cmd/controller/app/server.go

- name: crunchy-pgo
  images: [crunchydata/postgres-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [cpk-leader-election-lease]
  source: CrunchyData/postgres-operator cmd/postgres-operator/main.go

- name: percona-pxc-operator
  images: [percona-xtradb-cluster-operator]
  binaries: [percona-xtradb-cluster-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [08db1feb.percona.com]
  source: percona/percona-xtradb-cluster-operator cmd/manager/main.go

- name: percona-psmdb-operator
  images: [percona-server-mongodb-operator]
  binaries: [percona-server-mongodb-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [08db0feb.percona.com]
  source: percona/percona-server-mongodb-operator cmd/manager/main.go

- name: mariadb-operator
  images: [mariadb-operator]
  binaries: [mariadb-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [mariadb-operator.mariadb.com]
  source: mariadb-operator/mariadb-operator cmd/controller/main.go

- name: opstree-redis-operator
  images: [opstree/redis-operator, ot-container-kit/redis-operator/redis-operator]
  otherCommands: [agent]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [6cab913b.redis.opstreelabs.in]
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
  source: k8ssandra/cass-operator cmd/main.go

- name: minio-operator
  images: [minio/operator]
  binaries: [minio-operator]
  subcommand: controller
  fixed: true
  defaults: [60s/15s/5s]
  leaseNames: [minio-operator-lock]
  source: minio/operator pkg/controller/main-controller.go

- name: opensearch-operator
  images: [opensearch-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [a867c7dc.opensearch.org]
  source: opensearch-project/opensearch-k8s-operator opensearch-operator/main.go

- name: dragonfly-operator
  images: [dragonflydb/operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [31079dea.dragonflydb.io]
  source: dragonflydb/dragonfly-operator cmd/main.go

- name: cluster-api-provider-hetzner
  images: [syself/caph]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [hetzner.cluster.x-k8s.io]
  source: syself/cluster-api-provider-hetzner main.go

- name: cluster-api-ipam-in-cluster
  images: [cluster-api-ipam-in-cluster-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [7bb7acb4.ipam.cluster.x-k8s.io]
  source: kubernetes-sigs/cluster-api-ipam-provider-in-cluster main.go

- name: kamaji
  images: [kamaji]
  subcommand: manager
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [kamaji.clastix.io]
  source: clastix/kamaji cmd/manager/cmd.go

- name: kuberay
  images: [kuberay/operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [ray-operator-leader]
  outage: [{onLoss: exits}]
  ran: 1.7.3
  source: ray-project/kuberay ray-operator/main.go

- name: kserve
  images: [kserve-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [kserve-controller-manager-leader-lock]
  source: kserve/kserve cmd/manager/main.go

- name: katib
  images: [katib-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [3fbc96e9.katib.kubeflow.org]
  source: kubeflow/katib cmd/katib-controller/v1beta1/main.go

- name: mpi-operator
  images: [mpi-operator]
  fixed: true
  defaults: [15s/5s/3s]
  leaseNames: [mpi-operator]
  source: kubeflow/mpi-operator cmd/mpi-operator/app/server.go

- name: kai-scheduler
  images: [kai-scheduler/scheduler]
  fixed: true
  defaults: [15s/10s/5s]
  leaseNames: [kai-scheduler, "kai-scheduler-*"]
  source: NVIDIA/KAI-Scheduler cmd/scheduler/app/server.go

- name: koord-manager
  images: [koord-manager]
  binaries: [koord-manager]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [koordinator-manager]
  source: koordinator-sh/koordinator cmd/koord-manager/main.go

- name: nvidia-network-operator
  images: [mellanox/network-operator, nvidia/cloud-native/network-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [12620820.mellanox.com]
  source: Mellanox/network-operator main.go

- name: trivy-operator
  images: [trivy-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [trivyoperator-lock]
  source: aquasecurity/trivy-operator pkg/operator/operator.go

- name: vault-secrets-operator
  images: [hashicorp/vault-secrets-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [b0d477c0.hashicorp.com]
  source: hashicorp/vault-secrets-operator main.go

- name: bank-vaults-operator
  images: [bank-vaults/vault-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [vault-operator-lock]
  source: bank-vaults/vault-operator cmd/main.go

- name: approver-policy
  images: [cert-manager-approver-policy]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [policy.cert-manager.io]
  source: cert-manager/approver-policy pkg/internal/cmd/cmd.go

- name: istio-csr
  images: [cert-manager-istio-csr]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [istio-csr]
  source: cert-manager/istio-csr cmd/app/app.go

- name: aws-privateca-issuer
  images: [cert-manager-aws-privateca-issuer]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [b858308c.awspca.cert-manager.io]
  source: cert-manager/aws-privateca-issuer main.go

- name: reloader
  images: [stakater/reloader]
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [stakater-reloader-lock]
  outage: [{onLoss: idles}]
  source: stakater/Reloader internal/pkg/leadership/leadership.go

- name: kong-ingress-controller
  images: [kong/kubernetes-ingress-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [5b374a9e.konghq.com]
  source: Kong/kubernetes-ingress-controller internal/manager/setup.go

- name: f5-nginx-ingress
  images: [nginx/nginx-ingress]
  fixed: true
  defaults: [30s/15s/7.5s]
  leaseNames: [nginx-ingress-leader-election]
  source: nginx/kubernetes-ingress internal/k8s/leader.go

- name: nginx-gateway-fabric
  images: [nginx-gateway-fabric]
  binaries: [gateway]
  subcommand: controller
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [nginx-gateway-leader-election, "*nginx-gateway-fabric-leader-election"]
  source: nginx/nginx-gateway-fabric internal/controller/manager.go

- name: haproxy-ingress
  images: [jcmoraisjr/haproxy-ingress]
  # The second triple is that of its older controller, which is the only one in 0.14.
  fixed: true
  defaults: [15s/10s/2s, 30s/15s/7.5s]
  leaseNames: ["class-*.haproxy-ingress.github.io"]
  source: jcmoraisjr/haproxy-ingress pkg/controller/services/svcleader.go, pkg/common/ingress/controller/status.go

- name: linkerd-destination
  images: [linkerd/controller]
  binaries: [controller]
  subcommand: destination
  fixed: true
  defaults: [30s/10s/2s]
  leaseNames: [linkerd-destination-endpoint-write]
  outage: [{requestTimeout: none, onLoss: rejoins}]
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
  source: hashicorp/consul-k8s control-plane/subcommand/inject-connect/command.go

- name: argocd-applicationset
  images: [argoproj/argocd]
  binaries: [argocd-applicationset-controller]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [58ac56fa.applicationsets.argoproj.io]
  locks: [{kind: configmapsleases, versions: ">=2.4.0 <2.10.0"}]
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
  source: argoproj-labs/argocd-image-updater cmd/run.go

- name: flagger
  images: [flagger]
  fixed: true
  defaults: [60s/15s/5s]
  leaseNames: [flagger-leader-election]
  locks: [{kind: configmapsleases, versions: ">=1.22.0 <1.38.0"}]
  source: fluxcd/flagger cmd/flagger/main.go

- name: actions-runner-controller
  images: [actions-runner-controller, gha-runner-scale-set-controller]
  binaries: [manager]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [actions-runner-controller]
  source: actions/actions-runner-controller main.go

- name: grafana-operator
  images: [grafana-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["grafana-operator-*"]
  source: grafana/grafana-operator main.go

- name: logging-operator
  images: [logging-operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: ["logging-operator.*"]
  source: kube-logging/logging-operator main.go

- name: dapr-operator
  images: [dapr/operator, daprio/operator, dapr/dapr, daprio/dapr]
  binaries: [operator]
  fixed: true
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [operator.dapr.io]
  source: dapr/dapr pkg/operator/operator.go

- name: virt-operator
  images: [virt-operator]
  binaries: [virt-operator]
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [virt-operator]
  locks: [{kind: endpointsleases, versions: ">=1.0.0 <1.3.0"}]
  source: kubevirt/kubevirt pkg/virt-operator/application.go

- name: olm-v1-operator-controller
  images: [operator-framework/operator-controller]
  fixed: true
  defaults: [137s/107s/26s]
  leaseNames: [9c4404e7.operatorframework.io]
  source: operator-framework/operator-controller cmd/operator-controller/main.go

- name: olm-v1-catalogd
  images: [operator-framework/catalogd]
  fixed: true
  defaults: [137s/107s/26s]
  leaseNames: [catalogd-operator-lock]
  source: operator-framework/operator-controller cmd/catalogd/main.go

- name: openshift-service-ca-operator
  images: [origin-service-ca-operator]
  # It overwrites the timers of its --config file. The second triple is for a cluster of one node.
  fixed: true
  defaults: [137s/107s/26s, 270s/240s/60s]
  leaseNames: [service-ca-operator-lock, service-ca-controller-lock]
  source: openshift/service-ca-operator pkg/cmd/operator/cmd.go; openshift/library-go pkg/controller/controllercmd/cmd.go

- name: camel-k
  images: [camel-k]
  binaries: [kamel]
  subcommand: operator
  fixed: true
  defaults: [15s/10s/2s]
  leaseNames: [camel-k-lock]
  source: apache/camel-k pkg/cmd/operator/operator.go
