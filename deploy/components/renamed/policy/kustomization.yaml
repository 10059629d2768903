# The part of the folder above that an overlay without cert-manager needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - name.yaml
