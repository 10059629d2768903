# kustomize does not know that these fields hold names. They are selected by the names before any renaming.
apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: leasetune-self-signed
replacements:
  - source: {kind: Service, name: leasetune, fieldPath: metadata.name}
    targets:
      - select: {kind: Deployment, name: leasetune}
        fieldPaths: ["spec.template.spec.containers.0.env.[name=SERVICE_NAME].value"]
      - select: {kind: ClusterRole, name: leasetune-self-signed}
        fieldPaths: [rules.0.resourceNames.0]
  - source: {kind: Secret, name: leasetune-self-signed, fieldPath: metadata.name}
    targets:
      - select: {kind: Deployment, name: leasetune}
        fieldPaths: ["spec.template.spec.containers.0.env.[name=SECRET_NAME].value"]
