# Replace this file with the output of:
#   kubectl create secret generic leasetune-ca --from-file=ca.crt --dry-run=client -o yaml
apiVersion: v1
kind: Secret
metadata:
  name: leasetune-ca
data:
  ca.crt: eW91ciBDQSBnb2VzIGhlcmU= # "your CA goes here"
