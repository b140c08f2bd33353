"""Tiny pictures, and a model that scores one in about a millisecond."""

import io

import pytest
from PIL import Image

from tests.e2e.commands import draw_creatures, train
from tests.support import servers

TINY = (
    "crop.box_side_px=64",
    "crop.margin_px=8",
    "detector.parts=2",
    "detector.root_cells=25",
    "detector.part_side_cells=3",
    "detector.cell_size_px=8",
    "detector.levels_per_octave=2",
    "segmenter.gaussians=2",
    "segmenter.colour_bits=3",
    "fit.max_rounds=1",
    "finder.passes=0",
    "encoder.sift.gaussians=0",
    "encoder.colour.gaussians=0",
    "encoder.lab.words=32",
    "encoder.lab.colour_bits=3",
)


@pytest.fixture(scope="session")
def creatures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "creatures"
    return draw_creatures(folder, "--species=2", "--train=16", "--test=20")


@pytest.fixture(scope="session")
def model(creatures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "tiny"
    train(creatures, folder, *(f"--set={setting}" for setting in TINY))
    return folder


@pytest.fixture(scope="session")
def other_model(creatures, tmp_path_factory):
    """Of the same name and version."""
    folder = tmp_path_factory.mktemp("models") / "tiny"
    train(creatures, folder, *(f"--set={setting}" for setting in TINY), "--seed=1")
    return folder


@pytest.fixture(scope="session")
def jpegs(creatures):
    """Twenty different creatures, 64 by 48 pixels each."""
    files = []
    for path, (x, y, width, height), _ in servers.cub_test_split(creatures):
        files.append(io.BytesIO())
        Image.open(path).crop((x, y, x + width, y + height)).resize((64, 48)).save(
            files[-1], "JPEG"
        )
    return [file.getvalue() for file in files]


@pytest.fixture
def photos(jpegs, tmp_path):
    """A folder of 00.jpg to 19.jpg."""
    folder = tmp_path / "photos"
    folder.mkdir()
    for number, data in enumerate(jpegs):
        (folder / f"{number:02}.jpg").write_bytes(data)
    return folder


@pytest.fixture(params=["csv", "jsonl", "parquet"])
def out(request, tmp_path):
    return tmp_path / "out" / f"answers.{request.param}"


@pytest.fixture
def jsonl(tmp_path):
    return tmp_path / "answers.jsonl"
