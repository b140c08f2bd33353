"""More work than the fleet can do."""

import io
import itertools
import os
import signal
import statistics
import time
from collections import Counter

import grpc
import pytest
from PIL import Image
from symbio.v1 import symbio_service_pb2 as api

from tests.bench.load import peak_megabytes, saturate
from tests.fleet.cluster import LONG, Feed, code_of, eventually
from tests.support import servers

OK = grpc.StatusCode.OK
OVERLOADED = grpc.StatusCode.RESOURCE_EXHAUSTED


@pytest.fixture
def heavy(photo):
    """Dear enough that the client's own work does not count."""
    return servers.request(photo[0], *[photo[1]] * 6)


def start_workers(cluster):
    """Returns the last stage's process. Stopping it piles work up, however fast the machine is."""
    cluster.start_workers()
    return cluster.replicas["classifier"][0].process


def test_overload_is_refused_at_the_door_and_expired_work_dropped(cluster, requests):
    classifier = start_workers(cluster)
    coordinator = cluster.start_coordinator(
        "--threads=1", "--queue-size=4", "--keepalive-seconds=600"
    )
    classifier.send_signal(signal.SIGSTOP)
    held = [coordinator.stub.Classify.future(requests[0]) for _ in range(8)]
    eventually(lambda: cluster.replicas["encoder"][0].metric("calls_total", method="Encode") == 8)
    abandoned = [coordinator.stub.Classify.future(requests[0]) for _ in range(4)]
    eventually(lambda: coordinator.metric("queued_tasks") == 4)

    refusal = coordinator.stub.Classify.future(requests[0])
    assert refusal.code() == OVERLOADED
    assert refusal.details() == "overloaded: the queue is full"
    for call in abandoned:
        call.cancel()
    assert coordinator.stub.ListModels(api.ListModelsRequest()).models  # Follows the cancellations.
    classifier.send_signal(signal.SIGCONT)
    assert [call.code() for call in held] == [OK] * 8
    eventually(lambda: coordinator.metric("calls_total", code="CANCELLED") == 4)
    assert cluster.replicas["detector"][0].metric("calls_total", method="Fit") == 8


def test_a_deadline_frees_the_coordinator_from_a_stuck_worker(cluster, requests):
    classifier = start_workers(cluster)
    coordinator = cluster.start_coordinator("--keepalive-seconds=600")
    classifier.send_signal(signal.SIGSTOP)
    assert (
        code_of(coordinator.stub.Classify, requests[0], timeout=0.5)
        == grpc.StatusCode.DEADLINE_EXCEEDED
    )
    eventually(lambda: coordinator.metric("running_tasks") == 0, timeout=20)


def test_streams_neither_hold_threads_nor_starve_single_calls(model, requests):
    with servers.serve("--model", model, "--threads=1", "--admin=127.0.0.1:0") as server:

        def streamed():
            return server.metric("calls_total", method="ClassifyStream.image")

        feeds = [Feed(requests[0]) for _ in range(8)]
        idle = [server.stub.ClassifyStream(iter(feed)) for feed in feeds]
        assert all(next(stream).response.objects for stream in idle)
        sent = itertools.count()
        bulk = [server.stub.ClassifyStream(requests[0] for _ in sent) for _ in range(16)]
        eventually(lambda: server.metric("queued_tasks") >= 8)
        before = streamed()
        for _ in range(10):
            server.stub.Classify(requests[1])
        # Waiting behind the streams, each call would see 16 of their images go first.
        assert streamed() - before < 10 * 8
        # Flow control holds each stream to a window of 4 MiB.
        assert (next(sent) - streamed()) * requests[0].ByteSize() < 16 * 6e6
        for stream in idle + bulk:
            stream.cancel()
        for feed in feeds:
            feed.put(None)


def test_a_large_photo_passes_and_an_oversize_one_is_not_overload(cluster):
    cluster.start_workers()
    stub = cluster.start_coordinator().stub
    noise = io.BytesIO()
    Image.frombytes("RGB", (2600, 2600), os.urandom(3 * 2600**2)).save(
        noise, "PNG", compress_level=0
    )
    assert noise.tell() > 20e6
    assert stub.Classify(servers.request(noise.getvalue())).objects
    refusal = stub.Classify.future(servers.request(bytes(65 << 20)))
    assert refusal.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert "limit of 64 MiB" in refusal.details()


def burst(stub, request, rate, seconds, timeout):
    """Each call's code, start and end, under evenly spaced arrivals."""
    outcomes, calls = [], []
    began = time.perf_counter()
    for i in range(int(rate * seconds)):
        time.sleep(max(0, began + i / rate - time.perf_counter()))
        start = time.perf_counter()
        calls.append(stub.Classify.future(request, timeout=timeout))
        calls[-1].add_done_callback(
            lambda call, start=start: outcomes.append((call.code(), start, time.perf_counter()))
        )
    return outcomes, calls


@pytest.mark.parametrize("timeout", [60, 1.5] if LONG else [60])
def test_five_times_capacity(cluster, heavy, timeout):
    cluster.start_workers()
    coordinator = cluster.start_coordinator()

    def latency():
        start = time.perf_counter()
        coordinator.stub.Classify(heavy)
        return time.perf_counter() - start

    calm = statistics.median(latency() for _ in range(5))
    capacity, _ = saturate(coordinator, [heavy] * (400 if LONG else 48), 16)
    memory = peak_megabytes(coordinator)["symbio-coordinator"]
    seconds = 15 if LONG else 2
    outcomes, calls = burst(coordinator.stub, heavy, 5 * capacity, seconds, timeout)
    ended = time.perf_counter()
    eventually(lambda: len(outcomes) == len(calls))
    codes = Counter(code for code, _, _ in outcomes)
    assert set(codes) == {OK, OVERLOADED} or (
        timeout < 60 and codes[grpc.StatusCode.DEADLINE_EXCEEDED] < 0.05 * codes[OK]
    )
    assert coordinator.metric("queued_tasks") == 0
    if not LONG:  # The rest needs an idle machine.
        return
    useful = sum(code == OK and end < ended for code, _, end in outcomes) / seconds
    p99 = statistics.quantiles([end - start for code, start, end in outcomes if code == OK], n=100)[
        98
    ]
    drained = time.perf_counter() - ended
    after = statistics.median(latency() for _ in range(5))
    grown = peak_megabytes(coordinator)["symbio-coordinator"] - memory
    print(
        f"useful {useful / capacity:.0%}, p99 {p99:.2f} s, drain {drained:.2f} s, +{grown:.0f} MB"
    )
    assert useful >= 0.9 * capacity
    assert p99 < 2.5
    assert drained < 2
    assert after < 2 * calm
    assert grown < 100
