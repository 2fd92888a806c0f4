rule_files: [../../packaging/prometheus/alerts.yaml]
tests:
  - name: a pod that is stuck 99% of the time is hung, and stays so while its agent is replaced
    interval: 1m
    input_series:
      - {series: 'lockblame_incident_seconds{instance="a", pod="agent-1", waiter="shop/redis-0/redis", waiter_namespace="shop", waiter_pod="redis-0", what="mm_struct.mmap_lock", culprit="monitor"}', values: 0 60 120 stale}
      - {series: 'lockblame_incident_share{instance="a", pod="agent-1", waiter="shop/redis-0/redis", waiter_namespace="shop", waiter_pod="redis-0", what="mm_struct.mmap_lock", culprit="monitor"}', values: 0.99 0.99 0.99 stale}
      - {series: 'lockblame_incident_info{instance="a", pod="agent-1", waiter="shop/redis-0/redis", waiter_namespace="shop", waiter_pod="redis-0", what="mm_struct.mmap_lock", culprit="monitor", culprit_owner="monitor"}', values: 1 1 1 stale}
    alert_rule_test:
      - {eval_time: 0m, alertname: LockblameHung}
      - eval_time: 6m
        alertname: LockblameHung
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, waiter: shop/redis-0/redis, waiter_namespace: shop, waiter_pod: redis-0, what: mm_struct.mmap_lock, culprit: monitor}
            exp_annotations:
              summary: shop/redis-0/redis has been stuck for 2m 0s, on mm_struct.mmap_lock
              description: The culprit is monitor. For why, and what to do, run kubectl lockblame -n shop redis-0
              runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblamehung
      - {eval_time: 9m, alertname: LockblameHung}

  - name: a deadlock has one alert
    interval: 1m
    input_series:
      - {series: 'lockblame_incident_seconds{instance="a", waiter="web", what="file-lock"}', values: 0+60x30}
      - {series: 'lockblame_incident_share{instance="a", waiter="web", what="file-lock"}', values: 1x30}
      - {series: 'lockblame_incident_info{instance="a", waiter="web", what="file-lock", deadlock="true"}', values: 1x30}
    alert_rule_test:
      - eval_time: 10m
        alertname: LockblameDeadlock
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, waiter: web, what: file-lock}
            exp_annotations:
              summary: web is in a deadlock on file-lock
              description: It will not end by itself. One of the workloads in it has to be restarted.
              runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblamedeadlock
      - {eval_time: 10m, alertname: LockblameHung}
      - {eval_time: 10m, alertname: LockblameStalled}

  - name: a long slowdown is a neighbour's doing only if one is named, even with two holders of one lock
    interval: 1m
    input_series:
      - {series: 'lockblame_incident_seconds{instance="a", waiter="web", what="inode.i_rwsem", culprit="ci"}', values: 0+60x30}
      - {series: 'lockblame_incident_share{instance="a", waiter="web", what="inode.i_rwsem", culprit="ci"}', values: 0.3x30}
      - {series: 'lockblame_incident_info{instance="a", waiter="web", what="inode.i_rwsem", culprit="ci", culprit_owner="ci"}', values: 1x30}
      - {series: 'lockblame_incident_seconds{instance="a", waiter="web", what="inode.i_rwsem", suspect="etl"}', values: 0+60x30}
      - {series: 'lockblame_incident_share{instance="a", waiter="web", what="inode.i_rwsem", suspect="etl"}', values: 0.2x30}
      - {series: 'lockblame_incident_info{instance="a", waiter="web", what="inode.i_rwsem", suspect="etl"}', values: 1x30}
      - {series: 'lockblame_incident_seconds{instance="a", waiter="db", what="cpu-limit", culprit="db"}', values: 0+60x30}
      - {series: 'lockblame_incident_share{instance="a", waiter="db", what="cpu-limit", culprit="db"}', values: 0.5x30}
      - {series: 'lockblame_incident_info{instance="a", waiter="db", what="cpu-limit", culprit="db"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 4m, alertname: LockblameNoisyNeighbour}
      - {eval_time: 4m, alertname: LockblameStalled}
      - eval_time: 6m
        alertname: LockblameNoisyNeighbour
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, waiter: web, what: inode.i_rwsem, culprit: ci}
            exp_annotations:
              summary: Another workload has slowed web for 6m 0s, on inode.i_rwsem
              description: The culprit is ci. For why, and what to do, run sudo lockblame top on a
              runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblamenoisyneighbour
          - exp_labels: {severity: warning, instance: a, waiter: web, what: inode.i_rwsem, suspect: etl}
            exp_annotations:
              summary: Another workload has slowed web for 6m 0s, on inode.i_rwsem
              description: No culprit is proved. The suspect is etl. For why, and what to do, run sudo lockblame top on a
              runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblamenoisyneighbour
      - eval_time: 6m
        alertname: LockblameStalled
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, waiter: db, what: cpu-limit, culprit: db}
            exp_annotations:
              summary: db has been slowed for 6m 0s, on cpu-limit
              description: The culprit is db. For why, and what to do, run sudo lockblame top on a
              runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblamestalled
      - {eval_time: 6m, alertname: LockblameHung}
      - {eval_time: 6m, alertname: LockblameCulpritOnManyNodes}

  - name: one owner on three nodes counts, though not at the same moment
    interval: 1m
    input_series:
      - {series: 'lockblame_incident_info{instance="a", waiter="web", what="x", culprit="ops/scan-a", culprit_owner="ops/scan"}', values: 1 stale}
      - {series: 'lockblame_incident_info{instance="b", waiter="web", what="x", culprit="ops/scan-b", culprit_owner="ops/scan"}', values: _ _ 1 stale}
      - {series: 'lockblame_incident_info{instance="c", waiter="web", what="x", culprit="ops/scan-c", culprit_owner="ops/scan"}', values: _x5 1x5}
    alert_rule_test:
      - {eval_time: 4m, alertname: LockblameCulpritOnManyNodes}
      - eval_time: 7m
        alertname: LockblameCulpritOnManyNodes
        exp_alerts:
          - exp_labels: {severity: warning, instance: c, waiter: web, what: x, culprit: ops/scan-c, culprit_owner: ops/scan}
            exp_annotations:
              summary: ops/scan has held up other workloads on 3 nodes in 15 minutes
              description: The culprit is ops/scan-c. For why, and what to do, run sudo lockblame top on c
              runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblameculpritonmanynodes

  - name: a blind spot counts unless nothing can be done about it
    interval: 1m
    input_series:
      - {series: 'lockblame_blind_spots{instance="a", name="spinlocks"}', values: 1x30}
      - {series: 'lockblame_blind_spots{instance="b", name="holders"}', values: 1x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: LockblameBlind
        exp_alerts:
          - exp_labels: {severity: warning, instance: b, name: holders}
            exp_annotations:
              summary: "lockblame on b has a blind spot: holders"
              description: Silence from this host does not mean that it is healthy.
              runbook_url: file:///usr/share/doc/lockblame/runbook.md#when-the-agent-is-in-trouble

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
              runbook_url: file:///usr/share/doc/lockblame/runbook.md#when-the-agent-is-in-trouble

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
              description: Nothing is being recorded on this host.
              runbook_url: file:///usr/share/doc/lockblame/runbook.md#when-the-agent-is-in-trouble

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
              runbook_url: file:///usr/share/doc/lockblame/runbook.md#when-the-agent-is-in-trouble
