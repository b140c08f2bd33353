"""When a call is tried again."""

import random
import time

import grpc

from symbio._errors import OverloadedError, SymbioError, UnavailableError, from_rpc

_FIRST_BACKOFF_S = 0.05
_MAX_BACKOFF_S = 2.0
_MAX_ATTEMPT_S = 86_400.0  # gRPC takes an infinite timeout for one that has passed.
_JITTER = random.SystemRandom()  # Processes that share a seed must not retry in step.


def checked_timeout(seconds: float) -> float:
    if not seconds > 0:
        raise ValueError(f"timeout must be a positive number of seconds, not {seconds}")
    return seconds


class Retries:
    """The attempts at one call, which share a deadline."""

    def __init__(self, timeout: float) -> None:
        self._deadline = time.monotonic() + checked_timeout(timeout)
        self._backoff = _FIRST_BACKOFF_S

    def time_left(self) -> float:
        return min(self._deadline - time.monotonic(), _MAX_ATTEMPT_S)

    def pause_after(self, failure: grpc.RpcError | SymbioError) -> float:
        """The seconds to wait before the next attempt. Raises the cause if there is to be none."""
        error = failure if isinstance(failure, SymbioError) else from_rpc(failure)
        pause = self._backoff * _JITTER.uniform(0.5, 1)
        self._backoff = min(2 * self._backoff, _MAX_BACKOFF_S)
        if isinstance(error, OverloadedError):
            pause += error.retry_after
        # An attempt with no time to succeed would only hide the cause behind a missed deadline.
        if not isinstance(error, UnavailableError) or pause + _FIRST_BACKOFF_S > self.time_left():
            raise error from None
        return pause
