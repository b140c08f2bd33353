"""Each interface's throughput against the fleet, beside raw gRPC's, for three sizes of photo."""

import itertools
import random
import time
from collections import defaultdict

import numpy as np
from PIL import Image

from tests.support import servers
from tests.support.interfaces import SPARK_SETTINGS, Interfaces
from tests.support.spark import spark_session

# For each size: pixels, or None for the photo's own; distinct photos; and photos in a turn.
SIZES = {
    "Thumbnails": (160 * 120, 100, 500),
    "Ordinary photos": (None, 100, 500),
    "24 megapixels": (24e6, 4, 100),
}


def _resized(path, pixels, target):
    with Image.open(path) as photo:
        scale = (pixels / photo.width / photo.height) ** 0.5
        size = round(scale * photo.width), round(scale * photo.height)
        values = np.asarray(photo.convert("RGB").resize(size, Image.Resampling.BICUBIC))
    if scale > 1:  # Grain makes it as hard to decode as a camera's.
        grain = np.random.default_rng(0).integers(-7, 8, values.shape, np.int16)
        values = (values + grain).clip(0, 255).astype(np.uint8)
    Image.fromarray(values).save(target, quality=92)


def _lay_out(folder, paths, pixels, count):
    folder.mkdir()
    files = [folder / f"{number:05}.jpg" for number in range(count)]
    for path, file in zip(paths, files, strict=False):
        _resized(path, pixels, file) if pixels else file.write_bytes(path.read_bytes())
    for first, copy in zip(itertools.cycle(files[: len(paths)]), files[len(paths) :]):
        copy.hardlink_to(first)
    return folder


def measure(data, model, work):
    """Images a second, by size and interface. The clients share the fleet's cores."""
    paths = [path for path, _, _ in servers.cub_test_split(data)]
    rates = {}
    with (
        servers.fleet(model.parent, "--http=127.0.0.1:0", "--log-level=warning") as fleet,
        spark_session(SPARK_SETTINGS) as spark,
    ):
        interfaces = Interfaces(fleet, model.name, spark).by_name()
        for size, (pixels, distinct, count) in SIZES.items():
            sample = random.Random(0).choices(paths, k=distinct)
            folder = _lay_out(work / size, sample, pixels, count)
            interfaces["Spark"](folder)  # Warms the JVMs and the fleet.
            seconds = defaultdict(float)
            # There and back, so that a drift in the machine's speed falls on all alike.
            for name in [*interfaces, *reversed(interfaces)]:
                start = time.perf_counter()
                assert len(interfaces[name](folder)) == count
                seconds[name] += time.perf_counter() - start
            rates[size] = {name: 2 * count / total for name, total in seconds.items()}
    return rates
