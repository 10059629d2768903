# The API server trusts a long-lived CA, so the serving certificate is renewed with no change to the caBundle.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: leasetune-selfsigned
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: leasetune-ca
spec:
  isCA: true
  commonName: leasetune-ca
  secretName: leasetune-ca
  duration: 87600h0m0s
  renewBefore: 8760h0m0s
  privateKey:
    algorithm: ECDSA
    size: 256
    # With the same key, the old CA and the renewed one vouch for the same certificates.
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: leasetune-selfsigned
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: leasetune-ca
spec:
  ca:
    secretName: leasetune-ca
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
  usages: [digital signature, server auth]
  duration: 720h0m0s
  renewBefore: 240h0m0s
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Always
  issuerRef:
    kind: Issuer
    name: leasetune-ca
