# Only the Pods and workloads of labelled namespaces call the webhook, so an annotation does nothing elsewhere.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: MutatingWebhookConfiguration, name: leasetune}
    patch: |
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingWebhookConfiguration
      metadata: {name: leasetune}
      # The first three are listed, since a patch moves those that it names to the front.
      webhooks:
        # With no rules it matches nothing. It stays, so that other patches find the rest where they were.
        - name: pods.leasetune.io
          rules: null
        - name: namespace-pods.leasetune.io
        - name: workloads.leasetune.io
          namespaceSelector:
            matchLabels:
              leasetune.io/inject: enabled
