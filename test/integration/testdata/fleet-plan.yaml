# With this plan, 22 of 31 leaders survive a 60s outage.
# Apply it with kubectl apply --server-side, and then restart the workloads with leasetune rollout.
#
# The plan is not enough for these leaders:
#
# envoy-gateway-system lease/5b9825d2.gateway.envoyproxy.io, of deployment/envoy-gateway
#   its timers are in the file that its --config-path names, which is envoy-gateway.yaml in the ConfigMap
#   envoy-gateway-config; merge these lines into that config, and restart the program; its Lease should then last 108s
#     provider:
#       kubernetes:
#         leaderElection:
#           leaseDuration: 108s
#           renewDeadline: 65s
#           retryPeriod: 5s
#
# crossplane-system lease/crossplane-leader-election-rbac, of deployment/crossplane-rbac-manager
# elastic-system lease/elastic-operator-leader, of statefulset/elastic-operator
# kube-system lease/aws-load-balancer-controller-leader, of deployment/aws-load-balancer-controller
# crossplane-system lease/crossplane-leader-election-core, of deployment/crossplane
#   its timers are fixed; ask its authors for a setting, or describe your own build in dialects.yaml
#
# Hazards, which can end a leader while the API server is up:
# - the priority level workload-low makes the renewals of 25 leaders wait behind other requests
#   Fix: install deploy/components/lease-priority, or set leasePriority.enabled in the chart
apiVersion: v1
data:
  namespaces: '*'
  survive: 60s
kind: ConfigMap
metadata:
  name: leasetune-policy
  namespace: leasetune-system
