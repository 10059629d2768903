apiVersion: v1
kind: ServiceAccount
metadata:
  name: leasetune-controller
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leasetune-controller
  labels:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: controller
rules:
  # The policies, the config files from which leaders take their timers, and the locks of older electors are ConfigMaps.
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
  # To tell a drill from an outage.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies]
    verbs: [list, watch]
  # To ask whether a Pod may write a Lease of another namespace that names it.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: leasetune-controller
  labels:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: leasetune-controller
subjects:
  - kind: ServiceAccount
    name: leasetune-controller
    namespace: leasetune-system
---
# For its own election, and for the record of outages.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: leasetune-controller
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: controller
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # It may not create the record. RBAC cannot confine create to a name, and whoever creates the policy can set any flag.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [leasetune-outages]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: leasetune-controller
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: leasetune-controller
subjects:
  - kind: ServiceAccount
    name: leasetune-controller
    namespace: leasetune-system
