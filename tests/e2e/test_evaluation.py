"""eval's options and its report, and symbio-tables, on drawn creatures."""

import base64
import io
import json
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from PIL import Image

from tests.e2e.commands import SMALL, box_flag, draw_creatures, evaluate, symbio, train
from tests.support.servers import BIN, cub_test_split

HOSTILE = "<script>alert(1)</script><img src=x onerror='a'>&amp;."


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(file.read_text())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.elements if tag == name]


def figures_of(data, model, *flags):
    return json.loads(symbio("eval", data, "--model", model, "--json", *flags).stdout)


def tables(data, work, *flags, status=0):
    settings = (f"--set={setting}" for setting in (*SMALL, "encoder.colour.gaussians=0"))
    quick = ("--set=segmenter.coarsening=4", "--set=encoder.lab.words=32")
    command = [BIN / "symbio-tables", data, "--work", work, *settings, *quick, *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stderr
    return result


def rows_under(heading, markdown):
    section = markdown.split(heading)[1].split("\n#")[0]
    return [line[2:-2].split(" | ") for line in section.splitlines() if line.startswith("|")][2:]


@pytest.fixture
def data(creatures, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(creatures, tmp_path / "data")


def test_calibration_error_is_that_of_the_answers_of_classify(creatures, model):
    gaps = [0.0] * 15
    photos = cub_test_split(creatures)
    for path, box, label in photos:
        answer = json.loads(
            symbio("classify", path, "--model", model, box_flag(box), "--json").stdout
        )
        best = answer["objects"][0]["predictions"][0]
        gaps[min(14, int(15 * best["probability"]))] += best["probability"] - (
            best["label"] == label
        )
    figures = evaluate(creatures, model)
    expected = sum(map(abs, gaps)) / len(photos)
    assert figures["expected_calibration_error"] == pytest.approx(expected, abs=1e-5)
    assert not {"objects_found", "unknown_auroc", "strangers_unknown"} & set(figures)


def test_jitter_is_the_same_at_any_thread_count(creatures, model):
    jittered = figures_of(creatures, model, "--jitter=0.15", "--threads=1")
    assert jittered == figures_of(creatures, model, "--jitter=0.15", "--threads=3")
    assert jittered["mask_iou"] < evaluate(creatures, model)["mask_iou"]
    for flags in (["--jitter=0.5"], ["--jitter=nan"], ["--jitter=0.1", "--no-boxes"]):
        assert "--jitter" in symbio("eval", creatures, "--model", model, *flags, status=2).stderr


def test_without_boxes_the_true_ones_only_judge(data, model):
    before = figures_of(data, model, "--no-boxes")
    keys = [line.split()[0] for line in (data / "images.txt").read_text().splitlines()]
    (data / "bounding_boxes.txt").write_text("".join(f"{key} 0 0 9 9\n" for key in keys))
    assert figures_of(data, model, "--no-boxes") == before | {"objects_found": 0}


def test_the_model_finds_the_creatures(creatures, model):
    assert figures_of(creatures, model, "--no-boxes")["objects_found"] >= 0.8


def test_strangers_are_counted_but_not_scored(data, model, tmp_path):
    (data / "classes.txt").write_text("1 species-001\n2 other\n")
    unknown = tmp_path / "unknown"
    (unknown / "deep").mkdir(parents=True)
    assert (
        "no photo" in symbio("eval", data, "--model", model, "--unknown", unknown, status=1).stderr
    )
    Image.new("RGB", (200, 150), "grey").save(unknown / "deep" / "wall.png")
    (unknown / "notes.txt").write_text("junk")
    figures = figures_of(data, model, "--unknown", unknown)
    counts = ("images", "objects", "objects_skipped", "images_skipped", "strangers")
    assert [figures[key] for key in counts] == [10, 10, 10, 1, 11]
    assert 0 <= figures["unknown_auroc"] <= 1
    assert 0 <= figures["strangers_unknown"] <= 1


def test_the_report_stands_alone_and_keeps_names_as_text(creatures, tmp_path):
    data = shutil.copytree(creatures, tmp_path / "<i>data")
    (data / "classes.txt").write_text(f"1 {HOSTILE}\n2 plain\n")
    train(data, tmp_path / "<u>m")
    (data / "classes.txt").write_text(f"1 plain\n2 {HOSTILE}\n")
    figures = figures_of(data, tmp_path / "<u>m", "--report", tmp_path / "report.html")

    page = Page(tmp_path / "report.html")
    assert HOSTILE in page.text
    assert str(data / "images") in page.text
    assert not {"script", "i", "u", "link", "a"} & {tag for tag, _ in page.elements}
    assert len(page.all("svg")) == 1
    assert len(page.all("img")) == round(20 * (1 - figures["mean_accuracy"])) > 0
    for image in page.all("img"):
        assert set(image) == {"alt", "src"}
        jpeg = base64.b64decode(image["src"].removeprefix("data:image/jpeg;base64,"), validate=True)
        assert 50 < max(Image.open(io.BytesIO(jpeg)).size) <= 361


def test_a_report_that_cannot_be_written_fails_first(creatures, model, tmp_path):
    for report in (tmp_path / "absent" / "report.html", tmp_path):
        log = symbio("eval", creatures, "--model", model, "--report", report, status=1).stderr
        assert log.startswith(f"symbio: cannot write {report}")


def test_tables_agree_with_eval_and_resume(tmp_path):
    data = draw_creatures(tmp_path / "data", "--species=6", "--train=24", "--test=18")
    work = tmp_path / "work"
    first = tables(data, work, "--tables=1,2,4", "--published=dogs")
    assert first.stderr.count("Classifying") == 3  # One for each family.
    assert not list((work / "cache").glob("signatures-*"))
    rows = rows_under("Table 2", first.stdout)
    assert [row[5] for row in rows] == ["39.7", "42.2", "47.3", "22.2", "34.8", "41.3", "45.6"]
    assert rows_under("Table 1", first.stdout)[1][2:] == rows[6][3:]
    for row, name in ((0, "box-1x4-foreground"), (3, "independent-1x4-parts")):
        figures = evaluate(data, next((work / "models").glob(f"{name}-*")))
        expected = [100 * figures["mean_accuracy"], 100 * figures["mean_average_precision"]]
        assert list(map(float, rows[row][3:5])) == pytest.approx(expected, abs=0.051)
    assert [row[0] for row in rows_under("Gains", first.stdout)] == ["3 - 2", "5 - 4", "7 - 6"]
    assert first.stdout.count("Skipped") == 2

    again = tables(data, work, "--tables=2", "--published=dogs")
    assert again.stdout in first.stdout
    assert "Training" not in again.stderr
    assert "Classifying" not in again.stderr


def test_tables_with_annotated_points(data, tmp_path):
    (data / "parts").mkdir()
    (data / "parts" / "parts.txt").write_text("1 crown\n")
    with (data / "parts" / "part_locs.txt").open("w") as points:
        for line in (data / "bounding_boxes.txt").read_text().splitlines():
            key, x, y, width, height = map(int, line.split())
            print(key, 1, x + width / 2, y + height / 4, 1, file=points)
    output = tables(data, tmp_path / "w", "--tables=2,4", "--sweep-set=fit.max_rounds=2").stdout
    steady = ["0.0"] * 3
    assert rows_under("Steadiness", output) == [["Independent", *steady], ["Symbiotic", *steady]]
    assert len(rows_under("Table 4", output)) == 4
    assert ["max_rounds=2" in part for part in output.split("Table 4")] == [False, True]


def test_tables_check_their_settings_before_any_work(creatures, tmp_path):
    assert "no setting" in tables(creatures, tmp_path / "w", "--sweep-set=a=1", status=2).stderr
    tables(creatures, tmp_path / "w", "--tables=5", status=2)
    assert not (tmp_path / "w").exists()
