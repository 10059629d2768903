- name: cilium-operator
  images:
    - cilium/operator
    - cilium/operator-generic
    - cilium/operator-aws
    - cilium/operator-azure
    - cilium/operator-alibabacloud
    - cilium-operator
  binaries:
    - cilium-operator
    - cilium-operator-generic
    - cilium-operator-aws
    - cilium-operator-azure
    - cilium-operator-alibabacloud
  otherCommands: [hive, metrics, shell, status, troubleshoot]
  parser: cobra
  versions: ">=1.8.3"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: [cilium-operator-resource-lock]
  holders: ["{host}-{random}"]
  outage:
    - {versions: ">=1.14.0", requestTimeout: halfRenewDeadline}
    - {versions: "<1.14.0", standby: countsOwnLease}
    - {onLoss: exits, release: onCancel, standby: readsRecord, probe: /healthz}
  read: 1.20.6
  source: cilium/cilium operator/cmd/leader_election.go, Documentation/cmdref

- name: contour
  images: [contour]
  binaries: [contour]
  subcommand: serve
  parser: kingpin
  versions: ">=1.20.0"
  speaks: leader-election
  defaults: [15s/10s/2s]
  leaseNames: [leader-elect]
  outage:
    - {versions: ">=1.29.4 <1.30.0 || >=1.30.2", requestTimeout: halfRenewDeadline}
    - {versions: "<1.26.0", standby: countsOwnLease}
    - {release: onCancel, standby: readsRecord}
  read: 1.33.6
  source: projectcontour/contour cmd/contour/serve.go

# The flag was taken out of 1.10 again after 1.10.1.
- name: ingress-nginx
  images:
    - ingress-nginx/controller
    - ingress-nginx/controller-chroot
    - bitnami/nginx-ingress-controller
    - bitnamilegacy/nginx-ingress-controller
  binaries: [nginx-ingress-controller]
  parser: pflag
  versions: "1.10.1 || >=1.11.0"
  timers:
    leaseDuration: {flag: --election-ttl}
    renewDeadline: {from: leaseDuration, times: 0.5}
    retryPeriod: {from: leaseDuration, times: 0.25}
  defaults: [30s/15s/7.5s]
  leaseNames: ["ingress-controller-leader*", "*ingress-nginx-leader"]
  outage: [{requestTimeout: none, onLoss: rejoins, release: never, standby: readsRecord}]
  read: 1.15.1
  source: kubernetes/ingress-nginx pkg/flags/flags.go, internal/ingress/controller/status.go

# It has flags too, but these variables override them. Its elections for Services obey them only from 0.5.6.
- name: kube-vip
  images: [kube-vip, kube-vip-iptables]
  binaries: [kube-vip]
  subcommand: manager
  parser: cobra
  versions: ">=0.1.8"
  timers:
    leaseDuration: {env: vip_leaseduration, unit: seconds}
    renewDeadline: {env: vip_renewdeadline, unit: seconds}
    retryPeriod: {env: vip_retryperiod, unit: seconds}
  # Its own lease is 15s from 1.1.0, and 5s before.
  harm:
    - maxLease: 15s
      effect: >-
        only the leader announces its address, which can be the API server's, so after a crash nothing answers there
        until the lease has run out
  defaults: [5s/3s/1s, 15s/10s/2s]
  leaseNames: ["plndr-*", "kubevip-*"]
  holders: ["{node}"]
  outage:
    - {versions: "<0.6.1", standby: countsOwnLease}
    - {requestTimeout: none, onLoss: exits, release: onCancel, standby: readsRecord}
  read: 1.2.3
  source: kube-vip/kube-vip pkg/kubevip/config_envvar.go, pkg/kubevip/config_environment.go, pkg/election/election.go

# It holds a Lease for each Service that it announces. Timers in its spec would restart the agent on every node.
- name: cilium-agent
  images: [cilium/cilium]
  binaries: [cilium-agent]
  notConfigurable: >-
    its timers are l2-announcements-lease-duration, -renew-deadline and -retry-period in the ConfigMap cilium-config;
    only the leader announces a Service's address, so a longer lease leaves it unreachable for longer after a crash
  harm:
    - maxLease: 15s
      effect: only the leader announces a Service's address, so after a crash nothing answers there until the lease has run out
  leaseNames: ["cilium-l2announce-*"]
  holders: ["{node}"]
  outage: [{onLoss: rejoins}]
  read: 1.20.6
  source: cilium/cilium pkg/l2announcer/l2announcer.go

- name: kong-operator
  images: [kong/kong-operator]
  binaries: [manager]
  entrypoint: true
  parser: flag
  versions: ">=2.2.0"
  speaks: leader-election
  holders: ["{host}_{uuid}"]
  defaults: [15s/10s/2s]
  leaseNames: [a7feedc84.konghq.com]
  outage: [{requestTimeout: halfRenewDeadline, onLoss: exits, release: never, standby: readsRecord}]
  read: 2.2.3
  source: Kong/kong-operator modules/cli/cli.go, modules/manager/run.go
