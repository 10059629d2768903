{{- if not .Values.priorityClassName }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {{- include "leasetune.clusterScoped" (list "leasetune" .) | nindent 2 }}
value: 1000000
description: The leasetune webhook. Pods that are created while it is down go without their timers.
---
{{- end }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "leasetune.namespaced" (list "leasetune" .) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: leasetune
      app.kubernetes.io/component: webhook
