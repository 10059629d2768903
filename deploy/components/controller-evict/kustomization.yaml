# The controller, with automatic rollouts that may evict. List this in place of components/controller-rollout.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components:
  - ../controller-rollout
patches:
  - target: {kind: Deployment, name: leasetune-controller}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --evict}
  # It reads a Pod's controller to be sure that the Pod will be made again. Add any other kind that owns your Pods.
  - target: {kind: ClusterRole, name: leasetune-controller}
    patch: |
      - {op: add, path: /rules/-, value: {apiGroups: [""], resources: [pods/eviction], verbs: [create]}}
      - {op: add, path: /rules/-, value: {apiGroups: [apps], resources: [replicasets], verbs: [get]}}
