# Above ordinary workloads and below the system's. GKE rations system-cluster-critical outside kube-system.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: leasetune
value: 1000000
description: The leasetune webhook. Pods that are created while it is down go without their timers.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: leasetune
spec:
  maxUnavailable: 1
  # A webhook that does not come up must not hold up the drain of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: leasetune
      app.kubernetes.io/component: webhook
