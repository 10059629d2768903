# The cluster's policy. docs/policy.md has every key.
# It is not part of deploy/default, so applying that again never overwrites your edits.
# A ConfigMap of the same name in another namespace is that namespace's policy.
apiVersion: v1
kind: ConfigMap
metadata:
  name: leasetune-policy
  namespace: leasetune-system
data:
  # Keys without a prefix are the profile "default". These are the values of the preset of that name.
  # How long the others wait before they take over from a silent leader.
  leaseDuration: 75s
  # How long a leader tries to renew its Lease before it gives up.
  renewDeadline: 65s
  # The time between tries.
  retryPeriod: 5s

  # A second profile, for workloads annotated leasetune.io/profile=ci.
  # The presets are default, kubernetes, fast, openshift and openshift-sno.
  # ci.preset: fast
  # ci.leaseDuration: 8s

  # Choose the profile for the Pods of labelled namespaces. The first rule that matches decides.
  # rules.yaml: |
  #   - {programs: [kube-vip], profile: none}
  #   - {programs: ["csi-*"], namespaces: [kube-system], profile: openshift}

  # Ignore the policies of other namespaces.
  # namespaceOverrides: deny

  # Teach leasetune a program of your own. docs/dialects.md has every field.
  # dialects.yaml: |
  #   - name: acme-operator
  #     images: [acme/operator]
  #     timers:
  #       leaseDuration: {flag: --lease, unit: seconds}
  #       renewDeadline: {flag: --renew, unit: seconds}
  #       retryPeriod: {fixed: 2s}
