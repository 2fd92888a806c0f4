# From the journal to Elasticsearch or OpenSearch, and to Loki. Keep the output that you need.
parsers:
  # The parser takes @timestamp out of the record, so the output's own is the only one.
  - name: lockblame
    format: json
    time_key: "@timestamp"
    time_format: "%Y-%m-%dT%H:%M:%S.%L%z"

pipeline:
  inputs:
    - name: systemd
      tag: lockblame
      db: /var/lib/fluent-bit-lockblame.db
      systemd_filter: _SYSTEMD_UNIT=lockblame.service
  filters:
    - name: grep
      match: lockblame
      regex: LOCKBLAME_JSON .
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
    - name: loki
      match: lockblame
      host: 127.0.0.1
      port: 3100
      line_format: json
      labels: service_name=lockblame, node=$host['name'], type=$type
