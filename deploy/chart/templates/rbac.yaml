apiVersion: v1
kind: ServiceAccount
metadata: {{- include "leasetune.namespaced" (list "leasetune" .) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "leasetune.clusterScoped" (list "leasetune" .) | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [leasetune-policy]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
{{ include "leasetune.binding" (list "ClusterRole" "leasetune" "leasetune" .) }}
