# leasetune's rivals, each confined to the namespace of its name. The benchmark fills in the ${...}.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: rivals
webhooks:
  - &webhook
    name: floor.example.com
    clientConfig: {url: "https://${floor}/", caBundle: "${ca}"}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: floor}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    matchConditions:
      - name: annotated
        expression: has(object.metadata.annotations) && 'leasetune.io/profile' in object.metadata.annotations
    sideEffects: None
    admissionReviewVersions: [v1]
  - <<: *webhook
    name: defaulter.example.com
    clientConfig: {url: "https://${defaulter}/", caBundle: "${ca}"}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: defaulter}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: cel
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: cel}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  matchConditions:
    - name: annotated
      expression: has(object.metadata.annotations) && 'leasetune.io/profile' in object.metadata.annotations
  reinvocationPolicy: Never
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: "add", path: "/spec/containers/1/args/-", value: "--leader-election-lease-duration=75s"},
           JSONPatch{op: "add", path: "/spec/containers/1/args/-", value: "--leader-election-renew-deadline=65s"},
           JSONPatch{op: "add", path: "/spec/containers/1/args/-", value: "--leader-election-retry-period=5s"}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: cel
spec:
  policyName: cel
