"""What the blocking and the asyncio streaming call share.

The server answers a ClassifyStream in lockstep, so a streaming call keeps several *lanes*. Each
carries one image at a time over a stream, which it replaces when that breaks. An image is then
retried just as a single call is, and nothing else is ever unanswered on a broken stream.
"""

import copy
import time
from typing import Any

from symbio._errors import InvalidRequestError, ServerError, UnavailableError, from_status
from symbio._images import is_image
from symbio._results import Result, to_result
from symbio.v1 import symbio_service_pb2 as api

Outcome = Result | InvalidRequestError | ServerError

DEFAULT_STREAMS = 8
WINDOW_PER_STREAM = 8  # Images that may be taken and not yet yielded, as behind a slow one.
GOODBYE_S = 1.0  # The wait for a server to end a stream that has no more images.
_MAX_SLACK_S = 5.0


class Lease:
    """Which images a stream may carry.

    gRPC has deadlines for calls, not messages. So a stream's is a little after its first image's,
    and it carries images until theirs pass it. Renewal also spreads the lanes over new replicas.
    """

    def __init__(self, time_left: float) -> None:
        self._slack = min(time_left / 10, _MAX_SLACK_S)
        self.timeout = time_left + self._slack
        self._expiry = time.monotonic() + self.timeout

    def covers(self, time_left: float) -> bool:
        return 0 <= self._expiry - (time.monotonic() + time_left) <= self._slack


def check_arguments(images: Any, streams: int) -> None:
    if is_image(images):
        raise TypeError("classify_stream takes an iterable of images; classify takes one")
    if streams < 1:
        raise ValueError(f"streams must be at least 1, not {streams}")


def parse_outcome(reply: bytes | None) -> Outcome:
    """Reads a stream's next message, or None at its end. Raises errors that are not the image's."""
    if reply is None:
        raise UnavailableError("the server ended a stream without an answer")
    message = api.ClassifyStreamResponse.FromString(reply)
    if message.HasField("response"):
        return to_result(message.response)
    error = from_status(message.error.code, message.error.message)
    if isinstance(error, InvalidRequestError | ServerError):
        return error
    raise error


def as_outcome(error: InvalidRequestError) -> Outcome:
    """The error without its traceback, which would keep the image in memory."""
    return copy.copy(error)
