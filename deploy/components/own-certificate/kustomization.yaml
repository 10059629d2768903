# For a cluster without cert-manager. You create the Secret leasetune-tls, and list a Secret leasetune-ca, which holds
# only the public ca.crt, among your overlay's resources. That one fills the caBundle, and is not applied.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {group: cert-manager.io, labelSelector: app.kubernetes.io/name=leasetune}
    patch: |
      {$patch: delete, apiVersion: cert-manager.io/v1, kind: Any, metadata: {name: any}}
  - target: {kind: .*WebhookConfiguration, name: leasetune}
    patch: |
      - {op: remove, path: /metadata/annotations/cert-manager.io~1inject-ca-from}
  - target: {kind: Secret, name: leasetune-ca}
    patch: |
      {apiVersion: v1, kind: Secret, metadata: {name: leasetune-ca, annotations: {config.kubernetes.io/local-config: "true"}}}
replacements:
  - source: {kind: Secret, name: leasetune-ca, fieldPath: "data.[ca.crt]"}
    targets:
      - select: {group: admissionregistration.k8s.io, name: leasetune}
        fieldPaths: [webhooks.*.clientConfig.caBundle]
        options: {create: true}
