# From the journal to Elasticsearch or OpenSearch. Set its address below.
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
      .document_id = string!(.run_id) + "-" + to_string!(.seq)

sinks:
  lockblame_search:
    type: elasticsearch
    inputs: [lockblame_events]
    endpoints: ["http://127.0.0.1:9200"]
    # auth: {strategy: basic, user: lockblame, password: PASSWORD}
    api_version: v8
    # A busy store can refuse part of a request. With an id, sending it again stores nothing twice.
    request_retry_partial: true
    id_key: document_id
    bulk:
      index: "lockblame-%Y.%m.%d"
