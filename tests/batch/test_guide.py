"""The commands of docs/batch.md, as they are written, with the shipped model."""

import os
import re
import shutil
import subprocess

from tests.batch.runs import column, rows_of
from tests.e2e.conftest import real_data  # noqa: F401
from tests.support import servers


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
    with servers.serve("--model", servers.ROOT / "models/birds-200") as server:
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
