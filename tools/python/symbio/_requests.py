"""Checks a caller's options, and encodes them with an image as a ClassifyRequest."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from numbers import Number
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, get_args

from symbio._errors import InvalidRequestError
from symbio._images import Image, image_bytes
from symbio.v1 import symbio_service_pb2 as api

if TYPE_CHECKING:
    from typing_extensions import Unpack

Extra = Literal["mask", "parts", "signature", "contributions", "preview"]
_EXTRAS = get_args(Extra)
BOX_FIELDS = ("x", "y", "width", "height")


class PartPosition(NamedTuple):
    """Where a person has pointed at a part's centre."""

    box: int
    """The index of one of the request's boxes."""
    part: int
    """The number that ends the part's name."""
    x: float
    y: float


class Options(TypedDict, total=False):
    """What a request can say beside its image. None is the same as leaving an option out."""

    boxes: Iterable[float] | Iterable[Iterable[float]] | None
    """One (x, y, width, height) or several. With none, the model looks for the objects."""
    model: str | None
    """NAME, NAME@ALIAS or NAME@VERSION. Needed if the server has several."""
    top_k: int | None
    """How many predictions to return for each object; by default 5."""
    labels: str | Iterable[str] | None
    """Answer with these labels only. With none, all of the model's."""
    min_confidence: float | None
    """An object of less confidence is `unknown`; by default the model's threshold."""
    part_positions: PartPosition | Iterable[tuple[int, int, float, float]] | None
    extras: Extra | Iterable[Extra] | None
    """What to return beside the predictions; by default the mask and the parts."""


class Request:
    """An image of a stream, with options that replace the stream's for this image."""

    def __init__(self, image: Image, **options: Unpack[Options]) -> None:
        self.image = image
        self.options = options


def _in_order(values: Any) -> list[Any] | None:
    misleading = isinstance(values, str | bytes | Mapping | Set)
    return list(values) if isinstance(values, Iterable) and not misleading else None


def _records(option: str, given: Any, fields: tuple[str, ...]) -> list[dict[str, Any]]:
    """Reads one tuple of numbers, or several."""
    rows = _in_order(given)
    if rows is None or (rows and isinstance(rows[0], Number)):
        rows = [given if rows is None else rows]
    records = []
    for row in rows:
        values = _in_order(row) or []
        if len(values) != len(fields) or not all(isinstance(one, Number) for one in values):
            raise InvalidRequestError(
                f"each of {option} must be the numbers ({', '.join(fields)}), not {row!r:.100}"
            )
        records.append(dict(zip(fields, values, strict=True)))
    return records


def _names(given: Any) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def to_fields(options: Options) -> dict[str, Any]:
    """The ClassifyRequest fields that `options` set."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(
            f"there is no option {min(unknown)!r}; there are: {', '.join(Options.__annotations__)}"
        )
    fields: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    for name, parts in (("boxes", BOX_FIELDS), ("part_positions", PartPosition._fields)):
        if name in fields:
            fields[name] = _records(name, fields[name], parts)
    if "labels" in fields:
        fields["labels"] = _names(fields["labels"])
    if "extras" in fields:
        fields["extras"] = dict.fromkeys(_names(fields["extras"]), True)
        if unknown := fields["extras"].keys() - _EXTRAS:
            raise InvalidRequestError(
                f"there is no extra {min(unknown)!r}; there are: {', '.join(_EXTRAS)}"
            )
    return fields


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number >> 7)


def encode(item: Image | Request, fields: Mapping[str, Any]) -> bytes:
    """A serialised ClassifyRequest. The image is copied once, where Protobuf would copy thrice."""
    if isinstance(item, Request):
        return encode(item.image, {**fields, **to_fields(item.options)})
    try:
        rest = api.ClassifyRequest(**fields).SerializeToString()
    except ValueError as error:
        raise InvalidRequestError(f"an option is not valid: {error}") from error
    image = image_bytes(item)
    length_delimited = _varint(api.ClassifyRequest.IMAGE_FIELD_NUMBER << 3 | 2)
    return b"".join((length_delimited, _varint(len(image)), image, rest))
