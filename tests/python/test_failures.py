"""Retries, deadlines and replicas, for single calls and for streams."""

import math
from itertools import pairwise

import pytest
import symbio
from dnslib.server import DNSLogger, DNSServer
from grpc import StatusCode

from tests.fleet.cluster import eventually
from tests.fleet.test_failures import Zone
from tests.python.pictures import MODEL
from tests.python.scripted import ScriptedServer, abort, hang
from tests.support import servers


@pytest.fixture(params=["single", "stream"])
def call(request, connect, scripted):
    client = connect(scripted.address)
    if request.param == "single":
        return lambda **options: client.classify(b"x", **options)
    return lambda **options: list(client.classify_stream([b"x"], **options)).pop()


def test_passing_failures_are_retried_after_growing_pauses(call, scripted):
    codes = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.RESOURCE_EXHAUSTED)
    scripted.steps += map(abort, codes)
    scripted.steps.append(abort(StatusCode.RESOURCE_EXHAUSTED, "overloaded", pushback="300"))
    assert call(timeout=math.inf).preview == b"x"
    pauses = [later - earlier for earlier, later in pairwise(scripted.times)]
    assert all(pause >= least for pause, least in zip(pauses, (0.025, 0.05, 0.1, 0.5), strict=True))


@pytest.mark.parametrize(
    ("step", "error"),
    [
        (abort(StatusCode.NOT_FOUND), symbio.ModelNotFoundError),
        (abort(StatusCode.PERMISSION_DENIED), symbio.AuthenticationError),
        (abort(StatusCode.UNIMPLEMENTED), symbio.ServerError),
        (abort(StatusCode.RESOURCE_EXHAUSTED, pushback="-1"), symbio.OverloadedError),
        (abort(StatusCode.RESOURCE_EXHAUSTED, pushback="999000"), symbio.OverloadedError),
    ],
)
def test_lasting_failures_are_not_retried(call, scripted, step, error):
    scripted.steps.append(step)
    with pytest.raises(error, match="scripted"):
        call()
    assert len(scripted.requests) == 1


def test_the_timeout_ends_retries_and_hung_calls(call, scripted):
    scripted.default = abort(StatusCode.UNAVAILABLE)
    with pytest.raises((symbio.UnavailableError, symbio.DeadlineError)):
        call(timeout=0.3)
    assert len(scripted.requests) <= 5
    scripted.default = hang
    with pytest.raises(symbio.DeadlineError):
        call(timeout=0.2)
    with pytest.raises(ValueError, match="positive"):
        call(timeout=0)


def test_an_image_past_the_limit_is_not_taken_for_overload(connect, photo):
    with servers.serve("--model", MODEL, "--max-request-megabytes=1") as server:
        client = connect(server.address)
        large, huge = bytes(2 << 20), bytes(20 << 20)
        for image in (large, huge):
            with pytest.raises(symbio.InvalidRequestError, match="limit"):
                client.classify(image)
        outcomes = list(client.classify_stream([huge, photo, large, photo], streams=1))
        assert [*map(type, outcomes)] == [symbio.InvalidRequestError, symbio.Result] * 2


def test_calls_spread_over_the_addresses_of_a_name(connect, scripted):
    port = scripted.address.split(":")[1]
    dns = DNSServer(
        Zone("127.0.0.1", "127.0.0.2"), "127.0.0.1", port=0, logger=DNSLogger(logf=lambda _: None)
    )
    dns.start_thread()
    try:
        with ScriptedServer(f"127.0.0.2:{port}") as second:
            client = connect(f"dns://127.0.0.1:{dns.server.server_address[1]}/symbio.test.:{port}")
            eventually(lambda: client.classify(b"") and scripted.requests and second.requests)
            for _ in range(10):
                client.classify(b"counted")
            assert [one.image for one in second.requests].count(b"counted") == 5
        assert client.classify(b"x").preview == b"x"
    finally:
        dns.stop()
