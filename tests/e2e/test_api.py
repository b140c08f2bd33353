"""The public API, through the five processes and gRPC's own Python client."""

import io
import math
import shutil
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
from PIL import Image, ImageOps
from symbio.v1 import symbio_service_pb2 as api

from tests.support import servers
from tests.support.servers import request

EXIF_ORIENTATION = 0x0112


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def fault(server, message):
    with pytest.raises(grpc.RpcError) as caught:
        server.stub.Classify(message, timeout=60)
    return caught.value.code(), caught.value.details()


def corners(box):
    return tuple(map(round, (box.x, box.y, box.x + box.width, box.y + box.height)))


def test_answers_with_the_species_its_mask_and_its_parts(fleet, photo):
    path, box, label = photo
    response = fleet.stub.Classify(request(path, box))
    assert (response.model, response.model_version) == ("creatures", 1)
    (found,) = response.objects
    assert found.predictions[0].label == label
    assert sum(p.probability for p in found.predictions) == pytest.approx(1)

    mask = found.mask
    cells = np.repeat(np.arange(len(mask.runs)) % 2, mask.runs).reshape(mask.height, mask.width)
    truth = Image.open(str(path.with_suffix(".png")).replace("/images/", "/segmentations/"))
    truth = np.array(truth.convert("L").crop(corners(mask.box)).resize(cells.shape[::-1])) > 127
    assert (truth & cells).sum() / (truth | cells).sum() > 0.7
    assert [part.name for part in found.parts][:2] == ["part-0-0", "part-0-1"]
    for part in found.parts:
        assert box[0] < part.box.x + part.box.width / 2 < box[0] + box[2]
        assert box[1] < part.box.y + part.box.height / 2 < box[1] + box[3]


def test_boxes_are_answered_in_order_and_clipped(fleet, photo):
    path, box, _ = photo
    alone = fleet.stub.Classify(request(path, box)).objects[0]
    whole = fleet.stub.Classify(request(path, (0, 0, 400, 320))).objects[0]
    both = fleet.stub.Classify(request(path, (-50, -50, 1e9, 1e9), box))
    assert list(both.objects) == [whole, alone]
    assert corners(whole.box) == (0, 0, 400, 320)


def test_extras_and_top_k(fleet, photo):
    path, box, _ = photo
    (found,) = fleet.stub.Classify(request(path, box, top_k=1, extras={"signature": True})).objects
    assert (len(found.predictions), len(found.parts), found.HasField("mask")) == (1, 0, False)
    foreground = [b.values for b in found.signature if b.name.startswith("foreground/")]
    assert np.linalg.norm(np.concatenate(foreground)) == pytest.approx(1, abs=1e-4)
    assert len(fleet.stub.Classify(request(path, top_k=99)).objects[0].predictions) == 2


@pytest.mark.parametrize(
    "box",
    [(10, 10, 2, 2), (0, 0, 400, 320), (399.5, 319.5, 9, 9), (0, 7, 400, 1), (5, 5, 1e-9, 1e-9)],
)
@pytest.mark.parametrize("look", ["colour", "grey", "flat"])
def test_odd_boxes_and_photos_get_an_answer(fleet, photo, box, look):
    image = Image.open(photo[0]).convert("L" if look == "grey" else "RGB")
    if look == "flat":
        image.paste((9, 99, 199), (0, 0, *image.size))
    (found,) = fleet.stub.Classify(request(encoded(image), box)).objects
    assert sum(p.probability for p in found.predictions) == pytest.approx(1)
    assert math.isfinite(found.detection_score)
    assert sum(found.mask.runs[1::2]) > 0


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (1, 5000), (16000, 3)])
def test_odd_sizes_get_an_answer(fleet, size):
    for kind in ("PNG", "JPEG"):
        image = encoded(Image.effect_noise(size, 50), kind)
        whole = fleet.stub.Classify(request(image, (0, 0, 1e9, 1e9))).objects[0]
        assert corners(whole.box) == (0, 0, *size)
        for found in fleet.stub.Classify(request(image)).objects:
            left, top, right, bottom = corners(found.box)
            assert 0 <= left <= right <= size[0]
            assert 0 <= top <= bottom <= size[1]


@pytest.mark.parametrize("orientation", range(2, 9))
def test_coordinates_follow_exif_rotation(fleet, photo, orientation):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = orientation
    stored = encoded(Image.open(photo[0]), exif=exif)
    displayed = encoded(ImageOps.exif_transpose(Image.open(io.BytesIO(stored))))
    box = (20, 60, 250, 200)
    assert fleet.stub.Classify(request(stored, box)) == fleet.stub.Classify(request(displayed, box))


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("RGBA", "PNG", {}),
        ("CMYK", "JPEG", {"quality": 95}),
        ("RGB", "JPEG", {"progressive": True}),
        ("RGB", "WEBP", {}),
        ("RGB", "TIFF", {}),
        ("P", "GIF", {}),
        ("RGB", "BMP", {}),
    ],
)
def test_every_format_gives_the_species(fleet, photo, mode, kind, options):
    path, box, label = photo
    image = Image.open(path).quantize() if mode == "P" else Image.open(path).convert(mode)
    response = fleet.stub.Classify(request(encoded(image, kind, **options), box))
    assert response.objects[0].predictions[0].label == label


def test_a_large_photo_gives_the_small_ones_answer(fleet, photo):
    path, box, label = photo
    large = encoded(Image.open(path).resize((4000, 3200)), "JPEG")
    (found,) = fleet.stub.Classify(request(large, [10 * side for side in box])).objects
    assert found.predictions[0].label == label
    assert corners(found.mask.box) == pytest.approx(corners(found.box), abs=16)


def test_bad_input_is_refused_with_its_cause(fleet, photo):
    jpeg = photo[0].read_bytes()
    huge = bytearray(jpeg)
    size_at = huge.index(b"\xff\xc0") + 5
    huge[size_at : size_at + 4] = (60000).to_bytes(2) * 2
    for message, cause in [
        (request(b""), "the image is empty"),
        (request(b"<html>"), "not JPEG"),
        (request(jpeg[: len(jpeg) // 2]), "cut short"),
        (request(bytes(huge)), "250 megapixels"),
        (request(jpeg, (5, 5, 0, 10)), "is empty"),
        (request(jpeg, (5, 5, 10, -3)), "is empty"),
        (request(jpeg, (math.nan, 5, 10, 10)), "not finite"),
        (request(jpeg, (5, 5, math.inf, 10)), "not finite"),
        (request(jpeg, photo[1], (400, 0, 10, 10)), "outside the 400 x 320 image"),
        (request(jpeg, *[photo[1]] * 257), "past the limit of 256"),
        (request(jpeg, top_k=-1), "top_k"),
    ]:
        code, details = fault(fleet, message)
        assert code == grpc.StatusCode.INVALID_ARGUMENT
        assert cause in details
    code, details = fault(fleet, request(jpeg, model="é" * 9000))
    assert code == grpc.StatusCode.NOT_FOUND
    assert "there is no model" in details


def test_a_stream_goes_on_after_a_bad_image(fleet, photo):
    good = request(*photo[:2])
    first, bad, last = fleet.stub.ClassifyStream(iter([good, request(b"junk"), good]))
    assert first.response == last.response == fleet.stub.Classify(good)
    assert bad.error.code == grpc.StatusCode.INVALID_ARGUMENT.value[0]


def test_answers_do_not_depend_on_what_else_is_in_flight(fleet, creatures):
    requests = [request(path, box) for path, box, _ in servers.cub_test_split(creatures)]
    with ThreadPoolExecutor(20) as pool:
        together = list(pool.map(fleet.stub.Classify, requests))
    assert together == [fleet.stub.Classify(one) for one in requests]


def test_one_process_serves_several_models(fleet, model, photo, tmp_path):
    shutil.copytree(model, tmp_path / "creatures")
    shutil.copytree(model / "1", tmp_path / "other" / "7")
    with servers.serve("--models", tmp_path) as server:
        listed = server.stub.ListModels(api.ListModelsRequest()).models
        assert [(m.name, m.version, len(m.labels)) for m in listed] == [
            ("creatures", 1, 2),
            ("other", 7, 2),
        ]
        named = request(*photo[:2], model="creatures")
        assert server.stub.Classify(named) == fleet.stub.Classify(named)
        assert "one of creatures, other" in fault(server, request(photo[0]))[1]
        assert server.stop() == 0
