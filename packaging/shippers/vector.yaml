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
      if !exists(.LOCKBLAME_JSON) { abort }
      . = object!(parse_json!(.LOCKBLAME_JSON))

sinks:
  lockblame_search:
    type: elasticsearch
    inputs: [lockblame_events]
    endpoints: ["http://127.0.0.1:9200"]
    api_version: v8
    bulk:
      index: "lockblame-%Y.%m.%d"
  lockblame_loki:
    type: loki
    inputs: [lockblame_events]
    endpoint: http://127.0.0.1:3100
    encoding:
      codec: json
    labels:
      service_name: lockblame
      node: "{{ host.name }}"
      type: "{{ type }}"
