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
        path: /webhooks/3/namespaceSelector/matchExpressions/-
        value: {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  # This entry has a selector only beside components/labelled-only, and a merge keeps that one.
  - target: {kind: MutatingWebhookConfiguration, name: leasetune}
    patch: |
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingWebhookConfiguration
      metadata: {name: leasetune}
      # The first three are listed, since a patch moves those that it names to the front.
      webhooks:
        - name: pods.leasetune.io
        - name: namespace-pods.leasetune.io
        - name: workloads.leasetune.io
          namespaceSelector:
            matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}]
  - target: {kind: ValidatingWebhookConfiguration, name: leasetune}
    patch: |
      - op: add
        path: /webhooks/0/namespaceSelector
        value: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}]}
