"""Single calls to a real server, beside the generated stub."""

import dataclasses
import io
import math
import pickle
import random
from collections.abc import MutableSequence

import numpy as np
import pytest
import symbio
from symbio.v1 import symbio_service_pb2 as api

from tests.fleet.test_security import make_identity, tls_flags
from tests.python.pictures import BOX, MODEL
from tests.support import servers

EXTRAS = ("mask", "parts", "signature", "contributions", "preview")


def assert_same(value, message):
    """Every field of `message` is in `value`, under its name."""
    for field in message.DESCRIPTOR.fields:
        have, want = getattr(value, field.name), getattr(message, field.name)
        repeated = isinstance(want, MutableSequence)
        if field.name == "signature":
            assert {name: block.tolist() for name, block in have.items()} == {
                block.name: list(block.values) for block in want
            }
        elif field.enum_type:
            assert api.BoxSource.Name(want) == f"BOX_SOURCE_{have.upper()}"
        elif field.message_type:
            for pair in zip(have, want, strict=True) if repeated else [(have, want)]:
                assert_same(*pair)
        else:
            assert have == (tuple(want) if repeated else want)


def test_every_field_goes_and_comes_as_through_the_stub(client, server, photo):
    labels = client.list_models()[0].labels[10:30]
    options = {"model": "birds-200@1", "top_k": 7, "labels": labels, "min_confidence": 0.0}
    boxes = [BOX, (0.5, 0, 200, 150)]
    result = client.classify(
        photo, boxes=boxes, part_positions=[(1, 2, 60, 70)], extras=EXTRAS, **options
    )
    options["part_positions"] = [{"box": 1, "part": 2, "x": 60, "y": 70}]
    options["extras"] = dict.fromkeys(EXTRAS, True)
    assert_same(result, server.stub.Classify(servers.request(photo, *boxes, **options)))
    assert {*symbio.Options.__annotations__, "image"} == {
        field.name for field in api.ClassifyRequest.DESCRIPTOR.fields
    }
    first, second = (one.signature for one in result.objects)
    assert first.dot(first) > first.dot(second) > 0
    assert {pickle.loads(pickle.dumps(result))} == {result}
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.model = "other"


def test_extras_and_unknown(client, photo):
    usual = client.classify(photo, min_confidence=0).objects[0]
    assert (bool(usual.mask), bool(usual.parts), len(usual.signature)) == (True, True, 0)
    assert usual.label == usual.predictions[0].label
    bare = client.classify(photo, boxes=BOX, extras=(), min_confidence=1).objects[0]
    assert (bare.mask, bare.parts, bare.unknown, bare.label) == (None, (), True, None)


def test_models_and_limits(client):
    [model] = client.list_models()
    assert (model.name, model.version, len(model.labels)) == ("birds-200", 1, 200)
    assert client.limits() == symbio.Limits(64 << 20, 250, 256)


def test_every_form_of_image_sends_its_bytes(connect, scripted, photo):
    data = photo.read_bytes()
    client = connect(scripted.address)
    with photo.open("rb") as file:
        for image in (photo, str(photo), data, bytearray(data), memoryview(data), file):
            assert client.classify(image).preview == data
    for size in (0, 1, 127, 128, 16_383, 16_384, 5 << 20):  # Above gRPC's own limit, both ways.
        data = random.Random(size).randbytes(size)
        assert client.classify(io.BytesIO(data), top_k=3).preview == data
        assert scripted.requests[-1].top_k == 3


def test_one_value_is_not_taken_for_several(connect, scripted):
    client = connect(scripted.address)
    array = np.array(BOX, dtype=np.float32)
    for boxes in (BOX, [BOX], symbio.Box(*BOX), [symbio.Box(*BOX)], array, array[None], iter(BOX)):
        client.classify(b"x", boxes=boxes)
        assert scripted.requests[-1] == servers.request(b"x", BOX)
    position = symbio.PartPosition(box=0, part=1, x=2.5, y=3)
    client.classify(b"x", labels="Blue Jay", extras="mask", part_positions=position, boxes=[])
    assert scripted.requests[-1] == servers.request(
        b"x", labels=["Blue Jay"], extras={"mask": True}, part_positions=[position._asdict()]
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"boxes": "1234"}, "boxes must be the numbers"),
        ({"boxes": b"1234"}, "boxes must be the numbers"),
        ({"boxes": {1, 2, 3, 4}}, "boxes must be the numbers"),
        ({"boxes": (1, 2, 3)}, r"\(x, y, width, height\)"),
        ({"boxes": [(1, 2), (3, 4)]}, r"not \(1, 2\)"),
        ({"boxes": (900, 900, 9, 9)}, "box"),
        ({"extras": "masks"}, "no extra 'masks'"),
        ({"labels": "dodo"}, "no label 'dodo'"),
        ({"top_k": 2**40}, "out of range"),
        ({"min_confidence": math.nan}, "min_confidence"),
    ],
)
def test_a_wrong_option_is_named(client, photo, options, cause):
    with pytest.raises(symbio.InvalidRequestError, match=cause):
        client.classify(photo, **options)


def test_other_mistakes_are_named(client, photo, tmp_path):
    with pytest.raises(symbio.InvalidRequestError, match="cut short") as caught:
        client.classify(photo.read_bytes()[:2000])
    assert pickle.loads(pickle.dumps(caught.value)).request_id
    with pytest.raises(symbio.InvalidRequestError, match=r"No such file.*absent\.jpg"):
        client.classify(tmp_path / "absent.jpg")
    with (tmp_path / "film").open("wb") as sparse:
        sparse.truncate(50 << 30)
    with pytest.raises(symbio.InvalidRequestError, match="past any server's limit"):
        client.classify(tmp_path / "film")
    with pytest.raises(symbio.ModelNotFoundError, match="birds-200"):
        client.classify(photo, model="dogs")
    with pytest.raises(TypeError, match="no option 'box'"):
        client.classify(photo, box=BOX)
    with pytest.raises(TypeError, match="not ndarray"):
        client.classify(np.zeros((9, 9, 3), np.uint8))
    with pytest.raises(ValueError, match="not a URL"):
        symbio.Client("http://127.0.0.1:8080")


@pytest.mark.parametrize("seed", range(5))
def test_a_mask_is_pasted_as_by_a_slow_reference(seed):
    dice = np.random.default_rng(seed)
    cells = dice.random(dice.integers(1, 12, 2)) < 0.5
    changes = np.flatnonzero(np.diff(cells.ravel(), prepend=False))
    runs = tuple(np.diff([0, *changes, cells.size]).tolist())
    box = symbio.Box(*dice.uniform(-5, 15, 2), *dice.uniform(3, 30, 2))
    mask = symbio.Mask(box, cells.shape[1], cells.shape[0], runs, 31, 23)
    expected = np.zeros((23, 31), bool)
    for y, x in np.ndindex(expected.shape):
        across, down = (x + 0.5 - box.x) / box.width, (y + 0.5 - box.y) / box.height
        if 0 <= across < 1 and 0 <= down < 1:
            expected[y, x] = cells[int(down * mask.height), int(across * mask.width)]
    assert np.array_equal(mask.grid(), cells)
    assert np.array_equal(mask.pasted(), expected)
    assert mask.grid().dtype == mask.pasted().dtype == bool


def test_a_proxy_in_the_environment_is_ignored(connect, scripted, server, monkeypatch):
    for name in ("grpc_proxy", "https_proxy", "http_proxy"):
        monkeypatch.setenv(name, f"http://{scripted.address}")
    for name in ("no_grpc_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert connect(server.address).list_models()


def test_tokens_and_certificates(connect, photo, tmp_path):
    own, stranger = make_identity(tmp_path / "own"), make_identity(tmp_path / "stranger")
    tokens = tmp_path / "tokens"
    tokens.write_text("\ufeffsecret\r\n")
    mutual = symbio.Tls(own / "ca", (own / "cert").read_bytes(), (own / "key").read_text())
    with servers.serve("--model", MODEL, "--token-file", tokens, *tls_flags(own)) as server:
        for token in ("secret", tokens.read_text):
            client = connect(server.address, token=token, tls=mutual)
            assert list(client.classify_stream([photo])) == [client.classify(photo)]
        for token in (None, "wrong"):
            client = connect(server.address, token=token, tls=mutual)
            with pytest.raises(symbio.AuthenticationError):
                client.classify(photo)
            with pytest.raises(symbio.AuthenticationError):
                list(client.classify_stream([bytes(8 << 20)]))
        with pytest.raises(ValueError, match="one word") as caught:
            connect(server.address, token="secret\nsecond", tls=mutual).list_models()
        assert "secret" not in str(caught.value)
        for tls in (True, symbio.Tls(own / "ca"), dataclasses.replace(mutual, ca=stranger / "ca")):
            with pytest.raises((symbio.UnavailableError, symbio.DeadlineError)):
                connect(server.address, token="secret", tls=tls, timeout=0.3).list_models()
    assert "PRIVATE" not in repr(mutual)
    with servers.serve("--model", MODEL, *tls_flags(own, parts=("cert", "key"))) as server:
        for line_end in (b"\n", b"\r\n", b"\r"):
            ca = b"\xef\xbb\xbf" + (own / "ca").read_bytes().replace(b"\n", line_end)
            assert connect(server.address, tls=symbio.Tls(ca)).list_models()
    with pytest.raises(ValueError, match="ca is not in PEM"):
        symbio.Client(tls=symbio.Tls(tokens))
