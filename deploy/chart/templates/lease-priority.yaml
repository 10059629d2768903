{{- if (.Values.leasePriority).enabled }}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {{- include "leasetune.clusterScoped" (list "leasetune-leases" .) | nindent 2 }}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 30
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing: {queues: 128, handSize: 6, queueLengthLimit: 50}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {{- include "leasetune.clusterScoped" (list "leasetune-leases" .) | nindent 2 }}
spec:
  matchingPrecedence: 850
  priorityLevelConfiguration:
    name: leasetune-leases
  distinguisherMethod:
    type: ByUser
  rules:
    - subjects:
        - kind: Group
          group: {name: "system:serviceaccounts"}
      resourceRules:
        - verbs: [get, create, update, patch]
          apiGroups: [coordination.k8s.io]
          resources: [leases]
          namespaces: ["*"]
{{- end }}
