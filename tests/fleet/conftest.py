import pytest

from tests.e2e.conftest import creatures, model, photo  # noqa: F401
from tests.fleet.cluster import Cluster
from tests.support import servers


@pytest.fixture
def cluster(model):  # noqa: F811
    with Cluster(model.parent) as started:
        yield started


@pytest.fixture(scope="session")
def requests(creatures):  # noqa: F811
    return [servers.request(path, box) for path, box, _ in servers.cub_test_split(creatures)[:6]]
