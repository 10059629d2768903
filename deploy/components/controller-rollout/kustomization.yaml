# The controller, with automatic rollouts. List this in place of components/controller. docs/security.md weighs its rights.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components:
  - ../controller
patches:
  - target: {kind: Deployment, name: leasetune-controller}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --rollout}
  # It creates Pods only in dry runs, which RBAC cannot tell from others.
  - target: {kind: ClusterRole, name: leasetune-controller}
    patch: |
      - {op: add, path: /rules/-, value: {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, patch]}}
      - {op: add, path: /rules/-, value: {apiGroups: [""], resources: [pods], verbs: [create]}}
      - {op: add, path: /rules/-, value: {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}}
      - {op: add, path: /rules/-, value: {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [list]}}
