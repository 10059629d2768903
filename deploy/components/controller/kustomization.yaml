# Records outages, and serves leasetune status as metrics. It has a ServiceAccount of its own, so that the webhook's rights stay small.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
  - record.yaml
  - deployment.yaml
