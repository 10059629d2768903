apiVersion: v1
kind: ServiceAccount
metadata:
  name: leasetune-handover
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: handover
---
# docs/security.md says what these rights allow.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leasetune-handover
  labels:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: handover
rules:
  - apiGroups: [""]
    resources: [namespaces, pods]
    verbs: [list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch, update]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [leasetune-policy]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: leasetune-handover
  labels:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: handover
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: leasetune-handover
subjects:
  - kind: ServiceAccount
    name: leasetune-handover
    namespace: leasetune-system
