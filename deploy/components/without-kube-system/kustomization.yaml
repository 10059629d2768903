# Nothing in kube-system calls the webhook, so nothing there gets timers.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: MutatingWebhookConfiguration, name: leasetune}
    patch: |
      - op: add
        path: /webhooks/0/namespaceSelector/matchExpressions/-
        value: {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
      - op: add
        path: /webhooks/1/namespaceSelector/matchExpressions/-
        value: {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
      - op: add
        path: /webhooks/2/namespaceSelector
        value: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}]}
  - target: {kind: ValidatingWebhookConfiguration, name: leasetune}
    patch: |
      - op: add
        path: /webhooks/0/namespaceSelector
        value: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}]}
