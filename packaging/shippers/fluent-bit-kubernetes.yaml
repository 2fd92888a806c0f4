# The DaemonSet's lines from a node's log files into lockblame-*. Add these to the cluster's
# Fluent Bit.
parsers:
  - name: lockblame
    format: json
    time_key: "@timestamp"
    time_format: "%Y-%m-%dT%H:%M:%S.%L%z"

pipeline:
  inputs:
    - name: tail
      tag: lockblame
      path: /var/log/containers/*_lockblame-*.log
      multiline.parser: cri
      db: /var/log/fluent-bit-lockblame.db
  filters:
    - name: grep
      match: lockblame
      regex: stream stdout
    - name: parser
      match: lockblame
      key_name: log
      parser: lockblame
  outputs:
    - name: es
      match: lockblame
      host: opensearch.logging
      port: 9200
      suppress_type_name: on
      logstash_format: on
      logstash_prefix: lockblame
      retry_limit: 1000  # days of retries, but not for ever for a document that can never be stored
      generate_id: on
