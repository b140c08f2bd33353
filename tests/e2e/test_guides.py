"""The guides' commands run as they are written, on the default ports of a network of their own."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.servers import BIN, ROOT, cub_test_split

SERVE = """
symbio serve &
trap 'kill %1' EXIT
until curl --silent --fail --output /dev/null http://127.0.0.1:50080/v2/health/ready; do
  kill -0 %1
  sleep 0.2
done
"""


def first_block(page, language):
    return re.search(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S
    )[1]


@pytest.fixture
def bird(real_data):
    return cub_test_split(real_data / "birds14")[1]


@pytest.fixture
def run(bird, tmp_path):
    shutil.copy(bird[0], tmp_path / "bird.jpg")
    variables = {"PATH": f"{BIN}:{os.environ['PATH']}:/usr/sbin:/sbin", "SYMBIO_DRAIN_SECONDS": "0"}

    def run_script(script):
        alone = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child"]
        result = subprocess.run(
            [*alone, "bash", "-euo", "pipefail", "-c", "ip link set lo up\n" + script],
            cwd=tmp_path,
            env=variables,
            capture_output=True,
            text=True,
            check=False,
            timeout=300,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run_script


def test_the_backends_guide(run, bird):
    *answers, listed = map(json.loads, run(SERVE + first_block("http.md", "sh")).splitlines())
    predictions = [answer["objects"][0]["predictions"] for answer in answers]
    assert list(map(len, predictions)) == [5, 3, 5, 1]
    assert predictions[0][0]["label"] == bird[2]
    assert [model["name"] for model in listed["models"]] == ["birds-200"]


def test_the_kserve_example(run, bird, tmp_path):
    (tmp_path / "example.py").write_text(first_block("kserve.md", "python"))
    assert bird[2] in run(f"{SERVE}{sys.executable} example.py")


def test_the_operators_guide(run, bird):
    printed = run(first_block("operations.md", "sh"))
    assert bird[2] in printed
    assert 'symbio_calls_total{code="OK",method="Classify"} 1' in printed
