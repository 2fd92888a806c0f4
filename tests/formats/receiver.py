"""An OTLP receiver on this machine's loopback, whose answers a test can script."""
import gzip
import json
import ssl
import subprocess
import threading
import time
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from delivery.programs import from_conda_forge


def _codec(way: str, data: bytes) -> bytes:
    python = from_conda_forge("opentelemetry-proto", "1") / "bin/python3"
    return subprocess.check_output([python, Path(__file__).with_name("codec.py"), way], input=data)


def partial_success(rejected: int, message: str) -> bytes:
    reply = {"partialSuccess": {"rejectedLogRecords": rejected, "errorMessage": message}}
    return _codec("reply", json.dumps(reply).encode())


def attributes(owner: dict[str, Any]) -> dict[str, Any]:
    return {pair["key"]: next(iter(pair["value"].values())) for pair in owner["attributes"]}


@dataclass
class Answer:
    status: int = 200  # the HTTP status, or 0 to leave the request unanswered
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""


@dataclass
class Request:
    at: float
    path: str
    headers: dict[str, str]
    body: bytes
    status: int

    @cached_property
    def logs(self) -> Any:
        is_packed = self.headers.get("content-encoding") == "gzip"
        plain = gzip.decompress(self.body) if is_packed else self.body
        (logs,) = json.loads(_codec("request", plain))["resourceLogs"]
        return logs

    @property
    def records(self) -> list[Any]:
        return [record for scope in self.logs["scopeLogs"] for record in scope["logRecords"]]


class Receiver:
    """Listens for the length of a `with` block, and can be entered again to stand for a restart.

    The first requests get the given `answers` in turn. All later requests are accepted.
    """

    def __init__(self, port: int, *answers: Answer, tls: ssl.SSLContext | None = None):
        self.requests: list[Request] = []
        self._port, self._answers, self._tls = port, list(answers), tls

    @property
    def accepted(self) -> list[Any]:
        return [record for request in list(self.requests) if request.status == 200
                for record in request.records]

    def _serve(self, http: BaseHTTPRequestHandler) -> None:
        body = http.rfile.read(int(http.headers["Content-Length"]))
        if self._stopped.is_set():
            http.close_connection = True
            return
        answer = self._answers.pop(0) if self._answers else Answer()
        headers = {name.lower(): value for name, value in http.headers.items()}
        self.requests.append(Request(time.monotonic(), http.path, headers, body, answer.status))
        if answer.status == 0:
            self._stopped.wait()
            http.close_connection = True
            return
        http.send_response_only(answer.status)
        for name, value in {"Content-Length": str(len(answer.body)), **answer.headers}.items():
            http.send_header(name, value)
        http.end_headers()
        http.wfile.write(answer.body)

    def __enter__(self) -> "Receiver":
        serve = self._serve

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self) -> None:
                serve(self)

        self._stopped = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", self._port), Handler)
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()
