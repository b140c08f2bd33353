"""Encodes a PIL image so that the server sees what it would see in the image's file."""

import io
import struct
import threading

from PIL import ExifTags, Image, ImageFile

_SERVED_FORMATS = {"BMP", "GIF", "HEIF", "JPEG", "MPO", "PNG", "TIFF", "WEBP"}
_TIFF_MODES = {"L", "LA", "RGB", "RGBA", "CMYK", "I;16", "I;16L", "I;16B", "I", "F"}
_MAX_UNCOMPRESSED_PIXELS = 2_000_000  # Below this, compressing takes longer than sending.
_HORIZONTAL_PREDICTOR = {ExifTags.Base.Predictor: 2}
_FILE_POSITION = threading.Lock()  # Threads may send one image at once.


def _original(image: Image.Image) -> bytes | None:
    """The file of an image whose pixels are still unread, and so cannot have been changed."""
    if not isinstance(image, ImageFile.ImageFile) or not image.tile:
        return None
    if image.fp is None:
        raise ValueError("its file was closed before it was loaded")
    if image.format not in _SERVED_FORMATS or image.tell() != 0:
        return None
    with _FILE_POSITION:
        position = image.fp.tell()
        image.fp.seek(0)
        data = image.fp.read()
        image.fp.seek(position)
    with Image.open(io.BytesIO(data)) as fresh:  # draft() changes it unread.
        same = all(getattr(fresh, key) == getattr(image, key) for key in ("size", "mode", "info"))
    return data if same else None


def _orientation(image: Image.Image) -> int:
    # getexif() would also heed XMP, which the server does not.
    exif = Image.Exif()
    try:
        exif.load(image.info.get("exif", b""))
        orientation = exif.get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError, struct.error):
        return 1  # Viewers pass over damaged EXIF too.
    return int(orientation) if orientation in range(1, 9) else 1


def _as_tiff(image: Image.Image) -> bytes:
    """TIFF alone holds every mode, a profile and an orientation, and needs no compression."""
    with _FILE_POSITION:
        image.load()
    mode = image.mode
    if mode not in _TIFF_MODES or (mode in ("L", "RGB") and image.has_transparency_data):
        base = "L" if mode in ("1", "L", "La") else "RGB"
        mode = base + "A" if image.has_transparency_data else base
    tags: dict[int, int] = {ExifTags.Base.Orientation: _orientation(image)}
    compress = image.width * image.height > _MAX_UNCOMPRESSED_PIXELS
    file = io.BytesIO()
    (image.copy() if mode == image.mode else image.convert(mode)).save(
        file,
        "TIFF",
        compression="tiff_lzw" if compress else "raw",
        tiffinfo=tags | _HORIZONTAL_PREDICTOR if compress else tags,
    )
    return file.getvalue()


def encode(image: Image.Image) -> bytes:
    if 0 in image.size:
        raise ValueError("it has no pixels")
    try:
        return _original(image) or _as_tiff(image)
    except SyntaxError as error:  # Pillow's word for some damage.
        raise ValueError(error) from error
