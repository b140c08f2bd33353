"""Running again: after a cut, a full disk or new photos, and on files that must be left alone."""

import random
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest

from tests.batch.runs import batch, column, errors_of, repeated, rows_of, rows_saved, scored, start
from tests.fleet.cluster import eventually


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_file_cut_anywhere_ends_as_an_unbroken_one(suffix, photos, model, tmp_path):
    rows = ['"two\nlines",00.jpg', "a,01.jpg", "a,01.jpg", "b,01.jpg", "c,none.jpg", "a,01.jpg"]
    manifest, out = photos / "list.csv", tmp_path / f"out.{suffix}"
    manifest.write_text("\n".join(["id,path", *rows]))
    assert column(scored(manifest, out, model, status=1), "id") == ["two\nlines", *"aabca"]
    whole = out.read_bytes()
    ends = [at + 1 for at, byte in enumerate(whole) if byte == ord("\n")]
    for cut in [0, 3, *ends[:3], len(whole) - 1, *random.Random(0).sample(range(len(whole)), 4)]:
        out.write_bytes(whole[:cut])
        batch(manifest, out, model, status=1)
        assert out.read_bytes() == whole, cut


def test_only_what_is_new_or_has_changed_is_scored(photos, jpegs, model, out):
    (photos / "05.jpg").write_bytes(jpegs[5][:500])
    (photos / "bad.jpg").write_bytes(b"no photo")
    first = scored(photos, out, model, status=1)
    assert set(errors_of(first)) == {"05.jpg", "bad.jpg"}

    # The file alone is the record, wherever it and the photos are.
    out = out.rename(out.with_stem("moved"))
    out.chmod(0o600)
    photos = photos.rename(photos.with_name("moved"))
    (photos / "00.jpg").unlink()
    for name, data in {"05.jpg": jpegs[5], "06.jpg": jpegs[7] + b"\0", "0.jpg": jpegs[8]}.items():
        (photos / name).write_bytes(data)
    result = batch(photos, out, model, status=1)
    assert "21 inputs, 20 answered, 1 failed; 3 scored" in result.stdout
    assert "no longer in the input: 1" in result.stderr
    *kept, new, mended, changed = rows_of(out)
    assert kept == first[:5] + first[7:]
    assert (new["input"], new["objects"]) == ("0.jpg", first[8]["objects"])
    assert (mended["input"], mended["error"]) == ("05.jpg", None)
    assert (changed["input"], changed["objects"]) == ("06.jpg", first[7]["objects"])
    assert out.stat().st_mode & 0o777 == 0o600


def test_answers_outlast_their_disk(photos, model, tmp_path):
    listed, out = repeated(photos, 1), tmp_path / "out.csv"
    before = scored(listed, out, model)
    for photo in photos.glob("*.jpg"):
        photo.unlink()
    assert "files that are missing: 20" in batch(listed, out, model).stderr
    assert rows_of(out) == before

    # Missing files do not vouch for other photos of the same names.
    (photos / "00.jpg").write_bytes(b"another photo")
    assert "other photos" in batch(listed, out, model, status=1).stderr
    assert rows_of(out) == before


@pytest.mark.parametrize("flags", [[], ["--signatures"]])
def test_a_stray_quote_costs_no_rows(flags, photos, model, tmp_path):
    out = tmp_path / "out.csv"
    batch(photos, out, model, *flags)
    whole = out.read_bytes()
    for name, typed, line in [(b"03.jpg", b'"03.jpg', 5), (b"19.jpg", b'19".jpg', 21)]:
        out.write_bytes(whole.replace(name, typed))
        assert f"end of line {line}" in batch(photos, out, model, *flags, status=1).stderr
        assert out.read_bytes() == whole.replace(name, typed)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_row_deleted_in_an_editor_is_scored_again(suffix, photos, jpegs, model, tmp_path):
    out = tmp_path / f"out.{suffix}"
    before = scored(photos, out, model)
    lines = ["" if "03.jpg" in line else line for line in out.read_text().splitlines()]
    out.write_text("\r".join([*lines, ""]))
    assert "LF or CRLF" in batch(photos, out, model, status=1).stderr
    out.write_text("\ufeff" + "\r\n".join([*lines, ""]))
    assert "; 1 scored" in batch(photos, out, model).stdout
    (photos / "19.jpg").write_bytes(jpegs[19] + b"\0")
    for added in (1, 0):
        assert f"; {added} scored" in batch(photos, out, model).stdout
    out.write_text(out.read_text(encoding="utf-8-sig"))
    assert rows_of(out)[:-1] == before[:3] + before[4:19] + before[3:4]


def test_a_manifest_saved_again_has_the_same_rows(photos, model, jsonl):
    manifest = photos / "list.csv"
    manifest.write_text("id,g,path,x,y,w,h\n07,1.50,00.jpg,1.0,2.5,60.0,30\n8,2.0,01.jpg,NA,,,\n")
    before = scored(manifest, jsonl, model)
    manifest.write_text("path;h;w;y;x;g;id\n01.jpg;;;;;2;8\n00.jpg;30;60;2,5;1;1.5;07\n")
    assert scored(manifest, jsonl, model) == before
    manifest.write_text("id,g,path,x,y,w,h\n7,1.5,00.jpg,1,2.5,60,30\n2,8,01.jpg,,,,\n")
    assert "; 2 scored" in batch(manifest, jsonl, model).stdout


def test_another_run_is_not_mixed_in(photos, jpegs, model, other_model, out, tmp_path):
    batch(photos, out, model)
    before = out.read_bytes()
    (photos / "new.jpg").write_bytes(jpegs[0])
    (photos / "list.csv").write_text("id,path\n1,00.jpg\n")
    (tmp_path / "others").mkdir()
    (tmp_path / "others/00.jpg").write_bytes(jpegs[0] + b"\0")
    for source, scorer, flags, complaint in [
        (photos, other_model, [], "another model"),
        (photos, model, ["--top-k=1"], "the same options"),
        (photos, model, ["--min-confidence=0"], "the same options"),
        (photos, model, ["--signatures"], "other columns"),
        (photos / "list.csv", model, [], "other columns"),
        (tmp_path / "others", model, [], "other photos"),
    ]:
        assert complaint in batch(source, out, scorer, *flags, status=1).stderr
        assert out.read_bytes() == before
    assert "; 1 scored" in batch(photos, out, model, "--top-k=5").stdout


def test_another_programs_file_is_left_alone(photos, model, out):
    out.parent.mkdir()
    frame = pd.DataFrame({"input": ["00.jpg"], "label": ["tern"]})
    tables = {".csv": frame.to_csv(index=False).encode(), ".parquet": frame.to_parquet()}
    for data in (b"notes", tables.get(out.suffix, b'{"input":"00.jpg","label":"tern"}')):
        out.write_bytes(data)
        assert "did not write" in batch(photos, out, model, status=1).stderr
        assert out.read_bytes() == data
    assert list(out.parent.iterdir()) == [out]


def test_a_full_disk_loses_nothing(photos, model, out):
    listed = repeated(photos, 10)
    unbroken = scored(listed, out.with_stem("unbroken"), model)
    size = out.with_stem("unbroken").stat().st_size
    for room in (1500, size // 2):
        process = start(listed, out, model, prefix=["prlimit", f"--fsize={room}"])
        printed, _ = process.communicate()
        assert (process.returncode, "File too large" in printed) == (1, True), printed
    assert scored(listed, out, model) == unbroken


def test_one_run_writes_at_a_time_and_no_segment_counts_twice(photos, model, tmp_path):
    listed, out = repeated(photos, 100), tmp_path / "out.parquet"
    work = tmp_path / ".out.parquet.unfinished"
    with start(listed, out, model, "--threads=1") as process:
        eventually(lambda: rows_saved(out) > 0)
        process.send_signal(signal.SIGSTOP)
        try:
            assert "another run" in batch(listed, out, model, status=1).stderr
        finally:
            process.kill()
    assert not out.exists()
    shutil.copytree(work, tmp_path / "segments")
    rows = scored(listed, out, model)
    assert column(rows, "input") == listed.read_text().split()

    # As after a kill between writing the output and removing its segments.
    (tmp_path / "segments").rename(work)
    assert scored(listed, out, model) == rows
    assert not work.exists()


def test_the_first_format_can_still_be_extended(out, tmp_path):
    out.parent.mkdir()
    stored = Path(shutil.copy(Path(__file__).with_name("format-1") / out.name, out))
    (tmp_path / "list.csv").write_text("id,path\n1,a.jpg\n2,none.jpg\n3,new.jpg\n")
    before = rows_of(stored)
    rows = scored(tmp_path / "list.csv", out, Path(__file__).parents[1] / "e2e/format-1", status=1)
    assert column(rows, "input") == ["a.jpg", "none.jpg", "new.jpg"]
    assert rows[:2] == before
    assert rows[0]["label"]
