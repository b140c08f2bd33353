"""Model versions that arrive, break and leave under running servers."""

import hashlib
import json
import random
import shutil

import grpc
import pytest
from symbio.v1 import symbio_service_pb2 as api

from tests.e2e.commands import train
from tests.fleet.cluster import LONG, WORKERS, Load, code_of, eventually
from tests.support import servers


@pytest.fixture(scope="module")
def variants(creatures, model, tmp_path_factory):
    """Two versions that answer differently. Version n is a copy of variants[n % 2]."""
    other = tmp_path_factory.mktemp("other") / "other"
    train(creatures, other, "--seed=1")
    return other / "1", model / "1"


@pytest.fixture(scope="module")
def is_its_versions(variants, requests):
    answers = []
    for folder in variants:
        with servers.serve("--model", folder) as server:
            answers.append({one.image: server.stub.Classify(one).objects for one in requests})
    assert answers[0] != answers[1]
    return lambda request, response: (
        response.objects == answers[response.model_version % 2][request.image]
    )


def install(variants, version, models, harm=None):
    folder = shutil.copytree(variants[version % 2], models / "m" / f".{version}")
    # Another seed makes it another version to the workers, which know them by their manifests.
    manifest = json.loads((folder / "manifest.json").read_text()) | {"seed": version}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    digest = hashlib.sha256((folder / "manifest.json").read_bytes()).hexdigest()
    (folder / "manifest.sha256").write_text(digest)
    for name in (f"{worker}.pb" for worker in WORKERS if harm):
        data = (folder / name).read_bytes()
        (folder / name).write_bytes(data[: len(data) // 2] if harm == "cut" else data[::-1])
    final = models / "m" / str(version)
    shutil.rmtree(final, ignore_errors=True)
    folder.rename(final)


def live(server, alias=""):
    return server.metric("model_version", model="m", alias=alias)


def named(request, name):
    return api.ClassifyRequest(image=request.image, boxes=request.boxes, model=name)


def test_swaps_under_load(cluster, variants, requests, is_its_versions, tmp_path):
    folders = [tmp_path / str(i) for i in range(2 * len(WORKERS) + 1)]
    for folder in folders:
        install(variants, 1, folder)
    for name, folder in zip(WORKERS * 2, folders[1:], strict=True):
        cluster.start(name, models=folder)
    coordinator = cluster.start_coordinator(models=folders[0])
    dice = random.Random(0)
    with Load(coordinator.stub, requests, is_its_versions) as load:
        for version in range(2, 22 if LONG else 6):
            before = live(coordinator)
            *early, late = [folders[0], *dice.sample(folders[1:], len(folders) - 1)]
            # In turn, one copy is half done, corrupt or late; then all are corrupt for good.
            harm = ("cut", "corrupt", None, None)[version % 4]
            for folder in early:
                install(variants, version, folder, "corrupt" if version % 4 == 3 else None)
            if harm:
                install(variants, version, late, harm)
            eventually(lambda version=version: f"/m/{version}/" in coordinator.log())
            load.advance()
            assert live(coordinator) == before
            eventually(lambda: coordinator.metric("rollout_faults") > 0)
            if version % 4 != 3:
                install(variants, version, late)
                eventually(lambda version=version: live(coordinator) == version)
                load.advance()
                assert coordinator.stub.Classify(requests[0]).model_version == version
    assert coordinator.metric("loaded_versions") == 1
    for name in WORKERS if LONG else ():
        eventually(lambda name=name: cluster.replicas[name][0].metric("loaded_versions") == 1)


def test_the_config_pins_versions_and_aliases(
    cluster, variants, requests, is_its_versions, tmp_path
):
    cluster.models = tmp_path / "models"
    for version in (1, 2, 3):
        install(variants, version, cluster.models)
    config = tmp_path / "config.json"

    def configure(**policy):
        config.write_text("\ufeff" + json.dumps({"models": {"m": policy}}))

    def version_of(name):
        response = coordinator.stub.Classify(named(requests[0], name))
        assert is_its_versions(requests[0], response)
        return response.model_version

    configure(version=1, aliases={"stable": 1, "canary": 2})
    cluster.start_workers()
    coordinator = cluster.start_coordinator("--config", config)
    assert list(map(version_of, ["", "m", "m@stable", "m@canary", "@canary", "m@2"])) == [
        1,
        1,
        1,
        2,
        2,
        2,
    ]
    (listed,) = coordinator.stub.ListModels(api.ListModelsRequest()).models
    assert (listed.version, dict(listed.aliases)) == (1, {"stable": 1, "canary": 2})
    for name in ("m@3", "m@beta", "../models/m", "m/1"):
        assert (
            code_of(coordinator.stub.Classify, named(requests[0], name))
            == grpc.StatusCode.NOT_FOUND
        )

    with Load(coordinator.stub, requests, is_its_versions):
        for version in (2, 1):
            configure(version=version)
            eventually(lambda version=version: live(coordinator) == version)
        assert live(coordinator, "canary") == 0
        configure(version=9)
        eventually(lambda: "m@9, which is not in the folder" in coordinator.log())
        config.write_text('{"models": {"m": {"verison": 2}}}')
        eventually(lambda: coordinator.metric("rollout_faults") == 2)
        assert version_of("m") == 1


def test_an_empty_folder_is_not_ready(variants, requests, tmp_path):
    with servers.serve("--models", tmp_path, "--admin=127.0.0.1:0") as server:
        for _ in range(2):
            eventually(lambda: server.admin("/readyz")[0] == 503)
            assert code_of(server.stub.Classify, requests[0]) == grpc.StatusCode.UNAVAILABLE
            install(variants, 1, tmp_path)
            eventually(lambda: server.admin("/readyz")[0] == 200)
            assert server.stub.Classify(requests[0]).model == "m"
            shutil.rmtree(tmp_path / "m")


def test_a_broken_model_is_never_stood_in_for(variants, model, requests, tmp_path):
    install(variants, 1, tmp_path, "corrupt")
    shutil.copytree(model, tmp_path / "sound")
    with servers.serve("--models", tmp_path) as server:
        codes = [
            code_of(server.stub.Classify, named(requests[0], name)).name
            for name in ("", "m", "sound")
        ]
        assert codes == ["INVALID_ARGUMENT", "UNAVAILABLE", "OK"]


def test_new_names_neither_hurry_a_rollout_nor_end_readiness(cluster, variants, requests, tmp_path):
    full, stale, config = tmp_path / "full", tmp_path / "stale", tmp_path / "config.json"
    for folder, version in ((full, 1), (full, 2), (stale, 1)):
        install(variants, version, folder)
    config.write_text('{"models": {"m": {"version": 1}}}')
    cluster.models = full
    cluster.start_workers()
    cluster.start("encoder", models=stale)
    coordinator = cluster.start_coordinator("--config", config)
    config.write_text('{"models": {"m": {"aliases": {"canary": 2}}, "absent": {}}}')
    eventually(lambda: live(coordinator, "canary") == 2)
    # The absent model, the bare name that waits, and the replica that lacks the canary.
    eventually(lambda: coordinator.metric("rollout_faults") == 3)
    assert (live(coordinator), coordinator.admin("/readyz")[0]) == (1, 200)
    for _ in range(4):
        assert coordinator.stub.Classify(named(requests[0], "m@canary")).model_version == 2
