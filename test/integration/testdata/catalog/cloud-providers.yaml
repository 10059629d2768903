# The cases of policy/dialect/catalog/cloud-providers.yaml. The head of ../catalog.yaml explains the fields.
- entry: vsphere-cloud-controller-manager
  image: registry.k8s.io/cloud-pv-vsphere/cloud-provider-vsphere:v1.36.0
  line: "| --v=2 --cloud-provider=vsphere"
  gets: &elect --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s
- entry: vsphere-cloud-controller-manager
  image: gcr.io/cloud-provider-vsphere/cpi/release/manager:v1.28.0
  line: "| --v=2 --cloud-provider=vsphere"
  gets: *elect
- image: gcr.io/cloud-provider-vsphere/cpi/release/manager:v1.19.1
  line: "| --v=2"
  skip: UnsupportedVersion
- entry: hcloud-cloud-controller-manager
  image: docker.io/hetznercloud/hcloud-cloud-controller-manager:v1.35.0
  line: "| --allow-untagged-cloud --cloud-provider=hcloud"
  gets: *elect
- image: hetznercloud/hcloud-cloud-controller-manager:v1.12.1
  line: "/bin/hcloud-cloud-controller-manager --cloud-provider=hcloud |"
  skip: UnsupportedVersion
- entry: digitalocean-cloud-controller-manager
  image: digitalocean/digitalocean-cloud-controller-manager:v0.1.68
  line: "/bin/digitalocean-cloud-controller-manager |"
  gets: *elect
- image: digitalocean/digitalocean-cloud-controller-manager:v0.1.13
  line: "/bin/digitalocean-cloud-controller-manager |"
  skip: UnsupportedVersion
# Args would replace the CMD that runs the program.
- image: digitalocean/digitalocean-cloud-controller-manager:v0.1.67
  skip: NoCommand
- image: digitalocean/digitalocean-cloud-controller-manager-admission-server:v0.1.68
  line: "/bin/digitalocean-cloud-controller-manager-admission-server |"
  skip: Unrecognized
- entry: oci-cloud-controller-manager
  image: ghcr.io/oracle/cloud-provider-oci:v1.35.0
  line: "/usr/local/bin/oci-cloud-controller-manager | --cloud-provider=oci --leader-elect-resource-lock=leases"
  gets: *elect
- image: ghcr.io/oracle/cloud-provider-oci:0.12.0
  line: "/usr/local/bin/oci-cloud-controller-manager |"
  skip: UnsupportedVersion
# The CSI driver is in the same image.
- image: ghcr.io/oracle/cloud-provider-oci:v1.35.0
  line: "/usr/local/bin/oci-csi-controller-driver | --v=2"
  skip: Unrecognized
- entry: linode-cloud-controller-manager
  image: linode/linode-cloud-controller-manager:latest
  line: "| --leader-elect-resource-lock=leases --v=3"
  gets: *elect
- entry: linode-cloud-controller-manager
  image: linode/linode-cloud-controller-manager:v0.9.7
  line: "/linode-cloud-controller-manager-linux | --v=3"
  gets: *elect
- image: linode/linode-cloud-controller-manager:v0.3.15
  line: "| --v=3"
  skip: UnsupportedVersion
- entry: kube-vip-cloud-provider
  image: ghcr.io/kube-vip/kube-vip-cloud-provider:v0.0.12
  line: "/kube-vip-cloud-provider --leader-elect-resource-name=kube-vip-cloud-controller |"
  gets: *elect
- image: ghcr.io/kube-vip/kube-vip-cloud-provider:v0.0.3
  line: "/kube-vip-cloud-provider |"
  skip: UnsupportedVersion
- image: ghcr.io/kube-vip/kube-vip-cloud-provider:v0.0.12
  skip: NoCommand
- entry: alibaba-cloud-controller-manager
  image: registry.cn-hangzhou.aliyuncs.com/acs/cloud-controller-manager-amd64:v2.14.0
  line: "/cloud-controller-manager --metrics-bind-addr=0 --configure-cloud-routes=false |"
  gets: *elect
- image: registry.cn-hangzhou.aliyuncs.com/acs/cloud-controller-manager-amd64:v2.0.1
  line: "/cloud-controller-manager |"
  skip: UnsupportedVersion
- image: example.com/acme/cloud-controller-manager-amd64:v2.14.0
  line: "/cloud-controller-manager |"
  skip: Unrecognized
- entry: ingress-gce
  image: registry.k8s.io/ingress-gce-glbc-amd64:v1.8.0
  line: "/glbc -v2 --healthz-port=8086 --logtostderr |"
  gets: *elect
- image: registry.k8s.io/ingress-gce-glbc-amd64:v1.1.2
  line: "/glbc |"
  skip: UnsupportedVersion

- entry: talos-cloud-controller-manager
  image: ghcr.io/siderolabs/talos-cloud-controller-manager:v1.12.0
  line: "/talos-cloud-controller-manager | --cloud-provider=talos"
  gets: --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s
- entry: proxmox-cloud-controller-manager
  image: ghcr.io/sergelogvinov/proxmox-cloud-controller-manager:v0.13.1
  line: "| --cloud-provider=proxmox"
  gets: --leader-elect-lease-duration=137s --leader-elect-renew-deadline=107s --leader-elect-retry-period=26s
