apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: leasetune
  namespace: leasetune-system
  labels:
    app.kubernetes.io/name: leasetune
spec:
  groups:
    - name: leasetune
      rules:
        - alert: LeasetuneDown
          expr: absent(leasetune_policies)
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: No leasetune replica is ready, so new Pods go without their timers. Look at its Pods.
        # The API server creates this series at its first failure, so increase() alone would miss that one.
        - alert: LeasetuneCallsFailing
          expr: |
            sum by (name) (
              increase(apiserver_admission_webhook_fail_open_count{name=~".+[.]leasetune[.]io"}[15m]) > 0
              or
              (
                apiserver_admission_webhook_fail_open_count{name=~".+[.]leasetune[.]io"}
                unless apiserver_admission_webhook_fail_open_count{name=~".+[.]leasetune[.]io"} offset 15m
              )
            )
          labels: {severity: warning}
          annotations:
            summary: The API server admitted objects without an answer from {{ $labels.name }}. Run leasetune doctor, and leasetune status -A.
        - alert: LeasetunePolicyInvalid
          expr: max by (scope) (leasetune_policies{valid="false"}) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A {{ $labels.scope }} policy is invalid. The webhook's log names the ConfigMap and the key.
        - alert: LeasetunePodsSkipped
          expr: sum by (reason) (increase(leasetune_admissions_total{kind="pod", result="skipped", reason!="Rejoins", dry_run="false"}[15m])) > 0
          labels: {severity: info}
          annotations:
            summary: Pods went without their timers. Run kubectl get events -A --field-selector reason={{ $labels.reason }}
        # cert-manager renews it with ten days left.
        - alert: LeasetuneCertificateExpiring
          expr: min(leasetune_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: leasetune's certificate has under seven days left, and then new Pods go without their timers. Renew it.
        # The next four need components/controller.
        - alert: LeasetuneDrift
          expr: max(sum without (state) (leasetune_containers{state=~"Stale|Missed"}) + leasetune_disagreeing_leases) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: Some controllers do not run with the policy's timers. Run leasetune status -A.
        - alert: LeasetuneStatusOutdated
          expr: time() - max(leasetune_status_timestamp_seconds) > 30 * 60
          labels: {severity: warning}
          annotations:
            summary: The leasetune controller has not read the status for 30 minutes. Read its log.
        # A Lease is without a leader for a part of each takeover, which takes under nine minutes with any preset.
        - alert: LeasetuneLeaderless
          expr: max(leasetune_leases{verdict="Leaderless"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: A controller has Pods, and none of them has led for 15 minutes. Run leasetune audit -A.
        - alert: LeasetuneLeadersExposed
          expr: max(leasetune_leases{verdict="Exposed"}) > 0
          for: 1h
          labels: {severity: info}
          annotations:
            summary: "Leaders that would not survive an outage of the API server: {{ $value }}. Run leasetune audit -A."
        # The next two need components/handover. Without it their series have never been there, so they stay silent.
        - alert: LeasetuneHandoverDown
          expr: count(last_over_time(leasetune_handover_ready[1d])) unless max(leasetune_handover_ready) == 1
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: No replica of the leasetune handover is ready, so a successor must wait out the whole lease. Look at its Pods.
        - alert: LeasetuneHandoverFailing
          expr: sum(increase(leasetune_handovers_total{result="failed"}[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: The leasetune handover could not release a Lease. Read its log, and run leasetune doctor.
