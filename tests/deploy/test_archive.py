"""The archive, in a root that has neither the checkout nor the environment."""

import csv
import filecmp
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.deploy import dockerfile
from tests.deploy.containers import Image, Network, answer_of, best_label, run
from tests.e2e.commands import files_of, train_arguments
from tests.support.servers import ROOT

PLACE = "/home/some one/symbio"
SYMBIO = f"{PLACE}/bin/symbio"
# A drawn gradient of 64 by 48 pixels, coded with HEVC.
HEIC = Path(__file__).with_name("gradient.heic")


@pytest.fixture
def network(tmp_path):
    with Network(tmp_path) as network:
        yield network


@pytest.fixture
def elsewhere(unpacked):
    return Image([(unpacked, PLACE, "ro")], {"PATH": "/usr/bin:/bin"})


def test_trains_the_same_model_and_serves_it(network, elsewhere, creatures, model, photo, tmp_path):
    models = tmp_path / "models"
    models.mkdir()
    mounts = [(creatures, "/data", "ro"), (models, "/models", "rw")]
    train = [SYMBIO, *train_arguments("/data", "/models/creatures")]
    network.start(elsewhere, train, mounts=mounts).finish()
    assert files_of(models / "creatures/1") == files_of(model / "1")

    flags = ["--listen=0.0.0.0:1050", "--admin=0.0.0.0:1051", "--allow-unauthenticated"]
    server = network.start(elsewhere, [SYMBIO, "serve", *flags], mounts=mounts)
    network.wait_for(server, 1051, "/readyz")
    assert best_label(answer_of(network.classify(server, 1050, photo, "-plaintext"))) == photo[2]

    heic = answer_of(network.classify(server, 1050, (HEIC, (0, 0, 99, 99)), "-plaintext"))
    assert heic["objects"][0]["box"] == {"width": 64, "height": 48}

    # Of the system's libraries, it loads the C library alone.
    maps = Path(f"/proc/{server.process.pid}/maps").read_text()
    foreign = {line.split("/")[-1] for line in maps.splitlines() if "/usr/" in line}
    glibc = r"ld-linux.*|lib(c|dl|m|pthread|resolv|rt)\.so.*"
    assert foreign
    assert [name for name in foreign if not re.fullmatch(glibc, name)] == []


def test_ignores_the_environment_where_there_is_one(unpacked, tmp_path):
    link = tmp_path / "another-name"
    link.symlink_to(unpacked / "bin/symbio")
    trace = {"PATH": "/usr/bin:/bin", "LD_DEBUG": "files", "LD_DEBUG_OUTPUT": tmp_path / "trace"}
    assert json.loads(run(link, "classify", HEIC, "--json", env=trace))["objects"]

    text = "".join(file.read_text() for file in tmp_path.glob("trace.*"))
    loaded = {Path(name).resolve() for name in re.findall(r"calling init: (.+)", text)}
    assert unpacked / "lib/libheif.so.1" in loaded
    assert {file.parts[1] for file in loaded if unpacked not in file.parents} == {"usr"}


def test_every_library_has_a_licence(unpacked):
    with (unpacked / "THIRD-PARTY.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert all(row["licence"] for row in rows)
    listed = {name for row in rows for name in row["files"].split() if ".so" in name}
    assert listed == {file.name for file in (unpacked / "lib").rglob("*.so*")}
    assert not [name for name in listed if re.search("magick|poppler|x265|python", name.lower())]


def test_the_dockerfile_packs_the_same_files(unpacked, tmp_path):
    build, _ = dockerfile.stages()
    script, destination = build["RUN"][-1][-2:]
    folder = tmp_path / destination.lstrip("/")
    run(ROOT / script, folder)
    names = {path.relative_to(unpacked) for path in unpacked.rglob("*") if path.is_file()}
    assert {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()} == names
    assert filecmp.cmpfiles(unpacked, folder, names)[1:] == ([], [])

    again = subprocess.run([ROOT / script, folder], capture_output=True, text=True, check=False)
    assert (again.returncode, "exists" in again.stderr) == (2, True)
    shutil.rmtree(folder)


def test_the_build_context_has_what_the_dockerfile_reads():
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    admitted = [line[1:] for line in lines if line.startswith("!")]
    assert all((ROOT / name).exists() for name in admitted)

    cmake = (ROOT / "CMakeLists.txt").read_text()
    needed = re.findall(r"(?:add_subdirectory|include)\(([a-z]\w*)[/)]", cmake)
    build, final = dockerfile.stages()
    needed += [word for word in build["RUN"][-1] if word[0] != "/" and (ROOT / word).is_file()]
    needed += [copy[0] for copy in final["COPY"] if len(copy) == 2]
    assert {"common", "./dev", "deploy/package", "deploy/image"} <= set(needed)
    assert [name for name in needed if not any(map(Path(name).is_relative_to, admitted))] == []
