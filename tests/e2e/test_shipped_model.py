"""The model of 200 birds, which serves when no other is named. It trained on no test photo."""

import json
import subprocess

import pytest
from PIL import Image

from tests.e2e.commands import evaluate, symbio
from tests.support import servers
from tests.support.servers import ROOT

MODEL = ROOT / "models/birds-200"


@pytest.fixture(scope="module")
def birds(real_data):
    return servers.cub_test_split(real_data / "birds14")


def test_it_is_small_and_has_a_card():
    assert sum(file.stat().st_size for file in MODEL.glob("1/*")) <= 25_000_000
    assert "non-commercial" in (MODEL / "README.md").read_text()


def test_it_names_birds_without_boxes_and_rejects_other_things(real_data, tmp_path):
    voc = real_data / "voc-mini"
    for name in (voc / "ImageSets/Main/test.txt").read_text().split():
        if "<name>bird</name>" not in (voc / f"Annotations/{name}.xml").read_text():
            (tmp_path / f"{name}.jpg").symlink_to(voc / f"JPEGImages/{name}.jpg")
    figures = evaluate(real_data / "birds14", MODEL, "--no-boxes", "--unknown", tmp_path)
    assert figures["images_trained_on"] == 0
    assert figures["mean_accuracy"] >= 0.58
    assert figures["right_answers_kept"] >= 0.85
    assert figures["strangers_unknown"] >= 0.88


def test_two_birds_in_a_photo_get_an_entry_each(birds, tmp_path):
    for i, (left, right) in enumerate(zip(birds[:200:10], birds[::-10], strict=False)):
        both = Image.new("RGB", (1000, 400))
        for x, (path, _, _) in ((0, left), (500, right)):
            both.paste(Image.open(path).resize((500, 400)), (x, 0))
        both.save(tmp_path / f"{i}.png")
    sides = []
    for line in symbio("classify", *tmp_path.iterdir(), "--json").stdout.splitlines():
        objects = json.loads(line)["objects"]
        scores = [one["detection_score"] for one in objects]
        assert scores == sorted(scores, reverse=True)
        sides.append(sorted(one["box"]["x"] + one["box"]["width"] / 2 > 500 for one in objects))
    assert sides.count([False, True]) >= len(sides) / 2


def test_a_blank_photo_is_unknown(tmp_path):
    for colour in ("black", "brown", "gray", "green", "red", "skyblue", "white", "yellow"):
        Image.new("RGB", (400, 300), colour).save(tmp_path / f"{colour}.png")
    for box in ([], ["--box=50,50,200,150"]):
        lines = symbio("classify", *tmp_path.iterdir(), "--json", *box).stdout.splitlines()
        assert [json.loads(line)["objects"][0]["unknown"] for line in lines] == [True] * 8


def test_serve_and_the_demo_use_it(birds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = birds[-1][0]
    expected = symbio("classify", path).stdout
    with servers.serve() as server:
        assert server.stub.Classify(servers.request(path)).model == "birds-200"
    demo = [ROOT / "tools/demo/run", "out", path]
    assert expected in subprocess.run(demo, capture_output=True, text=True, check=True).stdout
    assert len(list((tmp_path / "out/pictures").iterdir())) == 1
