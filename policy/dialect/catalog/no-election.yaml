# Programs with no election.
- name: gatekeeper
  images: [openpolicyagent/gatekeeper]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  source: open-policy-agent/gatekeeper main.go

- name: metallb
  images: [metallb/controller, metallb/speaker]
  notConfigurable: it holds no Lease; there is nothing to set, so opt it out
  source: metallb/metallb internal/k8s/k8s.go

- name: prometheus-operator
  images: [prometheus-operator]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  source: prometheus-operator/prometheus-operator cmd/operator/main.go

- name: vpa-admission-controller
  images: [vpa-admission-controller]
  notConfigurable: it holds no leader election, and its Lease is a heartbeat; there is nothing to set, so opt it out
  otherLeases: [vpa-admission-controller]
  source: kubernetes/autoscaler vertical-pod-autoscaler/pkg/utils/status/status_object.go
