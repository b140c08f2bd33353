"""Each form of a file decodes to its picture, and no cut of it does."""

import io
import random

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.images import heic
from tests.images import pictures as p
from tests.images.decoder import Decoder
from tests.images.forms import EXACT, FORMS, LOSSY, P3, PROFILED, seen_by_pillow
from tests.images.pictures import RGB
from tests.images.writers import exif, pillow, png, tiff


@pytest.fixture(scope="module")
def decode():
    with Decoder() as decoder:
        yield decoder


def error_of(pixels, truth):
    assert not isinstance(pixels, str), pixels
    assert pixels.shape == truth.shape
    return abs(pixels.astype(int) - truth).max()


def displayed(pixels, orientation):
    data = pillow(pixels, "PNG", exif=exif(orientation))
    return np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))


def random_edges(draw):
    left, top = draw.uniform(0, 0.8), draw.uniform(0, 0.8)
    return left, top, left + 0.2, top + 0.2


@pytest.mark.parametrize("name", FORMS)
def test_a_form_decodes_to_its_picture(decode, name):
    form = FORMS[name]
    assert error_of(decode(form.data), form.pixels) <= form.tolerance
    if (name.startswith("jpeg") and "lossless" not in name) or form.tolerance != EXACT:
        assert not isinstance(decode(form.data, 16), str)
        return
    clean, draw = png(np.uint8(form.pixels)), random.Random(name)
    for shrink in (1, 2, 4, 16):
        edges = random_edges(draw)
        assert error_of(decode(form.data, shrink, edges), decode(clean, shrink, edges)) == 0


@pytest.mark.parametrize("name", FORMS)
def test_a_file_cut_anywhere_is_an_error(decode, name):
    form, draw = FORMS[name], random.Random(name)
    end = len(form.data) - form.trailer
    for size in [
        *range(end - 9, end),
        *draw.sample(range(1, end), 16),
        *draw.sample(range(1, 200), 4),
    ]:
        answer = decode(form.data[:size], 2 ** draw.randrange(6), random_edges(draw))
        assert isinstance(answer, str), f"cut to {size} of {end}"
        assert "cut short" in answer or (size < 18 and "not JPEG" in answer)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 2}])
def test_a_jpeg_that_was_cut_and_then_closed_is_an_error(decode, options):
    data = pillow(p.waves(200, 200), "JPEG", **options)
    cut = data[: data.index(b"\xff\xda") + 100] + b"\xff\xd9"
    assert all("cut short" in decode(cut, shrink) for shrink in (1, 8, 32))


@pytest.mark.parametrize("name", ["tiff: tiles", "tiff: planes of tiles", "tiff: palette tiles"])
def test_a_tiff_whose_download_stopped_in_a_zeroed_file_is_an_error(decode, name):
    data = FORMS[name].data
    answer = decode(data[: len(data) * 3 // 4].ljust(len(data), b"\0"))
    assert isinstance(answer, str)
    assert "damaged" in answer


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["PNG", "WEBP", "TIFF"])
def test_a_turned_lossless_file_is_the_upright_one_at_any_size(decode, kind, orientation):
    stored = pillow(RGB, kind, lossless=True, exif=exif(orientation))
    upright, draw = displayed(RGB, orientation), random.Random(orientation)
    assert error_of(decode(stored), upright) == 0
    for shrink in (2, 4, 8, 32):
        for edges in [(0, 0, 1, 1), random_edges(draw)]:
            assert error_of(decode(stored, shrink, edges), decode(png(upright), shrink, edges)) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_lossy_file_is_turned_once(decode, orientation):
    tags, turns = exif(orientation), heic.turns(orientation)
    tiled = ("waves-8", 3, 2, (250, 100))
    jpeg = seen_by_pillow(pillow(RGB, "JPEG"))
    for data, plain, tolerance in [
        (pillow(RGB, "JPEG", exif=tags), jpeg, EXACT),
        (heic.single(more=turns, exif=tags), p.waves(96, 64), LOSSY),
        (heic.grid(*tiled, more=turns), FORMS["heic: tiles"].pixels, LOSSY),
    ]:
        assert error_of(decode(data), displayed(plain, orientation)) <= tolerance


@pytest.mark.parametrize("colours", [heic.icc(P3), heic.code_points(12)], ids=["ICC", "nclx"])
def test_a_heic_in_display_p3_is_converted(decode, colours):
    samples = decode(heic.single())
    light = p.convert(p.light_of(samples / 255), p.DISPLAY_P3, p.SRGB)
    truth = p.whole(p.samples_of(light))
    assert error_of(samples, truth) > 5 * PROFILED
    assert error_of(decode(heic.single(colours=colours)), truth) <= PROFILED


def test_what_cannot_be_read_is_named(decode):
    bmp = bytearray(FORMS["bmp: Pillow's"].data)
    bmp[30] = 5
    assert "BMP with 24 bits a pixel and compression 5" in decode(bytes(bmp))
    assert "TIFF with 64-bit samples" in decode(tiff(np.uint64(RGB)))
    for data in (b"BMW drivers, a list of", heic.box(b"ftyp", b"mp42"), b"RIFF\0\0\0\0WAVE"):
        assert "it is not JPEG" in decode(data)
