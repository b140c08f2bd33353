"""A picture, and the same in other colour spaces, worked out from the standards' formulas."""

import struct

import numpy as np

# The x and y of red, green and blue. All have the white of D65.
SRGB = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
DISPLAY_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
ADOBE_RGB = (0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
BT_2020 = (0.708, 0.292, 0.17, 0.797, 0.131, 0.046)
D65 = (0.3127, 0.329)
D65_TO_D50 = np.array(
    [[1.04788, 0.02292, -0.05022], [0.02959, 0.99048, -0.01708], [-0.00925, 0.01507, 0.75168]]
)


def waves(width, height):
    """Smooth and without symmetry, so that it survives lossy coding and shows any turn."""
    y, x = np.mgrid[:height, :width]
    phases = np.dstack([x / 17 + y / 31, x / 29 - y / 13 + 1, x / 23 + y / 19 + 4])
    return np.round(140 + 100 * np.sin(phases)).astype(np.uint8)


RGB = waves(83, 53)  # The sides are prime, so that rows, tiles and blocks all end ragged.
GREY = RGB[..., 1]
ALPHA = np.tile(np.linspace(-60, 315, 83).clip(0, 255).astype(np.uint8), (53, 1))


def as_rgb(grey):
    return np.dstack([grey] * 3)


def on_white(rgb, alpha):
    return np.round(255 + (rgb - 255.0) * alpha[..., None] / 255)


def light_of(samples):
    return np.where(samples <= 0.04045, samples / 12.92, ((samples + 0.055) / 1.055) ** 2.4)


def samples_of(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def to_xyz(primaries):
    points = np.reshape([*primaries, *D65], (4, 2)).T
    xyz = np.vstack([points, 1 - points.sum(axis=0)]) / points[1]
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3])


def convert(light, source, target):
    return (light @ np.linalg.solve(to_xyz(target), to_xyz(source)).T).clip(0, 1)


def in_space(primaries, gamma=None):
    """RGB from 0 to 1 in another space. Without `gamma`, it has sRGB's curve."""
    light = convert(light_of(RGB / 255), SRGB, primaries)
    return light ** (1 / gamma) if gamma else samples_of(light)


def whole(samples, bits=8):
    return np.round(samples * (2**bits - 1)).astype(np.uint8 if bits <= 8 else np.uint16)


def profile(name, primaries, gamma=None):
    """An ICC profile, which is grey if there are no primaries."""

    def xyz(numbers):
        return b"XYZ \0\0\0\0" + np.round(np.multiply(numbers, 65536)).astype(">i4").tobytes()

    steps = np.linspace(0, 1, 1024)
    table = whole(steps**gamma if gamma else light_of(steps), 16).astype(">u2")
    curve = b"curv" + struct.pack(">4xI", len(table)) + table.tobytes()
    white = xyz([0.9642, 1, 0.8249])
    tags = {b"desc": b"desc" + struct.pack(">4xI128s", len(name) + 1, name), b"wtpt": white}
    if primaries:
        for letter, column in zip(b"rgb", (D65_TO_D50 @ to_xyz(primaries)).T, strict=True):
            tags |= {b"%cXYZ" % letter: xyz(column), b"%cTRC" % letter: curve}
    else:
        tags[b"kTRC"] = curve
    index, at = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for key, data in tags.items():
        index += struct.pack(">4sII", key, at, len(data))
        at += len(data)
    kind = b"mntr" + (b"RGB " if primaries else b"GRAY") + b"XYZ "
    header = struct.pack(">I4xI12s12x4s28x12s48x", at, 0x02100000, kind, b"acsp", white[8:])
    return header + index + b"".join(tags.values())
