- {op: add, path: /spec/template/spec/containers/0/args/-, value: --self-signed-secret=$(SECRET_NAME)}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: --service-name=$(SERVICE_NAME)}
# The names are variables, so that components/renamed/self-signed can replace them.
- {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: SECRET_NAME, value: leasetune-self-signed}}
- {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: SERVICE_NAME, value: leasetune}}
# The Secret is empty until the first replica runs. The CA's key is not mounted.
- op: replace
  path: /spec/template/spec/volumes/0/secret
  value:
    secretName: leasetune-self-signed
    optional: true
    items:
      - {key: tls.crt, path: tls.crt}
      - {key: tls.key, path: tls.key}
