# From the journal to Elasticsearch or OpenSearch, and to Loki. Keep the output that you need.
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
      db: /var/lib/fluent-bit-lockblame.db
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
  outputs:
    - name: es
      match: lockblame
      host: 127.0.0.1
      port: 9200
      suppress_type_name: on
      logstash_format: on
      logstash_prefix: lockblame
      time_key: shipped_timestamp  # the event has its own @timestamp
      # tls: on
      # http_user: lockblame
      # http_passwd: PASSWORD
      retry_limit: no_limits  # the default drops events after one retry
      generate_id: on  # so that a retry stores nothing twice
    - name: loki
      match: lockblame
      host: 127.0.0.1
      port: 3100
      line_format: json
      retry_limit: no_limits
      labels: service_name=lockblame, node=$host['name'], type=$type
