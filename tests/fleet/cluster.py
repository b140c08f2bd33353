"""Replicas of the five services on loopback, and a steady load to put on them."""

import itertools
import os
import queue
import threading
import time
from collections import defaultdict
from contextlib import ExitStack

import grpc

from tests.support.servers import BIN, Server

WORKERS = ("detector", "segmenter", "encoder", "classifier")
LONG = bool(os.environ.get("SYMBIO_LONG_TESTS"))
TIMEOUT_S = 60


def eventually(condition, timeout=TIMEOUT_S):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def code_of(call, *arguments, **options):
    try:
        call(*arguments, **{"timeout": TIMEOUT_S} | options)
    except grpc.RpcError as error:
        return error.code()
    return grpc.StatusCode.OK


class Cluster(ExitStack):
    """Leaving the `with` block stops every process, and checks that each exits cleanly."""

    def __init__(self, models):
        super().__init__()
        self.models = models
        self.replicas = defaultdict(list)

    def start(self, name, *flags, models=None, listen="127.0.0.1:0", env=None):
        command = [BIN / f"symbio-{name}", "--admin=127.0.0.1:0", *flags]
        command += ["--models", models or self.models, "--listen", listen]
        server = self.enter_context(Server(command, env=env))
        server.restart = lambda: self._replace(server, name, flags, models, env)
        self.replicas[name].append(server)
        return server

    def _replace(self, old, name, flags, models, env):
        self.replicas[name].remove(old)
        return self.start(name, *flags, models=models, listen=old.address, env=env)

    def start_workers(self, copies=1, *flags):
        for name in WORKERS * copies:
            self.start(name, *flags)

    def start_coordinator(self, *flags, wait=True, models=None, **targets):
        for name in WORKERS:
            targets.setdefault(name, ",".join(one.address for one in self.replicas[name]))
        named = (f"--{name}={target}" for name, target in targets.items())
        server = self.start("coordinator", *named, *flags, models=models)
        if wait:
            eventually(lambda: server.admin("/readyz")[0] == 200)
        return server


class Load:
    """Calls without pause from several threads. `check(request, response)` must hold for each."""

    def __init__(self, stub, requests, check, callers=6):
        self.faults = []
        self.calls = 0
        self._stopping = False
        self._threads = [
            threading.Thread(target=self._call, args=(stub, requests, check))
            for _ in range(callers)
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        self.advance()
        return self

    def __exit__(self, failure, *_):
        self._stopping = True
        for thread in self._threads:
            thread.join()
        assert failure or not self.faults, f"{len(self.faults)} of {self.calls}: {self.faults[:3]}"

    def advance(self, calls=30):
        goal = self.calls + calls
        eventually(lambda: self.calls >= goal)

    def _call(self, stub, requests, check):
        for request in itertools.takewhile(lambda _: not self._stopping, itertools.cycle(requests)):
            try:
                if not check(request, stub.Classify(request, timeout=TIMEOUT_S)):
                    self.faults.append("a wrong answer")
            except grpc.RpcError as error:
                self.faults.append((error.code(), error.details()))
            self.calls += 1


def same_answers(stub, requests):
    """A check for Load: every answer is the one that `stub` gives now."""
    answers = {one.image: stub.Classify(one, timeout=TIMEOUT_S) for one in requests}
    return lambda request, response: response == answers[request.image]


class Feed(queue.SimpleQueue):
    """A stream's requests, which stays open until it is given None."""

    def __init__(self, first):
        self.put(first)

    def __iter__(self):
        return iter(self.get, None)
