apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: leasetune
  annotations:
    cert-manager.io/inject-ca-from: leasetune-system/leasetune
    # Without this, AKS keeps webhooks out of kube-system, where CSI drivers and autoscalers live.
    admissions.enforcer/disabled: "true"
webhooks:
  # The Pod entries divide the namespaces between them, so no Pod meets two.
  # Their side effect is an Event. The objectSelector keeps the webhook's own Pods from ever waiting for it.
  - name: pods.leasetune.io
    clientConfig:
      service:
        name: leasetune
        namespace: leasetune-system
        path: /mutate-pods
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: leasetune.io/inject
          operator: NotIn
          values: [enabled]
    objectSelector:
      matchExpressions:
        - key: leasetune.io/component
          operator: NotIn
          values: [webhook]
    matchConditions:
      - name: annotated
        expression: >-
          has(object.metadata.annotations) &&
          ('leasetune.io/profile' in object.metadata.annotations || 'leasetune.io/inherited' in object.metadata.annotations) &&
          !('kubernetes.io/config.mirror' in object.metadata.annotations)
    failurePolicy: Ignore
    timeoutSeconds: 2
    reinvocationPolicy: IfNeeded
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1]
  - name: namespace-pods.leasetune.io
    clientConfig:
      service:
        name: leasetune
        namespace: leasetune-system
        path: /mutate-namespace-pods
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: leasetune.io/inject
          operator: In
          values: [enabled]
    objectSelector:
      matchExpressions:
        - key: leasetune.io/component
          operator: NotIn
          values: [webhook]
    matchConditions:
      - name: not-a-mirror
        expression: >-
          !has(object.metadata.annotations) || !('kubernetes.io/config.mirror' in object.metadata.annotations)
    failurePolicy: Ignore
    timeoutSeconds: 2
    reinvocationPolicy: IfNeeded
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1]
  - name: workloads.leasetune.io
    clientConfig:
      service:
        name: leasetune
        namespace: leasetune-system
        path: /mutate-workloads
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, statefulsets, daemonsets]
        operations: [CREATE, UPDATE]
        scope: Namespaced
    objectSelector:
      matchExpressions:
        - key: leasetune.io/component
          operator: NotIn
          values: [webhook]
    matchConditions:
      # The template counts too: it has leasetune.io/inherited still when the workload's last annotation is removed.
      - name: annotated
        expression: >-
          has(object.metadata.annotations) &&
          object.metadata.annotations.exists(key, key.startsWith('leasetune.io/')) ||
          has(object.spec.template.metadata) && has(object.spec.template.metadata.annotations) &&
          object.spec.template.metadata.annotations.exists(key, key.startsWith('leasetune.io/'))
    failurePolicy: Ignore
    timeoutSeconds: 2
    reinvocationPolicy: IfNeeded
    sideEffects: None
    admissionReviewVersions: [v1]
  # With no rules this entry matches nothing. components/all-namespaces gives it rules. It stands here so that other
  # components can patch it, in whichever order they are listed.
  - name: unlabelled-pods.leasetune.io
    clientConfig:
      service:
        name: leasetune
        namespace: leasetune-system
        path: /mutate-unlabelled-pods
    namespaceSelector:
      matchExpressions:
        - key: leasetune.io/inject
          operator: DoesNotExist
    objectSelector:
      matchExpressions:
        - key: leasetune.io/component
          operator: NotIn
          values: [webhook]
    matchConditions:
      - name: not-a-mirror
        expression: >-
          !has(object.metadata.annotations) || !('kubernetes.io/config.mirror' in object.metadata.annotations)
    failurePolicy: Ignore
    timeoutSeconds: 2
    reinvocationPolicy: IfNeeded
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: leasetune
  annotations:
    cert-manager.io/inject-ca-from: leasetune-system/leasetune
    # Without this, AKS keeps webhooks out of kube-system, where CSI drivers and autoscalers live.
    admissions.enforcer/disabled: "true"
webhooks:
  - name: policy.leasetune.io
    clientConfig:
      service:
        name: leasetune
        namespace: leasetune-system
        path: /validate-policy
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        operations: [CREATE, UPDATE]
        scope: Namespaced
    matchConditions:
      - name: is-a-policy
        expression: object.metadata.name == 'leasetune-policy'
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: None
    admissionReviewVersions: [v1]
