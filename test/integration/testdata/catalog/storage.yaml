# The cases of policy/dialect/catalog/storage.yaml. The head of ../catalog.yaml explains the fields.
- entry: csi-external-health-monitor-controller
  image: registry.k8s.io/sig-storage/csi-external-health-monitor-controller:v0.18.0
  line: "| --v=5 --leader-election"
  gets: &election --leader-election-lease-duration=137s --leader-election-renew-deadline=107s --leader-election-retry-period=26s
- image: registry.k8s.io/sig-storage/csi-external-health-monitor-controller:v0.3.0
  line: "| --v=5 --leader-election"
  skip: UnsupportedVersion
- entry: vsphere-syncer
  image: registry.k8s.io/csi-vsphere/syncer:v3.7.3
  line: "| --leader-election --fss-name=internal-feature-states.csi.vsphere.vmware.com"
  gets: *election
- entry: vsphere-syncer
  image: gcr.io/cloud-provider-vsphere/csi/release/syncer:v2.7.1
  line: "| --leader-election"
  gets: *election
# The webhook is the same command, which parses the flags in either mode.
- entry: vsphere-syncer
  image: registry.k8s.io/csi-vsphere/syncer:v3.7.3
  line: "| --operation-mode=WEBHOOK_SERVER"
  gets: *election
- image: gcr.io/cloud-provider-vsphere/csi/release/syncer:v2.7.0
  line: "| --leader-election"
  skip: UnsupportedVersion
- image: example.com/acme/syncer:v3.7.3
  line: "| --leader-election"
  skip: Unrecognized
- entry: csi-addons-controller
  image: quay.io/csiaddons/k8s-controller:v0.14.0
  line: "/csi-addons-manager | --leader-elect --automaxprocs"
  gets: *election
# The sidecar has the flags one release before the controller.
- image: quay.io/csiaddons/k8s-controller:v0.8.0
  line: "/csi-addons-manager | --leader-elect"
  skip: UnsupportedVersion
- entry: csi-addons-sidecar
  image: quay.io/csiaddons/k8s-sidecar:v0.8.0
  line: "| --node-id=$(NODE_ID) --pod=$(POD_NAME) --controller-port=9070"
  gets: *election
- image: quay.io/csiaddons/k8s-sidecar:v0.7.0
  line: "| --node-id=$(NODE_ID)"
  skip: UnsupportedVersion
- entry: topolvm-controller
  image: ghcr.io/topolvm/topolvm-with-sidecar:0.41.0
  line: "/topolvm-controller --leader-election-namespace=topolvm-system |"
  gets: *election
- entry: topolvm-controller
  image: ghcr.io/topolvm/topolvm:0.41.0
  line: "| topolvm-controller"
  gets: *election
- image: ghcr.io/topolvm/topolvm-with-sidecar:0.19.1
  line: "/topolvm-controller |"
  skip: UnsupportedVersion
# topolvm-node is in the same image, and exits on these flags.
- image: ghcr.io/topolvm/topolvm-with-sidecar:0.41.0
  line: "/topolvm-node --embed-lvmd |"
  skip: Unrecognized
- image: ghcr.io/topolvm/topolvm-with-sidecar:0.41.0
  line: "| topolvm-node --embed-lvmd"
  skip: Unrecognized
- image: ghcr.io/topolvm/topolvm-with-sidecar:0.41.0
  line: "/hypertopolvm | topolvm-node"
  skip: Unrecognized
- image: ghcr.io/topolvm/topolvm-with-sidecar:0.41.0
  line: "/livenessprobe --http-endpoint=:9808 |"
  skip: Unrecognized
- image: ghcr.io/topolvm/topolvm:0.41.0
  skip: NoCommand
- entry: topolvm-csi-provisioner
  image: ghcr.io/topolvm/topolvm-with-sidecar:0.41.0
  line: "/csi-provisioner --feature-gates=Topology=true --leader-election |"
  gets: *election
- entry: topolvm-csi-resizer
  image: ghcr.io/topolvm/topolvm-with-sidecar:0.41.0
  line: "/csi-resizer --leader-election --http-endpoint=:9810 |"
  gets: *election
- entry: topolvm-csi-snapshotter
  image: ghcr.io/topolvm/topolvm-with-sidecar:0.41.0
  line: "/csi-snapshotter --leader-election --http-endpoint=:9811 |"
  gets: *election
- image: ghcr.io/topolvm/topolvm-with-sidecar:0.19.1
  line: "/csi-provisioner --leader-election |"
  skip: UnsupportedVersion
- entry: juicefs-csi-driver
  image: juicedata/juicefs-csi-driver:v0.32.4
  line: "| --logtostderr --leader-election"
  skip: NotConfigurable
# The lease has a flag, but with the renew deadline fixed a longer one only slows a takeover.
- entry: juicefs-csi-driver
  image: juicedata/juicefs-csi-driver:v0.32.4
  line: "| --leader-election --leader-election-lease-duration=15s"
  skip: NotConfigurable
- entry: ebs-volume-modifier
  image: public.ecr.aws/ebs-csi-driver/volume-modifier-for-k8s:v0.9.5
  line: "| --leader-election=true"
  skip: NotConfigurable
# All three flags of a generic dialect are there, and the program never uses them.
- entry: ebs-volume-modifier
  image: public.ecr.aws/ebs-csi-driver/volume-modifier-for-k8s:v0.9.5
  line: "| --leader-election-lease-duration=15s --leader-election-renew-deadline=10s --leader-election-retry-period=5s"
  skip: NotConfigurable
- entry: ceph-csi
  image: quay.io/cephcsi/cephcsi:v3.12.2
  line: "| --type=controller --drivername=rbd.csi.ceph.com"
  skip: NotConfigurable
# The node plugin is the same binary, and holds no election.
- entry: ceph-csi
  image: quay.io/cephcsi/cephcsi:v3.12.2
  line: "| --type=rbd --nodeserver=true"
  skip: NotConfigurable
