# The webhook answers only a caller with a certificate from your CA. You create the ConfigMap leasetune-client-ca,
# with that CA as ca.crt. docs/security.md says which clusters can present such a certificate.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, labelSelector: leasetune.io/component=webhook}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --client-ca-file=/etc/leasetune/client-ca/ca.crt}
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: client-ca, mountPath: /etc/leasetune/client-ca, readOnly: true}}
      - {op: add, path: /spec/template/spec/volumes/-, value: {name: client-ca, configMap: {name: leasetune-client-ca}}}
