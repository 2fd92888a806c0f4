# From the journal to Loki. Set its address below.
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
  lockblame_loki:
    type: loki
    inputs: [lockblame_events]
    endpoint: http://127.0.0.1:3100
    tenant_id: lockblame  # Loki wants one by default, and ignores it if it has tenants off
    encoding:
      codec: json
    # Each node needs a stream of its own, since Loki refuses what is an hour older than a stream's
    # newest line. The prefix is there because Vector refuses a label that is only a template.
    labels:
      service_name: lockblame
      node: "node-{{ host.name }}"
