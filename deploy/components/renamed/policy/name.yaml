# A policy counts only under its own name, which RBAC's resourceNames then keeps too.
apiVersion: builtin
kind: PatchTransformer
metadata:
  name: leasetune-policy
target: {kind: ConfigMap, name: leasetune-policy}
patch: |
  - {op: replace, path: /metadata/name, value: leasetune-policy}
