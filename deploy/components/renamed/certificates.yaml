# kustomize does not know that these fields hold names. They are selected by the names in deploy/default.
apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: leasetune-certificates
replacements:
  - source: {kind: Service, name: leasetune, fieldPath: metadata.name}
    targets:
      - select: {kind: Certificate, name: leasetune}
        fieldPaths: [spec.dnsNames.0]
        options: {delimiter: ., index: 0}
  - source: {kind: Service, name: leasetune, fieldPath: metadata.namespace}
    targets:
      - select: {kind: Certificate, name: leasetune}
        fieldPaths: [spec.dnsNames.0]
        options: {delimiter: ., index: 1}
      - select: {group: admissionregistration.k8s.io, name: leasetune}
        fieldPaths: ["metadata.annotations.[cert-manager.io/inject-ca-from]"]
        options: {delimiter: /, index: 0}
  - source: {kind: Certificate, name: leasetune, fieldPath: metadata.name}
    targets:
      - select: {group: admissionregistration.k8s.io, name: leasetune}
        fieldPaths: ["metadata.annotations.[cert-manager.io/inject-ca-from]"]
        options: {delimiter: /, index: 1}
  - source: {kind: Issuer, name: leasetune-selfsigned, fieldPath: metadata.name}
    targets:
      - select: {kind: Certificate, name: leasetune-ca}
        fieldPaths: [spec.issuerRef.name]
  - source: {kind: Issuer, name: leasetune-ca, fieldPath: metadata.name}
    targets:
      - select: {kind: Certificate, name: leasetune}
        fieldPaths: [spec.issuerRef.name]
