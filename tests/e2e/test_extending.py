"""train --from, the search for N and M, and models of an earlier format."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.e2e.commands import box_flag, draw_creatures, evaluate, files_of, symbio, train

FORMAT_1 = Path(__file__).with_name("format-1")


def extend(data, model, out, *flags, status=0):
    return symbio("train", data, "--from", model, "--out", out, *flags, status=status)


def test_a_new_class_keeps_the_signatures_and_its_victim_is_named(creatures, model, tmp_path):
    """Half of the second species' photos are given a new label, which only chance can tell."""
    data = shutil.copytree(creatures, tmp_path / "data")
    (data / "classes.txt").write_text((data / "classes.txt").read_text() + "3 twin\n")
    labels = (data / "image_class_labels.txt").read_text().splitlines()
    labels[3::4] = [f"{line.split()[0]} 3" for line in labels[3::4]]
    (data / "image_class_labels.txt").write_text("\n".join(labels))
    log = extend(data, model, tmp_path / "m").stderr
    assert re.search(r"got worse.*\n.*% of 16, now .* of 8  species-002\n", log)
    before, after = files_of(model / "1"), files_of(tmp_path / "m" / "1")
    for name in ("detector.pb", "segmenter.pb", "encoder.pb"):
        assert before[name] == after[name]
    assert json.loads(after["manifest.json"])["labels"] == ["species-001", "species-002", "twin"]


def test_held_out_photos_stay_held_out(tmp_path):
    data = draw_creatures(tmp_path / "all", "--species=3", "--train=45", "--test=0") / "images"
    shutil.copytree(data, tmp_path / "some", ignore=shutil.ignore_patterns("*003", "*1.jpg"))
    train(tmp_path / "some", tmp_path / "m")
    held_out = evaluate(tmp_path / "some", tmp_path / "m")["images"]
    extend(data, tmp_path / "m", tmp_path / "m", "--seed=5")
    figures = evaluate(tmp_path / "some", tmp_path / "m")
    assert (figures["images"], figures["images_trained_on"]) == (held_out, 0)
    assert "lacks 1 of the model's labels, such as 'species-003'" in (
        extend(tmp_path / "some", tmp_path / "m", tmp_path / "m", status=1).stderr
    )


def test_what_signatures_depend_on_cannot_change(creatures, model, tmp_path):
    result = extend(creatures, model, tmp_path / "m", "--set=detector.parts=2", status=2)
    assert "keeps detector.parts=4" in result.stderr


def test_the_search_keeps_the_best_number_of_parts(creatures, tmp_path):
    train(creatures, tmp_path / "m", "--set=search.components=1,2", "--set=search.parts=1,3")
    manifest = json.loads((tmp_path / "m/1/manifest.json").read_text())
    tried = manifest["validation"]["candidates"]
    assert [(one["components"], one["parts"]) for one in tried] == [(1, 1), (1, 3), (2, 1), (2, 3)]
    best = max(tried, key=lambda one: one["mean_accuracy"])
    detector = manifest["settings"]["detector"]
    assert (detector["components"], detector["parts"]) == (best["components"], best["parts"])
    assert evaluate(creatures, tmp_path / "m")["mean_accuracy"] >= 0.85


def test_a_model_of_format_1_gives_its_answers_and_can_be_extended(creatures, photo, tmp_path):
    result = symbio("classify", photo[0], box_flag(photo[1]), "--model", FORMAT_1, "--json")
    (found,) = json.loads(result.stdout)["objects"]
    stored = json.loads((FORMAT_1 / "predictions.json").read_text())
    assert found["predictions"] == [pytest.approx(one, abs=0.01) for one in stored]
    assert not found["unknown"]
    assert "no object found" in symbio("classify", photo[0], "--model", FORMAT_1).stdout
    finder = [f"--set=finder.{one}" for one in ("passes=2", "trees=20", "max_photos=99")]
    extend(creatures, FORMAT_1, tmp_path / "m", *finder)
    assert evaluate(creatures, tmp_path / "m", "--no-boxes")["objects_found"] >= 0.7
