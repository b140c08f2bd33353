"""Turns what a caller has into the bytes of an image file."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Protocol, TypeAlias

from symbio._errors import InvalidRequestError

if TYPE_CHECKING:
    import PIL.Image

_MAX_BYTES = 1000 << 20  # No server can be set to take more.


class BinaryFile(Protocol):
    def read(self) -> bytes: ...


Buffer: TypeAlias = bytes | bytearray | memoryview
Image: TypeAlias = "str | os.PathLike[str] | Buffer | BinaryFile | PIL.Image.Image"


def _is_pillow_image(image: object) -> bool:
    pillow = sys.modules.get("PIL.Image")  # Whoever has such an image has imported it.
    return pillow is not None and isinstance(image, pillow.Image)


def is_image(image: object) -> bool:
    plain = isinstance(image, str | os.PathLike | Buffer)
    return plain or hasattr(image, "read") or _is_pillow_image(image)


def _check_size(size: int) -> None:
    if size > _MAX_BYTES:
        raise InvalidRequestError(f"its {size} bytes are past any server's limit")


def _read(image: object) -> object:
    if isinstance(image, str | os.PathLike):
        with open(image, "rb") as file:
            _check_size(os.fstat(file.fileno()).st_size)
            return file.read()
    if _is_pillow_image(image):
        from symbio._pillow import encode

        return encode(image)  # type: ignore[arg-type]
    return image.read() if hasattr(image, "read") else image


def image_bytes(image: Image) -> memoryview:
    """A view of the image's bytes, which are not copied if they were given."""
    if image is None:
        raise InvalidRequestError("the image is missing")
    try:
        data = _read(image)
        if not isinstance(data, Buffer):
            raise TypeError(
                "an image is a path, bytes, a binary file or a PIL image, "
                f"not {type(image).__name__}"
            )
        view = memoryview(data).cast("B")
        _check_size(len(view))
    except (OSError, ValueError) as error:
        raise InvalidRequestError(f"the image cannot be read: {error}") from error
    return view
