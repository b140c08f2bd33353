"""What the chart renders."""

import json

import pytest
import yaml

from tests.deploy import chart
from tests.deploy.chart import CHART, EVERYTHING, FULLNAME, NAMESPACE, WORKERS
from tests.support.servers import ROOT

COORDINATOR = f"{FULLNAME}-coordinator"


@pytest.fixture(scope="module")
def objects():
    return chart.render(EVERYTHING)


def selected(objects, selector):
    return {name for name, item in objects["Deployment"].items() if chart.selects(selector, item)}


@pytest.mark.parametrize("variant", chart.VARIANTS)
def test_lints_and_renders_the_same_twice_with_no_secret(variant):
    values = chart.VARIANTS[variant]
    chart.helm("lint", "--strict", CHART, values=values)
    text = chart.render_text(values)
    assert text == chart.render_text(values)
    assert "Secret" not in chart.by_kind(text)


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"api": {"tokenSecret": ""}}, "anyone could call the API"),
        ({"internal": {"tlsSecret": ""}}, "anyone could call the workers"),
        ({"api": {"tlsSecret": "", "requireClientCertificate": True}}, "needs api.tlsSecret"),
        ({"ingress": {"enabled": True}}, "needs ingress.host"),
        ({"models": {"existingClaim": ""}}, "set models.existingClaim"),
        ({"models": {"pins": {"birds": {"aliases": {"canary": 0}}}}}, "minimum"),
        ({"segmenter": {"replica": 3}}, "not allowed"),
        ({"batch": chart.BATCH | {"output": ""}}, "set batch.output"),
        ({"batch": chart.BATCH | {"output": "/mnt/other/answers"}}, "in none of batch.volumes"),
        ({"batch": chart.BATCH | {"model": "birds"}}, "does not match"),
    ],
)
def test_refuses_unsafe_or_mistaken_values(values, complaint):
    with pytest.raises(AssertionError, match=complaint):
        chart.render(values)


def test_only_deployments_without_an_autoscaler_have_replicas(objects):
    scaled = {
        item["spec"]["scaleTargetRef"]["name"]
        for item in objects["HorizontalPodAutoscaler"].values()
    }
    replicas = {name: item["spec"].get("replicas") for name, item in objects["Deployment"].items()}
    assert len(scaled) == 4
    assert replicas == dict.fromkeys(scaled) | {f"{FULLNAME}-classifier": 3}


def test_each_selector_finds_its_own_pods(objects):
    assert len(objects["Deployment"]) == 5
    for name in objects["Deployment"]:
        service = objects["Service"][name]["spec"]
        budget = objects["PodDisruptionBudget"][name]["spec"]
        policy = objects["NetworkPolicy"][name]["spec"]
        assert service["clusterIP"] == "None"
        assert selected(objects, service["selector"]) == {name}
        assert selected(objects, budget["selector"]["matchLabels"]) == {name}
        assert selected(objects, policy["podSelector"]["matchLabels"]) == {name}
    assert selected(objects, objects["Service"][FULLNAME]["spec"]["selector"]) == {COORDINATOR}


def test_the_coordinator_alone_may_call_workers():
    objects = chart.render({"networkPolicy": {"apiFrom": [], "metricsFrom": []}})
    policies = {name: item["spec"] for name, item in objects["NetworkPolicy"].items()}
    assert not policies[COORDINATOR]["ingress"]
    _, to_workers = policies[COORDINATOR]["egress"]
    for name in (f"{FULLNAME}-{worker}" for worker in WORKERS):
        (rule,) = policies[name]["ingress"]
        (peer,) = rule["from"]
        assert selected(objects, peer["podSelector"]["matchLabels"]) == {COORDINATOR}
        assert name in selected(objects, to_workers["to"][0]["podSelector"]["matchLabels"])
        assert [port["port"] for out in policies[name]["egress"] for port in out["ports"]] == [
            53,
            53,
        ]


def test_the_job_fetches_models_once_and_nobody_may_call_it(objects):
    (job,) = objects["Job"].values()
    assert "Job" not in chart.render({})
    assert [one["name"] for one in job["spec"]["template"]["spec"]["initContainers"]] == [
        "fetch-models"
    ]
    policy = objects["NetworkPolicy"][f"{FULLNAME}-batch"]["spec"]
    assert chart.selects(policy["podSelector"]["matchLabels"], job)
    assert policy["ingress"] == []
    assert not any(
        chart.selects(one["spec"]["selector"], job) for one in objects["Service"].values()
    )


def test_monitoring_is_that_of_compose_under_the_job_of_the_release(objects):
    job = f"{NAMESPACE}/{FULLNAME}"
    monitor = objects["ServiceMonitor"][FULLNAME]["spec"]
    (endpoint,) = monitor["endpoints"]
    assert {rule["targetLabel"]: rule.get("replacement") for rule in endpoint["relabelings"]} == {
        "job": job,
        "component": None,
    }
    scraped = {
        name
        for name, item in objects["Service"].items()
        if monitor["selector"]["matchLabels"].items() <= item["metadata"]["labels"].items()
        and endpoint["port"] in [port["name"] for port in item["spec"]["ports"]]
    }
    assert scraped == set(objects["Deployment"])

    (shared,) = yaml.safe_load((ROOT / "deploy/monitoring/alerts.yml").read_text())["groups"]
    (rendered,) = objects["PrometheusRule"][FULLNAME]["spec"]["groups"]
    for theirs, ours in zip(shared["rules"], rendered["rules"], strict=True):
        assert f'job="{job}"' in ours["expr"]
        assert ours["expr"] == theirs["expr"].replace('job="symbio"', f'job="{job}"')
        assert ours["annotations"] == theirs["annotations"]
    dashboard = objects["ConfigMap"][f"{FULLNAME}-dashboard"]["data"]["symbio.json"]
    assert json.loads(dashboard) == json.loads((CHART / "files/dashboard.json").read_text())
