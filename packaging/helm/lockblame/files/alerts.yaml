groups:
  - name: lockblame
    rules:
      # The first rule finds the worst neighbour of each waiter, for the second to name.
      - record: lockblame:worst_neighbour:rate5m
        expr: >
          topk by (instance, waiter) (1,
            sum by (instance, waiter, holder, lock) (rate(lockblame_blame_seconds_total[5m]))
            unless on (instance, waiter, holder)
            label_replace(lockblame_blame_seconds_total, "holder", "$1", "waiter", "(.*)"))

      - alert: LockblameNoisyNeighbour
        expr: sum by (instance, waiter) (rate(lockblame_wait_seconds_total{relation="neighbour"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.waiter }} waits {{ $value | humanizeDuration }} a second on its neighbours' kernel locks"
          description: >-
            {{ range printf "lockblame:worst_neighbour:rate5m{instance=%q,waiter=%q}" $labels.instance $labels.waiter | query -}}
            Most of that is on {{ .Labels.lock }}, held by {{ .Labels.holder }}. {{ end -}}
            lockblame top says what to do.

      - alert: LockblameStalled
        expr: lockblame_stalls_ongoing > 0 and on (instance) lockblame_stuck_seconds > 120
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ with printf "topk(1, lockblame_stuck_seconds{instance=%q})" $labels.instance | query -}}
            {{ with first . }}{{ .Labels.waiter }} is stuck on {{ .Labels.what }}, behind {{ or .Labels.culprit "nobody proved" }}. {{ end }}{{ end -}}
            Tasks on {{ $labels.instance }} have been stuck on kernel locks for two minutes
          description: lockblame top says why, and what to do.

      - alert: LockblameHung
        expr: max by (instance, waiter, what, culprit) (lockblame_stuck_seconds) > 30
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.waiter }} has been stuck in the kernel for {{ $value | humanizeDuration }}, on {{ $labels.what }}"
          description: "{{ or $labels.culprit \"Nobody\" }} is proved to be behind it. lockblame top says what to do."

      - alert: LockblameLosingData
        expr: rate(lockblame_lost_total{reason=~"waits|events"}[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: lockblame on {{ $labels.instance }} keeps losing {{ $labels.reason }}
          description: Totals are too low until this stops.

      # By the agent's own metric, so that it holds whatever the job is called.
      - alert: LockblameDown
        expr: up == 0 and on (job, instance) last_over_time(lockblame_build_info[1d])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: lockblame on {{ $labels.instance }} does not answer
          description: Lock contention on this host is not being recorded.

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
