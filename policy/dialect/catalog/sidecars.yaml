# Programs that run beside a leader, and write no Lease. The handover relies on that: a wrong entry can make two leaders.
- name: kube-rbac-proxy
  images: [kube-rbac-proxy, origin-kube-rbac-proxy, ose-kube-rbac-proxy-rhel9]
  binaries: [kube-rbac-proxy]
  elector: none
  read: 0.21.0
  source: brancz/kube-rbac-proxy cmd, pkg

- name: csi-livenessprobe
  images: [livenessprobe, mirrored-sig-storage-livenessprobe]
  binaries: [livenessprobe]
  elector: none
  read: 2.19.0
  source: kubernetes-csi/livenessprobe cmd

- name: csi-node-driver-registrar
  images: [csi-node-driver-registrar, kubernetes-csi/node-driver-registrar, mirrored-sig-storage-csi-node-driver-registrar]
  binaries: [csi-node-driver-registrar]
  elector: none
  read: 2.17.0
  source: kubernetes-csi/node-driver-registrar cmd, pkg

# Its command metadataLabeler does hold a Lease.
- name: aws-ebs-csi-driver
  images: [aws-ebs-csi-driver]
  binaries: [aws-ebs-csi-driver]
  subcommand: controller
  elector: none
  read: 1.64.0
  source: kubernetes-sigs/aws-ebs-csi-driver cmd/main.go, pkg/cloud/metadata/labels.go

- name: istio-proxy
  images: [proxyv2]
  binaries: [pilot-agent]
  subcommand: proxy sidecar
  elector: none
  read: 1.30.3
  source: istio/istio pilot/cmd/pilot-agent, and what it imports

- name: linkerd-proxy
  images: [linkerd/proxy]
  binaries: [linkerd2-proxy, linkerd2-proxy-identity]
  elector: none
  read: edge-26.8.3
  source: linkerd/linkerd2-proxy Cargo.lock, which has no Kubernetes client; linkerd/linkerd2 proxy-identity

- name: consul-dataplane
  images: [consul-dataplane, consul-dataplane-fips]
  binaries: [consul-dataplane]
  elector: none
  read: 2.0.1
  source: hashicorp/consul-dataplane cmd, pkg

- name: kuma-dp
  images: [kuma-dp]
  binaries: [kuma-dp]
  subcommand: run
  elector: none
  read: 2.14.3
  source: kumahq/kuma app/kuma-dp/cmd/context.go
