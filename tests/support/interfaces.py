"""Every way to call Symbio, in one form, for the test that they agree and for the benchmark.

Each takes a folder of photos, sends them without boxes and asks for no extras. For each photo, in
the order of their names, it gives every object's box and predictions.
"""

import asyncio
import json
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import symbio
import symbio.spark

from tests.e2e import commands
from tests.support import servers
from tests.support.kserve import Triton
from tests.support.spark import EXECUTORS

IN_FLIGHT = 8
# As the manual advises for large photos.
SPARK_SETTINGS = {"spark.sql.execution.arrow.maxBytesPerBatch": "1m"}


def _field(record, name):
    return record[name] if isinstance(record, dict) else getattr(record, name)


def _rounded(box, predictions):
    """To single precision, which is all that some of the interfaces carry."""
    return np.float32(box).tolist(), [(label, np.float32(p).item()) for label, p in predictions]


def _objects(answer):
    return [
        _rounded(
            [_field(_field(found, "box"), side) for side in ("x", "y", "width", "height")],
            [(_field(p, "label"), _field(p, "probability")) for p in _field(found, "predictions")],
        )
        for found in _field(answer, "objects")
    ]


def _photos(folder):
    return sorted(folder.iterdir())


def _on_threads(folder, call):
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        return list(pool.map(call, _photos(folder)))


def _on_own_connections(folder, connect, call):
    own = threading.local()
    with ExitStack() as connections:

        def call_on_own(path):
            if not hasattr(own, "connection"):
                own.connection = connections.enter_context(connect())
            return call(own.connection, path)

        return _on_threads(folder, call_on_own)


class Interfaces:
    def __init__(self, server, model_name, spark):
        self._server, self._model_name, self._spark = server, model_name, spark

    def by_name(self):
        return {
            "gRPC": self._grpc,
            "HTTP": self._http,
            "KServe over gRPC": lambda folder: self._kserve(folder, "grpc"),
            "KServe over REST": lambda folder: self._kserve(folder, "http"),
            "Python": self._python,
            "Python, asyncio": lambda folder: asyncio.run(self._python_async(folder)),
            "Python, streaming": self._python_stream,
            "Batch": self._batch,
            "Spark": self._through_spark,
        }

    def _grpc(self, folder):
        classify = self._server.stub.Classify
        return _on_threads(
            folder, lambda path: _objects(classify(servers.request(path, extras={})))
        )

    def _http(self, folder):
        def call(connection, path):
            connection.request("POST", "/v1/classify?extras=none", path.read_bytes())
            return _objects(json.load(connection.getresponse()))

        return _on_own_connections(folder, lambda: closing(HTTPConnection(self._server.http)), call)

    def _kserve(self, folder, protocol):
        outputs = ("box", "label", "probability")

        def call(triton, path):
            options = {"parameters": {"extras": "none"}}
            result = triton.infer(self._model_name, options, outputs, image=[path.read_bytes()])
            return [
                _rounded(box, zip(map(bytes.decode, labels), probabilities, strict=True))
                for box, labels, probabilities in zip(*map(result.as_numpy, outputs), strict=True)
            ]

        return _on_own_connections(folder, lambda: Triton(self._server, protocol), call)

    def _python(self, folder):
        with symbio.Client(self._server.address) as client:
            return _on_threads(folder, lambda path: _objects(client.classify(path, extras=())))

    async def _python_async(self, folder):
        room = asyncio.Semaphore(IN_FLIGHT)
        async with symbio.AsyncClient(self._server.address) as client:

            async def call(path):
                async with room:
                    return _objects(await client.classify(path, extras=()))

            return await asyncio.gather(*map(call, _photos(folder)))

    def _python_stream(self, folder):
        with symbio.Client(self._server.address) as client:
            results = client.classify_stream(_photos(folder), extras=(), streams=IN_FLIGHT)
            return list(map(_objects, results))

    def _batch(self, folder):
        with tempfile.TemporaryDirectory() as work:
            out = Path(work, "answers.jsonl")
            flags = ("--server", self._server.address, "--streams", IN_FLIGHT)
            commands.symbio("batch", folder, "--out", out, *flags)
            rows = map(json.loads, out.read_text().splitlines())
            return [_objects(row) for row in sorted(rows, key=lambda row: row["input"])]

    def _through_spark(self, folder):
        photos = self._spark.read.format("binaryFile").load(str(folder)).coalesce(EXECUTORS)
        scored = symbio.spark.classify(photos, self._server.address, streams=IN_FLIGHT // EXECUTORS)
        rows = scored.select("path", "prediction.objects").collect()
        return [_objects(row) for row in sorted(rows, key=lambda row: row.path)]
