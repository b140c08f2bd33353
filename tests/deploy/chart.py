"""Renders the Helm chart."""

import json

import yaml

from tests.deploy.containers import run
from tests.support.servers import ROOT

CHART = ROOT / "deploy/helm/symbio"
RELEASE, NAMESPACE, FULLNAME = "birds", "vision", "birds-symbio"
WORKERS = ("detector", "segmenter", "encoder", "classifier")

BATCH = {
    "enabled": True,
    "volumes": {"data": {"persistentVolumeClaim": {"claimName": "survey"}}},
    "input": "/mnt/data/photos",
    "output": "/mnt/data/answers",
    "model": "creatures/1",
}
# Values that turn on every optional part.
EVERYTHING = {
    "image": {"repository": "example/symbio", "digest": "sha256:" + 64 * "0"},
    "imagePullSecrets": [{"name": "pull"}],
    "serviceAccount": {"name": "reader", "annotations": {"role": "models"}},
    "api": {"requireClientCertificate": True, "service": {"port": 443, "annotations": {"a": "b"}}},
    "ingress": {
        "enabled": True,
        "className": "edge",
        "host": "symbio.example",
        "tlsSecret": "edge",
        "port": "http",
    },
    "models": {
        "sync": {"source": ":s3:bucket/models", "envSecret": "bucket"},
        "pins": {"birds": {"version": 3, "aliases": {"canary": 4}}},
    },
    "tracing": {"endpoint": "http://collector:4317"},
    "defaults": {
        "nodeSelector": {"pool": "cpu"},
        "tolerations": [{"key": "cpu", "operator": "Exists"}],
        "podAnnotations": {"a": "b"},
        "podLabels": {"team": "vision"},
        "priorityClassName": "serving",
        "extraEnv": [{"name": "SYMBIO_QUEUE_SIZE", "value": "64"}],
    },
    "classifier": {
        "replicas": 3,
        "autoscaling": {"enabled": False},
        "disruptionBudget": {"maxUnavailable": "50%"},
        "affinity": {
            "podAntiAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "rack"}]
            }
        },
    },
    "batch": BATCH | {"nodeSelector": {"pool": "spot"}},
    "networkPolicy": {"extraEgress": [{"ports": [{"port": 4317}]}]},
    "monitoring": {
        part: {"enabled": True, "labels": {"release": "prometheus"}}
        for part in ("serviceMonitor", "rules", "dashboard")
    },
}
MESH = {
    "api": {"tokenSecret": "", "tlsSecret": "", "allowUnauthenticated": True},
    "internal": {"tlsSecret": "", "allowUnauthenticated": True},
}
VARIANTS = {
    "default": {},
    "everything": EVERYTHING,
    "mesh": MESH,
    "all-in-one": {"mode": "all-in-one", "models": {"volume": {"csi": {"driver": "bucket"}}}},
}


def helm(*arguments, values):
    return run("helm", *arguments, "--values=-", input=json.dumps(values))


def render_text(values):
    return helm("template", RELEASE, CHART, "--namespace", NAMESPACE, values=values)


def by_kind(text):
    """The objects of a manifest, by kind and name."""
    objects = {}
    for item in filter(None, yaml.safe_load_all(text)):
        objects.setdefault(item["kind"], {})[item["metadata"]["name"]] = item
    return objects


def render(values):
    return by_kind(render_text(values))


def selects(selector, deployment):
    return selector.items() <= deployment["spec"]["template"]["metadata"]["labels"].items()
