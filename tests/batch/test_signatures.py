"""The vectors of --signatures, against the named blocks that a server gives."""

import itertools
import json

import numpy as np
from PIL import Image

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
    # Every other creature stands on end, which gives each component a pose of its own.
    lines, paths, boxes = ["path,label,x,y,w,h"], [], []
    for number, (path, (x, y, w, h), label) in enumerate(servers.cub_test_split(creatures)):
        photo, box = Image.open(path), (x, y, w, h)
        if number % 2:
            photo, box = photo.transpose(Image.Transpose.TRANSPOSE), (y, x, h, w)
        paths.append(tmp_path / f"{number}.png")
        boxes.append(box)
        photo.save(paths[-1])
        lines.append(",".join(map(str, [paths[-1].name, label, *box])))
    table, model = tmp_path / "list.csv", tmp_path / "tiny"
    table.write_text("\n".join(lines))
    train(table, model, *(f"--set={one}" for one in (*TINY, "detector.components=2")))
    rows = scored(table, tmp_path / "out.parquet", model, "--signatures")
    with servers.serve("--model", model) as server:
        requests = (
            servers.request(*one, extras={"signature": True})
            for one in zip(paths, boxes, strict=True)
        )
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
