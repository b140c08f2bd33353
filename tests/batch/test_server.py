"""Scoring through a server, whose faults are never the photos'."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import grpc
import pytest
from PIL import Image
from symbio.v1 import symbio_service_pb2 as api
from symbio.v1 import symbio_service_pb2_grpc as rpc

from tests.batch.runs import batch, column, repeated, rows_of, rows_saved, scored, start
from tests.fleet.cluster import eventually
from tests.support import servers

Code = grpc.StatusCode


@pytest.fixture(scope="module")
def server(model):
    with servers.serve("--model", model) as server:
        yield server


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def truth(photos, model, tmp_path):
    return scored(photos, tmp_path / "truth.jsonl", model)


def error(code):
    return api.ClassifyStreamResponse(error={"code": code.value[0], "message": "planted"})


@contextmanager
def before(server, meddle):
    """A proxy that lets `meddle(request, answer, context)` replace each answer."""

    def stream(requests, context):
        for request in requests:
            answer = api.ClassifyStreamResponse(response=server.stub.Classify(request))
            yield meddle(request, answer, context) or answer

    methods = SimpleNamespace(
        Classify=None, ClassifyStream=stream, ListModels=lambda one, _: server.stub.ListModels(one)
    )
    proxy = grpc.server(ThreadPoolExecutor(32))
    rpc.add_SymbioServiceServicer_to_server(methods, proxy)
    port = proxy.add_insecure_port("127.0.0.1:0")
    proxy.start()
    try:
        yield SimpleNamespace(address=f"127.0.0.1:{port}")
    finally:
        proxy.stop(0).wait()


def test_a_fleet_writes_the_file_that_one_process_does(photos, model, out, tmp_path):
    (photos / "empty.jpg").touch()
    batch(photos, tmp_path / "local.jsonl", model, "--signatures", status=1)
    with servers.fleet(model.parent) as fleet:
        batch(photos, out, fleet, "--signatures", status=1)
    assert out.read_bytes() == (tmp_path / "local.jsonl").read_bytes()


def test_what_waiting_cannot_mend_ends_the_run_at_once(photos, model, out, tmp_path):
    (tmp_path / "token").write_text("a-token-for-this-test")
    token = f"--token-file={tmp_path / 'token'}"
    with servers.serve("--model", model, token) as server:
        assert "Bearer" in batch(photos, out, server, status=1).stderr
        for flag, complaint in (("--name=dogs", "no model"), ("--label=dodo", "no label")):
            assert complaint in batch(photos, out, server, token, flag, status=1).stderr
        assert not out.exists()
        batch(photos, out, server, token)


def test_an_outage_is_waited_out(photos, model, truth, out):
    with servers.serve("--model", model) as first:
        process = start(repeated(photos, 100), out, first, "--streams=2")
        eventually(lambda: rows_saved(out) > 0)
        first.process.kill()
    with process:
        assert "waiting for" in process.stdout.readline()
        command = [servers.BIN / "symbio", "serve", "--model", model, "--listen", first.address]
        with servers.Server(command):
            assert process.wait() == 0, process.stdout.read()
    assert rows_of(out) == 100 * truth


def test_passing_faults_leave_no_trace(photos, server, truth, out):
    calls = itertools.count()
    codes = [Code.UNAVAILABLE, Code.RESOURCE_EXHAUSTED, Code.NOT_FOUND, Code.INTERNAL]

    def meddle(request, _, context):
        call = next(calls)
        assert call == 0 or request.model == "tiny@1"
        if call % 4 == 2:
            context.abort([Code.INVALID_ARGUMENT, *codes][call // 4 % 5], "planted")
        return error(codes[call // 4 % 4]) if call % 4 == 3 else None

    with before(server, meddle) as proxy:
        assert scored(photos, out, proxy, "--streams=1") == truth


@pytest.mark.parametrize("fault", ["outage", "other model"])
def test_a_lasting_fault_ends_the_run_resumably(fault, photos, jpegs, server, truth, out):
    began = threading.Event()

    def meddle(request, answer, _):
        if request.image == jpegs[7]:
            began.set()
        if not began.is_set():
            return None
        answer.response.model_digest = "another"
        return error(Code.UNAVAILABLE) if fault == "outage" else answer

    with before(server, meddle) as proxy:
        result = batch(photos, out, proxy, "--wait-seconds=0.2", "--streams=1", status=1)
    assert "run the same command again" in result.stderr
    assert rows_of(out) == truth[:7]
    assert scored(photos, out, server) == truth


@pytest.mark.parametrize("code", [Code.INTERNAL, Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED])
def test_photos_that_the_server_fails_on_hold_up_no_others(code, photos, jpegs, server, truth, out):
    listed = photos / "list.txt"
    listed.write_text("03.jpg\n" * 25 + "04.jpg\n")
    with before(server, lambda one, *_: one.image == jpegs[3] and error(code)) as proxy:
        result = batch(listed, out, proxy, "--allow-errors", "--wait-seconds=0.2", status=1)
    assert "25 of 26 inputs have no row yet" in result.stderr
    assert column(rows_of(out), "objects") == [truth[4]["objects"]]
    assert column(scored(listed, out, server), "input") == ["04.jpg"] + 25 * ["03.jpg"]


def test_a_photo_past_the_servers_limits_is_shrunk(creatures, model, out, tmp_path):
    path, box, _ = servers.cub_test_split(creatures)[0]
    small = Image.open(path).crop((box[0], box[1], box[0] + box[2], box[1] + box[3]))
    page = small.resize((2048, 1536))
    page.paste(small.resize((200, 150)), (1801, 1303))
    page.save(tmp_path / "heavy.tif")
    page.save(tmp_path / "wide.jpg", quality=30)
    boxes = [",,,", "1801,1303,200,150", "-5,10.5,1900,1400"]
    lines = [f"{name},{box}" for name in ("heavy.tif", "wide.jpg") for box in boxes]
    (tmp_path / "list.csv").write_text("\n".join(["path,x,y,w,h", *lines]))
    whole = scored(tmp_path / "list.csv", tmp_path / "whole.jsonl", model)
    limits = ("--max-request-megabytes=1", "--max-megapixels=1")
    with servers.serve("--model", model, *limits) as server:
        rows = scored(tmp_path / "list.csv", out, server)
    for name in ("label", "x", "y", "width", "height", "image_width", "image_height", "bytes"):
        assert column(rows, name) == column(whole, name)
    assert column(rows, "probability") == pytest.approx(column(whole, "probability"), abs=0.05)
    # The small box is sent with every pixel.
    assert rows[1]["objects"] == whole[1]["objects"]
