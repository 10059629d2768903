apiVersion: apps/v1
kind: Deployment
metadata:
  name: leasetune-handover
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
    app.kubernetes.io/component: handover
spec:
  # Both act. The first to write a Lease wins, and the API server refuses the other.
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: leasetune
      app.kubernetes.io/component: handover
  template:
    metadata:
      labels:
        app.kubernetes.io/name: leasetune
        app.kubernetes.io/component: handover
    spec:
      serviceAccountName: leasetune-handover
      priorityClassName: leasetune
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: leasetune
              app.kubernetes.io/component: handover
          matchLabelKeys: [pod-template-hash]
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: handover
          image: leasetune:dev
          args:
            - handover
            - --policy-namespace=$(POD_NAMESPACE)
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  apiVersion: v1
                  fieldPath: metadata.namespace
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
                  divisor: "1"
          ports:
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
            limits:
              cpu: "1"
              memory: 512Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
