"""The archive, and the image that the Dockerfile makes of it, shared by all tests."""

import os
import shutil
import subprocess

import pytest

from tests.deploy import dockerfile
from tests.deploy.containers import Image, run
from tests.e2e.conftest import creatures, model, photo, real_data  # noqa: F401
from tests.support.servers import ROOT


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    probe = "command -v ip curl && unshare --user --map-root-user --net --mount ip link set lo up"
    if subprocess.run(probe, shell=True, capture_output=True, check=False).returncode != 0:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("stand-in containers need user namespaces, ip and curl")
    folder = tmp_path_factory.mktemp("archive")
    run(ROOT / "deploy/package", folder / "symbio.tar.gz")
    run("tar", "-xf", "symbio.tar.gz", cwd=folder)
    yield folder / "symbio"
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def image(unpacked):
    final = dockerfile.stages()[-1]
    mounts = []
    for *flags, source, target in final["COPY"]:
        if not flags:
            mounts.append((ROOT / source, target, "ro"))
        elif source == "/opt/symbio":
            mounts.append((unpacked, target, "ro"))
    variables = dict(pair.split("=") for line in final["ENV"] for pair in line)
    return Image(mounts, variables, user=final["USER"][-1][0].split(":")[0])
