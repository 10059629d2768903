# It has no data here, so applying it again leaves alone what the webhook has written.
apiVersion: v1
kind: Secret
metadata:
  name: leasetune-self-signed
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
