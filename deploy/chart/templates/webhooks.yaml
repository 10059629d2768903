{{- $seesAll := include "leasetune.seesAllNamespaces" . }}
{{- if and $seesAll (.Values.labelledOnly).enabled }}
{{- fail "labelledOnly keeps the webhook out of unlabelled namespaces, which allNamespaces and policy.namespaces need; turn labelledOnly off" }}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {{- include "leasetune.configuration" . | nindent 2 }}
webhooks:
  - name: pods.leasetune.io
    {{- include "leasetune.webhook" (list . "/mutate-pods") | nindent 4 }}
    {{- if not (.Values.labelledOnly).enabled }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
    {{- end }}
    namespaceSelector:
      matchExpressions:
        - {key: leasetune.io/inject, operator: NotIn, values: [enabled]}
        {{- if $seesAll }}
        - {key: leasetune.io/inject, operator: Exists}
        {{- end }}
        {{- if (.Values.withoutKubeSystem).enabled }}
        - {{ include "leasetune.notKubeSystem" . }}
        {{- end }}
    objectSelector: {{- include "leasetune.notItsOwn" . | nindent 6 }}
    matchConditions:
      - name: annotated
        expression: >-
          has(object.metadata.annotations) &&
          ('leasetune.io/profile' in object.metadata.annotations || 'leasetune.io/inherited' in object.metadata.annotations) &&
          !('kubernetes.io/config.mirror' in object.metadata.annotations)
    reinvocationPolicy: IfNeeded
    sideEffects: NoneOnDryRun
  - name: namespace-pods.leasetune.io
    {{- include "leasetune.webhook" (list . "/mutate-namespace-pods") | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
    namespaceSelector:
      matchExpressions:
        - {key: leasetune.io/inject, operator: In, values: [enabled]}
        {{- if (.Values.withoutKubeSystem).enabled }}
        - {{ include "leasetune.notKubeSystem" . }}
        {{- end }}
    objectSelector: {{- include "leasetune.notItsOwn" . | nindent 6 }}
    matchConditions:
      - name: not-a-mirror
        expression: >-
          !has(object.metadata.annotations) || !('kubernetes.io/config.mirror' in object.metadata.annotations)
    reinvocationPolicy: IfNeeded
    sideEffects: NoneOnDryRun
  - name: workloads.leasetune.io
    {{- include "leasetune.webhook" (list . "/mutate-workloads") | nindent 4 }}
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets, daemonsets], operations: [CREATE, UPDATE], scope: Namespaced}
    {{- if or (.Values.labelledOnly).enabled (.Values.withoutKubeSystem).enabled }}
    namespaceSelector:
      {{- if (.Values.labelledOnly).enabled }}
      matchLabels:
        leasetune.io/inject: enabled
      {{- end }}
      {{- if (.Values.withoutKubeSystem).enabled }}
      matchExpressions:
        - {{ include "leasetune.notKubeSystem" . }}
      {{- end }}
    {{- end }}
    objectSelector: {{- include "leasetune.notItsOwn" . | nindent 6 }}
    matchConditions:
      - name: annotated
        expression: >-
          has(object.metadata.annotations) &&
          object.metadata.annotations.exists(key, key.startsWith('leasetune.io/')) ||
          has(object.spec.template.metadata) && has(object.spec.template.metadata.annotations) &&
          object.spec.template.metadata.annotations.exists(key, key.startsWith('leasetune.io/'))
    reinvocationPolicy: IfNeeded
    sideEffects: None
  - name: unlabelled-pods.leasetune.io
    {{- include "leasetune.webhook" (list . "/mutate-unlabelled-pods") | nindent 4 }}
    {{- if $seesAll }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE], scope: Namespaced}
    {{- end }}
    namespaceSelector:
      matchExpressions:
        - {key: leasetune.io/inject, operator: DoesNotExist}
        {{- if (.Values.withoutKubeSystem).enabled }}
        - {{ include "leasetune.notKubeSystem" . }}
        {{- end }}
    objectSelector: {{- include "leasetune.notItsOwn" . | nindent 6 }}
    matchConditions:
      - name: not-a-mirror
        expression: >-
          !has(object.metadata.annotations) || !('kubernetes.io/config.mirror' in object.metadata.annotations)
    reinvocationPolicy: IfNeeded
    sideEffects: NoneOnDryRun
  {{- if (.Values.karpenter).enabled }}
  - name: nodeclaims.leasetune.io
    {{- include "leasetune.webhook" (list . "/mutate-nodeclaims") | nindent 4 }}
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodeclaims/status], operations: [UPDATE], scope: Cluster}
    matchConditions:
      - name: waits-for-its-node
        expression: >-
          has(object.status) && has(object.status.conditions) &&
          object.status.conditions.exists(c, c.type == 'Registered' && c.status != 'True')
    reinvocationPolicy: IfNeeded
    sideEffects: None
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {{- include "leasetune.configuration" . | nindent 2 }}
webhooks:
  - name: policy.leasetune.io
    {{- include "leasetune.webhook" (list . "/validate-policy") | nindent 4 }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE], scope: Namespaced}
    {{- if (.Values.withoutKubeSystem).enabled }}
    namespaceSelector:
      matchExpressions:
        - {{ include "leasetune.notKubeSystem" . }}
    {{- end }}
    matchConditions:
      - name: is-a-policy
        expression: object.metadata.name == 'leasetune-policy'
    sideEffects: None
