"""A PIL image gives the answer of its file, whether or not its pixels have been read."""

import io

import numpy as np
import pytest
import symbio
from PIL import ExifTags, Image, ImageCms, ImageOps

from tests.python.pictures import BOX, draw, saved


@pytest.fixture(scope="module")
def answer(server):
    with symbio.Client(server.address, timeout=120) as client:
        yield lambda image: client.classify(image, boxes=BOX, extras=("mask", "preview"))


def turned(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif.tobytes()


def swapped_profile():
    """A profile that is not sRGB's: its red is sRGB's green, and its green is sRGB's red."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"____").replace(b"gXYZ", b"rXYZ").replace(b"____", b"gXYZ")


def see_through(mode):
    image = draw(2).convert(mode)
    image.putalpha(Image.linear_gradient("L").resize(image.size))
    return image


def deep(order):
    return Image.fromarray((np.asarray(draw(2).convert("L")) * np.uint16(257)).astype(order))


FILES = {
    **{f"orientation {n}": lambda n=n: saved(draw(2), "JPEG", exif=turned(n)) for n in range(10)},
    "turned PNG": lambda: saved(draw(2), exif=turned(6)),
    "turned TIFF": lambda: saved(draw(2), "TIFF", exif=turned(6)),
    "turned WebP": lambda: saved(draw(2), "WEBP", exif=turned(8), lossless=True),
    "damaged EXIF": lambda: saved(draw(2), "JPEG", exif=b"Exif\0\0damaged"),
    "profile": lambda: saved(draw(2), icc_profile=swapped_profile()),
    "palette and profile": lambda: saved(draw(2).quantize(), icc_profile=swapped_profile()),
    "clear palette entry": lambda: saved(draw(2).quantize(8), transparency=1),
    "clear colour": lambda: saved(draw(2), transparency=draw(2).getpixel((140, 90))),
    "GIF": lambda: saved(draw(2), "GIF"),
    "1": lambda: saved(draw(2).convert("1")),
    "LA": lambda: saved(see_through("L")),
    "RGBA": lambda: saved(see_through("RGB")),
    "CMYK JPEG": lambda: saved(draw(2).convert("CMYK"), "JPEG"),
    "CMYK TIFF": lambda: saved(draw(2).convert("CMYK"), "TIFF"),
    "I;16": lambda: saved(deep("<u2")),
    "I;16B": lambda: saved(deep(">u2"), "TIFF"),
    "large": lambda: saved(draw(2).resize((1800, 1200)), exif=turned(3), compress_level=0),
    "large I;16": lambda: saved(deep("<u2").resize((1800, 1200), 0), compress_level=0),
}


@pytest.mark.parametrize("name", FILES)
def test_an_image_gives_the_answer_of_its_file(answer, name):
    data = FILES[name]()
    expected = answer(data)
    image = Image.open(io.BytesIO(data))
    assert answer(image) == expected
    image.load()
    assert answer(image) == expected


def test_the_profile_and_the_orientation_count(answer):
    assert answer(FILES["profile"]()) != answer(draw(2))
    image = Image.open(io.BytesIO(FILES["turned PNG"]()))
    result = answer(image)
    assert (result.image_width, result.image_height) == image.size[::-1]
    assert answer(ImageOps.exif_transpose(image)) == result


def test_an_unread_image_is_sent_as_its_file(scripted, photo):
    with symbio.Client(scripted.address) as client, Image.open(photo) as image:
        assert client.classify(image).preview == photo.read_bytes()


def test_what_was_done_to_an_image_counts(answer, photo):
    with Image.open(photo) as painted, Image.open(photo) as drafted:
        painted.paste("red", (60, 60, 120, 100))
        assert answer(painted) == answer(saved(painted)) != answer(photo)
        drafted.draft("RGB", (120, 80))
        assert answer(drafted).image_width == 120
    film = Image.open(io.BytesIO(saved(draw(1), "TIFF", save_all=True, append_images=[draw(2)])))
    film.seek(1)
    assert answer(film) == answer(draw(2))
    assert answer(Image.open(io.BytesIO(saved(draw(2), "PPM")))) == answer(draw(2))
    assert answer(draw(2).convert("YCbCr")) == answer(draw(2).convert("YCbCr").convert("RGB"))


def test_an_unusable_image_is_named(answer, photo):
    with Image.open(photo) as closed:
        pass
    for image, cause in (
        (closed, "closed"),
        (Image.open(io.BytesIO(photo.read_bytes()[:2000])), "cut short"),
        (Image.open(io.BytesIO(saved(draw(2), "PPM")[:2000])), "truncated"),
        (Image.new("RGB", (0, 5)), "no pixels"),
    ):
        with pytest.raises(symbio.InvalidRequestError, match=cause):
            answer(image)
