"""A client for Symbio, which tells near-identical kinds apart and shows where it looked."""

from symbio._async_client import AsyncClient
from symbio._client import Client
from symbio._connection import Tls
from symbio._errors import (
    AuthenticationError,
    DeadlineError,
    InvalidRequestError,
    ModelNotFoundError,
    OverloadedError,
    ServerError,
    SymbioError,
    UnavailableError,
)
from symbio._requests import Options, PartPosition, Request
from symbio._results import (
    Box,
    Contribution,
    Limits,
    Mask,
    Model,
    Object,
    Part,
    Prediction,
    Result,
    Signature,
)

__all__ = [
    "AsyncClient",
    "AuthenticationError",
    "Box",
    "Client",
    "Contribution",
    "DeadlineError",
    "InvalidRequestError",
    "Limits",
    "Mask",
    "Model",
    "ModelNotFoundError",
    "Object",
    "Options",
    "OverloadedError",
    "Part",
    "PartPosition",
    "Prediction",
    "Request",
    "Result",
    "ServerError",
    "Signature",
    "SymbioError",
    "Tls",
    "UnavailableError",
]
