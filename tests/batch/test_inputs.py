"""Every kind of input, and what its rows hold."""

import datetime
import decimal
import json
import os
import uuid

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from PIL import Image

from tests.batch.runs import batch, column, errors_of, rows_of, scored, write_tar
from tests.e2e.commands import symbio


def classified(model, *words):
    lines = symbio("classify", "--model", model, "--json", *words).stdout.splitlines()
    return [json.loads(line) for line in lines]


def test_rows_hold_the_answers_of_classify(photos, model, out):
    flags = ("--top-k=1", "--min-confidence=0.6")
    files = sorted(photos.iterdir())
    answers = classified(model, *files, *flags)
    rows = scored(photos, out, model, *flags)
    for file, answer, row in zip(files, answers, rows, strict=True):
        (best,) = answer["objects"]
        (first,) = best["predictions"]
        (nested,) = json.loads(row["objects"]) if out.suffix == ".csv" else row["objects"]
        assert (row["input"], row["error"], row["label"]) == (file.name, None, first["label"])
        assert np.float32(row["probability"]) == np.float32(first["probability"])
        assert np.float32(row["confidence"]) == np.float32(best["confidence"])
        assert str(row["unknown"]).lower() == str(best["unknown"]).lower()
        assert {side: float(row[side]) for side in best["box"]} == best["box"] == nested["box"]
        assert nested["predictions"] == [pytest.approx(first)]
        assert (row["model"], row["model_digest"]) == ("tiny", answer["model_digest"])
        assert int(row["bytes"]) == file.stat().st_size
    assert list(out.parent.iterdir()) == [out]


def test_a_folder_as_people_keep_it(jpegs, model, tmp_path):
    folder = tmp_path / "photos"
    good = [
        "a b/鳥.JPG",
        "a b/no extension",
        "named.txt",
        os.fsdecode(b"caf\xe9.jpg"),
        "two\nlines",
    ]
    stray = [".DS_Store", "a b/._鳥.JPG", "__MACOSX/x.jpg", ".cache/x.jpg", "@eaDir/x.jpg"]
    files = dict.fromkeys(good + stray, jpegs[0])
    files |= dict.fromkeys(["Thumbs.db", "x.json", "x.xmp", "BMW.txt"], b"BMW, and no photo at all")
    files |= {"empty.jpg": b"", "cut.jpg": jpegs[0][:-200], "../elsewhere/far.jpg": jpegs[1]}
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    links = {"a b/up": "..", "far": "../elsewhere", "gone.jpg": "nowhere", "loop.jpg": "loop.jpg"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.jpg")

    out = folder / "answers.csv"
    for added in (11, 0):
        result = batch(folder, out, model, status=1)
        assert f"11 inputs, 6 answered, 5 failed; {added} scored in this run" in result.stdout
    rows = rows_of(out)
    answered = {row["input"] for row in rows if row["label"]}
    assert answered == {*good[:3], good[4], r"caf\xe9.jpg", "far/far.jpg"}
    causes = {"cut": "cut short", "empty": "empty", "gone": "No such file", "loop": "symbolic"}
    for name, cause in (causes | {"pipe": "not a regular file"}).items():
        assert cause in errors_of(rows)[f"{name}.jpg"]
    batch(folder, out, model, "--allow-errors")


def test_a_list_from_its_own_folder_or_the_current_one(photos, model, jsonl, monkeypatch):
    (photos / "a, b.jpg").write_bytes((photos / "00.jpg").read_bytes())
    lists = photos.parent / "lists"
    lists.mkdir()
    text = f'\ufeff# mine\r\nphotos/a, b.jpg\r\n\r\n"photos\\01.jpg"\r\n{photos}/02.jpg\r\nno.jpg'
    (lists / "list.txt").write_text(text)
    monkeypatch.chdir(photos.parent)
    rows = scored(lists / "list.txt", jsonl, model, status=1)
    assert column(rows, "input") == [
        "photos/a, b.jpg",
        r"photos\01.jpg",
        f"{photos}/02.jpg",
        "no.jpg",
    ]
    assert errors_of(rows) == {"no.jpg": "No such file or directory"}


@pytest.mark.parametrize(
    "text",
    [
        "id,path,x,y,width,height\n007,03.jpg,4.5,2,40,30\n",
        "\ufeffPhotos\r\n\r\nid;File Name;XMin;YMin;XMax;YMax\r\n;;\r\n007;03.jpg;4,5;2;44,5;32",
        'id\timage\tleft\ttop\tw\th\r"007"\t.\\03\t4.5\t2\t40\t30\r',
        "id,path,x,y,w,h,image_width,image_height,label,species\n007,03.jpg,9,4,80,60,128,96,a,b\n",
    ],
)
def test_a_manifest_in_any_dialect(text, photos, model, jsonl):
    (photos / "list.csv").write_text(text)
    (row,) = scored(photos / "list.csv", jsonl, model)
    (answer,) = classified(model, photos / "03.jpg", "--box=4.5,2,40,30")
    assert row["id"] == "007"
    assert [row[side] for side in ("x", "y", "width", "height")] == [4.5, 2, 40, 30]
    assert row["predictions"] == list(map(pytest.approx, answer["objects"][0]["predictions"]))


def test_each_bad_row_of_a_manifest_gets_its_cause(photos, model, jsonl):
    causes = {
        "00.jpg,,,,,,": None,
        "00.jpg,1,2,,,,": "all four",
        "00.jpg,1,2,three,4,,": "not a number",
        "00.jpg,0.1,0.1,0.5,0.5,,": "fractions",
        "00.jpg,100,100,9,9,,": "outside",
        "00.jpg,1,2,30,40,48,64": "displayed as 64 x 48",
        "00.jpg,1,2,30,40,,,more": "more cells",
        '"00.jpg,1,2,30,40,,': "quote",
        ",1,2,30,40,,": "no path",
        "s3://bucket/00.jpg": "URL",
        "01.jpg,NA,NA,NA,NA": None,
    }
    (photos / "list.csv").write_text("\n".join(["path,x,y,w,h,img_width,img_height", *causes]))
    rows = scored(photos / "list.csv", jsonl, model, status=1)
    for cause, error in zip(causes.values(), column(rows, "error"), strict=True):
        assert cause in error if cause else error is None


def test_a_long_manifest_is_read_across_its_buffers(photos, model, jsonl):
    notes = [f'{number} "é",\n{"x" * (number * 7919 % 9000)}.' for number in range(600)]
    quoted = (note.replace('"', '""') for note in notes)
    text = "note,path\n" + "".join(f'"{note}",none.jpg\n' for note in quoted)
    (photos / "list.csv").write_text(text, newline="\r\n")
    assert column(scored(photos / "list.csv", jsonl, model, status=1), "note") == notes


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"number,url\n", "no header names a column of paths"),
        (b"path,x,y\n00.jpg,1,2\n", "a box needs the columns"),
        (b"path,file\n00.jpg,01.jpg\n", "mean the same"),
        (b"path;x;y;w;h\n00.jpg;1.200;2;30;40\n", "decimals or thousands"),
        ("path\n00.jpg\n".encode("utf-16"), "not UTF-8"),
        (b"path\n", "no photo"),
        (b"PAR1 and no more", "list.csv"),
    ],
)
def test_an_unclear_manifest_is_refused_before_any_work(data, complaint, photos, model, jsonl):
    (photos / "list.csv").write_bytes(data)
    assert complaint in batch(photos / "list.csv", jsonl, model, status=1).stderr
    assert not jsonl.exists()


def test_a_parquet_manifest_keeps_its_types(photos, model, jsonl):
    carried = {
        "id": pa.array([2**63 - 1, None], pa.int64()),
        "uuid": pa.array([uuid.UUID(int=7).bytes, None], pa.uuid()),
        "seen": pa.array([datetime.datetime(2024, 5, 17, 8), None], pa.timestamp("ms", "UTC")),
        "grams": pa.array([decimal.Decimal("1.50"), None], pa.decimal128(5, 2)),
        "tags": pa.array([["a", "b"], []]),
        "place": pa.array([{"lat": 1.5}, None]),
        "nothing": pa.nulls(2),
    }
    box = {
        name: pa.array([side, None], pa.float32())
        for name, side in zip("xywh", (1, 2, 30, 40), strict=True)
    }
    names = {"path": ["00.jpg", "01.jpg"], "Label": pa.array(["tern", "gull"]).dictionary_encode()}
    pyarrow.parquet.write_table(pa.table(carried | box | names), photos / "list.parquet")
    out = jsonl.with_suffix(".parquet")
    for added in (2, 0):
        assert f"; {added} scored" in batch(photos / "list.parquet", out, model).stdout
    table = pyarrow.parquet.read_table(out)
    assert table.select(carried).equals(pa.table(carried))
    assert table["input_Label"].to_pylist() == ["tern", "gull"]
    assert table["width"].to_pylist() == [30, 64]

    first, _ = scored(photos / "list.parquet", jsonl, model)
    shown = [2**63 - 1, f"{7:032x}", "2024-05-17 08:00:00.000Z", "1.50", ["a", "b"], {"lat": 1.5}]
    assert [first[name] for name in carried] == [*shown, None]


def test_formulas_stay_text_in_csv(photos, model, tmp_path):
    (photos / "00.jpg").rename(photos / "=1+1.jpg")
    (photos / "list.csv").write_text(
        'path,@id,east,note\n=1+1.jpg,+cmd|x,-12.5,"a;=1+1;b\t@c\n-d"\n'
    )
    for added in (1, 0):
        assert f"; {added} scored" in batch(photos / "list.csv", tmp_path / "out.csv", model).stdout
    (row,) = rows_of(tmp_path / "out.csv")
    assert (row["input"], row["'@id"], row["east"]) == ("'=1+1.jpg", "'+cmd|x", "-12.5")
    assert row["note"] == "a;'=1+1;b\t'@c\n'-d"


def test_shards_split_the_input_and_keep_their_photos(photos, jpegs, model, tmp_path):
    def shards():
        files = [tmp_path / f"{index}.csv" for index in range(3)]
        runs = (scored(photos, file, model, f"--shard={file.stem}/3") for file in files)
        return [column(rows, "input") for rows in runs]

    before = shards()
    assert all(before)
    assert sorted(name for shard in before for name in shard) == sorted(os.listdir(photos))
    write_tar(photos / "0.tar", {f"{number}.jpg": jpegs[number] for number in range(5)})
    added = [new[len(old) :] for old, new in zip(before, shards(), strict=True)]
    assert sorted(map(len, added)) == [0, 0, 5]
    for flags in (["--shard=1/3"], ["--shard=0/6"], []):
        assert "shard=0/3" in batch(photos, tmp_path / "0.csv", model, *flags, status=1).stderr


def test_a_shard_may_be_empty_but_not_the_whole_input(jpegs, model, tmp_path):
    folder = tmp_path / "mount"
    folder.mkdir()
    (folder / "README").write_text("The disk goes here.")
    shards = [(folder, tmp_path / f"{index}.csv", model, f"--shard={index}/2") for index in (0, 1)]
    for words in shards:
        assert "no photo" in batch(*words, status=1).stderr
    (folder / "a.jpg").write_bytes(jpegs[0])
    assert sorted(len(scored(*words)) for words in shards) == [0, 1]


def test_an_unreadable_file_may_be_a_photo(photos, model, jsonl):
    (photos / "IMG_1").symlink_to("unmounted/IMG_1")
    (photos / "_SUCCESS").touch()
    rows = scored(photos, jsonl, model, status=1)
    assert errors_of(rows) == {"IMG_1": "No such file or directory"}


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"id,path\n1,00.jpg,more\n", [(None, "1,00.jpg,more", False)]),
        (b"path,,\na, b.jpg\n00.jpg,,\n", [(None, "a, b.jpg", True), (None, "00.jpg", True)]),
        (b"id,path,x,y,w,h\n#note\n# note,,,,,\n#5,,,,,\n", [("#5", "", False)]),
        (b"id,path\ncaf\xe9,00.jpg\n", [(r"caf\xe9", "00.jpg", True)]),
        ("id,path\n1,.\\CAF\u00c9.JPG\n".encode(), [("1", ".\\CAF\u00c9.JPG", True)]),
    ],
)
def test_an_odd_row_keeps_its_cells(data, expected, photos, jpegs, model, jsonl):
    for name in ("a, b.jpg", "cafe\u0301.jpg"):
        (photos / name).write_bytes(jpegs[0])
    (photos / "list.csv").write_bytes(data)
    rows = scored(photos / "list.csv", jsonl, model, "--allow-errors")
    assert [(row.get("id"), row["input"], not row["error"]) for row in rows] == expected


def test_parquet_row_groups_end_by_their_bytes(photos, model, tmp_path):
    notes = [f"{number:04}" * 25_000 for number in range(800)]
    manifest, out = photos / "list.parquet", tmp_path / "out.parquet"
    pyarrow.parquet.write_table(pa.table({"path": ["none.jpg"] * 800, "note": notes}), manifest)
    assert column(scored(manifest, out, model, status=1), "note") == notes
    facts = pyarrow.parquet.read_metadata(out)
    assert facts.num_row_groups == 3
    assert max(facts.row_group(group).total_byte_size for group in range(3)) < 35 << 20


def test_a_photo_past_a_limit_gets_a_row(photos, model, jsonl):
    Image.new("RGB", (1100, 1000)).save(photos / "wide.png")
    Image.new("RGB", (700, 700)).save(photos / "heavy.tif")
    limits = ("--max-megapixels=1", "--max-file-megabytes=1")
    errors = errors_of(scored(photos, jsonl, model, *limits, status=1))
    assert "--max-megapixels" in errors.pop("wide.png")
    assert "--max-file-megabytes" in errors.pop("heavy.tif")
    assert not errors
    assert "; 2 scored" in batch(photos, jsonl, model, "--retry-errors").stdout


def test_usage(photos, model, jsonl):
    assert "batch" in symbio("--help").stdout
    assert "--shard" in symbio("batch", "--help").stdout
    assert ".parquet" in batch(photos, jsonl.with_suffix(".xlsx"), model, status=2).stderr
    for flag in ("--shard=3/3", "--shard=1", "--shard=-1/3", "--streams=2"):
        batch(photos, jsonl, model, flag, status=2)
    assert "no label 'dodo'" in batch(photos, jsonl, model, "--label=dodo", status=1).stderr
    assert "No such file" in batch(photos / "none", jsonl, model, status=1).stderr
    assert os.listdir(jsonl.parent) == ["photos"]
