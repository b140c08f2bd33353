import asyncio
from contextlib import ExitStack

import pytest
import symbio

from tests.python.pictures import MODEL, draw
from tests.python.scripted import ScriptedServer
from tests.support import servers

PATIENT_S = 120


class Awaited:
    """An AsyncClient behind Client's interface, so that every test runs on both."""

    def __init__(self, *arguments, **options):
        self._client = symbio.AsyncClient(*arguments, **options)
        self._runner = asyncio.Runner()

    def __getattr__(self, name):
        method = getattr(self._client, name)
        return lambda *arguments, **options: self._runner.run(method(*arguments, **options))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._runner:
            self.close()

    def classify_stream(self, images, **options):
        def each(outcomes):
            try:
                while outcome := self._runner.run(anext(outcomes, None)):
                    yield outcome
            finally:
                self._runner.run(outcomes.aclose())

        return each(self._client.classify_stream(images, **options))


@pytest.fixture(params=[symbio.Client, Awaited], ids=["blocking", "asyncio"])
def connect(request):
    with ExitStack() as stack:
        yield lambda address, **options: stack.enter_context(
            request.param(address, **{"timeout": PATIENT_S} | options)
        )


@pytest.fixture(scope="session")
def server():
    with servers.serve("--model", MODEL) as started:
        yield started


@pytest.fixture
def client(connect, server):
    return connect(server.address)


@pytest.fixture
def scripted():
    with ScriptedServer() as started:
        yield started


@pytest.fixture(scope="session")
def photo(tmp_path_factory):
    path = tmp_path_factory.mktemp("photos") / "a bird é.jpg"
    draw(0).save(path)
    return path


@pytest.fixture(scope="session")
def spark():
    from tests.support.spark import spark_session

    with spark_session({"spark.task.maxFailures": 1}) as session:
        yield session
