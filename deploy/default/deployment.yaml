apiVersion: apps/v1
kind: Deployment
metadata:
  name: leasetune
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: leasetune
      app.kubernetes.io/component: webhook
  template:
    metadata:
      labels:
        app.kubernetes.io/name: leasetune
        app.kubernetes.io/component: webhook
    spec:
      serviceAccountName: leasetune
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: webhook
          # No image is published. Build this one from the Dockerfile, or name yours in an overlay.
          image: leasetune:dev
          args:
            - serve
            - --policy-namespace=$(POD_NAMESPACE)
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: webhook
              containerPort: 10250
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 2
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tls
              mountPath: /etc/leasetune/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: leasetune-tls
