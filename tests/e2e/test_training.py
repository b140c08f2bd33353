"""train and eval, on drawn creatures."""

import json
import re
import shutil
import subprocess

import pytest
from PIL import Image

from tests.e2e.commands import evaluate, files_of, symbio, train, train_arguments
from tests.support.servers import BIN


def reused(result):
    return set(re.findall(r"Reusing the finished stage '(\w+)'", result.stderr))


@pytest.fixture
def data(creatures, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(creatures, tmp_path / "data")


def test_eval_reports_on_the_test_split(creatures, model):
    figures = evaluate(creatures, model)
    assert (figures["images"], figures["images_trained_on"]) == (20, 0)
    assert 0.85 <= figures["mean_accuracy"] <= 1
    assert 0.85 <= figures["mean_average_precision"] <= 1
    assert 0.75 <= figures["mask_iou"] <= 1


def test_a_version_is_never_overwritten(creatures, model, tmp_path):
    out = shutil.copytree(model, tmp_path / "m")
    assert "never changes" in train(creatures, out / "1", status=1).stderr
    assert "never changes" in train(creatures, out / "5", status=1).stderr
    assert train(creatures, out, "--seed=1").stdout == f"{out / '2'}\n"
    assert files_of(out / "1") == files_of(model / "1") != files_of(out / "2")
    assert sorted(entry.name for entry in out.iterdir()) == ["1", "2"]


def test_resumes_after_a_kill_and_ends_with_the_same_files(creatures, model, tmp_path):
    command = [BIN / "symbio", *train_arguments(creatures, tmp_path / "m", "--threads=1")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Fitting parts"))
        process.kill()
    assert "no model version" in symbio("inspect", tmp_path / "m", status=1).stderr
    assert "parts" in reused(train(creatures, tmp_path / "m"))
    assert files_of(tmp_path / "m" / "1") == files_of(model / "1")


def test_a_stage_is_reused_only_if_its_data_and_settings_are_the_same(data, tmp_path):
    def run(*flags):
        return reused(train(data, tmp_path / "m", "--cache", tmp_path / "cache", *flags))

    def replace(file, old, new):
        (data / file).write_text((data / file).read_text().replace(old, new, 1))

    encoded = {"parts", "fits", "finder", "found", "vocabularies"}
    assert run() == set()
    assert run() == encoded | {"classifier"}
    assert run("--set=classifier.costs=3") == encoded | {"signatures"}
    assert run("--set=classifier.mirror=false") == encoded
    assert run("--set=encoder.sift.step_px=5") == encoded - {"vocabularies"}
    assert run("--set=detector.alpha=2") == {"parts"}
    assert run("--set=detector.parts=2") == {"masks", "roots"}
    assert run("--negatives", data / "segmentations") == {"masks"}
    for stored in (tmp_path / "cache").glob("vocabularies-*"):
        stored.write_bytes(stored.read_bytes()[:-8])
    assert "vocabularies" not in run()
    replace("image_class_labels.txt", "1 1\n", "1 2\n")
    assert run() == encoded | {"signatures"}
    height = int((data / "bounding_boxes.txt").read_text().split()[4])
    replace("bounding_boxes.txt", f" {height}\n2 ", f" {height - 10}\n2 ")
    assert run() == set()
    first = data / "images" / "species-001" / "000001.jpg"
    Image.open(first).save(first, quality=50)
    assert run() == set()


def test_names_each_unreadable_photo_and_goes_on(data, tmp_path):
    photos = sorted((data / "images" / "species-001").iterdir())
    photos[0].unlink()
    photos[1].write_text("junk")
    photos[2].write_bytes(photos[2].read_bytes()[:3000])
    photos[-1].write_bytes(b"")
    log = train(data, tmp_path / "m").stderr
    assert [log.count(photo.name) for photo in photos[:4]] == [1, 1, 1, 0]
    assert "Trained on 29 objects" in log
    (data / "classes.txt").write_text((data / "classes.txt").read_text().upper())
    boxes = (data / "bounding_boxes.txt").read_text().splitlines(keepends=True)
    (data / "bounding_boxes.txt").write_text("".join(boxes[:-1]))
    figures = evaluate(data, tmp_path / "m")
    assert (figures["images"], figures["images_skipped"]) == (18, 2)


def test_data_without_a_split_gets_one_and_eval_owns_up(data, model, tmp_path):
    (data / "train_test_split.txt").unlink()
    assert "Trained on 42 objects" in train(data, tmp_path / "m").stderr
    figures = evaluate(data, tmp_path / "m")
    assert (figures["images"], figures["images_trained_on"]) == (10, 0)

    result = symbio("eval", data, "--model", model, "--json")
    assert json.loads(result.stdout)["images_trained_on"] == 32
    assert "trained on 32 of these 52 photos" in result.stderr


def test_tight_crops_need_no_negatives_of_their_own(data, tmp_path):
    names = dict(line.split() for line in (data / "images.txt").read_text().splitlines())
    rows = []
    for line in (data / "bounding_boxes.txt").read_text().splitlines():
        key, x, y, width, height = map(int, line.split())
        path = data / "images" / names[str(key)]
        Image.open(path).crop((x, y, x + width, y + height)).save(path, quality=95)
        rows.append(f"{key} 0 0 {width} {height}\n")
    (data / "bounding_boxes.txt").write_text("".join(rows))
    shutil.rmtree(data / "segmentations")
    train(data, tmp_path / "m")
    assert evaluate(data, tmp_path / "m")["mean_accuracy"] >= 0.85


def test_several_components_and_one_photo_a_class(data, tmp_path):
    (data / "train_test_split.txt").write_text("1 1\n2 1\n3 0\n4 0\n")
    (data / "images.txt").write_text("".join((data / "images.txt").open().readlines()[:4]))
    train(data, tmp_path / "m", "--set=detector.components=3")
    assert evaluate(data, tmp_path / "m")["images"] == 2


def test_one_class_is_refused(data, tmp_path):
    (data / "classes.txt").write_text("1 same\n2 Same\n")
    assert "at least two classes" in train(data, tmp_path / "m", status=1).stderr
    assert not (tmp_path / "m").exists()
