apiVersion: v1
kind: Service
metadata:
  name: leasetune
spec:
  selector:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: webhook
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
