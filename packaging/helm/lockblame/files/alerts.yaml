# These need Prometheus 2.42 or later. An alert on an incident keeps firing for five minutes after
# the incident has left the metrics, so that an upgrade of the agent does not clear it.
groups:
  - name: lockblame
    rules:
      # Only these labels are kept, since the scraper's others change when the agent's pod does.
      - record: lockblame:incident:seconds
        expr: >
          max by (cluster, instance, waiter, waiter_namespace, waiter_pod, what, culprit, suspect)
          (lockblame_incident_seconds)

      - record: lockblame:incident:share
        expr: >
          max by (cluster, instance, waiter, waiter_namespace, waiter_pod, what, culprit, suspect)
          (lockblame_incident_share)

      - record: lockblame:incident:info
        expr: >
          max by (cluster, instance, waiter, waiter_namespace, waiter_pod, what, culprit, suspect,
                  culprit_owner, deadlock) (lockblame_incident_info)

      - alert: LockblameDeadlock
        expr: >
          lockblame:incident:seconds > 10
          and ignoring (culprit_owner, deadlock) lockblame:incident:info{deadlock="true"}
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.waiter }} is in a deadlock on {{ $labels.what }}"
          description: It will not end by itself. One of the workloads in it has to be restarted.
          runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblamedeadlock

      - alert: LockblameHung
        expr: >
          lockblame:incident:seconds > 30 and lockblame:incident:share >= 0.9
          unless ignoring (culprit_owner, deadlock) lockblame:incident:info{deadlock="true"}
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.waiter }} has been stuck for {{ $value | humanizeDuration }}, on {{ $labels.what }}"
          description: &who >-
            {{ if $labels.culprit }}The culprit is {{ $labels.culprit }}.
            {{- else if $labels.suspect }}No culprit is proved. The suspect is {{ $labels.suspect }}.
            {{- else }}No culprit is proved.{{ end }}
            For why, and what to do, run
            {{ if $labels.waiter_pod }}kubectl lockblame -n {{ $labels.waiter_namespace }} {{ $labels.waiter_pod }}
            {{- else }}sudo lockblame top on {{ $labels.instance }}{{ end }}
          runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblamehung

      - alert: LockblameNoisyNeighbour
        expr: >
          lockblame:incident:seconds > 300 and lockblame:incident:share < 0.9
          and ignoring (culprit_owner, deadlock)
          (lockblame:incident:info{culprit_owner!=""} or lockblame:incident:info{suspect!=""})
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Another workload has slowed {{ $labels.waiter }} for {{ $value | humanizeDuration }}, on {{ $labels.what }}"
          description: *who
          runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblamenoisyneighbour

      - alert: LockblameStalled
        expr: >
          lockblame:incident:seconds{suspect=""} > 300 and lockblame:incident:share < 0.9
          unless ignoring (culprit_owner, deadlock) lockblame:incident:info{culprit_owner!=""}
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.waiter }} has been slowed for {{ $value | humanizeDuration }}, on {{ $labels.what }}"
          description: *who
          runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblamestalled

      # There is one alert for each victim, and its value is the number of nodes.
      - alert: LockblameCulpritOnManyNodes
        expr: >
          lockblame:incident:info{culprit_owner!=""} * on (culprit_owner) group_left ()
          count by (culprit_owner) (group by (culprit_owner, instance)
                                    (max_over_time(lockblame:incident:info[15m]))) >= 3
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.culprit_owner }} has held up other workloads on {{ $value }} nodes in 15 minutes"
          description: *who
          runbook_url: file:///usr/share/doc/lockblame/runbook.md#lockblameculpritonmanynodes

      # Many virtual machines hide their spinlocks, and nothing inside them can change that.
      - alert: LockblameBlind
        expr: max by (instance, name) (lockblame_blind_spots{name!="spinlocks"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "lockblame on {{ $labels.instance }} has a blind spot: {{ $labels.name }}"
          description: Silence from this host does not mean that it is healthy.
          runbook_url: file:///usr/share/doc/lockblame/runbook.md#when-the-agent-is-in-trouble

      - alert: LockblameLosingData
        expr: rate(lockblame_lost_total{reason=~"waits|events"}[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: lockblame on {{ $labels.instance }} keeps losing {{ $labels.reason }}
          description: Totals are too low until this stops.
          runbook_url: file:///usr/share/doc/lockblame/runbook.md#when-the-agent-is-in-trouble

      # By the agent's own metric, so that it holds whatever the job is called.
      - alert: LockblameDown
        expr: up == 0 and on (job, instance) last_over_time(lockblame_build_info[1d])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: lockblame on {{ $labels.instance }} does not answer
          description: Nothing is being recorded on this host.
          runbook_url: file:///usr/share/doc/lockblame/runbook.md#when-the-agent-is-in-trouble

      # An agent that never started has no metric, and a pod that is gone has no `up`.
      - alert: LockblameMissing
        expr: >
          kube_daemonset_status_number_unavailable{daemonset=~".*lockblame.*"} > 0
          or (up{job=~".*lockblame.*"} == 0
              unless on (job, instance) last_over_time(lockblame_build_info[1d]))
          or absent(lockblame_build_info)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: lockblame is not running on {{ if $labels.daemonset }}every node{{ else }}{{ or $labels.instance "any host" }}{{ end }}
          description: lockblame doctor on that host says what stops it.
          runbook_url: file:///usr/share/doc/lockblame/runbook.md#when-the-agent-is-in-trouble
