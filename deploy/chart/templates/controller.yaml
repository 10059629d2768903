{{- if or (and (.Values.controller).evict (not (.Values.controller).rollout)) (and (.Values.controller).rollout (not (.Values.controller).enabled)) }}
{{- fail "controller.evict needs controller.rollout, and that needs controller.enabled; set those too" }}
{{- end }}
{{- if (.Values.controller).enabled }}
{{- $own := dict "app.kubernetes.io/component" "controller" }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "leasetune.namespaced" (list "leasetune-controller" . $own) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "leasetune.clusterScoped" (list "leasetune-controller" . $own) | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [endpoints, namespaces, pods]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies]
    verbs: [list, watch]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- if (.Values.controller).rollout }}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [list]}
  {{- end }}
  {{- if (.Values.controller).evict }}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [get]}
  {{- end }}
---
{{ include "leasetune.binding" (list "ClusterRole" "leasetune-controller" "leasetune-controller" . $own) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "leasetune.namespaced" (list "leasetune-controller" . $own) | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [leasetune-outages]
    verbs: [get, update]
---
{{ include "leasetune.binding" (list "Role" "leasetune-controller" "leasetune-controller" . $own) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "leasetune.namespaced" (list "leasetune-outages" . $own) | nindent 2 }}
  # It has no data here, so an upgrade leaves the record alone. These keep it through a rollback to a release that has none.
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "leasetune.namespaced" (list "leasetune-controller" . $own) | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: leasetune
      app.kubernetes.io/component: controller
  template:
    metadata: {{- include "leasetune.podMetadata" (list . $own) | nindent 6 }}
    spec:
      serviceAccountName: leasetune-controller
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- include "leasetune.podSpec" . | nindent 6 }}
      containers:
        - name: controller
          {{- include "leasetune.container" . | nindent 10 }}
          args:
            - controller
            - --policy-namespace=$(POD_NAMESPACE)
            {{- if (.Values.controller).rollout }}
            - --rollout
            {{- end }}
            {{- if (.Values.controller).evict }}
            - --evict
            {{- end }}
          env:
            - {{- include "leasetune.namespaceVariable" . | nindent 14 }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          resources: {{- toYaml .Values.controller.resources | nindent 12 }}
{{- end }}
