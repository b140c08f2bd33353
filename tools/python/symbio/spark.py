"""Classifies a Spark DataFrame of images against a Symbio server."""

from __future__ import annotations

import base64
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import types as sql

from symbio import _spark_rows
from symbio._client import Client
from symbio._connection import DEFAULT_ADDRESS, Tls, Token
from symbio._errors import InvalidRequestError, ModelNotFoundError, ServerError
from symbio._requests import BOX_FIELDS, Options, Request, to_fields
from symbio._results import Result
from symbio._streams import DEFAULT_STREAMS, Outcome

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["classify"]

_ONE_PIXEL_GIF = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=")
_ROWS_PER_BATCH = 128  # With signatures, 40 MB.


def classify(
    photos: DataFrame,
    address: str = DEFAULT_ADDRESS,
    *,
    image_column: str = "content",
    box_column: str | None = None,
    output_column: str = "prediction",
    token: Token | None = None,
    tls: Tls | bool = False,
    timeout: float = 300.0,
    streams: int = DEFAULT_STREAMS,
    **options: Unpack[Options],
) -> DataFrame:
    """Replaces the column of encoded images with a struct of each image's answer or error.

    The driver calls the server once, now, to check the options and to pin the model's version.

    Args:
        box_column: Holds a box or an array of boxes, where a box is a struct of x, y, width and
            height or an array of those numbers. For a null or an empty array, objects are found.
        token: As for Client. A function is called on the driver and on each executor.
        tls: As for Client. A path must exist on each executor too; bytes travel with the tasks.
        timeout: The seconds for which a task waits out an outage before it fails.
        streams: How many images each task has in flight.
        options: As for Client.classify, but there are no extras by default.
    """
    image_at = _find(photos, image_column)
    if not isinstance(photos.schema[image_at].dataType, sql.BinaryType):
        raise TypeError(f"the column {image_column!r} must hold the bytes of image files")
    box_at = None if box_column is None else _find(photos, box_column)
    if box_at is not None and not _holds_boxes(photos.schema[box_at].dataType):
        raise TypeError(f"the column {box_column!r} must hold boxes of {', '.join(BOX_FIELDS)}")
    kept = [at for at in range(len(photos.columns)) if at != image_at]
    names = [photos.columns[at] for at in kept]
    if output_column.lower() in map(str.lower, names):
        raise ValueError(f"there is a column {output_column!r} already; set output_column")
    if options.keys() & {"boxes", "part_positions"}:
        raise TypeError("boxes come from box_column, and part_positions cannot be given")
    if streams < 1:
        raise ValueError(f"streams must be at least 1, not {streams}")

    connect = partial(Client, address, token=token, tls=tls, timeout=timeout)
    options, digest = _pin(connect, options)

    # Spark shows this function's name in plans, and nothing that it holds.
    def symbio_classify(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        carried: deque[tuple[int, list[pa.Array]]] = deque()
        requests = _requests(batches, image_at, box_at, kept, carried)
        with (
            connect() as client,
            closing(client.classify_stream(requests, streams=streams, **options)) as outcomes,
        ):
            yield from _batches((_checked(one, digest) for one in outcomes), carried)

    # mapInArrow cannot take names that hold dots or repeat, so it gets positions.
    numbered = photos.toDF(*(f"_{at}" for at in range(len(photos.columns))))
    schema = sql.StructType([numbered.schema[at] for at in kept]).add("answer", _spark_rows.ANSWER)
    return numbered.mapInArrow(symbio_classify, schema).toDF(*names, output_column)


def _find(photos: DataFrame, name: str) -> int:
    places = [at for at, column in enumerate(photos.columns) if column.lower() == name.lower()]
    if len(places) != 1:
        raise ValueError(f"there must be one column {name!r} among {', '.join(photos.columns)}")
    return places[0]


def _holds_boxes(kind: sql.DataType) -> bool:
    def is_box(kind: sql.DataType) -> bool:
        if isinstance(kind, sql.StructType):
            numbers = {f.name.lower() for f in kind if isinstance(f.dataType, sql.NumericType)}
            return numbers.issuperset(BOX_FIELDS)
        return isinstance(kind, sql.ArrayType) and isinstance(kind.elementType, sql.NumericType)

    return is_box(kind) or (isinstance(kind, sql.ArrayType) and is_box(kind.elementType))


def _pin(connect: Callable[[], Client], options: Options) -> tuple[Options, str]:
    """Options that the server accepts and that name one version, and that version's digest."""
    fields = to_fields(options)  # Lists, where the caller may have given iterators.
    pinned: Options = {**options, "labels": fields.get("labels")}
    pinned["extras"] = list(fields.get("extras", ()))
    with connect() as client:
        probe = client.classify(_ONE_PIXEL_GIF, **pinned)
    pinned["model"] = f"{probe.model}@{probe.model_version}"
    return pinned, probe.model_digest


def _as_tuples(boxes: Any) -> Any:
    if isinstance(boxes, dict):
        fields = {name.lower(): value for name, value in boxes.items()}
        return tuple(fields[name] for name in BOX_FIELDS)
    return [_as_tuples(box) for box in boxes] if isinstance(boxes, list) else boxes


def _requests(
    batches: Iterable[pa.RecordBatch],
    image_at: int,
    box_at: int | None,
    kept: list[int],
    carried: deque[tuple[int, list[pa.Array]]],
) -> Iterator[Request]:
    """Yields a request a row, after leaving each piece's size and kept columns in `carried`."""
    for batch in batches:
        for start in range(0, batch.num_rows, _ROWS_PER_BATCH):
            piece = batch.slice(start, _ROWS_PER_BATCH)
            # Copies, since a batch's columns share one allocation with its images.
            carried.append((piece.num_rows, [pa.concat_arrays([piece.column(at)]) for at in kept]))
            boxes = [None] * piece.num_rows if box_at is None else piece.column(box_at).to_pylist()
            for image, box in zip(piece.column(image_at), boxes, strict=True):
                data: Any = memoryview(image.as_buffer()) if image.is_valid else None
                yield Request(data, boxes=_as_tuples(box))


def _checked(outcome: Outcome, digest: str) -> Result | InvalidRequestError:
    if isinstance(outcome, ServerError):
        raise outcome
    if isinstance(outcome, Result) and outcome.model_digest != digest:
        raise ModelNotFoundError(
            f"{outcome.model}@{outcome.model_version} is not the model that this job began with: "
            f"its digest is {outcome.model_digest}, not {digest}"
        )
    return outcome


def _batches(
    outcomes: Iterator[Result | InvalidRequestError], carried: deque[tuple[int, list[pa.Array]]]
) -> Iterator[pa.RecordBatch]:
    for first in outcomes:  # Its piece is in `carried` by now.
        rows, columns = carried.popleft()
        columns.append(_spark_rows.to_array([first, *islice(outcomes, rows - 1)]))
        yield pa.RecordBatch.from_arrays(columns, [str(at) for at in range(len(columns))])
