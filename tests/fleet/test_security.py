"""Tokens, certificates, and internal messages that no coordinator would send."""

import hashlib
import math
import random
import shutil
import subprocess

import grpc
import pytest
from symbio.v1 import classifier_pb2, detector_pb2, encoder_pb2, segmenter_pb2
from symbio.v1 import symbio_service_pb2 as api
from symbio.v1.symbio_service_pb2_grpc import SymbioServiceStub

from tests.e2e.commands import symbio
from tests.fleet.cluster import LONG, WORKERS, code_of, eventually
from tests.support import servers

OK = grpc.StatusCode.OK
UNAVAILABLE = grpc.StatusCode.UNAVAILABLE
UNAUTHENTICATED = grpc.StatusCode.UNAUTHENTICATED


def make_identity(folder):
    """An authority of its own, and a certificate of it for 127.0.0.1."""
    folder.mkdir()
    new = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-noenc",
    ]
    signed = ["-CA", "ca", "-CAkey", "ca-key", "-addext", "subjectAltName=IP:127.0.0.1"]
    for arguments in (
        ["-subj", f"/CN={folder.name}", "-out", "ca", "-keyout", "ca-key"],
        ["-subj", "/CN=symbio", "-out", "cert", "-keyout", "key", *signed],
    ):
        subprocess.run(new + arguments, cwd=folder, check=True, capture_output=True)
    return folder


def tls_flags(identity, prefix="tls", parts=("cert", "key", "ca")):
    return [f"--{prefix}-{part}={identity / part}" for part in parts]


def over_tls(address, trusted, shown=None):
    own = [(shown / part).read_bytes() for part in ("key", "cert")] if shown else []
    credentials = grpc.ssl_channel_credentials((trusted / "ca").read_bytes(), *own)
    return grpc.secure_channel(
        address, credentials, [*servers.DIRECT, ("grpc.use_local_subchannel_pool", 1)]
    )


def bearer(token):
    return [("authorization", f"Bearer {token}")]


def test_a_wrong_token_gets_nothing_and_tokens_reload(model, photo, requests, tmp_path):
    tokens = tmp_path / "tokens"
    tokens.write_text("\ufeff# web\r\nfirst-secret\r\n\r\n")
    with servers.serve("--model", model, "--token-file", tokens, "--log-level=debug") as server:

        def codes(metadata):
            stream = server.stub.ClassifyStream(iter(requests[:1]), metadata=metadata)
            code_of(lambda **_: list(stream))
            return {
                code_of(server.stub.Classify, requests[0], metadata=metadata),
                code_of(server.stub.ListModels, api.ListModelsRequest(), metadata=metadata),
                stream.code(),
            }

        for wrong in ([], bearer(""), bearer("first"), bearer("# web"), bearer("second-secret")):
            assert codes(wrong) == {UNAUTHENTICATED}
        assert codes(bearer("first-secret")) == {OK}
        symbio("classify", photo[0], "--server", server.address, "--token-file", tokens)

        tokens.write_text("second-secret")
        eventually(lambda: codes(bearer("second-secret")) == {OK})
        assert codes(bearer("first-secret")) == {UNAUTHENTICATED}
        assert "secret" not in server.log()


def test_a_wrong_certificate_gets_nothing_and_certificates_reload(
    cluster, photo, requests, tmp_path
):
    inner, public, stranger = (
        make_identity(tmp_path / name) for name in ("inner", "public", "stranger")
    )
    cluster.start_workers(1, *tls_flags(inner))
    coordinator = cluster.start_coordinator(
        *tls_flags(inner, "worker"), *tls_flags(public, parts=("cert", "key"))
    )

    def classify(trusted):
        with over_tls(coordinator.address, trusted) as channel:
            return code_of(SymbioServiceStub(channel).Classify, requests[0])

    def call_worker(channel):
        with channel:
            return code_of(channel.unary_unary("/grpc.health.v1.Health/Check"), b"")

    assert (classify(public), classify(stranger)) == (OK, UNAVAILABLE)
    assert code_of(coordinator.stub.Classify, requests[0]) == UNAVAILABLE
    symbio("classify", photo[0], "--server", coordinator.address, "--tls-ca", public / "ca")
    worker = cluster.replicas["encoder"][0]
    shown = (inner, stranger, None)
    assert [call_worker(over_tls(worker.address, inner, one)) for one in shown] == [
        OK,
        UNAVAILABLE,
        UNAVAILABLE,
    ]
    assert call_worker(grpc.insecure_channel(worker.address, servers.DIRECT)) == UNAVAILABLE

    shutil.copytree(stranger, public, dirs_exist_ok=True)
    eventually(lambda: classify(stranger) == OK)


@pytest.mark.parametrize("listen", ["0.0.0.0:0", "[::]:0"])
def test_listening_publicly_takes_authentication_or_a_flag(model, listen):
    assert (
        "--allow-unauthenticated"
        in symbio("serve", "--model", model, "--listen", listen, status=2).stderr
    )


def sound_requests(model):
    digest = hashlib.sha256((model / "1" / "manifest.json").read_bytes()).hexdigest()
    about = {"model": {"name": model.name, "version": 1, "digest": digest}}
    rect = {"x": 4, "y": 4, "width": 30, "height": 20}
    seen = about | {
        "view": {"width": 40, "height": 30, "rgb": random.Random(0).randbytes(3600), "box": rect}
    }
    mask = {"width": 40, "height": 30, "runs": [500, 300, 400]}
    prior = {"x_edges": [0, 9, 40], "y_edges": [-3, 20], "values": [0.01, -0.01]}
    region = {"name": "foreground", "window": rect, "mask": mask, "weight": 1}
    return {
        "detector": ("DetectorService/Fit", detector_pb2.FitRequest(mask=mask, **seen)),
        "segmenter": (
            "SegmenterService/Segment",
            segmenter_pb2.SegmentRequest(prior=prior, last=True, **seen),
        ),
        "encoder": ("EncoderService/Encode", encoder_pb2.EncodeRequest(regions=[region], **seen)),
        "classifier": ("ClassifierService/Score", classifier_pb2.ScoreRequest(**about)),
    }


def spoil(message, dice):
    """Sets one number, somewhere in `message`, to an awkward value, or clears a field."""
    field = dice.choice([one for one in message.DESCRIPTOR.fields if one.name != "model"])
    value = getattr(message, field.name)
    numbers = {
        field.CPPTYPE_INT32: [0, 1, -1, 3, 39, 41, 2048, 16384, -16384, 2**31 - 1, -(2**31)],
        field.CPPTYPE_UINT32: [0, 1, 2**32 - 1],
        field.CPPTYPE_FLOAT: [0, -1, 1e6, 3e38, math.inf, math.nan],
    }.get(field.cpp_type)
    if dice.random() < 0.1 or not (numbers or field.message_type):
        message.ClearField(field.name)
    elif field.message_type:
        spoil((value[0] if value else value.add()) if field.is_repeated else value, dice)
    elif field.is_repeated:
        if not value:
            value.append(0)
        value[dice.randrange(len(value))] = dice.choice(numbers)
    else:
        setattr(message, field.name, dice.choice(numbers))


@pytest.mark.parametrize("name", WORKERS)
def test_a_malformed_message_kills_no_worker(cluster, model, name):
    worker = cluster.start(name)
    method, sound = sound_requests(model)[name]
    call = worker.channel.stream_stream("/symbio.v1." + method)

    def send(data):
        return code_of(lambda **options: list(call(iter([data]), **options)))

    dice = random.Random(1)
    codes = set()
    for _ in range(2000 if LONG else 200):
        message = type(sound)()
        message.CopyFrom(sound)
        for _ in range(dice.randint(1, 2)):
            spoil(message, dice)
        codes.add(send(message.SerializeToString()))
        send(dice.randbytes(dice.randrange(40)))
    assert codes == {OK, grpc.StatusCode.INVALID_ARGUMENT}
    assert send(sound.SerializeToString()) == OK
