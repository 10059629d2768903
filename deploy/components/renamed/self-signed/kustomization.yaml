# For an overlay with components/self-signed. List this folder under transformers, in place of the one above.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - names.yaml
  - ../policy
