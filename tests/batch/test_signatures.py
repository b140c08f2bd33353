"""The vectors of --signatures, against the named blocks that a server gives."""

import itertools
import json

import numpy as np

from tests.batch.conftest import TINY
from tests.batch.runs import column, scored
from tests.e2e.commands import train
from tests.support import servers


def test_a_signature_is_its_blocks_end_to_end(photos, model, out):
    (photos / "empty.jpg").touch()
    *rows, failed = scored(photos, out, model, "--signatures", status=1)
    cells = column(rows, "signature")
    vectors = np.array(list(map(json.loads, cells)) if out.suffix == ".csv" else cells)
    assert not any(failed["signature"] or [])
    with servers.serve("--model", model) as server:
        for row, vector in zip(rows, vectors, strict=True):
            request = servers.request(photos / row["input"], extras={"signature": True})
            blocks = server.stub.Classify(request).objects[0].signature
            assert np.float32(vector).tolist() == [value for one in blocks for value in one.values]


def test_components_share_their_places_with_little_noise(creatures, tmp_path):
    model = tmp_path / "tiny"
    train(creatures, model, *(f"--set={one}" for one in (*TINY, "detector.components=2")))
    paths = [path for path, _, _ in servers.cub_test_split(creatures)]
    (tmp_path / "list.txt").write_text("\n".join(map(str, paths)))
    rows = scored(tmp_path / "list.txt", tmp_path / "out.parquet", model, "--signatures")
    with servers.serve("--model", model) as server:
        requests = (servers.request(path, extras={"signature": True}) for path in paths)
        objects = [server.stub.Classify(request).objects[0] for request in requests]
    named = [{one.name: np.array(one.values) for one in best.signature} for best in objects]

    # The truth pairs blocks by name. Without the signs, they would be paired by place.
    noise, unsigned = [], []
    for (a, u), (b, v) in itertools.combinations(
        zip(named, column(rows, "signature"), strict=True), 2
    ):
        truth = sum(a[name] @ b[name] for name in a.keys() & b.keys())
        error = abs(np.dot(u, v) - truth)
        if a.keys() == b.keys():
            assert error < 1e-5
        else:
            noise.append(error)
            unsigned.append(abs(sum(map(np.dot, a.values(), b.values())) - truth))
    print(f"{len(noise)} pairs: error {np.mean(noise):.3f}, unsigned {np.mean(unsigned):.3f}")
    assert len(noise) > 10
    assert np.mean(noise) < np.mean(unsigned) / 3
