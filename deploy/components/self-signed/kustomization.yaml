# For a cluster without cert-manager. The webhook keeps its own CA and certificate, and renews them.
# docs/security.md says what the rights for that amount to.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - secret.yaml
  - rbac.yaml
patches:
  - target: {group: cert-manager.io, labelSelector: app.kubernetes.io/name=leasetune}
    patch: |
      {$patch: delete, apiVersion: cert-manager.io/v1, kind: Any, metadata: {name: any}}
  - target: {kind: .*WebhookConfiguration, name: leasetune}
    patch: |
      - {op: remove, path: /metadata/annotations/cert-manager.io~1inject-ca-from}
  - target: {kind: Deployment, labelSelector: leasetune.io/component=webhook}
    path: deployment.yaml
