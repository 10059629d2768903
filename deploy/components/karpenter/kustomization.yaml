# Gives Karpenter's NodeClaims the policy's timer.registrationTTL. docs/karpenter.md says how, and at what cost.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: MutatingWebhookConfiguration, name: leasetune}
    patch: |
      - op: add
        path: /webhooks/-
        value:
          name: nodeclaims.leasetune.io
          rules:
            - apiGroups: [karpenter.sh]
              apiVersions: [v1]
              resources: [nodeclaims/status]
              operations: [UPDATE]
              scope: Cluster
          matchConditions:
            - name: waits-for-its-node
              expression: >-
                has(object.status) && has(object.status.conditions) &&
                object.status.conditions.exists(c, c.type == 'Registered' && c.status != 'True')
          failurePolicy: Ignore
          timeoutSeconds: 2
          reinvocationPolicy: IfNeeded
          sideEffects: None
          admissionReviewVersions: [v1]
      # A copy brings along any caBundle that an earlier component has set.
      - {op: copy, from: /webhooks/0/clientConfig, path: /webhooks/4/clientConfig}
      - {op: replace, path: /webhooks/4/clientConfig/service/path, value: /mutate-nodeclaims}
