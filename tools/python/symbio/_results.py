"""Answers. Coordinates are pixels of the image as displayed, after EXIF rotation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from symbio.v1 import geometry_pb2 as geometry
from symbio.v1 import symbio_service_pb2 as api

BoxSource = Literal["request", "found", "whole_frame", "unspecified"]
_BOX_SOURCES: dict[int, BoxSource] = {
    api.BOX_SOURCE_REQUEST: "request",
    api.BOX_SOURCE_FOUND: "found",
    api.BOX_SOURCE_WHOLE_FRAME: "whole_frame",
}


@dataclass(frozen=True)
class Box:
    """An upright rectangle, from the image's top left. It unpacks as x, y, width, height."""

    x: float
    y: float
    width: float
    height: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y, self.width, self.height))


@dataclass(frozen=True)
class Prediction:
    label: str
    probability: float
    """Calibrated. It sums to 1 over the request's labels, or else over all of the model's."""
    score: float
    """The label's one-against-rest SVM margin."""


@dataclass(frozen=True)
class Part:
    name: str
    box: Box


@dataclass(frozen=True)
class Contribution:
    """What "foreground", or a part, added to the first prediction's score."""

    region: str
    score: float


@dataclass(frozen=True)
class Mask:
    """The foreground, as a grid of `width` by `height` cells that is stretched over `box`."""

    box: Box
    width: int
    height: int
    runs: tuple[int, ...] = field(repr=False)
    """Lengths of alternating background and foreground runs, row by row."""
    image_width: int
    image_height: int

    def grid(self) -> NDArray[np.bool_]:
        """The cells, in the shape (height, width)."""
        values: NDArray[np.bool_] = np.arange(len(self.runs)) % 2 == 1
        return np.repeat(values, self.runs).reshape(self.height, self.width)

    def pasted(self) -> NDArray[np.bool_]:
        """The cell under the centre of each pixel, in the shape (image_height, image_width)."""

        def bordered_cells(pixels: int, start: float, span: float, cells: int) -> NDArray[np.intp]:
            under = np.floor((np.arange(pixels) + 0.5 - start) * (cells / span))
            return np.asarray(under.clip(-1, cells) + 1, dtype=np.intp)

        rows = bordered_cells(self.image_height, self.box.y, self.box.height, self.height)
        columns = bordered_cells(self.image_width, self.box.x, self.box.width, self.width)
        return np.pad(self.grid(), 1).take(columns, axis=1).take(rows, axis=0)


class Signature(Mapping[str, NDArray[np.float32]]):
    """The vectors that were scored, as read-only arrays by block name. An absent block is zero."""

    def __init__(self, blocks: Iterable[geometry.Block] = ()) -> None:
        self._blocks: dict[str, bytes] = {}
        for block in blocks:
            # The values end the message as packed floats, so none need become a Python object.
            block.DiscardUnknownFields()  # type: ignore[attr-defined]
            packed = block.SerializeToString()
            self._blocks[block.name] = packed[len(packed) - 4 * len(block.values) :]

    def dot(self, other: Signature) -> float:
        """The similarity to another object that the same model version described."""
        return float(sum(self[name] @ other[name] for name in self if name in other))

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return np.frombuffer(self._blocks[name], dtype="<f4")

    def __iter__(self) -> Iterator[str]:
        return iter(self._blocks)

    def __len__(self) -> int:
        return len(self._blocks)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Signature) and self._blocks == other._blocks

    def __hash__(self) -> int:
        return hash(frozenset(self._blocks.items()))

    def __repr__(self) -> str:
        return f"<Signature of {len(self)} blocks>"


@dataclass(frozen=True)
class Object:
    """One object of an image. The last four fields are empty unless `extras` asked for them."""

    box: Box
    box_source: BoxSource
    detection_score: float
    predictions: tuple[Prediction, ...]
    """Best first."""
    unknown: bool
    """If set, do not rely on the predictions."""
    confidence: float
    """A cautious chance that the first prediction is right."""
    mask: Mask | None
    parts: tuple[Part, ...]
    contributions: tuple[Contribution, ...]
    signature: Signature

    @property
    def label(self) -> str | None:
        """The best label, or None if the object is `unknown`."""
        return None if self.unknown else self.predictions[0].label


@dataclass(frozen=True)
class Result:
    objects: tuple[Object, ...]
    """One for each of the request's boxes; without any, those found, best first. Never empty."""
    model: str
    model_version: int
    model_digest: str
    """Equal only for models with the same files, whatever their names."""
    image_width: int
    image_height: int
    preview: bytes = field(repr=False)
    """A small JPEG of the image as it was understood, if `extras` asked for it."""


@dataclass(frozen=True)
class Limits:
    """The most that a server takes in one request."""

    image_bytes: int
    megapixels: int
    boxes: int


@dataclass(frozen=True)
class Model:
    name: str
    version: int
    labels: tuple[str, ...] = field(repr=False)
    aliases: Mapping[str, int] = field(hash=False)
    """The version that each NAME@ALIAS stands for."""


def _box(box: geometry.Box) -> Box:
    return Box(box.x, box.y, box.width, box.height)


def _object(one: api.Object, size: tuple[int, int]) -> Object:
    mask = None
    if one.HasField("mask"):
        mask = Mask(
            _box(one.mask.box), one.mask.width, one.mask.height, tuple(one.mask.runs[:]), *size
        )
    return Object(
        box=_box(one.box),
        box_source=_BOX_SOURCES.get(one.box_source, "unspecified"),
        detection_score=one.detection_score,
        predictions=tuple(Prediction(p.label, p.probability, p.score) for p in one.predictions),
        unknown=one.unknown,
        confidence=one.confidence,
        mask=mask,
        parts=tuple(Part(part.name, _box(part.box)) for part in one.parts),
        contributions=tuple(Contribution(c.region, c.score) for c in one.contributions),
        signature=Signature(one.signature),
    )


def to_result(response: api.ClassifyResponse) -> Result:
    size = (response.image_width, response.image_height)
    objects = tuple(_object(one, size) for one in response.objects)
    model = (response.model, response.model_version, response.model_digest)
    return Result(objects, *model, *size, response.preview)


def parse_result(reply: bytes) -> Result:
    return to_result(api.ClassifyResponse.FromString(reply))


def parse_models(reply: bytes) -> list[Model]:
    models = api.ListModelsResponse.FromString(reply).models
    return [Model(one.name, one.version, tuple(one.labels), dict(one.aliases)) for one in models]


def parse_limits(reply: bytes) -> Limits:
    limits = api.ListModelsResponse.FromString(reply).limits
    return Limits(limits.image_bytes, limits.megapixels, limits.boxes)
