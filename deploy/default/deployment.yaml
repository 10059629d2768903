apiVersion: apps/v1
kind: Deployment
metadata:
  name: leasetune
  labels:
    leasetune.io/component: webhook
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: leasetune
      app.kubernetes.io/component: webhook
  template:
    metadata:
      labels:
        app.kubernetes.io/name: leasetune
        app.kubernetes.io/component: webhook
        # The webhook configurations leave out what has this label.
        leasetune.io/component: webhook
    spec:
      serviceAccountName: leasetune
      priorityClassName: leasetune
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              leasetune.io/component: webhook
          # Without this, a rollout can end with both new Pods on one node.
          matchLabelKeys: [pod-template-hash]
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: webhook
          # No image is published. `make image` builds this one; `make deploy IMG=...` or an overlay names yours.
          image: leasetune:dev
          args:
            - serve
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
            # A private GKE cluster lets its API server reach only 443 and 10250.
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
            timeoutSeconds: 2
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
          # docs/install.md has the measurements behind these.
          resources:
            requests:
              cpu: 50m
              memory: 48Mi
            limits:
              cpu: "1"
              memory: 256Mi
          terminationMessagePolicy: FallbackToLogsOnError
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
