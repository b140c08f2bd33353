"""Replicas that die, freeze, restart and arrive, with no caller noticing."""

import json
import signal
import socket

import grpc
import pytest
from dnslib import QTYPE, RR, A
from dnslib.server import BaseResolver, DNSLogger, DNSServer
from symbio.v1.symbio_service_pb2_grpc import SymbioServiceStub

from tests.fleet.cluster import LONG, WORKERS, Feed, Load, code_of, eventually, same_answers
from tests.support.servers import DIRECT


def reached(coordinator, worker):
    return coordinator.metric("connected_replicas", worker=worker)


def takes_calls(replica):
    def served():
        return replica.metric("calls_total", code="OK") - replica.metric(
            "calls_total", method="Prepare", code="OK"
        )

    before = served()
    eventually(lambda: served() > before + 2)


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_replica_fails_no_call(cluster, requests, blow):
    cluster.start_workers(2)
    coordinator = cluster.start_coordinator("--keepalive-seconds=1")
    with Load(coordinator.stub, requests, same_answers(coordinator.stub, requests)) as load:
        for turn, worker in enumerate(WORKERS * (5 if LONG else 1)):
            victim = cluster.replicas[worker][turn // len(WORKERS) % 2]
            victim.process.send_signal(signal.SIGSTOP)
            if blow == signal.SIGKILL:
                load.advance(10)  # So that it dies with calls in hand.
                victim.process.kill()
                victim.process.wait()
                load.advance()
                victim = victim.restart()
            else:
                eventually(lambda worker=worker: reached(coordinator, worker) == 1)
                load.advance()
                victim.process.send_signal(signal.SIGCONT)
            takes_calls(victim)
            eventually(lambda worker=worker: reached(coordinator, worker) == 2)
    assert coordinator.metric("retries_total") > 0


def test_a_rolling_restart_of_everything_fails_no_call(cluster, requests):
    drain = "--drain-seconds=0.5"
    cluster.start_workers(2, drain)
    coordinators = [cluster.start_coordinator(drain) for _ in range(2)]
    # As Kubernetes does, the client sends nothing new to a server that is not ready.
    policy = {
        "loadBalancingConfig": [{"round_robin": {}}],
        "healthCheckConfig": {"serviceName": ""},
    }
    options = [
        *DIRECT,
        ("grpc.service_config", json.dumps(policy)),
        ("grpc.max_reconnect_backoff_ms", 200),
    ]
    with grpc.insecure_channel(
        "ipv4:" + ",".join(c.address for c in coordinators), options
    ) as channel:
        stub = SymbioServiceStub(channel)
        with Load(stub, requests, same_answers(stub, requests)):
            for name in (*WORKERS, "coordinator"):
                for old in list(cluster.replicas[name]):
                    assert old.stop() == 0
                    takes_calls(old.restart())


def test_sigterm_fails_readiness_and_keeps_serving(cluster, requests):
    cluster.start_workers()
    coordinator = cluster.start_coordinator("--drain-seconds=600", "--grace-seconds=600")
    feed = Feed(requests[0])
    stream = coordinator.stub.ClassifyStream(iter(feed))
    assert next(stream).response.objects
    coordinator.process.terminate()
    eventually(lambda: coordinator.admin("/readyz") == (503, "stopping\n"))
    assert coordinator.admin("/livez")[0] == 200
    assert coordinator.stub.Classify(requests[0]).objects

    coordinator.process.send_signal(signal.SIGINT)  # Skips the rest of the drain time.
    assert stream.code() == grpc.StatusCode.UNAVAILABLE
    assert coordinator.process.wait(60) == 0


def test_services_start_in_any_order(cluster, requests):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
    addresses = {name: f"127.0.0.{2 + i}:{port}" for i, name in enumerate(WORKERS)}
    coordinator = cluster.start_coordinator(wait=False, **addresses)
    assert coordinator.admin("/readyz") == (503, "the detector: no replica can be reached\n")
    assert code_of(coordinator.stub.Classify, requests[0]) == grpc.StatusCode.UNAVAILABLE
    for name, address in addresses.items():
        cluster.start(name, listen=address)
    eventually(lambda: coordinator.admin("/readyz")[0] == 200)
    assert coordinator.stub.Classify(requests[0]).objects

    cluster.replicas["encoder"][0].process.kill()
    with pytest.raises(grpc.RpcError) as caught:
        coordinator.stub.Classify(requests[0])
    assert caught.value.code() == grpc.StatusCode.UNAVAILABLE
    assert caught.value.details().startswith("the encoder: ")


class Zone(BaseResolver):
    def __init__(self, *hosts):
        self.hosts = list(hosts)

    def resolve(self, request, _):
        reply = request.reply()
        for host in self.hosts if request.q.qtype == QTYPE.A else ():
            reply.add_answer(RR(request.q.qname, rdata=A(host), ttl=300))
        return reply


def test_a_replica_added_behind_a_dns_name_takes_its_share(cluster, requests):
    zone = Zone("127.0.0.1")
    dns = DNSServer(zone, "127.0.0.1", port=0, logger=DNSLogger(logf=lambda _: None))
    dns.start_thread()
    cluster.callback(dns.stop)
    cluster.start_workers()
    first = cluster.replicas["encoder"][0]
    port = first.address.split(":")[1]
    target = f"dns://127.0.0.1:{dns.server.server_address[1]}/encoder.test.:{port}"
    coordinator = cluster.start_coordinator(encoder=target)
    with Load(coordinator.stub, requests, same_answers(coordinator.stub, requests)) as load:
        second = cluster.start("encoder", listen=f"127.0.0.2:{port}")
        zone.hosts.append("127.0.0.2")
        eventually(lambda: second.metric("calls_total", method="Encode") > 0, timeout=30)
        before = [one.metric("calls_total", method="Encode") for one in (first, second)]
        load.advance(200)
        old, new = (
            one.metric("calls_total", method="Encode") - at
            for one, at in zip((first, second), before, strict=True)
        )
        assert 0.35 < new / (old + new) < 0.65

        zone.hosts.remove("127.0.0.1")
        eventually(lambda: reached(coordinator, "encoder") == 1)


def test_an_aged_connection_is_replaced_without_breaking_its_stream(cluster, requests):
    cluster.start_workers()
    coordinator = cluster.start_coordinator("--max-connection-age-seconds=1")
    states = []
    feed = Feed(requests[0])
    stream = coordinator.stub.ClassifyStream(iter(feed))
    first = next(stream)
    coordinator.channel.subscribe(states.append)
    eventually(lambda: grpc.ChannelConnectivity.IDLE in states)
    coordinator.channel.unsubscribe(states.append)
    feed.put(requests[0])
    assert next(stream) == first
    feed.put(None)


def test_a_connected_replica_that_does_no_work_is_avoided(cluster, requests):
    cluster.start_workers()
    hung = cluster.start("classifier")
    coordinator = cluster.start_coordinator("--keepalive-seconds=600")
    hung.process.send_signal(signal.SIGSTOP)
    codes = [code_of(coordinator.stub.Classify, requests[0], timeout=2).name for _ in range(8)]
    assert sorted(codes) == ["DEADLINE_EXCEEDED", *["OK"] * 7]
