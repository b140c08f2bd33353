"""Puts coded pictures into HEIC containers as phones do (ISO/IEC 23008-12).

The environment has no HEVC encoder, so hevc/ holds a few pictures, all in BT.601's full-range
YCbCr 4:2:0, from `x265 --input-depth N --output-depth N --range full --no-info --qp 8`:
waves-N is pictures.waves(96, 64) at N bits, and flat is 512 x 512 pixels of FLAT_LEVEL.
"""

import struct
from pathlib import Path

FLAT_LEVEL = 100

# The container's quarter turns and mirror axis for each EXIF orientation.
TURNS = {2: (0, 1), 3: (2, None), 4: (0, 0), 5: (1, 0), 6: (3, None), 7: (3, 0), 8: (1, None)}


def box(kind, *parts, version=None):
    body = (b"" if version is None else bytes([version, 0, 0, 0])) + b"".join(parts)
    return struct.pack(">I", 8 + len(body)) + kind + body


def extent(width, height):
    return box(b"ispe", struct.pack(">II", width, height), version=0)


def code_points(primaries=1, transfer=13):
    return box(b"colr", b"nclx", struct.pack(">HHHB", primaries, transfer, 6, 0x80))


def icc(profile):
    return box(b"colr", b"prof", profile)


def turns(orientation):
    quarters, axis = TURNS.get(orientation, (0, None))
    return [box(b"irot", bytes([quarters]))] + [box(b"imir", bytes([axis or 0]))] * (
        axis is not None
    )


def coded_item(name):
    """An item is its type, its data and its properties."""
    stream = (Path(__file__).with_name("hevc") / f"{name}.hevc").read_bytes()
    *sets, picture = [unit.rstrip(b"\0") for unit in stream.split(b"\0\0\1")[1:]]
    depth = 0xF8 + (0 if name == "flat" else int(name.split("-")[1]) - 8)
    settings = struct.pack(">BB10xBHBBBB2xBB", 1, 4, 90, 0xF000, 0xFC, 0xFD, depth, depth, 15, 3)
    arrays = [struct.pack(">BHH", unit[0] >> 1, 1, len(unit)) + unit for unit in sets]
    size = (512, 512) if name == "flat" else (96, 64)
    properties = [box(b"hvcC", settings, *arrays), extent(*size), code_points()]
    return b"hvc1", struct.pack(">I", len(picture)) + picture, properties


def container(items, references):
    """Items count from 1, and the first is the picture. A reference is a type and its items."""
    properties = list(dict.fromkeys(one for _, _, own in items for one in own))
    count = struct.pack(">H", len(items))
    infos, links = [], []
    for number, (kind, _, own) in enumerate(items, 1):
        hidden = struct.pack(">IHH", 0x02000000 + (number > 1), number, 0)
        infos.append(box(b"infe", hidden, kind, b"\0"))
        essential = [0x80 * (one[4:8] in (b"hvcC", b"irot", b"imir")) for one in own]
        indices = [
            properties.index(one) + 1 + flag for one, flag in zip(own, essential, strict=True)
        ]
        links.append(struct.pack(">HB", number, len(own)) + bytes(indices))
    arrows = [
        box(kind, struct.pack(f">{len(to) + 2}H", source, len(to), *to))
        for kind, source, *to in references
    ]

    def header(at):
        places = []
        for number, (_, data, _) in enumerate(items, 1):
            places.append(struct.pack(">HHHII", number, 0, 1, at, len(data)))
            at += len(data)
        associations = box(b"ipma", b"\0\0", count, *links, version=0)
        return box(b"ftyp", b"heic\0\0\0\0mif1heic") + box(
            b"meta",
            box(b"hdlr", b"\0\0\0\0pict", bytes(13), version=0),
            box(b"pitm", b"\0\1", version=0),
            box(b"iloc", b"\x44\0", count, *places, version=0),
            box(b"iinf", count, *infos, version=0),
            box(b"iref", *arrows, version=0),
            box(b"iprp", box(b"ipco", *properties), associations),
            version=0,
        )

    return header(len(header(0)) + 8) + box(b"mdat", *(data for _, data, _ in items))


def single(name="waves-8", colours=None, more=(), exif=None, alpha=None):
    """`alpha`, "straight" or "premultiplied", is the picture's own brightness."""
    kind, data, properties = coded_item(name)
    items = [(kind, data, [*properties[:2], colours or code_points(), *more])]
    references = []
    if alpha:
        role = box(b"auxC", b"urn:mpeg:hevc:2015:auxid:1\0", version=0)
        items.append((kind, data, [*properties[:2], role]))
        references += [(b"auxl", 2, 1)] + [(b"prem", 1, 2)] * (alpha == "premultiplied")
    if exif:
        items.append((b"Exif", struct.pack(">I", 6) + exif, []))
        references.append((b"cdsc", len(items), 1))
    return container(items, references)


def grid(name, across, down, size, more=()):
    layout = struct.pack(">BBBBII", 0, 1, down - 1, across - 1, *size)
    items = [(b"grid", layout, [extent(*size), *more])] + [coded_item(name)] * (across * down)
    return container(items, [(b"dimg", 1, *range(2, len(items) + 1))])
