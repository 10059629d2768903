apiVersion: v1
kind: ServiceAccount
metadata:
  name: leasetune
  # Only with this does kustomize follow a renamed account into the bindings of a component.
  namespace: leasetune-system
---
# All that the webhook may do: read the ConfigMaps of one name, and report skips.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leasetune
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [leasetune-policy]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: leasetune
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: leasetune
subjects:
  - kind: ServiceAccount
    name: leasetune
    namespace: leasetune-system
