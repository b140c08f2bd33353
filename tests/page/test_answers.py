"""What the page shows for a photo, against the API's own numbers."""

import base64
import itertools
import random

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps
from selenium.webdriver import Keys

from tests.page.browser import PHONE, ask
from tests.page.checks import check_answer
from tests.support.servers import ROOT


def lit(page):
    return page.run("return [...document.querySelectorAll('.lit')].map((n) => n.dataset.region)")


def centre(page, reply, box):
    return page.point(reply, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def check_picture(page, expected):
    for layer in ("#show-mask", "#show-parts"):
        page.find(layer).click()
    seen, wanted = (
        np.array(one.resize((24, 24)), int) for one in (page.screenshot("#picture"), expected)
    )
    assert np.abs(seen - wanted).mean() < 4


def test_a_chosen_photo_is_answered_and_announced(page, server, bird):
    assert not page.shows("#chooser")
    page.choose(bird)
    check_answer(page, ask(server, bird))
    name = bird.parent.name.split(".")[1].replace("_", " ")
    assert page.text("#verdict") == name
    assert name in page.text("[role=status]")
    assert page.text("#file-name") == bird.name


def test_of_several_dropped_photos_the_first_is_answered(page, server, birds):
    page.drop(*birds)
    check_answer(page, ask(server, birds[0]))
    assert "first of 2" in page.text("#caption")
    assert not page.shows("#drop-target")


def test_a_pasted_photo_is_answered(page, server, two_birds):
    page.devtools(
        "Browser.grantPermissions",
        {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]},
    )
    page.find("h1").click()
    page.run(
        """const png = new Blob([Uint8Array.fromBase64(arguments[0])], { type: "image/png" });
           await navigator.clipboard.write([new ClipboardItem({ "image/png": png })]);""",
        base64.b64encode(two_birds.read_bytes()).decode(),
    )
    page.press(Keys.CONTROL, "v")
    page.until("!workspace.hidden")
    page.settle()
    check_answer(page, ask(server, two_birds))


@pytest.mark.parametrize(
    ("suffix", "orientation", "scale"),
    [("jpg", 6, 5), ("jpg", 3, 1), ("jpg", 7, 1), ("webp", 8, 1), ("png", 2, 1), ("tif", 6, 1)],
)
def test_overlays_lie_on_the_upright_photo(
    page, server, bird, tmp_path, suffix, orientation, scale
):
    upright = ImageOps.scale(Image.open(bird), scale)
    turn = Image.Transpose
    stored = {2: turn.FLIP_LEFT_RIGHT, 3: turn.ROTATE_180, 6: turn.ROTATE_90}
    stored |= {7: turn.TRANSVERSE, 8: turn.ROTATE_270}
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"turned.{suffix}"
    upright.transpose(stored[orientation]).save(path, exif=exif)
    page.choose(path)
    reply = ask(server, path)
    assert (reply["image_width"], reply["image_height"]) == upright.size
    check_answer(page, reply)
    check_picture(page, upright)


def test_a_heic_photo_is_shown(page, server):
    path = ROOT / "tests/deploy/gradient.heic"
    page.choose(path)
    assert page.shows("#picture")
    check_answer(page, ask(server, path))


def test_an_outline_holds_exactly_the_cells_of_any_mask(page):
    dice = random.Random(0)
    masks, expected = [], []
    for _ in range(300):
        width, height, share = dice.randint(1, 9), dice.randint(1, 9), dice.random()
        cells = [dice.random() < share for _ in range(width * height)]
        runs = [0] * cells[0] + [len(list(run)) for _, run in itertools.groupby(cells)]
        masks.append({"width": width, "height": height, "runs": runs})
        expected.append(cells)
    script = """
      const { outline } = await import("./mask.js");
      const canvas = new OffscreenCanvas(1, 1).getContext("2d");
      return arguments[0].map((mask) => {
        const [path, { width, height }] = [new Path2D(outline(mask)), mask];
        return Array.from({ length: width * height }, (_, i) =>
          canvas.isPointInPath(path, (i % width) + 0.5, Math.floor(i / width) + 0.5, "evenodd"));
      });"""
    assert page.run(script, masks) == expected


def test_each_of_several_objects_can_be_chosen(page, server, two_birds):
    page.choose(two_birds)
    reply = ask(server, two_birds)
    assert len(page.texts("#objects label")) == len(reply["objects"]) == 2
    check_answer(page, reply, 0)
    other = centre(page, reply, reply["objects"][1]["box"])
    page.drag(other, other)
    check_answer(page, reply, 1)
    assert "Object 2 of 2" in page.text("[role=status]")
    page.find("#objects :checked").send_keys(Keys.LEFT)
    check_answer(page, reply, 0)


def test_bars_and_regions_light_each_other(page, server, bird):
    page.choose(bird)
    reply = ask(server, bird)
    (shown,) = reply["objects"]
    top = shown["parts"][-1]
    page.mouse("Hovered", centre(page, reply, top["box"]))
    assert lit(page) == [top["name"]] * 2
    page.mouse("Hovered", {"x": 1, "y": 1})
    assert lit(page) == []
    page.run("document.querySelector('#regions button').focus()")
    for contribution in shown["contributions"]:
        assert lit(page) == [contribution["region"]] * 2
        page.press(Keys.TAB)

    page.find("#show-parts").click()
    page.find("#show-mask").click()
    assert not page.shows(".part, .mask")
    page.find("#regions li:last-child button").click()
    page.find("h1").click()
    assert lit(page) == [top["name"]] * 2
    assert len(page.texts(".part, .mask")) == 1


def test_no_object_and_an_unknown_one_are_said_so(page, server, real_data, tmp_path):
    path = tmp_path / "sky.png"
    Image.new("RGB", (400, 300), "skyblue").save(path)
    page.choose(path)
    check_answer(page, ask(server, path))
    assert page.text("#verdict") == "No object found"

    path = real_data / "voc-mini/JPEGImages/000063.jpg"  # A dog.
    page.choose(path)
    page.find("#toggle-box").click()
    page.settle()
    reply = ask(server, path, box="125,94,250,188")
    assert reply["objects"][0]["unknown"]
    check_answer(page, reply)
    assert page.text("#verdict") == "Unknown"
    assert "Do not rely" in page.text("[role=status]")


def test_it_fits_a_phone(tab, server, two_birds, tmp_path):
    path = tmp_path / ("long" * 50 + ".png")
    path.write_bytes(two_birds.read_bytes())
    tab.open(server.http, PHONE, "dark")
    tab.choose(path)
    check_answer(tab, ask(server, path))
    tab.find("#toggle-box").click()
    tab.settle()
    assert tab.run("return document.documentElement.scrollWidth") == PHONE["width"]
    assert min(rect["height"] for rect in tab.rects("button") if rect["height"]) >= 44
