# No image is published. `make image` builds this one. A digest outranks the tag.
image:
  repository: "leasetune"
  tag: "dev"
  digest: ""
  pullPolicy: ""
imagePullSecrets: []

# The data of the cluster's policy. While it is empty, no install or upgrade changes the ConfigMap leasetune-policy.
# namespaces, rules.yaml and dialects.yaml may be lists. To cover a whole cluster, write {survive: 90s, namespaces: "*"}.
policy: {}

# These are the webhook's own.
replicas: 2
resources:
  requests: {cpu: 50m, memory: 48Mi}
  limits: {cpu: "1", memory: 256Mi}

# These are for every Pod of the chart.
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
podLabels: {}
podAnnotations: {}
# If this is empty, the chart makes a PriorityClass for the webhook and the handover.
priorityClassName: ""

# Every object of the chart gets these.
commonLabels: {}

# The rest are the components, which docs/install.md describes. With neither of the first two, cert-manager makes the certificate.
selfSigned:
  enabled: false
ownCertificate:
  enabled: false
  # The CA of the Secret leasetune-tls, as PEM: --set-file ownCertificate.ca=ca.crt
  ca: ""
clientCA:
  enabled: false
handover:
  enabled: false
  replicas: 2
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {cpu: "1", memory: 512Mi}
leasePriority:
  enabled: false
karpenter:
  enabled: false
allNamespaces:
  # policy.namespaces turns this on too.
  enabled: false
labelledOnly:
  enabled: false
withoutKubeSystem:
  enabled: false
hostNetwork:
  enabled: false
  # A firewall must let the API server reach the webhook's port on every node.
  ports: {webhook: 10280, metrics: 10281, health: 10282}
monitoring:
  enabled: false
controller:
  enabled: false
  rollout: false
  evict: false
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {cpu: "1", memory: 512Mi}
