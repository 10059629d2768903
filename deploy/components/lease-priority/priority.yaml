apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: leasetune-leases
  labels:
    app.kubernetes.io/name: leasetune
spec:
  type: Limited
  limited:
    # Of spare seats, a level gets a part in proportion to those that it does not lend. With these shares an idle level has more seats
    # than workload-low, where renewals would otherwise be. Like that level, it may borrow without limit.
    nominalConcurrencyShares: 30
    # It lends no seat, since it would wait up to ten seconds to get that back.
    lendablePercent: 0
    limitResponse:
      type: Queue
      # One user can fill six queues, and the others' renewals wait in the rest.
      queuing: {queues: 128, handSize: 6, queueLengthLimit: 50}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: leasetune-leases
  labels:
    app.kubernetes.io/name: leasetune
spec:
  # The built-in schemas for the control plane and the kubelets have 800 or less, and so match first.
  # Those for the other requests of ServiceAccounts have 900 and 9000.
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
