# Cases for policy/dialect/catalog/sidecars.yaml. ../catalog.yaml explains the fields.
- entry: kube-rbac-proxy
  image: gcr.io/kubebuilder/kube-rbac-proxy:v0.16.0
  line: "| --secure-listen-address=0.0.0.0:8443"
  skip: NotConfigurable
- entry: csi-livenessprobe
  image: registry.k8s.io/sig-storage/livenessprobe:v2.19.0
  line: "| --csi-address=/csi/csi.sock"
  skip: NotConfigurable
- entry: csi-node-driver-registrar
  image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
  line: "| --csi-address=/csi/csi.sock"
  skip: NotConfigurable
- entry: aws-ebs-csi-driver
  image: public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver:v1.63.1
  line: "| controller --endpoint=unix:///csi/csi.sock"
  skip: NotConfigurable
- image: public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver:v1.63.1
  line: "| metadataLabeler --v=2"
  skip: Unrecognized
- entry: istio-proxy
  image: docker.io/istio/proxyv2:1.30.3
  line: "| proxy sidecar --domain ns.svc.cluster.local"
  skip: NotConfigurable
- entry: linkerd-proxy
  image: cr.l5d.io/linkerd/proxy:edge-26.8.3
  skip: NotConfigurable
- entry: consul-dataplane
  image: docker.io/hashicorp/consul-dataplane:2.0.1
  line: "| -addresses consul-server"
  skip: NotConfigurable
- entry: kuma-dp
  image: docker.io/kumahq/kuma-dp:2.14.3
  line: "| run --log-level=info"
  skip: NotConfigurable
