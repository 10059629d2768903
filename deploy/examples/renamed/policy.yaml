apiVersion: v1
kind: ConfigMap
metadata:
  name: leasetune-policy
data:
  preset: openshift
