# Programs with no election.
- name: gatekeeper
  images: [openpolicyagent/gatekeeper]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  read: 3.23.0
  source: open-policy-agent/gatekeeper main.go

- name: metallb
  images: [metallb/controller, metallb/speaker]
  notConfigurable: it holds no Lease; there is nothing to set, so opt it out
  read: 0.16.1
  source: metallb/metallb internal/k8s/k8s.go

- name: prometheus-operator
  images: [prometheus-operator]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  read: 0.93.0
  source: prometheus-operator/prometheus-operator cmd/operator/main.go

- name: vpa-admission-controller
  images: [vpa-admission-controller]
  notConfigurable: it holds no leader election, and its Lease is a heartbeat; there is nothing to set, so opt it out
  otherLeases: [vpa-admission-controller]
  read: 1.7.1
  source: kubernetes/autoscaler vertical-pod-autoscaler/pkg/utils/status/status_object.go

- name: olm-v0
  images: [operator-framework/olm]
  binaries: [olm, catalog]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  read: 0.46.0
  source: operator-framework/operator-lifecycle-manager cmd, pkg

- name: rook
  images: [rook/ceph]
  binaries: [rook]
  subcommand: ceph operator
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  read: 1.20.6
  source: rook/rook pkg/operator/ceph/cr_manager.go

- name: local-path-provisioner
  images: [local-path-provisioner]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  read: 0.0.37
  source: rancher/local-path-provisioner main.go

- name: external-dns
  images: [external-dns]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  read: 0.22.0
  source: kubernetes-sigs/external-dns main.go, controller, pkg

- name: zalando-postgres-operator
  images: [zalando/postgres-operator, acid/postgres-operator]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  read: 2.0.1
  source: zalando/postgres-operator cmd, pkg

- name: aws-node-termination-handler
  images: [aws-node-termination-handler]
  notConfigurable: it holds no leader election; there is nothing to set, so opt it out
  read: 1.25.6
  source: aws/aws-node-termination-handler cmd, pkg

- name: sriov-network-operator
  images: [sriov-network-operator]
  notConfigurable: >-
    it holds no leader election from version 1.6.0, and its timers are fixed before that; there is nothing to set, so
    opt it out
  defaults: [137s/107s/26s, 270s/240s/60s, 15s/10s/2s]
  leaseNames: [a56def2a.openshift.io]
  read: 1.6.0
  source: k8snetworkplumbingwg/sriov-network-operator main.go, pkg/leaderelection
