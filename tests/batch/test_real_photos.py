"""The shipped model on real photos: the commands of docs/batch.md, and a large scan."""

import os
import re
import shutil
import subprocess

import pytest
from PIL import Image

from tests.batch.runs import column, rows_of, scored
from tests.e2e.conftest import real_data  # noqa: F401
from tests.support import servers

BIRDS = servers.ROOT / "models/birds-200"


def blocks(language):
    guide = (servers.ROOT / "docs/batch.md").read_text()
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", guide, re.M | re.S))


def test_the_guide_runs(real_data, tmp_path):  # noqa: F811
    (tmp_path / "photos").mkdir()
    birds = servers.cub_test_split(real_data / "birds14")[::50]
    for number, (path, _, _) in enumerate(birds):
        shutil.copy(path, tmp_path / f"photos/{number:04}.jpg")
    (tmp_path / "survey.csv").write_text(blocks("csv"))
    env = os.environ | {"PATH": f"{servers.BIN}:{os.environ['PATH']}"}
    with servers.serve("--model", BIRDS) as server:
        script = blocks("sh").replace("127.0.0.1:50051", server.address)
        subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, check=True)

    rows = rows_of(tmp_path / "answers.csv")
    right = sum(row["label"] == bird[2] for row, bird in zip(rows, birds, strict=True))
    assert right >= len(birds) / 2
    assert column(rows_of(tmp_path / "survey.parquet"), "id") == ["17", "18", "19"]
    served = rows_of(tmp_path / "served.jsonl")
    assert column(served, "label") == column(rows, "label")
    parts = [row["input"] for file in tmp_path.glob("parts/*") for row in rows_of(file)]
    assert sorted(parts) == column(rows, "input")
    found = subprocess.run(
        ["python", "-c", blocks("python")], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert found.stdout.split()[0] == "0000.jpg"


def test_a_bird_found_in_a_shrunk_scan_has_its_place_in_the_original(real_data, tmp_path):  # noqa: F811
    photo = Image.open(servers.cub_test_split(real_data / "birds14")[350][0])
    scan = tmp_path / "scan.tif"
    photo.resize((4 * photo.width, 4 * photo.height)).save(scan)
    (whole,) = scored(scan, tmp_path / "whole.jsonl", BIRDS)
    with servers.serve("--model", BIRDS, "--max-request-megabytes=1") as server:
        (shrunk,) = scored(scan, tmp_path / "shrunk.jsonl", server)
    assert (shrunk["label"], shrunk["box_source"]) == (whole["label"], "BOX_SOURCE_FOUND")
    for side in ("x", "y", "width", "height"):
        assert shrunk[side] == pytest.approx(whole[side], abs=whole["image_width"] / 20)
