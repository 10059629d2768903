rule_files: [rules.json]
tests:
  - name: no replica has read the policies
    interval: 1m
    input_series:
      - {series: 'leasetune_policies{scope="cluster", valid="true"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: LeasetuneDown, eval_time: 14m}
      - alertname: LeasetuneDown
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No leasetune replica is ready, so new Pods go without their timers. Look at its Pods.

  - name: the first failed call, a quiet spell, and another
    interval: 1m
    input_series:
      - {series: 'apiserver_admission_webhook_fail_open_count{name="pods.leasetune.io"}', values: _x20 1x30 2x10}
      - {series: 'apiserver_admission_webhook_fail_open_count{name="other.example"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: LeasetuneCallsFailing, eval_time: 19m}
      - alertname: LeasetuneCallsFailing
        eval_time: 22m
        exp_alerts: &failing
          - exp_labels: {severity: warning, name: pods.leasetune.io}
            exp_annotations:
              summary: The API server admitted objects without an answer from pods.leasetune.io. Run leasetune doctor, and leasetune status -A.
      - {alertname: LeasetuneCallsFailing, eval_time: 45m}
      - {alertname: LeasetuneCallsFailing, eval_time: 55m, exp_alerts: *failing}

  - name: both replicas see one invalid policy
    interval: 1m
    input_series:
      - {series: 'leasetune_policies{scope="namespace", valid="false", pod="a"}', values: 0x5 1x20}
      - {series: 'leasetune_policies{scope="namespace", valid="false", pod="b"}', values: 0x5 1x20}
      - {series: 'leasetune_policies{scope="cluster", valid="true", pod="a"}', values: 1x25}
    alert_rule_test:
      - {alertname: LeasetunePolicyInvalid, eval_time: 8m}
      - alertname: LeasetunePolicyInvalid
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, scope: namespace}
            exp_annotations:
              summary: A namespace policy is invalid. The webhook's log names the ConfigMap and the key.

  - name: a skip, among dry runs and successes
    interval: 1m
    input_series:
      - {series: 'leasetune_admissions_total{kind="pod", result="skipped", reason="NoCommand", dry_run="false"}', values: 0x10 1x30}
      - {series: 'leasetune_admissions_total{kind="pod", result="skipped", reason="Unrecognized", dry_run="true"}', values: 0+1x40}
      - {series: 'leasetune_admissions_total{kind="pod", result="skipped", reason="Rejoins", dry_run="false"}', values: 0+1x40}
      - {series: 'leasetune_admissions_total{kind="pod", result="patched", dry_run="false"}', values: 0+1x40}
    alert_rule_test:
      - {alertname: LeasetunePodsSkipped, eval_time: 9m}
      - alertname: LeasetunePodsSkipped
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: info, reason: NoCommand}
            exp_annotations:
              summary: Pods went without their timers. Run kubectl get events -A --field-selector reason=NoCommand
      - {alertname: LeasetunePodsSkipped, eval_time: 30m}

  - name: one replica's certificate has seven days and half an hour left
    interval: 1m
    input_series:
      - {series: 'leasetune_certificate_expiry_timestamp_seconds{pod="a"}', values: 606600x60}
      - {series: 'leasetune_certificate_expiry_timestamp_seconds{pod="b"}', values: 2592000x60}
    alert_rule_test:
      - {alertname: LeasetuneCertificateExpiring, eval_time: 40m}
      - alertname: LeasetuneCertificateExpiring
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: leasetune's certificate has under seven days left, and then new Pods go without their timers. Renew it.

  - name: a container is stale for a while, then a Lease disagrees for long, and then the controller fails
    interval: 1m
    input_series:
      - {series: 'leasetune_containers{state="Stale", pod="a"}', values: 1x20 0x100}
      - {series: 'leasetune_containers{state="Missed", pod="a"}', values: 0x120}
      - {series: 'leasetune_containers{state="Skipped", pod="a"}', values: 3x120}
      - {series: 'leasetune_disagreeing_leases{pod="a"}', values: 0x50 1x70}
      - {series: 'leasetune_status_timestamp_seconds{pod="a"}', values: 0+60x80 4800x40}
    alert_rule_test:
      - {alertname: LeasetuneDrift, eval_time: 45m}
      - alertname: LeasetuneDrift
        eval_time: 85m
        exp_alerts: &drift
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Some controllers do not run with the policy's timers. Run leasetune status -A.
      - {alertname: LeasetuneStatusOutdated, eval_time: 105m}
      - alertname: LeasetuneStatusOutdated
        eval_time: 115m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The leasetune controller has not read the status for 30 minutes. Read its log.

  - name: a container stays missed
    interval: 1m
    input_series:
      - {series: 'leasetune_containers{state="Missed", pod="a"}', values: 1x40}
      - {series: 'leasetune_disagreeing_leases{pod="a"}', values: 0x40}
    alert_rule_test:
      - {alertname: LeasetuneDrift, eval_time: 35m, exp_alerts: *drift}

  - name: the handover is installed, fails once, loses a replica, and then the other
    interval: 1m
    input_series:
      - {series: 'leasetune_handover_ready{pod="a"}', values: _x10 1x20 stale}
      - {series: 'leasetune_handover_ready{pod="b"}', values: _x10 1x40 stale}
      - {series: 'leasetune_handovers_total{result="failed", pod="a"}', values: _x10 0x5 1x15 stale}
      - {series: 'leasetune_handovers_total{result="declined", reason="NotOptedIn", pod="b"}', values: _x10 0+1x40}
    alert_rule_test:
      - {alertname: LeasetuneHandoverDown, eval_time: 9m}
      - {alertname: LeasetuneHandoverDown, eval_time: 45m}
      - alertname: LeasetuneHandoverDown
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No replica of the leasetune handover is ready, so a successor must wait out the whole lease. Look at its Pods.
      - {alertname: LeasetuneHandoverFailing, eval_time: 14m}
      - alertname: LeasetuneHandoverFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The leasetune handover could not release a Lease. Read its log, and run leasetune doctor.
      - {alertname: LeasetuneHandoverFailing, eval_time: 45m}

  - name: two slow takeovers, and then a leader that never comes back
    interval: 1m
    input_series:
      - {series: 'leasetune_leases{verdict="Leaderless", pod="a"}', values: 0x4 1x9 0x1 1x9 0x12 1x30}
      - {series: 'leasetune_leases{verdict="Exposed", pod="a"}', values: 0x4 1x9 0x56}
      - {series: 'leasetune_leases{verdict="Abandoned", pod="a"}', values: 3x70}
    alert_rule_test:
      - {alertname: LeasetuneLeaderless, eval_time: 14m}
      - {alertname: LeasetuneLeaderless, eval_time: 26m}
      - {alertname: LeasetuneLeaderless, eval_time: 50m}
      - alertname: LeasetuneLeaderless
        eval_time: 56m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A controller has Pods, and none of them has led for 15 minutes. Run leasetune audit -A.
      - {alertname: LeasetuneLeadersExposed, eval_time: 14m}
      - {alertname: LeasetuneLeadersExposed, eval_time: 70m}

  - name: leaders stay exposed, while another replica of the controller takes over
    interval: 1m
    input_series:
      - {series: 'leasetune_leases{verdict="Exposed", pod="a"}', values: 9x30 stale}
      - {series: 'leasetune_leases{verdict="Exposed", pod="b"}', values: _x31 9x40}
    alert_rule_test:
      - {alertname: LeasetuneLeadersExposed, eval_time: 55m}
      - alertname: LeasetuneLeadersExposed
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: "Leaders that would not survive an outage of the API server: 9. Run leasetune audit -A."
