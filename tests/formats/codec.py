"""Decodes an OTLP request to JSON, or encodes a reply from JSON, with OpenTelemetry's own code.

receiver.py runs this with the Python of the conda-forge package opentelemetry-proto.
"""
import sys

from google.protobuf import json_format  # type: ignore[import]
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as service

if sys.argv[1] == "request":
    request = service.ExportLogsServiceRequest.FromString(sys.stdin.buffer.read())
    size = request.ByteSize()
    request.DiscardUnknownFields()
    if request.ByteSize() != size:
        sys.exit("the request has fields that OTLP does not define")
    print(json_format.MessageToJson(request))
else:
    reply = json_format.Parse(sys.stdin.read(), service.ExportLogsServiceResponse())
    sys.stdout.buffer.write(reply.SerializeToString())
