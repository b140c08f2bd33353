"""Thousands of good, damaged and abandoned calls: nothing dies, changes or grows."""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

from tests.bench.load import peak_megabytes
from tests.fleet.cluster import LONG
from tests.support import servers

CALLS = 50_000 if LONG else 600
WARM_UP = CALLS // 5
EXPECTED = {"INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"}


def descriptors(fleet):
    return sum(len(list(Path(f"/proc/{pid}/fd").iterdir())) for pid in fleet.programs().values())


def test_the_fleet_outlasts_a_storm(model, creatures):
    photos = [(path.read_bytes(), box) for path, box, _ in servers.cub_test_split(creatures)]

    def call(seed):
        dice = random.Random(seed)
        image, box = dice.choice(photos)
        timeout = dice.uniform(0, 0.05) if seed % 4 == 0 else 60
        if seed % 4 == 1:
            damaged = bytearray(image)
            for _ in range(3):
                damaged[dice.randrange(620, len(damaged))] = dice.randrange(256)
            image = bytes(damaged)
        if seed % 4 == 2:
            box = [dice.uniform(-50, 420) for _ in range(4)]
        try:
            response = fleet.stub.Classify(servers.request(image, box), timeout=timeout)
        except grpc.RpcError as error:
            return seed % 4 != 3 and error.code().name in EXPECTED
        return seed % 4 != 3 or response == answers[image]

    with servers.fleet(model.parent) as fleet, ThreadPoolExecutor(16) as pool:
        answers = {image: fleet.stub.Classify(servers.request(image, box)) for image, box in photos}
        assert all(pool.map(call, range(WARM_UP)))
        warm, open_then = peak_megabytes(fleet), descriptors(fleet)
        assert all(pool.map(call, range(WARM_UP, CALLS)))
        assert len(fleet.programs()) == 5
        assert descriptors(fleet) <= open_then + 12  # Resolving a name opens a few for a moment.
        print("peak MB", warm, peak_megabytes(fleet), "descriptors", open_then, descriptors(fleet))
        for name, peak in peak_megabytes(fleet).items() if LONG else ():
            assert peak < 1.15 * warm[name], name
