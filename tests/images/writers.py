"""Writes the forms that Pillow cannot, from the formats' specifications."""

import io
import struct
import zlib

import numpy as np
from PIL import Image


def pillow(picture, kind, **options):
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    tags[0x010F] = "A camera's maker"
    return tags.tobytes()


def packed(samples, bits, order=">"):
    """The bytes of each row. Samples that are not whole bytes are packed from the high bit."""
    rows = samples.reshape(len(samples), -1)
    if bits == 8 * rows.itemsize:
        return [row.astype(rows.dtype.newbyteorder(order)).tobytes() for row in rows]
    digits = rows[..., None].astype(int) >> np.arange(bits)[::-1] & 1
    return [np.packbits(row).tobytes() for row in digits.reshape(len(rows), -1)]


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(samples, bits=8, size=None, **chunks):
    height, width, bands = np.atleast_3d(samples).shape
    header = struct.pack(">IIBB3x", *(size or (width, height)), bits, (0, 4, 2, 6)[bands - 1])
    pixels = zlib.compress(b"".join(b"\0" + row for row in packed(samples, bits)))
    every = {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(k.encode(), v) for k, v in every.items())


def tiff(samples, bits=None, order="<", tile=None, planar=False, tags=None):
    """The tags come before the pixels, which are in deflated tiles or else in plain strips."""
    samples = np.atleast_3d(samples)
    height, width, bands = samples.shape
    bits = bits or 8 * samples.itemsize
    rows, columns = (tile, tile) if tile else (7, width)
    if tile:
        samples = np.pad(samples, [(0, -height % tile), (0, -width % tile), (0, 0)])
    blocks = [
        b"".join(packed(plane[y : y + rows, x : x + columns], bits, order))
        for plane in (np.dsplit(samples, bands) if planar else [samples])
        for y in range(0, height, rows)
        for x in range(0, width, columns)
    ]
    blocks = [zlib.compress(block) for block in blocks] if tile else blocks
    sizes = [len(block) for block in blocks]
    fields = {256: width, 257: height, 258: [bits] * bands, 259: 8 if tile else 1}
    fields |= {262: 1 if bands < 3 else 2, 277: bands, 284: 2 if planar else 1}
    fields |= {339: ["uif".index(samples.dtype.kind) + 1] * bands}
    fields |= {322: tile, 323: tile, 325: sizes} if tile else {278: rows, 279: sizes}
    fields |= tags or {}

    def header(start):
        offsets = {324 if tile else 273: start + np.cumsum([0, *sizes[:-1]])}
        entries, heap = b"", b""
        for tag, value in sorted((fields | offsets).items()):
            raw = isinstance(value, bytes)
            data = value if raw else np.array(value, order + "u4").tobytes()
            entries += struct.pack(
                order + "HHI", tag, *((7, len(data)) if raw else (4, len(data) // 4))
            )
            place = 26 + 12 * len(fields) + len(heap)
            entries += data if len(data) == 4 else struct.pack(order + "I", place)
            heap += b"" if len(data) == 4 else data
        mark = b"II" if order == "<" else b"MM"
        return mark + struct.pack(order + "HIH", 42, 8, len(fields) + 1) + entries + bytes(4) + heap

    return header(len(header(0))) + b"".join(blocks)


def bmp(samples, bits, version=40, palette=(), masks=(), runs=None, top_down=False, profile=b""):
    """`version` is the header's size. `samples` are a pixel's bits, or else its three bytes."""
    height, width = samples.shape[:2]
    rows = packed(samples if top_down else samples[::-1], 8 if bits == 24 else bits, "<")
    data = runs or b"".join(row + bytes(-len(row) % 4) for row in rows)
    compression = (1 if bits == 8 else 2) if runs else 3 if masks else 0
    table = b"".join(bytes([b, g, r, 0][: 3 if version == 12 else 4]) for r, g, b in palette)
    if version == 12:
        info = struct.pack("<IHHHH", 12, width, height, 1, bits)
    else:
        numbers = (width, -height if top_down else height, 1, bits, compression, len(data))
        info = struct.pack("<IiiHHII8xI4x", version, *numbers, len(palette))
        info = (info + struct.pack(f"<{len(masks)}I", *masks)).ljust(version, b"\0")
    if profile:
        place = version + len(table) + len(data)
        info = info[:56] + struct.pack("<4s52xII4x", b"DEBM", place, len(profile))
    body = info + table + data + profile
    return struct.pack("<2sI4xI", b"BM", 14 + len(body), 14 + len(info + table)) + body


def bmp_runs(indices, bits):
    """Each row is seven pixels as they are, then runs, with a jump over each run of zeros."""
    data = b""
    for row in indices[::-1]:
        (literal,) = packed(row[None, :7], bits)
        data += b"\0\7" + literal + bytes(len(literal) % 2)
        for run in np.split(row[7:], np.flatnonzero(np.diff(row[7:])) + 1):
            value = int(run[0]) * (17 if bits == 4 else 1)
            data += bytes([len(run), value] if value else [0, 2, len(run), 0])
        data += b"\0\0"
    return data[:-2] + b"\0\1"
