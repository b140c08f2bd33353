"""Probes, reflection, logs, traces and settings."""

import base64
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from tests.e2e.commands import symbio
from tests.fleet.cluster import WORKERS, code_of, eventually
from tests.support import servers

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
CALLER = "00f067aa0ba902b7"


def grpcurl(*arguments, body=""):
    command = ["grpcurl", "-plaintext", *arguments]
    return subprocess.run(command, input=body, capture_output=True, text=True, check=True).stdout


def lines(server):
    return [json.loads(line) for line in server.log().splitlines()]


def test_grpcurl_lists_and_calls_the_api(cluster, photo):
    cluster.start_workers()
    address = cluster.start_coordinator().address
    assert "symbio.v1.SymbioService" in grpcurl(address, "list").split()
    box = dict(zip(("x", "y", "width", "height"), photo[1], strict=True))
    body = json.dumps({"image": base64.b64encode(photo[0].read_bytes()).decode(), "boxes": [box]})
    answer = json.loads(grpcurl("-d", "@", address, "symbio.v1.SymbioService/Classify", body=body))
    assert answer["objects"][0]["predictions"][0]["label"] == photo[2]


def test_liveness_is_apart_from_readiness(cluster, model, tmp_path):
    def health(service):
        body = json.dumps({"service": service})
        return json.loads(grpcurl("-d", body, worker.address, "grpc.health.v1.Health/Check"))[
            "status"
        ]

    worker = cluster.start("encoder", models=tmp_path)
    assert list(map(health, ["liveness", "readiness", ""])) == [
        "SERVING",
        "NOT_SERVING",
        "NOT_SERVING",
    ]
    assert (worker.admin("/livez")[0], worker.admin("/readyz")[0]) == (200, 503)
    (tmp_path / "m").symlink_to(model)
    eventually(lambda: health("symbio.v1.EncoderService") == "SERVING")
    assert (worker.admin("/readyz")[0], worker.metric("ready")) == (200, 1)


class Collector(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans = []

    def Export(self, request, _):  # noqa: N802
        for resource in request.resource_spans:
            self.spans += [span for scope in resource.scope_spans for span in scope.spans]
        return trace_service_pb2.ExportTraceServiceResponse()


def test_a_call_can_be_followed_through_logs_and_traces(cluster, requests):
    collector = Collector()
    receiver = grpc.server(ThreadPoolExecutor(2))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(collector, receiver)
    port = receiver.add_insecure_port("127.0.0.1:0")
    receiver.start()
    flags = (f"--otlp-endpoint=http://127.0.0.1:{port}", "--trace-share=0", "--log-level=debug")
    cluster.start_workers(1, *flags)
    coordinator = cluster.start_coordinator(*flags)
    headers = [("traceparent", f"00-{TRACE}-{CALLER}-01"), ("x-request-id", 'id"7')]
    _, call = coordinator.stub.Classify.with_call(requests[0], metadata=headers)
    coordinator.stub.Classify(requests[1])
    assert ("x-request-id", 'id"7') in call.trailing_metadata()
    assert coordinator.metric("fit_rounds_count") == coordinator.metric("call_seconds_count") == 2

    for name in ("coordinator", *WORKERS):
        (line,) = [one for one in lines(cluster.replicas[name][0]) if one.get("trace_id") == TRACE]
        assert (line["service"], line["request_id"], line["code"], line["model"]) == (
            name,
            'id"7',
            "OK",
            "creatures@1",
        )
    cluster.close()  # Sends the last spans.
    receiver.stop(None)
    assert {span.trace_id.hex() for span in collector.spans} == {TRACE}
    (root,) = [span for span in collector.spans if span.parent_span_id.hex() == CALLER]
    children = [
        span.name.split("/")[1] for span in collector.spans if span.parent_span_id == root.span_id
    ]
    assert sorted(children) == ["Encode", "Fit", "Score", "Segment"]


def test_a_streams_images_share_its_request_id(model, requests):
    with servers.serve("--model", model) as server:
        stream = server.stub.ClassifyStream(iter(requests[:2]))
        assert len(list(stream)) == 2
        ids = [line["request_id"] for line in lines(server) if "request_id" in line]
        assert ids == [dict(stream.trailing_metadata())["x-request-id"]] * 3


def test_a_callers_text_stays_text_in_the_log(model, photo):
    name = 'x"}\n{"level":"critical'
    with servers.serve("--model", model) as server:
        assert (
            code_of(server.stub.Classify, servers.request(photo[0], model=name))
            == grpc.StatusCode.NOT_FOUND
        )
        assert name in lines(server)[-1]["error"]


def test_variables_set_flags_and_flags_override_them(model):
    command = [servers.BIN / "symbio-segmenter", "--threads=5"]
    env = {
        "SYMBIO_MODELS": str(model.parent),
        "SYMBIO_LISTEN": "127.0.0.1:0",
        "SYMBIO_THREADS": "3",
    }
    with servers.Server(command, env=env) as server:
        assert lines(server)[-1]["threads"] == 5
    with servers.Server(command[:1], env=env) as server:
        assert lines(server)[-1]["threads"] == 3


@pytest.mark.parametrize(
    ("variable", "value", "status", "words"),
    [
        ("SYMBIO_THREADS", "many", 2, "--threads"),
        ("SYMBIO_DRAIN_SECONDS", "nan", 2, "--drain-seconds"),
        ("SYMBIO_ADMIN", "9090", 2, "HOST:PORT"),
        ("SYMBIO_OTLP_ENDPOINT", "collector", 2, "http://HOST:PORT"),
        ("SYMBIO_TOKEN_FILE", "absent", 1, "absent"),
        ("SYMBIO_CONFIG", "absent", 1, "absent"),
        ("SYMBIO_TLS_CERT", "absent", 1, "together"),
    ],
)
def test_settings_are_checked_at_the_start(model, monkeypatch, variable, value, status, words):
    monkeypatch.setenv(variable, value)
    assert words in symbio("serve", "--model", model, "--listen=127.0.0.1:0", status=status).stderr
