"""docker-compose.yml: its commands, variables and mounts, run as they are."""

import json
import re
import shutil
from collections import Counter

import pytest
import yaml

from tests.deploy.containers import Network, answer_of, best_label, eventually, run, tool_image
from tests.e2e.commands import symbio
from tests.support.servers import ROOT, cub_test_split

SCALE = {"coordinator": 1, "detector": 1, "segmenter": 3, "encoder": 1, "classifier": 1}
MONITORING = ROOT / "deploy/monitoring"


@pytest.fixture(scope="module")
def services():
    return json.loads(run("docker-compose", "config", "--format=json", cwd=ROOT))["services"]


class Stack:
    """What `docker compose up --scale segmenter=3` starts, but for Grafana."""

    def __init__(self, network, folder, services, image, photos):
        self.network, self.folder, self._services, self._image = network, folder, services, image
        self.start("model").finish()
        self.replicas = {name: [self.start(name) for _ in range(n)] for name, n in SCALE.items()}
        self.prometheus = self.start("prometheus")
        self.photos = photos
        for name, containers in self.replicas.items():
            for container in containers:
                eventually(lambda n=name, c=container: self.is_healthy(n, c), container.log)

    def start(self, name, command=None, mounts=()):
        service = self._services[name]
        mounts = list(mounts)
        for volume in service["volumes"]:
            source = self.folder / volume["source"]  # A bind's source is absolute.
            if volume["type"] == "volume":
                source.mkdir(exist_ok=True)
            mounts.append((source, volume["target"], "ro" if volume.get("read_only") else "rw"))
        image, command = self._image, command or service["command"]
        if name == "prometheus":
            image, command = tool_image(name), [name, *command]
        container = self.network.start(image, command, service.get("environment"), mounts)
        self.network.add_name(name, container)
        return container

    def is_healthy(self, name, container):
        assert container.process.poll() is None, container.log()
        _, program, *arguments = self._services[name]["healthcheck"]["test"]
        check = self.network.call(ROOT / "deploy/image" / program, *arguments, beside=container)
        return check.returncode == 0

    def classify(self, photo):
        port = self._services["coordinator"]["ports"][0]["target"]
        return self.network.classify(self.replicas["coordinator"][0], port, photo, "-plaintext")

    def ask(self, path, *curl_flags):
        port = self._services["prometheus"]["ports"][0]["target"]
        self.network.wait_for(self.prometheus, port, "/-/ready")
        body = self.network.get(self.prometheus, port, f"/api/v1/{path}", *curl_flags)
        assert body, f"Prometheus refuses {path} {curl_flags}"
        return json.loads(body)["data"]

    def query(self, expression):
        """The labels of each series that has a number."""
        result = self.ask("query", "--data-urlencode", f"query={expression}")["result"]
        return [series["metric"] for series in result if series["value"][1] != "NaN"]


@pytest.fixture(scope="module")
def stack(services, image, real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    with Network(folder) as network:
        yield Stack(network, folder, services, image, cub_test_split(real_data / "birds14")[::20])


def test_is_confined_and_published_on_loopback_alone(services):
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert set(published) == {"coordinator", "prometheus", "grafana"}
    assert {port["host_ip"] for ports in published.values() for port in ports} == {"127.0.0.1"}
    for service in services.values():
        assert (service["read_only"], service["cap_drop"]) == (True, ["ALL"])
        assert "container_name" not in service  # It would forbid --scale.


def test_grafana_is_pointed_at_the_dashboard_and_prometheus(services):
    grafana = services["grafana"]
    mounted = {volume["target"]: ROOT / volume["source"] for volume in grafana["volumes"]}
    provisioning = mounted["/etc/grafana/provisioning"]
    (source,) = yaml.safe_load((provisioning / "datasources/prometheus.yml").read_text())[
        "datasources"
    ]
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"
    assert set(grafana["networks"]) & set(services["prometheus"]["networks"])
    (provider,) = yaml.safe_load((provisioning / "dashboards/symbio.yml").read_text())["providers"]
    home = grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
    assert home.startswith(provider["options"]["path"])
    assert json.loads(mounted[home].read_text())["title"] == "Symbio"


def test_the_model_works_and_is_copied_once(stack):
    labels = [best_label(answer_of(stack.classify(photo))) for photo in stack.photos]
    right = sum(label == photo[2] for label, photo in zip(labels, stack.photos, strict=True))
    assert right >= len(labels) / 2

    stack.start("model").finish()
    assert [model.name for model in (stack.folder / "models").iterdir()] == ["birds-200"]


def test_the_manuals_first_call_is_answered(stack, tmp_path):
    manual = (ROOT / "docs/deployment.md").read_text().replace("\\\n", "")
    command = re.search(r'"\$PWD:/photos:ro" model +(symbio .+)', manual)[1].split()
    shutil.copy(stack.photos[-1][0], tmp_path / "bird.jpg")
    tmp_path.chmod(0o755)
    answer = stack.start("model", command, [(tmp_path, "/photos", "ro")]).finish()
    assert symbio("classify", tmp_path / "bird.jpg").stdout.split("\n", 1)[1] in answer


def test_the_page_is_on_the_published_port(stack, services):
    port = services["coordinator"]["ports"][1]["target"]
    assert "<title>" in stack.network.get(stack.replicas["coordinator"][0], port, "/")


def test_prometheus_scrapes_every_replica_and_each_gets_calls(stack):
    def busy():
        answer_of(stack.classify(stack.photos[0]))
        found = stack.query('sum by (component, instance) (symbio_calls_total{method!="Prepare"})')
        return Counter(labels["component"] for labels in found)

    eventually(lambda: busy() == SCALE, busy)


def test_every_dashboard_and_alert_query_has_data(stack):
    dashboard = json.loads((MONITORING / "dashboard.json").read_text())
    queries = [
        target["expr"].replace("$job", "symbio").replace("$__rate_interval", "1m")
        for panel in dashboard["panels"]
        for target in panel["targets"]
    ]
    (group,) = yaml.safe_load((MONITORING / "alerts.yml").read_text())["groups"]
    # A healthy fleet passes no threshold, so ask for what is compared with it.
    queries += [
        re.fullmatch(r"(?s)(.+) [<>] [\d.]+\s*", rule["expr"])[1] for rule in group["rules"]
    ]

    def have_data():
        answer_of(stack.classify(stack.photos[0]))
        queries[:] = [query for query in queries if not stack.query(query)]
        return not queries

    eventually(have_data, lambda: queries)
    assert [rule["alert"] for rule in group["rules"] if stack.query(rule["expr"])] == []


def test_losing_a_service_raises_alerts(stack):
    """Comes last, as it leaves the stack broken."""
    (classifier,) = stack.replicas["classifier"]
    classifier.kill()

    def raised():
        assert "Unavailable" in stack.classify(stack.photos[0]).stderr
        return {alert["labels"]["alertname"] for alert in stack.ask("alerts")["alerts"]}

    expected = {"SymbioWorkerUnreachable", "SymbioReplicaNotReady", "SymbioCallsFailing"}
    eventually(lambda: expected <= raised(), raised)
