"""A small drawn data set, a model of it, and servers of that model, shared by all tests."""

import os
from pathlib import Path

import pytest

from tests.e2e.commands import draw_creatures, train
from tests.support import servers


@pytest.fixture(scope="session")
def creatures(tmp_path_factory):
    return draw_creatures(tmp_path_factory.mktemp("data") / "creatures")


@pytest.fixture(scope="session")
def model(creatures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "creatures"
    train(creatures, folder)
    return folder


@pytest.fixture(scope="session")
def photo(creatures):
    """The path, box and label of an unseen picture."""
    return servers.cub_test_split(creatures)[0]


@pytest.fixture(scope="session")
def fleet(model):
    with servers.fleet(model.parent, "--http=127.0.0.1:0") as server:
        yield server
        assert len(server.programs()) == 5, server.log()


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("SYMBIO_TEST_DATA")
    if not folder:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("SYMBIO_TEST_DATA does not name the folder of real photos")
    return Path(folder)
