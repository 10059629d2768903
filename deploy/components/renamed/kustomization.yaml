# For an overlay that sets namespace, namePrefix or nameSuffix. List this folder under transformers, and not under
# components: kustomize runs those before it renames anything.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - certificates.yaml
  - policy
