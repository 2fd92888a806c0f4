# From the journal to Loki. Set its address below.
parsers:
  - name: lockblame
    format: json
    time_key: "@timestamp"
    time_format: "%Y-%m-%dT%H:%M:%S.%L%z"
    time_keep: on  # or `lockblame report` could not read the lines that Loki gives back

pipeline:
  inputs:
    - name: systemd
      tag: lockblame
      db: /var/lib/fluent-bit-lockblame-loki.db
      systemd_filter: _SYSTEMD_UNIT=lockblame.service
  filters:
    - name: grep
      match: lockblame
      regex: LOCKBLAME_TYPE .
    # With the sink's message=json, the event is in MESSAGE.
    - name: modify
      match: lockblame
      rename: MESSAGE LOCKBLAME_JSON
    - name: parser
      match: lockblame
      key_name: LOCKBLAME_JSON
      parser: lockblame
    - name: modify
      match: lockblame
      copy:
        - type type_label
        - host host_label
    - name: nest
      match: lockblame
      operation: lift
      nested_under: host_label
      add_prefix: host_label_
    - name: modify
      match: lockblame
      rename: host_label_name node_label
      remove_wildcard: host_label_
  outputs:
    - name: loki
      match: lockblame
      host: 127.0.0.1
      port: 3100
      tenant_id: lockblame  # Loki wants one by default, and ignores it if it has tenants off
      line_format: json
      retry_limit: 1000  # which lasts for days; the default drops events after one retry
      # Fluent Bit takes a field out of the line when it makes a label of it. So the labels are
      # made of copies, and the line stays the whole event.
      labels: service_name=lockblame, node=$node_label, type=$type_label
