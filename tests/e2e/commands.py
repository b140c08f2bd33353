"""Runs the `symbio` command."""

import json
import subprocess

from tests.support.servers import BIN

# Enough for drawn creatures, and quick.
SMALL = (
    "crop.box_side_px=128",
    "crop.margin_px=24",
    "detector.latent_rounds=1",
    "detector.max_negative_photos=4",
    "finder.passes=2",
    "finder.trees=20",
    "encoder.sift.gaussians=16",
    "encoder.colour.gaussians=16",
    "encoder.vocabulary_samples=5000",
)


def symbio(*arguments, status=0):
    command = [BIN / "symbio", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stderr
    return result


def train_arguments(data, out, *flags):
    return ["train", data, "--out", out, *(f"--set={setting}" for setting in SMALL), *flags]


def train(data, out, *flags, status=0):
    return symbio(*train_arguments(data, out, *flags), status=status)


def evaluate(data, model, *flags):
    return json.loads(symbio("eval", data, "--model", model, "--json", *flags).stdout)


def draw_creatures(folder, *flags):
    sizes = flags or ("--species=2", "--train=32", "--test=20")
    subprocess.run([BIN / "symbio-creatures", folder, *sizes], check=True, capture_output=True)
    return folder


def box_flag(box):
    return "--box=" + ",".join(map(str, box))


def files_of(version):
    return {file.name: file.read_bytes() for file in version.iterdir()}
