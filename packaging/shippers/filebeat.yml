# To Elasticsearch. Give lockblame the output unix-connect:/run/lockblame-shipper.sock.
filebeat.inputs:
  - type: unix
    path: /run/lockblame-shipper.sock
    group: adm
    mode: "0660"
    index: "lockblame-%{+yyyy.MM.dd}"
    publisher_pipeline.disable_host: true  # the event has its own
    processors:
      - decode_json_fields:
          fields: [message]
          target: ""
          overwrite_keys: true  # or the event's @timestamp and message are discarded
          add_error_key: true

output.elasticsearch:
  hosts: ["http://127.0.0.1:9200"]
  # api_key: "ID:KEY"
  # ssl.certificate_authorities: [/etc/filebeat/http_ca.crt]
