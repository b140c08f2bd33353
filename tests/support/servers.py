"""Starts Symbio's programs, for the end-to-end tests and the benchmark."""

import os
import re
import signal
import subprocess
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import grpc
from symbio.v1 import symbio_service_pb2 as api
from symbio.v1.symbio_service_pb2_grpc import SymbioServiceStub

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("SYMBIO_BIN", ROOT / "build" / "bin"))
START_TIMEOUT_S = 120
DIRECT = [("grpc.enable_http_proxy", 0)]


def request(image, *boxes, **fields):
    """A ClassifyRequest for a path or bytes, with boxes as (x, y, width, height)."""
    data = image if isinstance(image, bytes) else Path(image).read_bytes()
    names = ("x", "y", "width", "height")
    listed = [dict(zip(names, box, strict=True)) for box in boxes]
    return api.ClassifyRequest(image=data, boxes=listed, **fields)


def cub_test_split(data):
    """The path, box and label of each test photo of a data set in CUB's layout."""

    def table(name):
        return dict(line.split(" ", 1) for line in (data / name).read_text().splitlines())

    boxes, split = table("bounding_boxes.txt"), table("train_test_split.txt")
    return [
        (data / "images" / name, tuple(map(float, boxes[key].split())), name.split("/")[0])
        for key, name in table("images.txt").items()
        if split[key] == "0"
    ]


class Server:
    """A command that logs where it listens. Leaving the `with` block stops it."""

    def __init__(self, command, announcer="", env=None):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        # Nobody is left to drain, unless a test says so.
        env = os.environ | {"SYMBIO_DRAIN_SECONDS": "0"} | (env or {})
        self.process = subprocess.Popen(command, stdout=self._log, stderr=self._log, env=env)
        deadline = time.monotonic() + START_TIMEOUT_S
        while not (found := re.search(f'{announcer}.*"listening on ([^"]+)"', self.log())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.terminate()
                raise RuntimeError(f"{command} did not start:\n{self.log()}")
            time.sleep(0.01)
        self.address = found[1]
        found = re.search(r"HTTP API at https?://([^/]+)/", self.log())
        self.http = found and found[1]
        self.channel = grpc.insecure_channel(self.address, DIRECT)
        self.stub = SymbioServiceStub(self.channel)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.channel.close()
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        status = self.process.wait(START_TIMEOUT_S)
        assert status in (0, -signal.SIGKILL), self.log()[-9000:]
        return status

    def log(self):
        return Path(self._log.name).read_text(errors="replace")

    def programs(self):
        """The ids of this server's Symbio processes, by program name."""
        own = self.process.pid
        ids = [own, *map(int, Path(f"/proc/{own}/task/{own}/children").read_text().split())]
        names = {Path(f"/proc/{pid}/exe").resolve().name: pid for pid in ids}
        return {name: pid for name, pid in names.items() if name.startswith("symbio")}

    def admin(self, path):
        """The status and the text of a page of the admin port."""
        address = re.search('"admin port on ([^"]+)"', self.log())[1]
        with closing(HTTPConnection(address, timeout=30)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def metric(self, name, **labels):
        """The sum of the series of symbio_`name` that have these labels."""
        series = re.findall(rf"^symbio_{name}(\{{.*\}})? (\S+)$", self.admin("/metrics")[1], re.M)
        wanted = [f'{key}="{value}"' for key, value in labels.items()]
        return sum(float(value) for have, value in series if all(pair in have for pair in wanted))


def fleet(models, *flags, prefix=()):
    return Server([*prefix, ROOT / "deploy" / "local-fleet", models, *flags], '"coordinator"')


def serve(*flags, prefix=()):
    return Server([*prefix, BIN / "symbio", "serve", "--listen", "127.0.0.1:0", *flags])
