"""The HTTP port has the guards, the queue and the records of the gRPC one."""

import json
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import pytest
from tritonclient.utils import InferenceServerException

from tests.e2e.commands import symbio
from tests.fleet.cluster import eventually
from tests.fleet.test_security import make_identity, tls_flags
from tests.support import servers
from tests.support.kserve import Triton
from tests.support.web import call, curl

HTTP = "--http=127.0.0.1:0"


def test_only_the_page_and_the_probes_need_no_token(model, requests, tmp_path):
    (tokens := tmp_path / "tokens").write_text("secret")
    image = requests[0].image
    with servers.serve("--model", model, HTTP, "--token-file", tokens) as server:
        guarded = {"/v1/classify": image, "/v2/models/creatures/infer": b"{}"}
        guarded |= dict.fromkeys(
            ["/v1/models", "/v2", "/v2/models/creatures", "/v2/models/creatures/ready"]
        )
        for path, body in guarded.items():
            for wrong in ({}, {"Authorization": "Bearer other"}):
                refusal = call(server, path, body, wrong)
                assert (refusal.status, refusal.headers["WWW-Authenticate"]) == (401, "Bearer")
            assert call(server, path, body, {"Authorization": "Bearer secret"}).status != 401
        for path in ("/openapi.yaml", "/v2/health/live", "/v2/health/ready"):
            assert call(server, path, headers={"Host": "birds.example"}).status == 200
        with Triton(server, "grpc") as triton:
            for ask in (
                lambda: triton.infer("creatures", image=[image]),
                lambda: triton.client.get_model_metadata("creatures"),
                lambda: triton.client.is_model_ready("creatures"),
            ):
                with pytest.raises(InferenceServerException, match="UNAUTHENTICATED"):
                    ask()
            triton.infer(
                "creatures", {"headers": {"authorization": "Bearer secret"}}, image=[image]
            )
        assert "secret" not in server.log()


def test_without_authentication_only_this_machine_may_call(model):
    refusal = symbio("serve", "--model", model, "--http=0.0.0.0:0", status=2)
    assert "--allow-unauthenticated" in refusal.stderr
    with servers.serve("--model", model, HTTP) as server:
        hosts = [
            "localhost",
            "LocalHost:80",
            "[::1]:80",
            "[::1]",
            "birds.example",
            "localhost.example",
        ]
        statuses = [call(server, "/v1/models", headers={"Host": host}).status for host in hosts]
        assert statuses == [200, 200, 200, 200, 403, 403]
        origins = [f"http://{server.http}", "https://birds.example", "null"]
        statuses = [call(server, "/v1/models", headers={"Origin": one}).status for one in origins]
        assert statuses == [200, 403, 403]
        taken = symbio(
            "serve", "--model", model, "--listen=127.0.0.1:0", f"--http={server.http}", status=1
        )
        assert f"cannot listen on {server.http}" in taken.stderr


def test_certificates_are_required_and_reload(model, tmp_path):
    first, second = (make_identity(tmp_path / name) for name in ("first", "second"))
    served = shutil.copytree(first, tmp_path / "served")
    with servers.serve("--model", model, HTTP, *tls_flags(served)) as server:

        def status(trusted, shown):
            own = ["--cert", shown / "cert", "--key", shown / "key"] if shown else []
            return curl(f"https://{server.http}/v1/models", "--cacert", trusted / "ca", *own)[0]

        assert [status(first, shown) for shown in (first, second, None)] == [200, 0, 0]
        assert curl(f"http://{server.http}/v1/models")[0] == 0
        shutil.copytree(second, served, dirs_exist_ok=True)
        eventually(lambda: status(second, second) == 200)
        assert status(second, first) == 0


def test_calls_are_counted_logged_and_named_to_the_workers(cluster, requests):
    cluster.start_workers(1, "--log-level=debug")
    coordinator = cluster.start_coordinator(HTTP)
    reply = call(coordinator, "/v1/classify", requests[0].image, {"X-Request-Id": "mine"})
    assert (reply.status, reply.headers["X-Request-Id"]) == (200, "mine")
    assert call(coordinator, "/v1/classify?label=a%0A%22b", requests[0].image).status == 400
    for protocol in ("grpc", "http"):
        with Triton(coordinator, protocol) as triton:
            triton.infer("creatures", image=[requests[0].image])
    assert coordinator.metric("calls_total", method="Classify", code="OK") == 1
    assert coordinator.metric("calls_total", method="Classify", code="INVALID_ARGUMENT") == 1
    assert coordinator.metric("calls_total", method="ModelInfer", code="OK") == 2
    for server in (coordinator, cluster.replicas["encoder"][0]):
        lines = [json.loads(line) for line in server.log().splitlines()]
        assert "mine" in [line.get("request_id") for line in lines]


def test_overload_hanging_up_and_stopping(cluster, requests):
    cluster.start_workers()
    classifier = cluster.replicas["classifier"][0].process
    coordinator = cluster.start_coordinator(
        HTTP, "--threads=1", "--queue-size=1", "--keepalive-seconds=600"
    )
    image = requests[0].image
    classifier.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor(8) as callers:
        held = [callers.submit(call, coordinator, "/v1/classify", image) for _ in range(8)]
        eventually(lambda: coordinator.metric("running_tasks") == 8)
        with closing(HTTPConnection(coordinator.http)) as impatient:
            impatient.request("POST", "/v1/classify", image)
            eventually(lambda: coordinator.metric("queued_tasks") == 1)
            refusal = call(coordinator, "/v1/classify", image)
        assert refusal.error() == (429, "overloaded: the queue is full")
        assert refusal.headers["Retry-After"] == "1"
        coordinator.process.terminate()
        eventually(lambda: "stopping" in coordinator.log())
        classifier.send_signal(signal.SIGCONT)
        assert [one.result().status for one in held] == [200] * 8
    assert coordinator.process.wait(60) == 0
    assert coordinator.log().count('"CANCELLED"') == 1


def test_an_endless_upload_cannot_outlast_the_grace(model):
    head = b"POST /v1/classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n"
    with (
        servers.serve("--model", model, HTTP, "--grace-seconds=0.5") as server,
        socket.create_connection(server.http.split(":"), timeout=60) as upload,
        upload.makefile("rb") as replies,
    ):
        upload.sendall(head + b"Expect: 100-continue\r\n\r\n")
        assert replies.readline() + replies.readline() == b"HTTP/1.1 100 Continue\r\n\r\n"
        server.process.terminate()

        def has_ended():
            with suppress(OSError):
                upload.sendall(b"x")
            return server.process.poll() is not None

        eventually(has_ended)
        assert '"code":"UNAVAILABLE"' in server.log()


def test_idle_connections_hold_nobody_up(model, requests):
    with ExitStack() as stack, servers.serve("--model", model, HTTP, "--threads=1") as server:
        for _ in range(200):
            stack.enter_context(socket.create_connection(server.http.split(":")))
        assert call(server, "/v1/classify", requests[0].image).status == 200
