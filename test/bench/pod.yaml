# A storage driver's controller, as its ReplicaSet would create it. leasetune recognizes the second container.
metadata:
  generateName: disk-controller-6d5f7c9b84-
  labels:
    app.kubernetes.io/name: disk-controller
    app.kubernetes.io/version: 1.8.2
    pod-template-hash: 6d5f7c9b84
  annotations:
    prometheus.io/scrape: "true"
    leasetune.io/profile: default
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: disk-controller-6d5f7c9b84, uid: 3f1c2a64-7d0e-4b8a-9c55-0e6a1b2c3d4e, controller: true}
spec:
  serviceAccountName: disk-controller
  nodeSelector: {kubernetes.io/os: linux}
  tolerations:
    - {key: CriticalAddonsOnly, operator: Exists}
  securityContext: {runAsNonRoot: true, runAsUser: 1000}
  containers:
    - name: driver
      image: registry.example.com/acme/disk-driver:v1.8.2
      args: [controller, --endpoint=$(ENDPOINT), --v=2]
      env:
        - {name: ENDPOINT, value: "unix:///run/csi/csi.sock"}
        - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
      ports:
        - {name: health, containerPort: 9808}
      livenessProbe:
        httpGet: {path: /healthz, port: health}
      resources: &resources
        requests: {cpu: 10m, memory: 40Mi}
        limits: {memory: 256Mi}
      securityContext: &restricted
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
      volumeMounts: &socket
        - {name: socket, mountPath: /run/csi}
    - name: provisioner
      image: registry.k8s.io/sig-storage/csi-provisioner:v5.3.0
      args: [--csi-address=$(ADDRESS), --timeout=60s, --v=2, --leader-election]
      env:
        - {name: ADDRESS, value: /run/csi/csi.sock}
      resources: *resources
      securityContext: *restricted
      volumeMounts: *socket
  volumes:
    - {name: socket, emptyDir: {}}
