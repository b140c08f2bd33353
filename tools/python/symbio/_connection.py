"""How a client reaches a server and proves who it is."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import grpc

from symbio._retries import checked_timeout

DEFAULT_ADDRESS = "127.0.0.1:50051"
CLASSIFY = "/symbio.v1.SymbioService/Classify"
CLASSIFY_STREAM = "/symbio.v1.SymbioService/ClassifyStream"
LIST_MODELS = "/symbio.v1.SymbioService/ListModels"

_CHANNEL_OPTIONS: dict[str, int | str] = {
    "grpc.max_receive_message_length": -1,
    "grpc.lb_policy_name": "round_robin",
    "grpc.dns_min_time_between_resolutions_ms": 2000,
    "grpc.enable_retries": 0,
    # gRPC would wait up to two minutes before it tried a restarted server again.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    # A proxy named in the environment is for the internet, not for the fleet.
    "grpc.enable_http_proxy": 0,
    # A frozen server loses its calls in time for the default timeout to allow a retry.
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 10_000,
    "grpc.http2.ping_timeout_ms": 10_000,
    "grpc.http2.max_pings_without_data": 0,
}

Pem = str | os.PathLike[str] | bytes
Token = str | Callable[[], str]


@dataclass(frozen=True)
class Tls:
    """Each field is a PEM file's path or its bytes.

    `ca` signs the server; without it, the public authorities are trusted. `cert` and `key` identify
    the client, for mutual TLS.
    """

    ca: Pem | None = None
    cert: Pem | None = None
    key: Pem | None = field(default=None, repr=False)


def _read_pem(name: str, source: Pem | None) -> bytes | None:
    if source is None:
        return None
    if isinstance(source, str) and "-----BEGIN " in source:
        source = source.encode()  # Taken for a path, a key would be quoted in the error.
    pem = source if isinstance(source, bytes) else Path(source).read_bytes()
    if b"-----BEGIN " not in pem:
        raise ValueError(f"the TLS {name} is not in PEM format")
    return pem.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _credentials(tls: Tls) -> grpc.ChannelCredentials:
    if (tls.cert is None) != (tls.key is None):
        raise ValueError("a certificate and its key must be given together")
    return grpc.ssl_channel_credentials(
        _read_pem("ca", tls.ca), _read_pem("key", tls.key), _read_pem("cert", tls.cert)
    )


class Connection:
    """What the blocking and the asyncio client share."""

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        token: Token | None = None,
        tls: Tls | bool = False,
        timeout: float = 30.0,
        channel_options: Mapping[str, int | str] | None = None,
    ) -> None:
        """Connects at the first call.

        Args:
            address: HOST:PORT or any gRPC target. Calls take turns among a name's addresses.
            token: A bearer token, or a function that is asked for one at each call.
            tls: Certificates, or True to trust the public authorities.
            timeout: The seconds that an image may take, retries included.
            channel_options: gRPC channel arguments, which replace the client's own.
        """
        if not address or address.lower().startswith(("http://", "https://", "grpc://")):
            raise ValueError("the address must be the HOST:PORT of the gRPC port, not a URL")
        self._address = address
        self._token = token
        self._credentials = _credentials(Tls() if tls is True else tls) if tls else None
        self._timeout = checked_timeout(timeout)
        self._options = [*{**_CHANNEL_OPTIONS, **(channel_options or {})}.items()]

    def _open(self, flavour: ModuleType) -> Any:
        """A channel from `grpc` or `grpc.aio`."""
        if self._credentials is None:
            return flavour.insecure_channel(self._address, self._options)
        return flavour.secure_channel(self._address, self._credentials, self._options)

    def _metadata(self) -> tuple[tuple[str, str], ...]:
        if self._token is None:
            return ()
        token = (self._token() if callable(self._token) else self._token).strip("\ufeff \t\r\n")
        if not re.fullmatch("[!-~]+", token):  # gRPC's own error would quote the token.
            raise ValueError("a token is one word of printable ASCII")
        return (("authorization", f"Bearer {token}"),)

    def _timeout_or_default(self, timeout: float | None) -> float:
        return self._timeout if timeout is None else checked_timeout(timeout)
