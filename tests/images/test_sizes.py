"""Pictures at the limit are decoded, and those past it refused from their headers."""

import os
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.images import heic
from tests.images.decoder import Decoder
from tests.images.pictures import RGB
from tests.images.writers import bmp, pillow, png, tiff
from tests.support.servers import BIN, ROOT

LEVEL = heic.FLAT_LEVEL
SMALL_MODEL = ROOT / "tests/e2e/format-1"


def patched(data, at, layout, *numbers):
    data = bytearray(data)
    struct.pack_into(layout, data, at, *numbers)
    return bytes(data)


def flat_bmp(width, height):
    row = bytes([255, 1]) * (width // 255 + 1) + b"\0\0"
    data = bmp(np.uint8([[0]]), 8, palette=[[0] * 3, [LEVEL] * 3], runs=row * height)
    return patched(data, 18, "<ii", width, height)


def flat_webp(width, height):
    """One colour costs no bits, so only the header tells how many pixels there are."""
    data = pillow(Image.new("RGB", (1, 1), (LEVEL,) * 3), "WEBP", lossless=True)
    return patched(data, 21, "<I", width - 1 | height - 1 << 14)


def flat(kind, width, height):
    if kind == "HEIC":
        return heic.grid("flat", -(-width // 512), -(-height // 512), (width, height))
    if kind in ("BMP", "WEBP"):
        return (flat_bmp if kind == "BMP" else flat_webp)(width, height)
    options = {"compression": "tiff_adobe_deflate", "strip_size": 2**30, "compress_level": 1}
    return pillow(Image.new("L", (width, height), LEVEL), kind, optimize=False, **options)


def claiming(kind, side):
    """A small file whose header claims so many pixels a side."""
    if kind == "JPEG":
        data = pillow(RGB, kind, progressive=True)
        return patched(data, data.index(b"\xff\xc2") + 5, ">HH", side, side)
    if kind == "GIF":
        data = pillow(Image.new("P", (1, 1)), kind)
        return patched(data, data.index(b",") + 5, "<HH", side, side)
    if kind == "PNG":
        return png(RGB, size=(side, side))
    if kind == "TIFF":
        return tiff(RGB[:7], tags={256: side, 257: side, 278: side, 259: 8})
    return flat(kind, *[16383 if kind == "WEBP" else side] * 2)


KINDS = ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "HEIC"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_picture_past_the_limit_is_refused_quickly_in_little_memory(kind, tmp_path):
    (tmp_path / "photo").write_bytes(claiming(kind, 40000))
    capped = ["prlimit", f"--data={10**9}", BIN / "symbio", "classify", tmp_path / "photo"]
    with subprocess.Popen([*capped, "--model", SMALL_MODEL], stderr=subprocess.PIPE) as process:
        message = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 1
    assert b"past the limit of 250 megapixels (--max-megapixels)" in message
    assert usage.ru_utime + usage.ru_stime < 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_picture_of_250_megapixels_is_decoded(kind):
    width, height = (16000, 15625) if kind == "WEBP" else (20000, 12500)
    with Decoder() as decode:
        pixels = decode(flat(kind, width, height), 32)
    assert not isinstance(pixels, str), pixels
    assert pixels.shape == (-(-height // 32), width // 32, 3)
    assert abs(pixels.astype(int) - LEVEL).max() <= 1


@pytest.mark.parametrize("compression", [1, 32773], ids=["plain", "packbits"])
def test_a_300_mb_tiff_of_one_strip_takes_little_more_memory_than_its_bytes(compression):
    side = 10240
    run = (b"" if compression == 1 else b"\x7f") + bytes([LEVEL]) * 128
    runs = 3 * side * side // 128
    tags = {256: side, 257: side, 259: compression, 278: side, 279: runs * len(run)}
    data = tiff(RGB[:1, :1], tags=tags)[:-3] + run * runs
    with Decoder() as decode:
        assert np.array_equal(decode(data, 32), np.full((320, 320, 3), LEVEL))
        assert decode.peak_bytes() < len(data) + 150e6
