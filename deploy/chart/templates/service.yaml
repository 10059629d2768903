apiVersion: v1
kind: Service
metadata: {{- include "leasetune.namespaced" (list "leasetune" .) | nindent 2 }}
spec:
  selector:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: webhook
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
