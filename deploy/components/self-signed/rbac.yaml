apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: leasetune-self-signed
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [leasetune-self-signed]
    verbs: [list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: leasetune-self-signed
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: leasetune-self-signed
subjects:
  - kind: ServiceAccount
    name: leasetune
    namespace: leasetune-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leasetune-self-signed
  labels:
    app.kubernetes.io/name: leasetune
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [leasetune]
    verbs: [list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: leasetune-self-signed
  labels:
    app.kubernetes.io/name: leasetune
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: leasetune-self-signed
subjects:
  - kind: ServiceAccount
    name: leasetune
    namespace: leasetune-system
