apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: leasetune-system
labels:
  - pairs:
      app.kubernetes.io/name: leasetune
resources:
  - namespace.yaml
  - rbac.yaml
  - availability.yaml
  - deployment.yaml
  - service.yaml
  - certificate.yaml
  - webhooks.yaml
