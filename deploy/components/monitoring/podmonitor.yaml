apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: leasetune
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: leasetune
  podMetricsEndpoints:
    - port: metrics
