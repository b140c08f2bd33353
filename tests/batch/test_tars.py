"""Tar files: whole, joined, cut short and unreadable."""

import tarfile

import pytest

from tests.batch.runs import batch, column, errors_of, rows_of, scored, write_tar


def test_tar_files_give_the_answers_of_their_photos(photos, jpegs, model, jsonl, tmp_path):
    loose = scored(photos, tmp_path / "loose.jsonl", model)
    (tmp_path / "tars").mkdir()
    strays = {"./0.json": b"{}", "./._0.jpg": jpegs[0], "0.cls": b""}
    write_tar(tmp_path / "tars/a.tar", strays | {"./0.jpg": jpegs[0], "鳥/1": jpegs[1]})
    write_tar(tmp_path / "tars/b.tar.gz", {"2.jpg": jpegs[2]}, "w:gz")
    assert column(scored(tmp_path / "tars/b.tar.gz", jsonl, model), "input") == ["b.tar.gz/2.jpg"]
    rows = scored(tmp_path / "tars", jsonl, model)
    assert column(rows, "input") == ["b.tar.gz/2.jpg", "a.tar/0.jpg", "a.tar/鳥/1"]
    assert column(rows, "objects") == [loose[number]["objects"] for number in (2, 0, 1)]


@pytest.mark.parametrize("where", ["start", "header", "between", "member", "gzip"])
def test_a_cut_tar_is_named_until_it_is_whole(where, jpegs, model, jsonl, tmp_path):
    tar = tmp_path / "a.tar"
    write_tar(
        tar,
        {f"{number}.jpg": jpegs[number] for number in range(9)},
        f"w:{'gz' * (where == 'gzip')}",
    )
    whole = tar.read_bytes()
    with tarfile.open(tar) as members:
        fifth = members.getmember("4.jpg").offset
    cuts = {"start": 0, "header": fifth + 100, "between": fifth, "member": fifth + 700}
    tar.write_bytes(whole[: cuts.get(where, len(whole) // 2)])
    rows = scored(tar, jsonl, model, status=1)
    assert "cut short" in errors_of(rows)["a.tar"]
    assert ("a.tar/4.jpg" in errors_of(rows)) == (where == "member")
    assert "; 0 scored" in batch(tar, jsonl, model, status=1).stdout
    tar.write_bytes(whole)
    assert scored(tar, jsonl, model) == scored(tar, tmp_path / "fresh.jsonl", model)


def joined(file, parts, mode="w"):
    """As `cat` joins them."""
    pieces = []
    for members in parts:
        write_tar(file, members, mode)
        pieces.append(file.read_bytes())
    file.write_bytes(b"".join(pieces))
    return file


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_joined_tars_are_read_to_the_end(mode, jpegs, model, jsonl, tmp_path):
    tar = joined(tmp_path / "a.tar", [{"0.jpg": jpegs[0]}, {"1.jpg": jpegs[1]}], mode)
    assert column(scored(tar, jsonl, model), "input") == ["a.tar/0.jpg", "a.tar/1.jpg"]
    if mode == "w":
        end = len(tar.read_bytes().rstrip(b"\0"))
        tar.write_bytes(tar.read_bytes()[: end + -end % 512])
        assert list(errors_of(scored(tar, jsonl, model, status=1))) == ["a.tar"]


@pytest.mark.parametrize("same_size", [False, True])
def test_members_of_one_name_each_keep_a_row(same_size, jpegs, model, jsonl, tmp_path):
    bad = bytes(len(jpegs[0])) if same_size else jpegs[0][:500]
    tar = joined(tmp_path / "a.tar", [{"a.jpg": bad}, {"a.jpg": jpegs[0]}])
    failed, answered = scored(tar, jsonl, model, status=1)
    for flags, added in [(["--retry-errors"], 1), ([], 0), (["--retry-errors"], 1)]:
        assert f"; {added} scored" in batch(tar, jsonl, model, *flags, status=1).stdout
        assert rows_of(jsonl) == [answered, failed]


def test_unreadable_tars_wait_and_keep_their_rows(jpegs, model, jsonl, tmp_path):
    folder = tmp_path / "tars"
    folder.mkdir()
    write_tar(folder / "00.tar", {"good.jpg": jpegs[0], "bad.jpg": b"no photo"})
    before = scored(folder, jsonl, model, status=1)
    (folder / "00.tar").unlink()
    for number in range(25):
        # Opening this fails with an error that is taken for the disk's.
        (folder / f"{number:02}.tar").symlink_to("x" * 300)
    (folder / "new.jpg").write_bytes(jpegs[1])
    result = batch(folder, jsonl, model, "--allow-errors", status=1)
    assert "25 of 26 inputs have no row yet" in result.stderr
    *kept, new = rows_of(jsonl)
    assert (kept, new["input"], new["error"]) == (before, "new.jpg", None)
