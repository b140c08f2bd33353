"""classify, inspect, the exit statuses, and models that must be refused."""

import hashlib
import json
import shutil

import pytest
from PIL import Image

from tests.e2e.commands import box_flag, symbio
from tests.support.servers import BIN, Server

FILES = ["manifest.json", "detector.pb", "segmenter.pb", "encoder.pb", "classifier.pb", "split.pb"]


def test_classify_goes_on_after_a_bad_image(model, photo, tmp_path):
    path, box, label = photo
    (tmp_path / "junk.jpg").write_text("junk")
    images = [path, tmp_path / "junk.jpg", tmp_path / "absent.jpg", path]
    result = symbio("classify", *images, "--model", model, box_flag(box), "--json", status=1)
    first, second = map(json.loads, result.stdout.splitlines())
    assert first == second
    assert first["model_version"] == 1
    assert first["objects"][0]["predictions"][0]["label"] == label
    for words in ("junk.jpg: the image cannot be decoded", "absent.jpg", "2 of 4 images"):
        assert words in result.stderr


def test_pictures_replace_neither_each_other_nor_the_photos(model, photo, tmp_path):
    images = [tmp_path / name for name in ("a.png", "a.jpg", "a.symbio.png")]
    for image in images:
        Image.open(photo[0]).save(image)
    before = [image.read_bytes() for image in images]
    symbio("classify", *images, "--model", model, box_flag(photo[1]), "--draw", tmp_path)
    assert [image.read_bytes() for image in images] == before
    pictures = set(tmp_path.iterdir()) - set(images)
    assert [Image.open(picture).size for picture in pictures] == [(400, 320)] * 3


def test_inspect_describes_and_draws(model, tmp_path):
    text = symbio("inspect", model, "--draw", tmp_path / "new").stdout
    for words in ("creatures, version 1", "crop.box_side_px=128", "species-002"):
        assert words in text
    for kind in ("filters", "saliency"):
        darkest, brightest = Image.open(tmp_path / "new" / f"component-0-{kind}.png").getextrema()[
            2
        ]
        assert darkest < 60 < 200 < brightest


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "subcommand"),
        (["train", "data"], "--out"),
        (["train", "data", "--out=m", "--set=detector.parts=0"], "must be in [1, 16]"),
        (["train", "data", "--out=m", "--profile=best"], "--profile"),
        (["classify", "a.jpg", "--part=0,5,5"], "--part needs one box"),
        (["train", "data", "--out=m", "--set=fit.method=best"], "symbiotic, independent, box"),
        (["classify", "a.jpg", "--model=m", "--box=1,2,3"], "four numbers"),
        (["serve", "--listen=nowhere"], "HOST:PORT"),
    ],
)
def test_wrong_usage_exits_with_2(arguments, words):
    assert words in symbio(*arguments, status=2).stderr


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("harm", ["missing", "cut", "flipped"])
def test_a_damaged_model_is_refused_by_file_name(model, photo, tmp_path, file, harm):
    victim = shutil.copytree(model, tmp_path / "m") / "1" / file
    data = bytearray(victim.read_bytes())
    data[len(data) // 2] ^= 1
    victim.unlink()
    if harm != "missing":
        victim.write_bytes(data[: len(data) // 2] if harm == "cut" else data)
    assert str(victim) in symbio("classify", photo[0], "--model", tmp_path / "m", status=1).stderr
    assert (
        str(victim)
        in symbio("serve", "--model", tmp_path / "m", "--listen=127.0.0.1:0", status=1).stderr
    )
    if (program := BIN / f"symbio-{victim.stem}").exists():
        with Server(
            [program, "--models", tmp_path, "--listen=127.0.0.1:0", "--admin=127.0.0.1:0"]
        ) as worker:
            status, cause = worker.admin("/readyz")
            assert status == 503
            assert str(victim) in cause


def test_a_link_to_a_version_answers_as_that_version(model, tmp_path):
    (tmp_path / "latest").symlink_to(model / "1")
    assert "creatures, version 1" in symbio("inspect", tmp_path / "latest").stdout


def test_a_newer_format_is_refused_as_such(model, tmp_path):
    version = shutil.copytree(model / "1", tmp_path / "1")
    manifest = json.loads((version / "manifest.json").read_text())
    text = json.dumps(manifest | {"format_version": 999, "labels": {"of": "another shape"}})
    (version / "manifest.json").write_text(text)
    (version / "manifest.sha256").write_text(hashlib.sha256(text.encode()).hexdigest())
    assert "manifest.json: the model has format 999" in symbio("inspect", version, status=1).stderr
