"""Runs the manual's examples, in order, as one program."""

import re
import shutil

from tests.support.servers import ROOT


def test_the_examples_run(server, spark, photo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    for name in ("bird.jpg", "photos/one.jpg", "photos/two.jpg"):
        shutil.copy(photo, name)
    (tmp_path / "photos" / "bad.jpg").write_text("not a photo")
    manual = (ROOT / "docs" / "python.md").read_text()
    program = "".join(re.findall(r"^```python\n(.*?)^```", manual, re.M | re.S))
    # The JVM has a working folder of its own.
    program = re.sub(r'(load|parquet)\("', rf'\1("{tmp_path}/', program)
    exec(program.replace("127.0.0.1:50051", server.address), {"spark": spark})
    printed = capsys.readouterr().out
    assert "bad.jpg failed: the image cannot be decoded" in printed
    assert "(160, 240)" in printed
    answers = spark.read.parquet(str(tmp_path / "answers")).collect()
    assert sorted(row.error is None for row in answers) == [False, True, True]
