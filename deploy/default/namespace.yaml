apiVersion: v1
kind: Namespace
metadata:
  name: leasetune-system
