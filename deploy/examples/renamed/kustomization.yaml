apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: platform-leasetune
namePrefix: acme-
resources:
  - ../../default
  - policy.yaml
transformers:
  - ../../components/renamed
