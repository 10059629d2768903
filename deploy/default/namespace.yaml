apiVersion: v1
kind: Namespace
metadata:
  name: leasetune-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
