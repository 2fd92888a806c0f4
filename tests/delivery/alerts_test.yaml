rule_files: [../../packaging/prometheus/alerts.yaml]
tests:
  - name: only time lost to neighbours counts, and only much of it
    interval: 1m
    input_series:
      - series: lockblame_wait_seconds_total{instance="a", waiter="web", relation="neighbour"}
        values: 0+15x30
      - series: lockblame_wait_seconds_total{instance="a", waiter="db", relation="self"}
        values: 0+600x30
      - series: lockblame_wait_seconds_total{instance="a", waiter="db", relation="neighbour"}
        values: 0+1x30
      - {series: 'lockblame_blame_seconds_total{instance="a", waiter="web", holder="web", lock="x"}', values: 0+90x30}
      - {series: 'lockblame_blame_seconds_total{instance="a", waiter="web", holder="ci", lock="y"}', values: 0+14x30}
      - {series: 'lockblame_blame_seconds_total{instance="a", waiter="web", holder="db", lock="z"}', values: 0+1x30}
    alert_rule_test:
      - {eval_time: 9m, alertname: LockblameNoisyNeighbour}
      - eval_time: 20m
        alertname: LockblameNoisyNeighbour
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, waiter: web}
            exp_annotations:
              summary: web waits 250ms a second on its neighbours' kernel locks
              description: Most of that is on y, held by ci. lockblame top says what to do.

  - name: a passing stall wakes nobody
    interval: 1m
    input_series:
      - {series: 'lockblame_stalls_ongoing{instance="a"}', values: 0 1 1 0 2 2 2 2}
      - {series: 'lockblame_stuck_seconds{instance="a", waiter="web", what="y", culprit="ci"}', values: 0 1 1 0 1 61 121 181}
      - {series: 'lockblame_stalls_ongoing{instance="brief"}', values: 1x7}
      - {series: 'lockblame_stuck_seconds{instance="brief", waiter="web", what="y"}', values: 0.2x7}
    alert_rule_test:
      - {eval_time: 2m, alertname: LockblameStalled}
      - eval_time: 7m
        alertname: LockblameStalled
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: web is stuck on y, behind ci. Tasks on a have been stuck on kernel locks for two minutes
              description: lockblame top says why, and what to do.

  - name: one wait of minutes names its cause and its culprit
    interval: 1m
    input_series:
      - {series: 'lockblame_stuck_seconds{instance="a", waiter="web", what="fuse", culprit="s3"}', values: 0+60x5}
    alert_rule_test:
      - {eval_time: 0m, alertname: LockblameHung}
      - eval_time: 3m
        alertname: LockblameHung
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, waiter: web, what: fuse, culprit: s3}
            exp_annotations:
              summary: web has been stuck in the kernel for 3m 0s, on fuse
              description: s3 is proved to be behind it. lockblame top says what to do.

  - name: only losses that lower the totals count
    interval: 1m
    input_series:
      - {series: 'lockblame_lost_total{instance="a", reason="events"}', values: 0+5x30}
      - {series: 'lockblame_lost_total{instance="a", reason="stacks"}', values: 0+5x30}
      - {series: 'lockblame_lost_total{instance="a", reason="waits"}', values: 7+0x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: LockblameLosingData
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, reason: events}
            exp_annotations:
              summary: lockblame on a keeps losing events
              description: Totals are too low until this stops.

  - name: an agent that is down is told from other targets
    interval: 1m
    input_series:
      - {series: 'lockblame_build_info{job="pods", instance="a"}', values: 1 1 stale}
      - {series: 'up{job="pods", instance="a"}', values: 1 1 0+0x30}
      - {series: 'up{job="pods", instance="other"}', values: 0+0x30}
    alert_rule_test:
      - {eval_time: 4m, alertname: LockblameDown}
      - eval_time: 20m
        alertname: LockblameDown
        exp_alerts:
          - exp_labels: {severity: warning, job: pods, instance: a}
            exp_annotations:
              summary: lockblame on a does not answer
              description: Lock contention on this host is not being recorded.

  - name: an agent that never started is missed
    interval: 1m
    input_series:
      - {series: 'lockblame_build_info{job="lockblame", instance="a"}', values: 1x30}
      - {series: 'up{job="lockblame", instance="a"}', values: 1x30}
      - {series: 'up{job="lockblame", instance="b"}', values: 0x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: LockblameMissing
        exp_alerts:
          - exp_labels: {severity: warning, job: lockblame, instance: b}
            exp_annotations:
              summary: lockblame is not running on b
              description: lockblame doctor on that host says what stops it.
