"""Drawn pictures, to which the shipped model gives answers that differ from one to the next."""

import io

import numpy as np
from PIL import Image, ImageDraw

from tests.support.servers import ROOT

MODEL = ROOT / "models" / "birds-200"
BOX = (30, 20, 150, 110)


def draw(seed):
    dice = np.random.default_rng(seed)
    image = Image.fromarray(dice.integers(90, 130, (160, 240, 3), dtype=np.uint8))
    for corners in ((50, 50, 150, 115), (130, 30, 170, 70), (60, 65, 115, 95)):
        ImageDraw.Draw(image).ellipse(corners, fill=tuple(dice.integers(0, 256, 3).tolist()))
    return image


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
