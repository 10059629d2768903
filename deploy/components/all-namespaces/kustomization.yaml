# Every new Pod calls the webhook, so that the policy's key namespaces can opt it in. A namespace whose label
# leasetune.io/inject has any value but enabled stays exempt. This does not combine with components/labelled-only.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: MutatingWebhookConfiguration, name: leasetune}
    patch: |
      - {op: test, path: /webhooks/3/name, value: unlabelled-pods.leasetune.io}
      - {op: copy, from: /webhooks/1/rules, path: /webhooks/3/rules}
      # The entry for annotated Pods is left with the exempt namespaces, so that no Pod meets two entries.
      - op: add
        path: /webhooks/0/namespaceSelector/matchExpressions/1
        value: {key: leasetune.io/inject, operator: Exists}
