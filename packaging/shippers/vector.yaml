# From the journal to Elasticsearch or OpenSearch, and to Loki. Keep the sink that you need.
sources:
  lockblame_journal:
    type: journald
    include_units: [lockblame.service]

transforms:
  lockblame_events:
    type: remap
    inputs: [lockblame_journal]
    drop_on_abort: true
    # Replacing the entry also drops the string `host`, which would clash with the event's object.
    source: |
      if !exists(.LOCKBLAME_TYPE) { abort }
      text = .LOCKBLAME_JSON || .message
      . = object!(parse_json!(text))
      .timestamp = parse_timestamp!(."@timestamp", "%+")

sinks:
  lockblame_search:
    type: elasticsearch
    inputs: [lockblame_events]
    endpoints: ["http://127.0.0.1:9200"]
    # auth: {strategy: basic, user: lockblame, password: PASSWORD}
    api_version: v8
    bulk:
      index: "lockblame-%Y.%m.%d"
  lockblame_loki:
    type: loki
    inputs: [lockblame_events]
    endpoint: http://127.0.0.1:3100
    encoding:
      codec: json
    # From 0.57 on, Vector refuses a label that is only a template.
    labels:
      service_name: lockblame
