apiVersion: v2
name: leasetune
description: Sets the leader-election timers of Kubernetes controllers from one policy.
type: application
# make dist writes its own version here.
version: 0.0.0
kubeVersion: ">=1.30.0-0"
