"""Every form of a picture that docs/images.md lists, with the pixels that it must decode to."""

import io
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageCms

from tests.images import heic
from tests.images import pictures as p
from tests.images.pictures import ALPHA, GREY, RGB, as_rgb, on_white, whole
from tests.images.writers import bmp, bmp_runs, exif, packed, pillow, png, tiff

# The most that a sample may be off, in levels of 255. docs/images.md states these.
EXACT, ROUNDED, PROFILED, LOSSY, COARSE = 0, 1, 5, 15, 30

RGBA = np.dstack([RGB, ALPHA])
FLAT = on_white(RGB, ALPHA)
FLAT_GREY = on_white(as_rgb(GREY), ALPHA)
STENCIL = np.where(ALPHA > 127, 255, 0).astype(np.uint8)
INKS = np.dstack([255 - RGB, np.zeros_like(GREY)])
P3 = p.profile(b"Display P3", p.DISPLAY_P3)
LINEAR = p.profile(b"sRGB IEC61966-2.1 (linear)", p.SRGB, 1)
EXTRA_SAMPLES, PHOTOMETRIC, ICC = 338, 262, 34675


class Form(NamedTuple):
    name: str
    data: bytes
    pixels: np.ndarray = RGB
    tolerance: int = EXACT
    trailer: int = 0  # How many of the last bytes are not the picture's.


def seen_by_pillow(data):
    return np.array(Image.open(io.BytesIO(data)).convert("RGB"))


def deep(samples):
    return samples.astype(np.uint16) * 257


def paletted(colours):
    image = Image.fromarray(RGB).quantize(colours)
    return image, np.array(image), np.reshape(image.getpalette(), (-1, 3))[:colours]


def run(*command, given):
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def vips(operation, output, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        run("vips", operation, "stdin", f"{folder}/out{output}", *arguments, given=png(RGB))
        return next(Path(folder).iterdir()).read_bytes()


def cjpeg(samples, bits, *flags):
    header = b"P6 %d %d %d\n" % (*samples.shape[1::-1], 2**bits - 1)
    given = header + b"".join(packed(samples, 8 * samples.itemsize))
    return run("cjpeg", "-precision", str(bits), *flags, given=given)


def jpeg_forms():
    plain = pillow(RGB, "JPEG", quality=90)
    pixels = seen_by_pillow(plain)
    yield Form("plain", plain, RGB, LOSSY)
    yield Form("progressive", pillow(RGB, "JPEG", quality=90, progressive=True), pixels)
    yield Form("restarts", pillow(RGB, "JPEG", quality=90, restart_marker_blocks=2), pixels)
    yield Form("arithmetic", run("jpegtran", "-arithmetic", given=plain), pixels)
    yield Form("stray bytes", plain.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1), pixels)
    yield Form("grey", pillow(GREY, "JPEG", quality=90), as_rgb(GREY), LOSSY)
    yield Form("12 bits", cjpeg(whole(RGB / 255, 12), 12, "-quality", "90"), RGB, LOSSY)
    for bits in (8, 12, 16):
        yield Form(f"lossless {bits}", cjpeg(whole(RGB / 255, bits), bits, "-lossless", "1"))
    yield Form("lossless 4", cjpeg(RGB >> 4, 4, "-lossless", "1"), (RGB >> 4) * 17)
    for name, tags in {
        "cut": exif(1)[:19],
        "astray": b"Exif\0\0II*\0\xf0\xff\xff\xff",
        "noisy": b"Exif\0\0" + RGB.tobytes()[:99],
        "orientation 0": exif(0),
        "orientation 9": exif(9),
        "thumbnail": exif(1) + pillow(RGB[:8, :8], "JPEG"),
    }.items():
        yield Form(f"EXIF {name}", pillow(RGB, "JPEG", quality=90, exif=tags), pixels)
    video = heic.box(b"ftyp", b"mp42") + heic.box(b"mdat", b"\xff\xda\xff\xd9\xff\xd8" * 9)
    yield Form("motion photo", plain + video, pixels, trailer=len(video))
    second = Image.fromarray(~RGB)
    pair = pillow(RGB, "MPO", quality=90, save_all=True, append_images=[second])
    yield Form("MPO", pair, pixels, trailer=len(pair) - pair.rindex(b"\xff\xd8\xff"))


def ink_forms():
    def image(inks):
        return Image.frombytes("CMYK", inks.shape[1::-1], inks.tobytes())

    black = np.dstack([255 - RGB, ALPHA // 2])
    shown = np.array(image(black).convert("RGB"))
    yield Form("JPEG", pillow(image(black), "JPEG", quality=90), shown, LOSSY)
    luma = np.array(Image.fromarray(255 - RGB).convert("YCbCr"))
    ycck = bytearray(pillow(image(np.dstack([255 - luma, ALPHA // 2])), "JPEG", quality=90))
    ycck[ycck.index(b"Adobe") + 11] = 2
    yield Form("YCCK", bytes(ycck), shown, LOSSY)
    yield Form("TIFF", pillow(image(INKS), "TIFF"))
    yield Form("TIFF 16", tiff(deep(black), tags={PHOTOMETRIC: 5}), shown, ROUNDED)
    stencilled = tiff(np.dstack([INKS, STENCIL]), tags={PHOTOMETRIC: 5, EXTRA_SAMPLES: 2})
    yield Form("TIFF with alpha", stencilled, on_white(RGB, STENCIL))
    printed = vips("icc_transform", ".jpg", "cmyk")
    press = Image.open(io.BytesIO(printed)).info["icc_profile"]
    marker = b"ICC_PROFILE\0"
    parts = [press[at : at + 65000] for at in range(0, len(press), 65000)]
    segments = b"".join(
        struct.pack(">HH12sBB", 0xFFE2, len(part) + 16, marker, number, len(parts)) + part
        for number, part in enumerate(parts, 1)
    )
    for name, data in {"JPEG": printed, "YCCK": bytes(ycck[:2] + segments + ycck[2:])}.items():
        opened, srgb = Image.open(io.BytesIO(data)), ImageCms.createProfile("sRGB")
        seen = ImageCms.profileToProfile(opened, io.BytesIO(press), srgb, 1, "RGB")
        yield Form(f"{name} with a profile", data, np.array(seen), PROFILED)


def png_forms():
    yield Form("plain", pillow(RGB, "PNG"))
    yield Form("interlaced", vips("copy", ".png[interlace]"))
    yield Form("16", png(deep(RGB), 16))
    yield Form("grey 16", png(deep(GREY), 16), as_rgb(GREY))
    for bits in (1, 2, 4, 8):
        levels = GREY >> (8 - bits)
        yield Form(f"grey {bits}", png(levels, bits), as_rgb(levels * (255 // (2**bits - 1))))
        image, indices, palette = paletted(2**bits)
        yield Form(f"palette {bits}", pillow(image, "PNG", bits=bits), palette[indices])
    clear = pillow(image, "PNG", transparency=bytes(range(256)))
    yield Form("palette with tRNS", clear, on_white(palette[indices], indices), ROUNDED)
    keyed = np.where(STENCIL[..., None], RGB, np.uint8([1, 2, 3]))
    yield Form("tRNS", pillow(keyed, "PNG", transparency=(1, 2, 3)), on_white(RGB, STENCIL))
    stencilled = np.dstack([RGB, STENCIL])
    yield Form("stencil", png(stencilled), on_white(RGB, STENCIL))
    yield Form("stencil 16", png(deep(stencilled), 16), on_white(RGB, STENCIL))
    yield Form("alpha", png(RGBA), FLAT, ROUNDED)
    yield Form("alpha 16", png(deep(RGBA), 16), FLAT, ROUNDED)
    yield Form("grey with alpha", png(np.dstack([GREY, ALPHA])), FLAT_GREY, ROUNDED)
    yield Form("grey with alpha 16", png(deep(np.dstack([GREY, ALPHA])), 16), FLAT_GREY, ROUNDED)
    yield Form("damaged EXIF", png(RGB, eXIf=exif(1)[6:19]))


def profile_forms():
    built_in = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for name, profile in {
        "sRGB": built_in,
        "sRGB by another name": p.profile(b"c2", p.SRGB),
        "cut profile": P3[:300],
        "profile without curves": P3.replace(b"TRC", b"XXX"),
        "profile for grey": p.profile(b"Grey", None, 1),
    }.items():
        yield Form(name, pillow(RGB, "TIFF", icc_profile=profile))
    adobe = p.profile(b"Adobe RGB (1998)", p.ADOBE_RGB, 2.2)
    for name, profile, samples in [
        ("P3", P3, whole(p.in_space(p.DISPLAY_P3))),
        ("Adobe", adobe, whole(p.in_space(p.ADOBE_RGB, 2.2))),
    ]:
        for kind in ("PNG", "TIFF", "WEBP"):
            data = pillow(samples, kind, icc_profile=profile, lossless=True)
            yield Form(f"{name} {kind}", data, RGB, PROFILED)
        data = pillow(samples, "JPEG", quality=95, subsampling=0, icc_profile=profile)
        yield Form(f"{name} JPEG", data, RGB, LOSSY)
        yield Form(f"{name} BMP", bmp(samples[..., ::-1], 24, 124, profile=profile), RGB, PROFILED)
    wide = whole(np.dstack([p.in_space(p.DISPLAY_P3), ALPHA / 255]), 16)
    yield Form("P3 16 with alpha", tiff(wide, tags={ICC: P3, EXTRA_SAMPLES: 2}), FLAT, PROFILED)
    light = p.in_space(p.SRGB, 1)
    yield Form("linear sRGB", tiff(whole(light, 16), tags={ICC: LINEAR}), RGB, PROFILED)
    yield Form("linear float", tiff(np.float32(light), tags={ICC: LINEAR}), RGB, PROFILED)
    grey, dots = whole(light[..., 1] ** (1 / 1.8)), p.profile(b"Gray 1.8", None, 1.8)
    yield Form("grey JPEG", pillow(grey, "JPEG", quality=95, icc_profile=dots), as_rgb(GREY), LOSSY)
    clear = pillow(np.dstack([grey, ALPHA]), "PNG", icc_profile=dots)
    yield Form("grey with alpha", clear, FLAT_GREY, PROFILED)

    def fixed(*numbers):
        return np.round(np.multiply(numbers, 1e5)).astype(">u4").tobytes()

    yield Form("usual gAMA", png(RGB, gAMA=fixed(1 / 2.2), cHRM=fixed(*p.D65, *p.SRGB)))
    yield Form("gAMA under sRGB", png(RGB, sRGB=b"\0", gAMA=fixed(1)))
    yield Form("linear gAMA", png(whole(light, 16), 16, gAMA=fixed(1)), RGB, PROFILED)
    yield Form("grey gAMA", png(grey, gAMA=fixed(1 / 1.8)), as_rgb(GREY), PROFILED)
    wide = whole(p.in_space(p.DISPLAY_P3))
    yield Form("cHRM", png(wide, cHRM=fixed(*p.D65, *p.DISPLAY_P3)), RGB, PROFILED)
    yield Form("cICP", png(wide, cICP=bytes([12, 13, 0, 1])), RGB, PROFILED)
    light = p.in_space(p.BT_2020, 1)
    power = (light * 203 / 10000) ** (2610 / 16384)
    pq = ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)
    yield Form("PQ", png(whole(pq, 16), 16, cICP=bytes([9, 16, 0, 1])), RGB, COARSE)
    scene = 12 * 0.26496 * light
    hlg = np.where(scene <= 1, scene**0.5 / 2, 0.17883 * np.log(abs(scene - 0.28467)) + 0.55991)
    yield Form("HLG", png(whole(hlg, 16), 16, cICP=bytes([9, 18, 0, 1])), RGB, COARSE)


def tiff_forms():
    for compression in ("raw", "tiff_lzw", "tiff_adobe_deflate", "packbits", "zstd"):
        yield Form(compression, pillow(RGB, "TIFF", compression=compression))
    tall = p.waves(19, 300)
    yield Form("one tall strip", pillow(tall, "TIFF", compression="tiff_lzw"), tall)
    yield Form("JPEG", pillow(RGB, "TIFF", compression="jpeg", quality=90), RGB, LOSSY)
    tiles = vips("copy", ".tif[tile,compression=jpeg,Q=89]")
    yield Form("YCbCr tiles", tiles, seen_by_pillow(tiles), ROUNDED)
    yield Form("fax", pillow(GREY > 127, "TIFF", compression="group4"), as_rgb(GREY > 127) * 255)
    yield Form("big", pillow(RGB, "TIFF", big_tiff=True))
    yield Form("tiles", tiff(RGB, tile=32))
    yield Form("planes", tiff(RGB, planar=True))
    yield Form("planes of tiles", tiff(deep(RGB), tile=16, planar=True, order=">"))
    yield Form("white is zero", tiff(~GREY, tags={PHOTOMETRIC: 0}), as_rgb(GREY))
    yield Form("orientation 0", tiff(RGB, tags={274: 0}))
    yield Form("EXIF astray", tiff(RGB, tags={34665: 1 << 30}))
    _, indices, palette = paletted(256)
    colours = {PHOTOMETRIC: 3, 320: deep(palette).T.ravel(), 65000: b"a private tag"}
    yield Form("palette", tiff(indices, tags=colours), palette[indices])
    yield Form("palette tiles", tiff(indices, tile=16, tags=colours), palette[indices])
    for bits in (1, 2, 4):
        levels = RGB >> (8 - bits)
        yield Form(f"{bits} bits", tiff(levels, bits), levels * (255 // (2**bits - 1)))
    for bits in (10, 12, 14, 16):
        yield Form(f"{bits} bits", tiff(whole(RGB / 255, bits), bits))
    yield Form("24 bits", tiff(RGB * np.uint32(0x010101), 24, order=">"))
    yield Form("32 bits", tiff(RGB * np.uint32(0x01010101)))
    yield Form("signed 16", tiff(np.int16(np.round(RGB / 255 * 32767))))
    for kind in (np.float16, np.float32, np.float64):
        yield Form(kind.__name__, tiff(kind(RGB / 255), order=">"))
    for kind in (np.float32, np.int32):
        yield Form(f"{kind.__name__} to 255", pillow(kind(GREY), "TIFF"), as_rgb(GREY))
        yield Form(f"{kind.__name__} to 65535", pillow(kind(deep(GREY)), "TIFF"), as_rgb(GREY))
    wild, tame = np.float32(RGB / 255), RGB.copy()
    wild[0, :2], tame[0, :2] = [[np.nan, -1, 3], [np.inf, -np.inf, 0]], [[0, 0, 255], [255, 0, 0]]
    yield Form("float out of range", tiff(wild), tame)
    yield Form("alpha", pillow(RGBA, "TIFF"), FLAT, ROUNDED)
    yield Form("grey with alpha", pillow(np.dstack([GREY, ALPHA]), "TIFF"), FLAT_GREY, ROUNDED)
    yield Form("float alpha", tiff(np.float32(RGBA / 255), tags={EXTRA_SAMPLES: 2}), FLAT, ROUNDED)
    multiplied = np.dstack([RGB * (ALPHA[..., None] / 255), ALPHA]) / 255
    for bits in (8, 16):
        data = tiff(whole(multiplied, bits), tags={EXTRA_SAMPLES: 1})
        yield Form(f"premultiplied {bits}", data, FLAT, ROUNDED)
    yield Form("alpha without its tag", tiff(RGBA), FLAT, ROUNDED)
    yield Form("a saved selection", tiff(RGBA, tags={EXTRA_SAMPLES: 0}))
    extras = tiff(np.dstack([RGBA, GREY]), tags={EXTRA_SAMPLES: [2, 0]})
    yield Form("alpha and a selection", extras, FLAT, ROUNDED)
    yield Form("Lab", vips("colourspace", ".tif", "labq"), RGB, COARSE)
    yield Form("Lab 16", vips("colourspace", ".tif", "labs"), RGB, PROFILED)


def animation_forms():
    image, indices, palette = paletted(200)
    more = {"save_all": True, "append_images": [Image.fromarray(~RGB)]}
    yield Form("GIF", pillow(image, "GIF", interlace=False), palette[indices])
    yield Form("interlaced GIF", pillow(image, "GIF", interlace=True), palette[indices])
    clear = on_white(palette[indices], (indices != 5) * 255)
    yield Form("clear GIF", pillow(image, "GIF", transparency=5), clear)
    yield Form("animated GIF", pillow(image, "GIF", **more), palette[indices])
    yield Form("WebP", pillow(RGB, "WEBP", lossless=True))
    yield Form("lossy WebP", pillow(RGB, "WEBP", quality=95), RGB, LOSSY)
    yield Form("clear WebP", pillow(RGBA, "WEBP", lossless=True), FLAT, ROUNDED)
    yield Form("WebP with damaged EXIF", pillow(RGB, "WEBP", lossless=True, exif=exif(1)[:19]))
    yield Form("animated WebP", pillow(RGB, "WEBP", lossless=True, **more))
    yield Form("animated PNG", pillow(RGB, "PNG", **more))
    pages = pillow(RGB, "TIFF", **more)
    yield Form("TIFF pages", pages, trailer=len(pages) - len(pages.rstrip(b"\0")))


def bmp_forms():
    bgr, wide = RGB[..., ::-1], RGBA.astype(np.uint32)
    yield Form("Pillow's", pillow(RGB, "BMP"))
    for version in (12, 40, 52, 56, 64, 108, 124):
        yield Form(f"header of {version}", bmp(bgr, 24, version))
    yield Form("top down", bmp(bgr, 24, top_down=True))
    for bits in (1, 2, 4, 8):
        _, indices, palette = paletted(min(2**bits, 200))
        yield Form(f"{bits} bits", bmp(indices, bits, palette=palette), palette[indices])
        if bits >= 4:
            data = bmp(indices, bits, palette=palette, runs=bmp_runs(indices, bits))
            yield Form(f"{bits}-bit runs", data, palette[indices])
    yield Form("core palette", bmp(indices, 8, 12, palette=palette), palette[indices])
    for masks, green in [((), 5), ((0xF800, 0x7E0, 0x1F), 6)]:
        levels = RGB >> np.array([3, 8 - green, 3])
        data = bmp(np.uint16(levels @ [32 << green, 32, 1]), 16, masks=masks)
        yield Form(f"5{green}5", data, seen_by_pillow(data), ROUNDED)
    argb, masks = (
        np.uint32(wide @ [1 << 16, 1 << 8, 1, 1 << 24]),
        (0xFF0000, 0xFF00, 0xFF, 0xFF << 24),
    )
    yield Form("a spare byte", bmp(argb, 32))
    yield Form("alpha", bmp(argb, 32, 124, masks=masks), FLAT, ROUNDED)
    yield Form("unused alpha", bmp(argb & 0xFFFFFF, 32, 108, masks=masks))
    rgba = bmp(
        np.uint32(wide @ [1 << 24, 1 << 16, 1 << 8, 1]), 32, 56, masks=(masks[3], *masks[:3])
    )
    yield Form("alpha last", rgba, FLAT, ROUNDED)
    tens = np.uint32(whole(RGB / 255, 10) @ [1 << 20, 1 << 10, 1])
    yield Form("10 bits", bmp(tens, 32, masks=(1023 << 20, 1023 << 10, 1023)))


def heic_forms():
    picture = p.waves(96, 64)
    luma = picture @ [0.299, 0.587, 0.114]
    for bits in (8, 10, 12):
        name = f"waves-{bits}"
        yield Form(f"{bits} bits", heic.single(name), picture, LOSSY)
        yield Form(
            f"alpha {bits}", heic.single(name, alpha="straight"), on_white(picture, luma), LOSSY
        )
    lit = (picture + (255 - luma[..., None])).clip(0, 255)
    yield Form("premultiplied", heic.single(alpha="premultiplied"), lit, LOSSY)
    tiles = np.tile(picture, (2, 3, 1))[:100, :250]
    yield Form("tiles", heic.grid("waves-8", 3, 2, (250, 100)), tiles, LOSSY)
    yield Form("damaged EXIF", heic.single(exif=exif(1)[:19]), picture, LOSSY)
    video = heic.box(b"mpvd", bytes(99))
    yield Form("motion photo", heic.single() + video, picture, LOSSY, len(video))
    yield Form("AVIF", vips("copy", ".avif[Q=95,effort=0]"), RGB, LOSSY)


FORMS = {
    f"{group.__name__.removesuffix('_forms')}: {form.name}": form
    for group in (
        jpeg_forms,
        ink_forms,
        png_forms,
        profile_forms,
        tiff_forms,
        animation_forms,
        bmp_forms,
        heic_forms,
    )
    for form in group()
}
