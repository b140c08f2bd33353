"""The streaming call."""

import asyncio
import itertools
import queue
import random
import threading
import time

import pytest
import symbio
from grpc import StatusCode

from tests.fleet.cluster import TIMEOUT_S, eventually
from tests.python.pictures import BOX, MODEL, draw, saved
from tests.python.scripted import abort, echo, hang, refuse
from tests.support import servers


def numbered(count=None):
    return (b"%d" % number for number in itertools.islice(itertools.count(), count))


def test_each_image_gets_its_answer_or_its_error_in_order(client, photo, tmp_path):
    other = saved(draw(1))
    images = [photo, b"text", symbio.Request(other, boxes=None, top_k=1), tmp_path / "absent"]
    images += [
        None,
        symbio.Request(photo, boxes=(1, 2)),
        symbio.Request(other, boxes=(5, 5, 90, 90)),
    ]
    outcomes = list(client.classify_stream(images, boxes=iter([BOX]), top_k=2))
    assert outcomes[0] == client.classify(photo, boxes=BOX, top_k=2)
    assert outcomes[2] == client.classify(other, boxes=BOX, top_k=1)
    assert outcomes[6] == client.classify(other, boxes=(5, 5, 90, 90), top_k=2)
    for at, cause in ((1, "not JPEG"), (3, "absent"), (4, "missing"), (5, "boxes")):
        assert isinstance(outcomes[at], symbio.InvalidRequestError)
        assert cause in str(outcomes[at])
    assert list(client.classify_stream([])) == []
    for one in (photo, str(photo), other):
        with pytest.raises(TypeError, match="iterable of images"):
            client.classify_stream(one)


def test_no_image_is_lost_doubled_or_moved_by_random_failures(connect, scripted):
    dice = random.Random(0)
    passing = (StatusCode.UNAVAILABLE, StatusCode.RESOURCE_EXHAUSTED)
    faults = [kind(code) for kind in (abort, refuse) for code in passing]
    faults.append(lambda *_: time.sleep(0.02))
    scripted.steps += (dice.choice(faults) if dice.random() < 0.15 else echo for _ in range(400))
    outcomes = connect(scripted.address).classify_stream(numbered(400))
    assert [outcome.preview for outcome in outcomes] == list(numbered(400))


def test_a_failure_inside_the_server_does_not_end_the_stream(connect, scripted):
    scripted.steps.append(refuse(StatusCode.INTERNAL))
    outcomes = connect(scripted.address).classify_stream(numbered(2), streams=1)
    assert [*map(type, outcomes)] == [symbio.ServerError, symbio.Result]


def test_streams_work_at_once_and_carry_many_images(connect, scripted):
    barrier = threading.Barrier(3, timeout=TIMEOUT_S)
    scripted.steps += [lambda *_: barrier.wait() and None] * 3
    outcomes = connect(scripted.address).classify_stream(numbered(90), streams=3)
    assert len(list(outcomes)) == 90
    assert not barrier.broken
    assert scripted.streams < 30


def test_a_stream_outlives_the_timeout_of_its_images(connect, scripted):
    scripted.default = lambda *_: time.sleep(0.1)
    outcomes = connect(scripted.address).classify_stream(numbered(25), streams=1, timeout=2)
    assert len(list(outcomes)) == len(scripted.requests) == 25


def test_an_endless_source_is_read_only_a_little_ahead_and_is_let_go(connect, scripted):
    source = numbered()
    scripted.default = lambda request, _: time.sleep(0.3) if request.image == b"0" else None
    outcomes = connect(scripted.address).classify_stream(source, streams=2)
    assert next(outcomes).preview == b"0"
    scripted.default = hang
    next(outcomes)
    outcomes.close()
    eventually(lambda: "symbio" not in [thread.name for thread in threading.enumerate()])
    assert int(next(source)) <= 20


def test_the_source_may_reuse_its_buffer_and_its_failure_comes_last(connect, scripted):
    def frames():
        frame = bytearray(1)
        for frame[0] in range(30):
            yield frame
        raise KeyError("the camera")

    outcomes = connect(scripted.address).classify_stream(frames())
    assert [one.preview[0] for one in itertools.islice(outcomes, 30)] == list(range(30))
    with pytest.raises(KeyError, match="the camera"):
        next(outcomes)


def test_an_answer_does_not_wait_for_the_next_image(scripted):
    waiting = queue.SimpleQueue()
    with symbio.Client(scripted.address) as client:
        outcomes = client.classify_stream(iter(waiting.get, None))
        for image in numbered(3):
            waiting.put(image)
            assert next(outcomes).preview == image
        waiting.put(None)
        assert list(outcomes) == []

    async def converse():
        answered = asyncio.Semaphore(0)

        async def source():
            for image in numbered(3):
                yield image
                await answered.acquire()

        async with symbio.AsyncClient(scripted.address) as client:
            return [
                answered.release() or one.preview async for one in client.classify_stream(source())
            ]

    assert asyncio.run(converse()) == list(numbered(3))


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_a_drain_or_a_crash_is_waited_out(connect, end):
    images = [saved(draw(seed)) for seed in range(3)]
    with servers.serve("--model", MODEL) as first:
        client = connect(first.address)
        expected = [client.classify(image, boxes=BOX) for image in images]
        outcomes = client.classify_stream(images * 9, boxes=BOX, streams=2)
        seen = [next(outcomes)]
        getattr(first.process, end)()
        first.process.wait()
    command = [servers.BIN / "symbio", "serve", "--model", MODEL, "--listen", first.address]
    with servers.Server(command):
        assert [*seen, *outcomes] == expected * 9
