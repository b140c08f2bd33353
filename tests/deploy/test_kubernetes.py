"""The chart, installed into a real API server on loopback. No pod runs: there is no kubelet."""

import contextlib
import http.client
import json
import secrets
import socket
import ssl
import subprocess

import pytest

from tests.deploy import chart
from tests.deploy.containers import eventually, run


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


class Cluster:
    def __init__(self, folder, port):
        self._port, self._token = port, secrets.token_hex()
        self._folder = folder
        (folder / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        run(
            *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-subj", "/CN=test"),
            *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "tls.key", "-out", "tls.crt"),
            cwd=folder,
        )
        self._tls = ssl.create_default_context(cafile=folder / "tls.crt")
        server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "tls.crt"}
        config = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": self._token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "kubeconfig").write_text(json.dumps(config))

    def request(self, path, body=None):
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self._port, context=self._tls, timeout=30
        )
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        with contextlib.closing(connection):
            connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def is_ready(self):
        with contextlib.suppress(OSError):
            return self.request("/readyz")[0] == 200

    def create(self, path, body):
        status, text = self.request(path, body)
        assert status == 201, text

    def install(self, namespace, values):
        chart.helm(
            *("upgrade", "--install", chart.RELEASE, chart.CHART, "--namespace", namespace),
            *("--kubeconfig", self._folder / "kubeconfig"),
            values=values,
        )

    def deployments(self, namespace):
        _, text = self.request(f"/apis/apps/v1/namespaces/{namespace}/deployments")
        return json.loads(text)["items"]

    def jobs(self, namespace):
        return json.loads(self.request(f"/apis/batch/v1/namespaces/{namespace}/jobs")[1])["items"]


def add_what_the_values_name(cluster):
    priority = {"metadata": {"name": "serving"}, "value": 1}
    cluster.create("/apis/scheduling.k8s.io/v1/priorityclasses", priority)
    # The Prometheus Operator's kinds, without their schemas.
    anything = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    for kind in ("ServiceMonitor", "PrometheusRule"):
        plural, group = f"{kind.lower()}s", "monitoring.coreos.com"
        spec = {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": anything}],
        }
        definition = {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}
        cluster.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        path = f"/apis/{group}/v1/{plural}"
        eventually(lambda path=path: cluster.request(path)[0] == 200)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    port, *others = free_ports(3)
    client, peer = (f"http://127.0.0.1:{other}" for other in others)
    cluster = Cluster(folder, port)
    etcd = [
        *("etcd", f"--listen-client-urls={client}", f"--advertise-client-urls={client}"),
        *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
        *(f"--initial-cluster=default={peer}", "--unsafe-no-fsync"),
    ]
    api_server = [
        *("kube-apiserver", f"--etcd-servers={client}", f"--secure-port={port}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"),
        *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24"),
        *("--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key"),
        *("--token-auth-file=tokens.csv", "--anonymous-auth=false"),
        *("--service-account-issuer=test", "--service-account-key-file=tls.key"),
        "--service-account-signing-key-file=tls.key",
    ]
    with contextlib.ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        for command in (etcd, api_server):
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            stack.enter_context(process)
            stack.callback(process.kill)
        eventually(cluster.is_ready, (folder / "log").read_text)
        add_what_the_values_name(cluster)
        yield cluster


def restricted_namespace(cluster, name):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    cluster.create("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
    return name


@pytest.mark.parametrize("variant", chart.VARIANTS)
def test_installs_and_every_pod_is_admitted_as_restricted(cluster, variant):
    namespace = restricted_namespace(cluster, f"with-{variant}")
    cluster.install(namespace, chart.VARIANTS[variant])
    deployments = cluster.deployments(namespace)
    assert len(deployments) == (1 if variant == "all-in-one" else 5)
    dry_run = f"/api/v1/namespaces/{namespace}/pods?dryRun=All"
    for owner in deployments + cluster.jobs(namespace):
        pod = owner["spec"]["template"]
        pod["metadata"]["name"] = owner["metadata"]["name"]
        cluster.create(dry_run, pod)

        del pod["spec"]["securityContext"]
        status, text = cluster.request(dry_run, pod)
        assert (status, "violates PodSecurity" in text) == (403, True)


def test_a_change_of_pins_restarts_no_pod(cluster):
    namespace = restricted_namespace(cluster, "rollout")
    for version in (1, 2):
        pins = {"birds": {"version": version}}
        cluster.install(namespace, {"models": {"pins": pins}})
        _, text = cluster.request(f"/api/v1/namespaces/{namespace}/configmaps/{chart.FULLNAME}")
        assert json.loads(json.loads(text)["data"]["serving.json"]) == {"models": pins}
    assert [item["metadata"]["generation"] for item in cluster.deployments(namespace)] == 5 * [1]


def test_a_change_to_the_batch_replaces_its_job_and_no_other_change_does(cluster):
    namespace = restricted_namespace(cluster, "batch")

    def job_after(batch, **values):
        cluster.install(namespace, {"batch": chart.BATCH | batch} | values)
        (job,) = cluster.jobs(namespace)
        assert (job["spec"]["completionMode"], job["spec"]["completions"]) == ("Indexed", 8)
        return job["metadata"]["uid"]

    first = job_after({})
    assert job_after({"parallelism": 2}, logLevel="debug") == first
    assert job_after({"run": 2}) != first
