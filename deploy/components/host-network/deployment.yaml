- {op: add, path: /spec/template/spec/hostNetwork, value: true}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: "--webhook-bind-address=:10280"}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: "--metrics-bind-address=:10281"}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: "--health-probe-bind-address=:10282"}
- op: replace
  path: /spec/template/spec/containers/0/ports
  value:
    - {name: webhook, containerPort: 10280, hostPort: 10280}
    - {name: metrics, containerPort: 10281, hostPort: 10281}
    - {name: health, containerPort: 10282, hostPort: 10282}
# A node has room for one replica, so an old one must go before a new one can come.
- {op: replace, path: /spec/strategy/rollingUpdate, value: {maxSurge: 0, maxUnavailable: 1}}
