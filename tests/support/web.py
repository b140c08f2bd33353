"""Calls a server's HTTP port."""

import json
import subprocess
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage

from google.protobuf import json_format
from symbio.v1 import symbio_service_pb2 as api


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes

    def json(self):
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.body)

    def answer(self):
        assert self.status == 200, self.body
        return json_format.Parse(self.body, api.ClassifyResponse())

    def error(self):
        return self.status, self.json()["error"]["message"]


def call(server, path, body=None, headers=(), method=None):
    with closing(HTTPConnection(server.http, timeout=120)) as connection:
        connection.request(method or ("GET" if body is None else "POST"), path, body, dict(headers))
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())


def curl(url, *flags):
    """The status and the body. The status is 0 if there was no answer."""
    command = ["curl", "--silent", "--noproxy", "*", "--max-time", "120", "-w", "\n%{http_code}"]
    result = subprocess.run([*command, *map(str, flags), url], capture_output=True, check=False)
    body, status = result.stdout.rsplit(b"\n", 1)
    return int(status), body


def box_text(box):
    return ",".join(map(str, box))
