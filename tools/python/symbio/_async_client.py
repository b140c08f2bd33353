"""The asyncio client."""

from __future__ import annotations

import asyncio
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterable,
)
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

import grpc

from symbio import _streams
from symbio._connection import CLASSIFY, CLASSIFY_STREAM, LIST_MODELS, Connection
from symbio._errors import InvalidRequestError, SymbioError
from symbio._images import Buffer, Image
from symbio._requests import Options, Request, encode, to_fields
from symbio._results import Limits, Model, Result, parse_limits, parse_models, parse_result
from symbio._retries import Retries
from symbio._streams import Lease, Outcome

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_T = TypeVar("_T")


class AsyncClient(Connection):
    """Client's methods for asyncio. It belongs to the event loop of its first call."""

    async def classify(
        self, image: Image, *, timeout: float | None = None, **options: Unpack[Options]
    ) -> Result:
        """Classifies a path, bytes, a binary file or a PIL image. Raises a SymbioError."""
        message = await _encode(image, to_fields(options))
        return parse_result(await self._call(CLASSIFY, message, timeout))

    def classify_stream(
        self,
        images: Iterable[Image | Request] | AsyncIterable[Image | Request],
        *,
        streams: int = _streams.DEFAULT_STREAMS,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> AsyncGenerator[Outcome, None]:
        """As Client.classify_stream, but `images` is read on the event loop."""
        _streams.check_arguments(images, streams)
        lanes = [_Lane(self._open_stream, partial(self._attempt, CLASSIFY)) for _ in range(streams)]
        pipeline = _Pipeline(lanes, self._timeout_or_default(timeout))
        return pipeline.run(_each(images), to_fields(options))

    async def list_models(self, *, timeout: float | None = None) -> list[Model]:
        """The models that requests can name, sorted by name."""
        return parse_models(await self._call(LIST_MODELS, b"", timeout))

    async def limits(self, *, timeout: float | None = None) -> Limits:
        return parse_limits(await self._call(LIST_MODELS, b"", timeout))

    async def close(self) -> None:
        """Cancels the calls in flight."""
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @cached_property
    def _channel(self) -> Any:
        return self._open(grpc.aio)

    async def _call(self, method: str, message: bytes, timeout: float | None) -> bytes:
        attempt = partial(self._attempt, method, message)
        return await _retrying(attempt, self._timeout_or_default(timeout))

    async def _attempt(self, method: str, message: bytes, time_left: float) -> bytes:
        call = self._channel.unary_unary(method)
        reply: bytes = await call(message, timeout=time_left, metadata=self._metadata())
        return reply

    def _open_stream(self, timeout: float) -> Any:
        call = self._channel.stream_stream(CLASSIFY_STREAM)
        return call(timeout=timeout, metadata=self._metadata())


async def _encode(item: Image | Request, fields: dict[str, Any]) -> bytes:
    if isinstance(item.image if isinstance(item, Request) else item, Buffer):
        return encode(item, fields)
    return await asyncio.to_thread(encode, item, fields)


async def _each(items: Iterable[_T] | AsyncIterable[_T]) -> AsyncIterator[_T]:
    if isinstance(items, AsyncIterable):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item


async def _retrying(attempt: Callable[[float], Awaitable[_T]], timeout: float) -> _T:
    retries = Retries(timeout)
    while True:
        try:
            return await attempt(retries.time_left())
        except (grpc.RpcError, SymbioError) as failure:
            await asyncio.sleep(retries.pause_after(failure))


class _Lane:
    """Carries one image at a time."""

    def __init__(
        self,
        open_stream: Callable[[float], Any],
        classify: Callable[[bytes, float], Awaitable[bytes]],
    ) -> None:
        self._open_stream = open_stream
        self._classify = classify
        self._call: Any = None

    async def exchange(self, message: bytes, time_left: float) -> Outcome:
        if self._call is None or self._call.done() or not self._lease.covers(time_left):
            await self.close()
            self._lease: Lease = Lease(time_left)
            self._call = self._open_stream(self._lease.timeout)
        try:
            await self._call.write(message)
        except grpc.aio.AioRpcError as failure:
            if failure.code() != grpc.StatusCode.INTERNAL:
                raise
            # When a stream ends during a write, grpc.aio puts INTERNAL in place of its status.
            return parse_result(await self._classify(message, time_left))
        reply = await self._call.read()
        return _streams.parse_outcome(None if reply is grpc.aio.EOF else reply)

    async def close(self) -> None:
        async def finish() -> None:
            await self._call.done_writing()
            await self._call.code()

        if self._call is not None:
            with suppress(asyncio.TimeoutError, grpc.aio.InternalError):
                await asyncio.wait_for(finish(), _streams.GOODBYE_S)
        self.cancel()

    def cancel(self) -> None:
        if self._call is not None:
            self._call.cancel()


class _Pipeline:
    """One streaming call: a task that reads the images, and a task for each image in flight."""

    def __init__(self, lanes: list[_Lane], timeout: float) -> None:
        self._lanes = lanes
        self._timeout = timeout
        self._idle: asyncio.Queue[_Lane] = asyncio.Queue()
        self._order: asyncio.Queue[asyncio.Future[Outcome] | None] = asyncio.Queue()
        self._room = asyncio.Semaphore(_streams.WINDOW_PER_STREAM * len(lanes))
        for lane in lanes:
            self._idle.put_nowait(lane)

    async def run(
        self, images: AsyncIterator[Image | Request], fields: dict[str, Any]
    ) -> AsyncGenerator[Outcome, None]:
        feeder = asyncio.create_task(self._feed(images, fields))
        feeder.add_done_callback(lambda _: self._order.put_nowait(None))
        try:
            while (outcome := await self._order.get()) is not None:
                yield await outcome
                self._room.release()
            await feeder  # Raises what the caller's iterator raised.
            await asyncio.gather(*(lane.close() for lane in self._lanes))
        finally:
            waiting = [self._order.get_nowait() for _ in range(self._order.qsize())]
            tasks = [task for task in (feeder, *waiting) if task is not None]
            for task in tasks:
                task.cancel()
            for lane in self._lanes:
                lane.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _feed(self, images: AsyncIterator[Image | Request], fields: dict[str, Any]) -> None:
        outcome: asyncio.Future[Outcome]
        async for image in images:
            try:
                message = await _encode(image, fields)
            except InvalidRequestError as error:
                outcome = asyncio.get_running_loop().create_future()
                outcome.set_result(_streams.as_outcome(error))
            else:
                outcome = asyncio.create_task(self._answer(await self._idle.get(), message))
            self._order.put_nowait(outcome)
            await self._room.acquire()

    async def _answer(self, lane: _Lane, message: bytes) -> Outcome:
        try:
            return await _retrying(partial(lane.exchange, message), self._timeout)
        except InvalidRequestError as error:
            return _streams.as_outcome(error)
        finally:
            self._idle.put_nowait(lane)
