"""One browser, one server of the shipped model, and real photos."""

import pytest
from PIL import Image

from tests.e2e.conftest import real_data  # noqa: F401
from tests.page.browser import Page, ask, chromium
from tests.support import servers

pytest.register_assert_rewrite("tests.page.checks")


@pytest.fixture(scope="session")
def server():
    with servers.serve("--http=127.0.0.1:0", "--model", servers.ROOT / "models/birds-200") as one:
        yield one


@pytest.fixture(scope="session")
def driver():
    with chromium() as one:
        yield one


@pytest.fixture
def tab(driver):
    """Fails the test on an uncaught exception, or on anything that the page's policy blocked."""
    yield Page(driver)
    assert [line for line in driver.get_log("browser") if line["source"] != "network"] == []


@pytest.fixture
def page(tab, server):
    tab.open(server.http)
    return tab


@pytest.fixture(scope="session")
def birds(real_data, server):  # noqa: F811
    """Wide photos of different species, in each of which the model is sure of one bird."""
    chosen = {}
    for path, _, label in servers.cub_test_split(real_data / "birds14")[::-7]:
        reply = ask(server, path)
        (first, *others) = reply["objects"]
        wide = reply["image_width"] == 500 and 330 <= reply["image_height"] <= 400
        if wide and not others and first["confidence"] > 0.8:
            chosen.setdefault(label, path)
        if len(chosen) == 2:
            return list(chosen.values())
    pytest.fail("the model is sure of too few photos")


@pytest.fixture(scope="session")
def bird(birds):
    return birds[0]


@pytest.fixture(scope="session")
def two_birds(birds, tmp_path_factory):
    both = Image.new("RGB", (1000, 400))
    for x, path in zip((0, 500), birds, strict=True):
        both.paste(Image.open(path).resize((500, 400)), (x, 0))
    path = tmp_path_factory.mktemp("photos") / "two.png"
    both.save(path)
    return path
