apiVersion: v1
kind: Service
metadata:
  name: leasetune
  # Only with this does kustomize follow a renamed Service into the webhook configurations.
  namespace: leasetune-system
spec:
  selector:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: webhook
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
