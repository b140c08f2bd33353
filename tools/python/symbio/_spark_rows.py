"""An answer as a Spark struct. Its fields have the names of the results' own."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_type

from symbio._errors import InvalidRequestError
from symbio._requests import BOX_FIELDS
from symbio._results import Object, Result


def _struct(**fields: pa.DataType) -> pa.DataType:
    return pa.struct(fields.items())


_TEXT, _INT, _FLOAT = pa.string(), pa.int32(), pa.float32()
_BOX = _struct(**dict.fromkeys(BOX_FIELDS, pa.float64()))
_OBJECT = _struct(
    box=_BOX,
    box_source=_TEXT,
    detection_score=_FLOAT,
    predictions=pa.list_(_struct(label=_TEXT, probability=_FLOAT, score=_FLOAT)),
    unknown=pa.bool_(),
    confidence=_FLOAT,
    mask=_struct(box=_BOX, width=_INT, height=_INT, runs=pa.list_(_INT)),
    parts=pa.list_(_struct(name=_TEXT, box=_BOX)),
    contributions=pa.list_(_struct(region=_TEXT, score=_FLOAT)),
    signature=pa.map_(_TEXT, pa.list_(_FLOAT)),
)
_ANSWER = _struct(
    label=_TEXT,
    confidence=_FLOAT,
    error=_TEXT,
    objects=pa.list_(_OBJECT),
    model=_TEXT,
    model_version=_INT,
    model_digest=_TEXT,
    image_width=_INT,
    image_height=_INT,
    preview=pa.binary(),
)
ANSWER = from_arrow_type(_ANSWER)


def _boxed(value: Any) -> dict[str, Any]:
    return {**vars(value), "box": vars(value.box)}


def _object(one: Object) -> dict[str, Any]:
    return _boxed(one) | {
        "predictions": [vars(prediction) for prediction in one.predictions],
        "mask": one.mask and _boxed(one.mask),
        "parts": [_boxed(part) for part in one.parts],
        "contributions": [vars(contribution) for contribution in one.contributions],
        "signature": list(one.signature.items()),
    }


def _answer(outcome: Result | InvalidRequestError) -> dict[str, Any]:
    if not isinstance(outcome, Result):
        return {"error": str(outcome)}
    return vars(outcome) | {
        "label": outcome.objects[0].label,
        "confidence": outcome.objects[0].confidence,
        "objects": [_object(one) for one in outcome.objects],
        "preview": outcome.preview or None,
    }


def to_array(outcomes: Iterable[Result | InvalidRequestError]) -> pa.Array:
    return pa.array([_answer(outcome) for outcome in outcomes], _ANSWER)
