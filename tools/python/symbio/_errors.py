"""The client's exceptions, and which gRPC status becomes which."""

import grpc

_CODES = {code.value[0]: code for code in grpc.StatusCode}


class SymbioError(Exception):
    """A call failed. The text names the cause."""

    request_id: str = ""
    """What the server's logs call this call, if it said."""


class InvalidRequestError(SymbioError, ValueError):
    """The image is unreadable or past a limit, or a box or an option is wrong."""


class ModelNotFoundError(SymbioError):
    """The server has no model or version of that name."""


class AuthenticationError(SymbioError):
    """The token is missing or wrong."""


class UnavailableError(SymbioError):
    """The server, or a service behind it, could not be reached within the timeout."""


class OverloadedError(UnavailableError):
    """The server was too busy throughout the timeout."""

    retry_after: float = 0.0
    """The seconds that it asked callers to wait; infinite if it asked for no retry."""


class DeadlineError(SymbioError, TimeoutError):
    """No answer came within the timeout."""


class ServerError(SymbioError):
    """The server failed inside, or is not Symbio."""


_KINDS: dict[grpc.StatusCode, type[SymbioError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: InvalidRequestError,
    grpc.StatusCode.NOT_FOUND: ModelNotFoundError,
    grpc.StatusCode.UNAUTHENTICATED: AuthenticationError,
    grpc.StatusCode.PERMISSION_DENIED: AuthenticationError,
    grpc.StatusCode.UNAVAILABLE: UnavailableError,
    grpc.StatusCode.CANCELLED: UnavailableError,  # As by a server whose grace has run out.
    grpc.StatusCode.RESOURCE_EXHAUSTED: OverloadedError,
    grpc.StatusCode.DEADLINE_EXCEEDED: DeadlineError,
}


def from_status(number: int, message: str) -> SymbioError:
    code = _CODES.get(number, grpc.StatusCode.UNKNOWN)
    # gRPC gives this code to a message that is too large, but also when its buffers are full.
    if code == grpc.StatusCode.RESOURCE_EXHAUSTED and "larger than max" in message:
        return InvalidRequestError(f"the image is past the server's limit: {message}")
    return _KINDS[code](message) if code in _KINDS else ServerError(f"{code.name}: {message}")


def from_rpc(failure: grpc.RpcError) -> SymbioError:
    error = from_status(failure.code().value[0], failure.details() or "")
    trailers = dict(tuple(failure.trailing_metadata() or ()))
    error.request_id = trailers.get("x-request-id", "")
    if isinstance(error, OverloadedError):
        pushback = trailers.get("grpc-retry-pushback-ms", "0")
        error.retry_after = int(pushback) / 1000 if pushback.isdecimal() else float("inf")
    return error
