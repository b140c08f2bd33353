"""A large batch, 1% of it bad, killed at random moments."""

import filecmp
import os
import random
import signal
import time

import pyarrow.parquet
import pytest

from tests.batch.runs import rows_saved, start
from tests.fleet.cluster import LONG

INPUTS, KILLS = (100_000, 10) if LONG else (2000, 4)


def lay_out(folder, count, jpegs):
    folder.mkdir()
    for number in range(count):
        file, data = folder / f"{number:06}.jpg", jpegs[number % len(jpegs)]
        if number % 100 == 99:
            file.write_bytes([b"", b"no photo", data[:-300]][number % 3])
        elif number < len(jpegs):
            file.write_bytes(data)
        else:
            file.hardlink_to(folder / f"{number % len(jpegs):06}.jpg")
    return folder


@pytest.fixture(scope="module")
def folders(jpegs, tmp_path_factory):
    root = tmp_path_factory.mktemp("scale")
    return [lay_out(root / str(count), count, jpegs) for count in (INPUTS // 10, INPUTS)]


def finish(folder, out, model):
    """The peak memory in MiB. The figure that `wait` gives would include Python's own."""
    with start(folder, out, model, "--threads=2") as process:
        peak = 0
        while process.poll() is None:
            with open(f"/proc/{process.pid}/status") as status:
                peak = next((int(line.split()[1]) for line in status if "VmHWM" in line), peak)
            time.sleep(0.005)
        printed = process.stdout.read()
    count = len(os.listdir(folder))
    assert process.returncode == 1, printed
    assert f"{count} inputs, {count - count // 100} answered, {count // 100} failed" in printed
    return peak / 1024


def test_kills_change_no_row_and_size_adds_no_memory(folders, model, out):
    few, many = folders
    unbroken = out.with_stem("unbroken")
    small_peak = finish(few, out.with_stem("few"), model)
    began = time.monotonic()
    large_peak = finish(many, unbroken, model)
    stretch = (time.monotonic() - began) / KILLS

    # Moments fall on starting, reading the earlier rows and scoring alike.
    moments, kills = random.Random(out.suffix), 0
    while kills < KILLS:
        with start(many, out, model, "--threads=2") as process:
            time.sleep(moments.uniform(0, 1.5 * stretch))
            process.kill()
        if process.returncode == -signal.SIGKILL:
            kills += 1
        else:  # It ended first, on a machine that had been busy.
            out.unlink()
            kills, stretch = 0, stretch / 2
    saved = rows_saved(out)
    resumed_peak = finish(many, out, model)

    if out.suffix == ".parquet":
        assert pyarrow.parquet.read_table(out).equals(pyarrow.parquet.read_table(unbroken))
    else:
        assert filecmp.cmp(out, unbroken, shallow=False)
    print(f"{out.suffix}: {saved} rows before the last run; peak MiB {small_peak:.0f} for a tenth,")
    print(f"{large_peak:.0f} for all, {resumed_peak:.0f} resumed")
    assert max(large_peak, resumed_peak) < 1.1 * small_peak
