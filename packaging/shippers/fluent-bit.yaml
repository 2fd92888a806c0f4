# From the journal to Elasticsearch or OpenSearch. Set its address below.
parsers:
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
      # tls: on
      # http_user: lockblame
      # http_passwd: PASSWORD
      retry_limit: 1000  # days of retries, but not for ever for a document that can never be stored
      generate_id: on  # so that a retry stores nothing twice
