"""Compares what the page shows with a reply of the API."""

import random

import numpy as np
import pytest

from tests.page.browser import SIDES, ask
from tests.support.web import box_text

# For each point of the window, whether it is in the drawn mask and in the veil round it.
HITS = """
const paths = [".mask", ".veil"].map((name) => document.querySelector(name));
const toCells = paths[0].getScreenCTM().inverse();
return arguments[0].map(([x, y]) =>
  paths.map((path) => path.isPointInFill(new DOMPoint(x, y).matrixTransform(toCells))));
"""


def number(text):
    return float(text.strip("<>%").replace("\N{MINUS SIGN}", "-"))


def cells_of(mask):
    runs = mask["runs"]
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(mask["height"], mask["width"])


def check_boxes(page, reply, selector, boxes):
    drawn = [[rect[side] for side in SIDES] for rect in page.rects(selector)]
    assert drawn == [pytest.approx(page.on_screen(reply, box), abs=0.1) for box in boxes]


def check_mask(page, reply, mask):
    """Samples the cells at the outline, where a shift of one would show, and some others."""
    cells = cells_of(mask)
    at_outline = (cells != np.roll(cells, 1, 0)) | (cells != np.roll(cells, 1, 1))
    dice = random.Random(0)
    sample = dice.choices(np.argwhere(at_outline).tolist(), k=200) if at_outline.any() else []
    sample += [[dice.randrange(side) for side in cells.shape] for _ in range(50)]
    x, y, width, height = page.on_screen(reply, mask["box"])
    centres = [
        [x + (column + 0.5) * width / mask["width"], y + (row + 0.5) * height / mask["height"]]
        for row, column in sample
    ]
    expected = [[cells[row, column], not cells[row, column]] for row, column in sample]
    assert page.run(HITS, centres) == expected


def check_numbers(page, shown):
    predictions = shown["predictions"]
    assert page.texts("#predictions bdi") == [one["label"] for one in predictions]
    percents = [number(text) for text in page.texts("#predictions .value")]
    assert percents == pytest.approx([100 * one["probability"] for one in predictions], abs=0.1)
    confidence = number(page.text("#confidence").split()[0])
    assert confidence == pytest.approx(100 * shown["confidence"], abs=0.1)
    scores = [one["score"] for one in shown["contributions"]]
    total = predictions[0]["score"]
    written = [number(text) for text in page.texts("#regions .value, #bias, #score")]
    assert written == pytest.approx([*scores, total - sum(scores), total], abs=0.0051)

    # The bars start at one line, to one scale, and run left for a negative score.
    bars = page.rects("#regions .fill")
    scale = max(bar["width"] for bar in bars) / max(map(abs, scores))
    zero = bars[0]["right" if scores[0] < 0 else "left"]
    ends = [sorted((zero, zero + scale * score)) for score in scores]
    assert [[bar["left"], bar["right"]] for bar in bars] == [
        pytest.approx(e, abs=0.2) for e in ends
    ]


def check_answer(page, reply, index=0):
    """The page shows the reply's object `index`, in numbers and on the picture."""
    assert not page.shows("#problem"), page.text("#problem")
    shown = reply["objects"][index]
    check_numbers(page, shown)
    (picture,) = page.rects("#picture")
    ratio = reply["image_width"] / reply["image_height"]
    assert picture["width"] / picture["height"] == pytest.approx(ratio, rel=0.005)
    found = [one["box"] for one in reply["objects"] if one["box_source"] == "BOX_SOURCE_FOUND"]
    check_boxes(page, reply, ".object", found)
    check_boxes(page, reply, ".part", [part["box"] for part in shown["parts"]])
    check_mask(page, reply, shown["mask"])


def check_box(page, server, path, box):
    """The page shows `box`, and the answer for it."""
    assert page.box() == box
    reply = ask(server, path, box=box_text(box))
    check_boxes(page, reply, "#box", [reply["objects"][0]["box"]])
    check_answer(page, reply)
