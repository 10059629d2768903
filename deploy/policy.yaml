# The cluster's policy. docs/policy.md has every key.
# It is not part of deploy/default, so applying that again never overwrites your edits.
# A ConfigMap of the same name in another namespace is that namespace's policy.
apiVersion: v1
kind: ConfigMap
metadata:
  name: leasetune-policy
  namespace: leasetune-system
data:
  # Keys without a prefix are the profile "default". This is the built-in one.
  # The outage of the API server that a leader must outlive. Each program gets the timers that do that safely.
  survive: 60s
  # The longest takeover after a crash or a lost node. Without this key, it is three times survive.
  # failover: 2m

  # Opt these namespaces in, with * for any text. This needs the component all-namespaces.
  # namespaces: kube-system, team-*

  # A second profile, for workloads annotated leasetune.io/profile=ci.
  # ci.survive: 20s

  # Three exact timers for every program, in place of a goal. The presets kubernetes, fast, openshift and openshift-sno are such profiles.
  # exact.leaseDuration: 75s
  # exact.renewDeadline: 65s
  # exact.retryPeriod: 5s

  # Choose the profile for the Pods of namespaces that are opted in. The first rule that matches decides.
  # rules.yaml: |
  #   - {programs: [kube-vip], profile: none}
  #   - {programs: ["csi-*"], namespaces: [kube-system], profile: openshift}

  # Ignore the policies of other namespaces.
  # namespaceOverrides: deny

  # Teach leasetune a program of your own. docs/reference/dialect.md has every field.
  # dialects.yaml: |
  #   - name: acme-operator
  #     images: [acme/operator]
  #     timers:
  #       leaseDuration: {flag: --lease, unit: seconds}
  #       renewDeadline: {flag: --renew, unit: seconds}
  #       retryPeriod: {fixed: 2s}
