"""Installs the client as users do. This downloads its dependencies."""

import re
import shutil
import subprocess
import sys
import zipfile

from tests.python.pictures import BOX
from tests.support import servers

VERSION = re.search(
    r"project\(symbio VERSION (\S+)", (servers.ROOT / "CMakeLists.txt").read_text()
)[1]
PROGRAM = f"""
import importlib.metadata, importlib.util, sys, symbio, symbio.v1.symbio_service_pb2_grpc
assert symbio.__file__.startswith(sys.prefix) and not importlib.util.find_spec("PIL")
with symbio.Client(sys.argv[1], timeout=120) as client:
    [result] = client.classify_stream([sys.argv[2]], boxes={BOX}, extras=["mask", "signature"])
found = result.objects[0]
assert found.mask.pasted().any() and found.signature.dot(found.signature) > 0
print(importlib.metadata.version("symbio"), found.predictions[0].label)
"""


def run(*command, cwd=None):
    result = subprocess.run(command, capture_output=True, text=True, check=False, cwd=cwd)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def check_install(folder, server, photo, *requirements):
    python = folder / "venv" / "bin" / "python"
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *requirements)
    [found] = server.stub.Classify(servers.request(photo, BOX)).objects
    printed = run(python, "-I", "-W", "error", "-c", PROGRAM, server.address, photo)
    assert printed == f"{VERSION} {found.predictions[0].label}\n"


def test_a_wheel_from_the_sdist_works_with_the_oldest_runtimes(
    server, photo, tmp_path, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "build", "--outdir", tmp_path, servers.ROOT)
    wheel = tmp_path / f"symbio-{VERSION}-py3-none-any.whl"
    with zipfile.ZipFile(wheel) as archive:
        assert {"symbio/py.typed", "symbio/v1/geometry_pb2.pyi"} < set(archive.namelist())
        metadata = archive.read(f"symbio-{VERSION}.dist-info/METADATA").decode()
    bounds = set(re.findall(r"Requires-Dist: (grpcio|protobuf)>=(\S+)", metadata))
    assert len(bounds) == 2
    check_install(tmp_path, server, photo, wheel, *map("==".join, bounds))


def test_a_git_url_works_with_the_newest(server, photo, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    # A repository of the files as they are now, committed or not.
    clone = tmp_path / "repository"
    for folder in ("docs", "proto", "tools"):
        shutil.copytree(servers.ROOT / folder, clone / folder)
    for file in (".gitignore", "CMakeLists.txt", "LICENSE", "pyproject.toml"):
        shutil.copy(servers.ROOT / file, clone)
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *arguments, cwd=clone)
    check_install(tmp_path, server, photo, f"git+{clone.as_uri()}")
