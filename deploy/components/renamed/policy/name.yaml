# A policy counts only under its own name, which RBAC's resourceNames then keeps too.
apiVersion: builtin
kind: PatchTransformer
metadata:
  name: leasetune-policy
target: {kind: ConfigMap, name: leasetune-policy}
patch: |
  - {op: replace, path: /metadata/name, value: leasetune-policy}
---
# The controller and audit find the record of outages by its name too.
apiVersion: builtin
kind: PatchTransformer
metadata:
  name: leasetune-outages
target: {kind: ConfigMap, name: leasetune-outages}
patch: |
  - {op: replace, path: /metadata/name, value: leasetune-outages}
