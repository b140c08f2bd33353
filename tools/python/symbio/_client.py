"""The blocking client."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property, partial
from queue import Queue, SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

import grpc

from symbio import _streams
from symbio._connection import CLASSIFY, CLASSIFY_STREAM, LIST_MODELS, Connection
from symbio._errors import InvalidRequestError, SymbioError
from symbio._images import Image
from symbio._requests import Options, Request, encode, to_fields
from symbio._results import Limits, Model, Result, parse_limits, parse_models, parse_result
from symbio._retries import Retries
from symbio._streams import Lease, Outcome

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_T = TypeVar("_T")


class Client(Connection):
    """Calls a Symbio server. Threads can share one, but a forked process must make its own."""

    def classify(
        self, image: Image, *, timeout: float | None = None, **options: Unpack[Options]
    ) -> Result:
        """Classifies a path, bytes, a binary file or a PIL image. Raises a SymbioError."""
        return parse_result(self._call(CLASSIFY, encode(image, to_fields(options)), timeout))

    def classify_stream(
        self,
        images: Iterable[Image | Request],
        *,
        streams: int = _streams.DEFAULT_STREAMS,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> Generator[Outcome, None, None]:
        """Yields each image's Result, or its own error, in order, working on `streams` at once.

        `images` may be endless, and is read a little ahead, on another thread. An error that is not
        an image's own, such as an outage longer than `timeout`, is raised in that image's turn.
        """
        _streams.check_arguments(images, streams)
        lanes = [_Lane(self._open_stream) for _ in range(streams)]
        pipeline = _Pipeline(lanes, self._timeout_or_default(timeout))
        return pipeline.run(iter(images), to_fields(options))

    def list_models(self, *, timeout: float | None = None) -> list[Model]:
        """The models that requests can name, sorted by name."""
        return parse_models(self._call(LIST_MODELS, b"", timeout))

    def limits(self, *, timeout: float | None = None) -> Limits:
        return parse_limits(self._call(LIST_MODELS, b"", timeout))

    def close(self) -> None:
        """Ends the calls in flight. Later ones raise ValueError."""
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _channel(self) -> Any:
        return self._open(grpc)

    def _call(self, method: str, message: bytes, timeout: float | None) -> bytes:
        def attempt(time_left: float) -> bytes:
            reply: bytes = self._channel.unary_unary(method)(message, time_left, self._metadata())
            return reply

        return _retrying(attempt, self._timeout_or_default(timeout))

    def _open_stream(self, messages: Iterator[bytes], timeout: float) -> Any:
        return self._channel.stream_stream(CLASSIFY_STREAM)(messages, timeout, self._metadata())


def _retrying(attempt: Callable[[float], _T], timeout: float) -> _T:
    retries = Retries(timeout)
    while True:
        try:
            return attempt(retries.time_left())
        except (grpc.RpcError, SymbioError) as failure:
            time.sleep(retries.pause_after(failure))


class _Lane:
    """Carries one image at a time. Only `cancel` may be called from a second thread."""

    def __init__(self, open_stream: Callable[[Iterator[bytes], float], Any]) -> None:
        self._open_stream = open_stream
        self._call: Any = None
        self._cancelled = False

    def exchange(self, message: bytes, time_left: float) -> Outcome:
        if self._call is None or self._call.done() or not self._lease.covers(time_left):
            self.close()
            self._lease: Lease = Lease(time_left)
            self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
            self._call = self._open_stream(iter(self._outbox.get, None), self._lease.timeout)
        if self._cancelled:
            raise ValueError("the streaming call was closed")
        self._outbox.put(message)
        return _streams.parse_outcome(next(self._call, None))

    def close(self) -> None:
        if self._call is not None:
            self._outbox.put(None)
            with suppress(grpc.FutureTimeoutError, grpc.FutureCancelledError):
                self._call.exception(_streams.GOODBYE_S)
            self._call.cancel()

    def cancel(self) -> None:
        self._cancelled = True
        if self._call is not None:
            self._call.cancel()


class _Pipeline:
    """One streaming call: a thread that reads the images, and a thread for each lane."""

    def __init__(self, lanes: list[_Lane], timeout: float) -> None:
        self._lanes = lanes
        self._timeout = timeout
        self._jobs: Queue[tuple[bytes, Future[Outcome]] | None] = Queue(1)
        self._order: SimpleQueue[Future[Outcome] | None] = SimpleQueue()
        self._room = threading.Semaphore(_streams.WINDOW_PER_STREAM * len(lanes))
        self._stopped = False

    def run(
        self, images: Iterator[Image | Request], fields: dict[str, Any]
    ) -> Generator[Outcome, None, None]:
        tasks = [partial(self._feed, images, fields)]
        tasks += [partial(self._work, lane) for lane in self._lanes]
        # Daemons, since the caller's iterator may never return.
        threads = [threading.Thread(target=task, name="symbio", daemon=True) for task in tasks]
        try:
            for thread in threads:
                thread.start()
            for outcome in iter(self._order.get, None):
                yield outcome.result()
                self._room.release()
            for thread in threads:
                thread.join()
        finally:
            self._stopped = True
            self._room.release()
            for lane in self._lanes:
                lane.cancel()

    def _feed(self, images: Iterator[Image | Request], fields: dict[str, Any]) -> None:
        outcome: Future[Outcome]
        try:
            for image in images:
                outcome = Future()
                try:  # Before the next is taken, which may close this one's file or reuse it.
                    self._jobs.put((encode(image, fields), outcome))
                except InvalidRequestError as error:
                    outcome.set_result(_streams.as_outcome(error))
                self._order.put(outcome)
                self._room.acquire()
                if self._stopped:
                    break
        except BaseException as error:
            outcome = Future()
            outcome.set_exception(error)
            self._order.put(outcome)
        self._order.put(None)
        for _ in self._lanes:
            self._jobs.put(None)

    def _work(self, lane: _Lane) -> None:
        for message, outcome in iter(self._jobs.get, None):
            try:
                outcome.set_result(_retrying(partial(lane.exchange, message), self._timeout))
            except InvalidRequestError as error:
                outcome.set_result(_streams.as_outcome(error))
            except BaseException as error:
                outcome.set_exception(error)
        lane.close()
