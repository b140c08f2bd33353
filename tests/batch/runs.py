"""Runs `symbio batch`, and reads its outputs with other libraries."""

import csv
import io
import json
import subprocess
import tarfile

import pyarrow.parquet

from tests.e2e.commands import symbio
from tests.support.servers import BIN


def rows_of(file):
    if file.suffix == ".parquet":
        return pyarrow.parquet.read_table(file).to_pylist()
    with file.open(newline="", encoding="utf-8") as text:
        if file.suffix == ".jsonl":
            return [json.loads(line) for line in text]
        rows = csv.DictReader(text, strict=True)
        return [{name: cell or None for name, cell in row.items()} for row in rows]


def column(rows, name):
    return [row[name] for row in rows]


def errors_of(rows):
    return {row["input"]: row["error"] for row in rows if row["error"]}


def arguments(source, out, scorer, *flags):
    """`scorer` is a model's folder or a server."""
    who = f"--server={scorer.address}" if hasattr(scorer, "address") else f"--model={scorer}"
    return ["batch", source, "--out", out, who, *flags]


def batch(*words, status=0):
    return symbio(*arguments(*words), status=status)


def scored(source, out, scorer, *flags, status=0):
    batch(source, out, scorer, *flags, status=status)
    return rows_of(out)


def start(*words, prefix=()):
    command = [*prefix, BIN / "symbio", *arguments(*words)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def repeated(photos, times):
    """A list that names each photo many times."""
    file = photos / "list.txt"
    file.write_text(times * "".join(f"{path.name}\n" for path in sorted(photos.glob("*.jpg"))))
    return file


def rows_saved(out):
    """A lower bound, for a run that is under way."""
    if out.suffix != ".parquet":
        return max(0, out.read_bytes().count(b"\n") - 1) if out.exists() else 0
    segments = out.with_name(f".{out.name}.unfinished").glob("*.parquet")
    return max((int(segment.stem) + 1 for segment in segments), default=0)


def write_tar(file, members, mode="w"):
    with tarfile.open(file, mode, format=tarfile.GNU_FORMAT) as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
