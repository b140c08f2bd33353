"""The chart's pods: their commands, variables, mounts and probes, run as they are rendered."""

import base64
import copy
import shutil

import pyarrow.parquet
import pytest

from tests.deploy import chart
from tests.deploy.chart import FULLNAME, NAMESPACE
from tests.deploy.containers import Network, answer_of, best_label, eventually, run, tool_image
from tests.e2e.commands import train
from tests.support.servers import ROOT, cub_test_split

DOMAIN = f"{NAMESPACE}.svc.cluster.local"


def server_of(deployment):
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    return container


def port_of(deployment, name):
    return {port["name"]: port["containerPort"] for port in server_of(deployment)["ports"]}[name]


class Node:
    """Does for a release what the kubelet and the cluster's DNS do."""

    def __init__(self, network, folder, image, claim):
        self.network, self._folder, self._image, self._claim = network, folder, image, claim
        self.pods, self.sidecars, self.other_claims = {}, [], {}
        caller = folder / "caller"
        printed = run(ROOT / "deploy/helm/trial-secrets", FULLNAME, NAMESPACE, caller)
        self.secrets = {
            name: {key: base64.b64decode(text).decode() for key, text in secret["data"].items()}
            for name, secret in chart.by_kind(printed)["Secret"].items()
        }
        self.tls = (f"-cacert={caller}/ca.crt", f"-authority={FULLNAME}.{NAMESPACE}.svc")
        self.token = f"-H=authorization: Bearer {(caller / 'token').read_text().strip()}"

    def install(self, values):
        self._objects = chart.render(values)
        for name, deployment in self._objects["Deployment"].items():
            self.pods[name] = self._start_pod(name, deployment["spec"]["template"]["spec"])
            self._join_services(self.pods[name], deployment)
        for name, deployment in self._objects["Deployment"].items():
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                request = server_of(deployment)[probe]["httpGet"]
                port = port_of(deployment, request["port"])
                self.network.wait_for(self.pods[name], port, request["path"])

    def run_job(self, values):
        ((name, job),) = chart.render(values)["Job"].items()
        for index in range(job["spec"]["completions"]):
            pod = copy.deepcopy(job["spec"]["template"]["spec"])
            (spec,) = pod["containers"]
            spec["args"] = [
                one.replace("$(JOB_COMPLETION_INDEX)", str(index)) for one in spec["args"]
            ]
            self._start_pod(f"{name}-{index}", pod).finish()

    def classify(self, photo, *flags, model=""):
        return self.network.classify(*self._front, photo, *flags, model=model)

    def _join_services(self, pod, deployment):
        for name, service in self._objects["Service"].items():
            if chart.selects(service["spec"]["selector"], deployment):
                self.network.add_name(f"{name}.{DOMAIN}", pod)
                if name == FULLNAME:
                    self._front, self.http = (
                        (pod, port_of(deployment, port["targetPort"]))
                        for port in service["spec"]["ports"]
                    )

    def _make_volume(self, pod_name, volume):
        if "persistentVolumeClaim" in volume:
            return self.other_claims.get(volume["persistentVolumeClaim"]["claimName"], self._claim)
        files = {}
        if "secret" in volume:
            files = self.secrets[volume["secret"]["secretName"]]
        elif "configMap" in volume:
            files = self._objects["ConfigMap"][volume["configMap"]["name"]]["data"]
        folder = self._folder / pod_name / volume["name"]
        folder.mkdir(parents=True)
        for name, text in files.items():
            (folder / name).write_text(text)
        return folder

    def _start_container(self, image, spec, volumes):
        variables = {}
        for source in spec.get("envFrom", []):
            variables |= self.secrets[source["secretRef"]["name"]]
        variables |= {variable["name"]: variable["value"] for variable in spec.get("env", [])}
        mounts = [
            (volumes[mount["name"]], mount["mountPath"], "ro" if mount.get("readOnly") else "rw")
            for mount in spec["volumeMounts"]
        ]
        return self.network.start(image, spec["command"] + spec.get("args", []), variables, mounts)

    def _start_pod(self, name, pod):
        assert pod["enableServiceLinks"] is False  # So there are no other variables.
        volumes = {volume["name"]: self._make_volume(name, volume) for volume in pod["volumes"]}
        for spec in pod.get("initContainers", []):
            container = self._start_container(tool_image("rclone"), spec, volumes)
            if spec.get("restartPolicy") == "Always":
                self.sidecars.append(container)
            else:
                container.finish()
        (spec,) = pod["containers"]
        return self._start_container(self._image, spec, volumes)


@pytest.fixture
def node(image, model, tmp_path):
    with Network(tmp_path, search=(DOMAIN, "svc.cluster.local", "cluster.local")) as network:
        yield Node(network, tmp_path, image, claim=model.parent)


def test_by_default_only_a_caller_with_tls_and_the_token_is_served(node, photo, tmp_path):
    node.install({})
    assert len(node.pods) == 5
    assert best_label(answer_of(node.classify(photo, *node.tls, node.token))) == photo[2]
    assert "Unauthenticated" in node.classify(photo, *node.tls).stderr
    pod, port = node.http
    host = f"{FULLNAME}.{NAMESPACE}.svc:{port}"
    curl = ("curl", "--cacert", tmp_path / "caller/ca.crt", "--resolve", f"{host}:{pod.address}")
    curl += ("-F", f"image=@{photo[0]}", f"https://{host}/v1/classify")
    assert "UNAUTHENTICATED" in node.network.call(*curl).stdout
    token = node.token.removeprefix("-H=")
    assert best_label(answer_of(node.network.call(*curl, "-H", token))) == photo[2]

    worker = f"{node.pods[f'{FULLNAME}-encoder'].address}:50051"
    listing = ("grpcurl", "-insecure", "-connect-timeout=1", "-max-time=5")
    folder = tmp_path / f"{FULLNAME}-coordinator/internal-tls"
    identity = (f"-cert={folder}/tls.crt", f"-key={folder}/tls.key")
    assert "Encoder" in node.network.call(*listing, *identity, worker, "list").stdout
    assert node.network.call(*listing, worker, "list").returncode != 0


def test_under_a_mesh_the_fleet_needs_no_secret(node, photo):
    node.secrets.clear()
    settings = {
        "defaults": {"extraEnv": [{"name": "SYMBIO_THREADS", "value": "3"}]},
        "encoder": {"extraArgs": ["--threads=1"]},
    }
    node.install(chart.MESH | settings)
    assert best_label(answer_of(node.classify(photo, "-plaintext"))) == photo[2]
    for worker, threads in (("detector", 3), ("encoder", 1)):
        assert f'"threads":{threads}' in node.pods[f"{FULLNAME}-{worker}"].log()


def test_all_in_one_follows_a_bucket(node, creatures, model, photo, tmp_path):
    models = tmp_path / "store/bucket/models"
    shutil.copytree(model, models / "creatures")
    store = node.network.start(
        tool_image("rclone"),
        ["rclone", "serve", "s3", "/store", "--addr=:9000", "--dir-cache-time=0"],
        {"RCLONE_AUTH_KEY": '"test-reader,test-password"'},
        mounts=[(tmp_path / "store", "/store", "ro")],
    )
    eventually(lambda: "Starting s3 server" in store.log(), store.log)
    node.secrets["bucket"] = {
        "RCLONE_S3_PROVIDER": "Rclone",
        "RCLONE_S3_ENDPOINT": f"http://{store.address}:9000",
        "RCLONE_S3_ACCESS_KEY_ID": "test-reader",
        "RCLONE_S3_SECRET_ACCESS_KEY": "test-password",
    }
    sync = {"source": ":s3:bucket/models", "envSecret": "bucket", "intervalSeconds": 1}
    pins = {"creatures": {"version": 1, "aliases": {"canary": 2}}}
    api = {"tokenSecret": "", "requireClientCertificate": True}
    node.install({"mode": "all-in-one", "api": api, "models": {"sync": sync, "pins": pins}})

    # The API's own certificate is one that its authority has signed.
    folder = tmp_path / f"{FULLNAME}-all-in-one/api-tls"
    flags = (*node.tls, f"-cert={folder}/tls.crt", f"-key={folder}/tls.key")

    def version_of(name):
        result = node.classify(photo, *flags, model=name)
        return result.returncode == 0 and answer_of(result)["model_version"]

    assert (version_of("creatures"), version_of("creatures@canary")) == (1, False)
    assert node.classify(photo, *node.tls, "-connect-timeout=1").returncode != 0
    train(creatures, models / "creatures")
    (sidecar,) = node.sidecars
    eventually(lambda: version_of("creatures@canary") == 2, sidecar.log)
    assert version_of("creatures") == 1

    sidecar.process.terminate()
    sidecar.finish()
    sidecar.kill()  # Its `sleep`, which a real container's end takes with it.


def test_the_jobs_shards_give_each_photo_a_row(node, creatures, tmp_path):
    data = node.other_claims["survey"] = tmp_path / "survey"
    (data / "photos").mkdir(parents=True)
    truth = {"empty.jpg": None}
    (data / "photos/empty.jpg").touch()
    for number, (path, _, label) in enumerate(cub_test_split(creatures)[::4]):
        shutil.copy(path, data / f"photos/{number}.jpg")
        truth[f"{number}.jpg"] = label
    node.run_job({"batch": chart.BATCH | {"shards": 3}})

    assert {file.name for file in (data / "answers").iterdir()} == {
        f"part-{index}-of-3.parquet" for index in range(3)
    }
    rows = pyarrow.parquet.read_table(data / "answers").to_pylist()
    assert sorted(row["input"] for row in rows) == sorted(truth)
    assert sum(row["label"] == truth[row["input"]] for row in rows) >= len(truth) - 1
