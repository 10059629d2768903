apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: leasetune
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: leasetune
spec:
  secretName: leasetune-tls
  commonName: leasetune
  dnsNames:
    - leasetune.leasetune-system.svc
  issuerRef:
    kind: Issuer
    name: leasetune
