"""A server on loopback that fails when it is told to, and otherwise echoes."""

import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import grpc
from symbio.v1 import symbio_service_pb2 as api
from symbio.v1 import symbio_service_pb2_grpc as stubs


def abort(code, message="scripted", pushback=None):
    """A step that fails the call or the stream."""

    def step(_request, context):
        if pushback is not None:
            context.set_trailing_metadata([("grpc-retry-pushback-ms", pushback)])
        context.abort(code, message)

    return step


def refuse(code, message="scripted"):
    """A step that answers an image of a stream with an error."""
    return lambda *_: api.Error(code=code.value[0], message=message)


def hang(_request, context):
    while context.is_active():
        time.sleep(0.01)


def echo(request, _context=None, digest="first"):
    """The preview of the answer is the request's image."""
    found = {"predictions": [{"label": "echo"}]}
    return api.ClassifyResponse(
        objects=[found], preview=request.image, model="m", model_version=7, model_digest=digest
    )


class ScriptedServer(stubs.SymbioServiceServicer):
    """Each image takes the next of `steps`, or else `default`. A step returns None to echo."""

    def __init__(self, listen="127.0.0.1:0"):
        self.steps = deque()
        self.default = echo
        self.requests = []
        self.times = []
        self.streams = 0
        options = [("grpc.max_receive_message_length", -1)]
        self._server = grpc.server(ThreadPoolExecutor(32), options=options)
        stubs.add_SymbioServiceServicer_to_server(self, self._server)
        self.address = f"{listen.split(':')[0]}:{self._server.add_insecure_port(listen)}"
        self._server.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.stop(0).wait()

    def Classify(self, request, context):  # noqa: N802
        self.requests.append(request)
        self.times.append(time.monotonic())
        try:
            step = self.steps.popleft()
        except IndexError:
            step = self.default
        return step(request, context) or echo(request)

    def ClassifyStream(self, requests, context):  # noqa: N802
        self.streams += 1
        for request in requests:
            answer = self.Classify(request, context)
            field = "error" if isinstance(answer, api.Error) else "response"
            yield api.ClassifyStreamResponse(**{field: answer})
