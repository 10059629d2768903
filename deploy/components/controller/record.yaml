# The record of outages. It has no data here, so applying it again leaves alone what the controller has written.
apiVersion: v1
kind: ConfigMap
metadata:
  name: leasetune-outages
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: controller
  # These keep the record through a rollback to a release that has none.
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
