# Cases for policy/dialect/catalog/no-election.yaml. ../catalog.yaml explains the fields.
- entry: olm-v0
  image: quay.io/operator-framework/olm:v0.30.0
  line: "/bin/olm |"
  skip: NotConfigurable
- image: quay.io/operator-framework/olm:v0.30.0
  line: "/bin/package-server |"
  skip: Unrecognized
- entry: olm-v0
  image: quay.io/operator-framework/olm:v0.30.0
  line: "/bin/catalog |"
  skip: NotConfigurable
- entry: rook
  image: docker.io/rook/ceph:v1.18.0
  line: "| ceph operator"
  skip: NotConfigurable
- image: docker.io/rook/ceph:v1.18.0
  line: "| discover"
  skip: Unrecognized
- entry: local-path-provisioner
  image: docker.io/rancher/local-path-provisioner:v0.0.32
  line: "local-path-provisioner --debug start |"
  skip: NotConfigurable
- entry: external-dns
  image: registry.k8s.io/external-dns/external-dns:v0.19.0
  line: "| --source=service"
  skip: NotConfigurable
- entry: zalando-postgres-operator
  image: ghcr.io/zalando/postgres-operator:v1.14.0
  skip: NotConfigurable
- entry: aws-node-termination-handler
  image: public.ecr.aws/aws-ec2/aws-node-termination-handler:v1.25.0
  skip: NotConfigurable
- entry: sriov-network-operator
  image: ghcr.io/k8snetworkplumbingwg/sriov-network-operator:v1.6.0
  line: "sriov-network-operator |"
  skip: NotConfigurable
