# For an API server that cannot reach the Pod network. Every port moves, since the kubelet has 10250 on the host.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, labelSelector: leasetune.io/component=webhook}
    path: deployment.yaml
  # No stricter Pod Security level allows the host's network.
  - target: {kind: Namespace, labelSelector: app.kubernetes.io/name=leasetune}
    patch: |
      - {op: replace, path: /metadata/labels/pod-security.kubernetes.io~1enforce, value: privileged}
