"""Times Symbio beside OpenCV and VLFeat, on the same photos in one run. Keep the machine idle."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import harmonic_mean, mean
from unittest.mock import patch

from tests.bench import interfaces, load, report
from tests.support import servers
from tests.support.servers import BIN

CALLERS = 16
TURNS = 3
# Calls to the servers for each photo that the slow peers get.
CALLS_PER_PHOTO = 5
HELD_TO_AVX2 = {
    "SYMBIO_MAX_ISA": "avx2",
    "OPENCV_CPU_DISABLE": "AVX512F,AVX512-SKX",
    "OPENCV_IPP": "avx2",
}


def output(program, *arguments):
    print(program, *arguments, file=sys.stderr)
    command = [BIN / program, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def train(data, model, *flags):
    command = [BIN / "symbio", "train", data, "--out", model, *flags]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit("training failed")
    return {
        "cpu_s": usage.ru_utime + usage.ru_stime,
        "wall_s": time.perf_counter() - start,
        "peak_gb": usage.ru_maxrss * 1024 / 1e9,
        "photos": json.loads((model / "1" / "manifest.json").read_text())["validation"]["photos"],
    }


def measure_stages(options, model):
    many = CALLS_PER_PHOTO * options.photos
    figures = {}
    for name, data, count in [
        ("classify", options.data, many),
        ("chain", options.data, options.photos),
        ("segmenter", options.masks, options.photos),
        ("filters", options.data, many),
        ("large", options.data, 10),
    ]:
        lines = output("symbio-bench", name, data, "--model", model, "--objects", count)
        figures |= {key: float(value) for key, value in map(str.split, lines.splitlines())}
    return figures


def measure_servers(options, models):
    photos = servers.cub_test_split(options.data)
    photos = random.Random(0).choices(photos, k=CALLS_PER_PHOTO * options.photos)
    requests = [servers.request(path, box) for path, box, _ in photos]
    boxless = [servers.request(path) for path, _, _ in photos]
    cores = sorted(os.sched_getaffinity(0))

    def on(count):
        return ("taskset", "--cpu-list", ",".join(map(str, cores[:count])))

    starters = {
        "single": lambda: servers.serve("--models", models, prefix=on(2)),
        "fleet": lambda: servers.fleet(models, prefix=on(2)),
        "one_core": lambda: servers.fleet(models, prefix=on(1)),
    }
    figures, running = {}, {}
    with ExitStack() as stack:
        for name, start in starters.items():
            began = time.perf_counter()
            running[name] = stack.enter_context(start())
            running[name].stub.Classify(requests[0], timeout=load.TIMEOUT_S)
            figures[name] = {"start_s": time.perf_counter() - began}
            load.saturate(running[name], requests[: 4 * CALLERS], CALLERS)
        # The servers take turns, so that a drift in the machine's speed falls on all alike.
        turns = [
            {name: load.saturate(server, requests, CALLERS) for name, server in running.items()}
            for _ in range(TURNS)
        ]
        for name, server in running.items():
            rates, costs = zip(*(turn[name] for turn in turns), strict=True)
            figures[name] |= {
                "rate": harmonic_mean(rates),
                "cpu_ms": {key: mean(cost[key] for cost in costs) for key in costs[0]},
                "lone_cpu_ms": load.saturate(server, requests[: options.photos], 1)[1],
                "peak_mb": load.peak_megabytes(server),
            }
        for name in ("single", "fleet"):
            figures[name]["boxless_cpu_ms"] = load.saturate(running[name], boxless, CALLERS)[1]
        for share in (0.5, 0.9):
            rate = share * figures["fleet"]["rate"]
            figures["fleet"][share] = load.latency_ms(running["fleet"], 2 * requests, rate)
    return figures


def measure_scaling(work):
    figures = {}
    for photos, species in [(2000, 20), (20000, 20), (2000, 200)]:
        data = work / f"creatures-{photos}-{species}"
        output("symbio-creatures", data, "--train", photos, "--species", species, "--test", 0)
        figures[photos, species] = train(data, data / "model")
        shutil.rmtree(data)
    return figures


def parse_options():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "--data",
        type=Path,
        help="photos in CUB's layout, with a split (default: birds14 in $SYMBIO_TEST_DATA)",
    )
    parser.add_argument(
        "--masks", type=Path, help="photos with masks (default: voc-mini in $SYMBIO_TEST_DATA)"
    )
    parser.add_argument("--model", type=Path, help="a model's folder, instead of training one")
    parser.add_argument("--photos", type=int, default=100, help="test photos for each slow peer")
    parser.add_argument(
        "--only", choices=["peers", "interfaces"], help="one of the two halves of the benchmark"
    )
    parser.add_argument("--avx2", action="store_true", help="measure again, held to AVX2")
    parser.add_argument(
        "--accuracy", action="store_true", help="also train the paper profile, and evaluate both"
    )
    parser.add_argument(
        "--scaling", action="store_true", help="also train on 10 times the photos and the classes"
    )
    return parser.parse_args()


def compare_with_peers(options, model, training):
    def measure():
        return measure_stages(options, model) | measure_servers(options, model.parent)

    runs = {"Measured": measure()}
    if options.avx2:
        with patch.dict(os.environ, HELD_TO_AVX2):
            runs["Held to AVX2"] = measure()
    report.serving(runs)
    if training:
        report.training(training, runs["Measured"])


def run(options, work):
    if folder := os.environ.get("SYMBIO_TEST_DATA"):
        options.data = options.data or Path(folder, "birds14")
        options.masks = options.masks or Path(folder, "voc-mini")
    if not options.data or not options.masks:
        print("Drawn creatures stand in for the real photos that were not named.\n")
        output("symbio-creatures", work / "drawn", "--test", options.photos)
        options.data = options.data or work / "drawn"
        options.masks = options.masks or work / "drawn"

    model = work / "models" / "default"
    training = None
    if options.model:
        shutil.copytree(options.model, model)
    else:
        training = train(options.data, model)

    if options.only != "interfaces":
        compare_with_peers(options, model, training)
    if options.only != "peers":
        report.interfaces(interfaces.measure(options.data, model, work))
    if options.accuracy:
        costs = {
            "default": training,
            "paper": train(options.data, work / "paper", "--profile=paper"),
        }
        for profile, folder in (("default", model), ("paper", work / "paper")):
            figures = json.loads(
                output("symbio", "eval", options.data, "--model", folder, "--json")
            )
            report.accuracy(profile, figures, costs[profile])
    if options.scaling:
        report.scaling(measure_scaling(work))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="symbio-bench-") as scratch:
        run(parse_options(), Path(scratch))
