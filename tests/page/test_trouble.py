"""Errors, late replies, tokens, proxies, several models, and names that look like markup."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from tests.page.browser import ask
from tests.page.checks import check_answer
from tests.support import servers
from tests.support.web import box_text, call

MARKUP = "<img src=x onerror=alert(1)><b>&amp;"

# Holds each whole reply until the test releases it, as if its abort had come too late.
HOLD_REPLIES = """
const realFetch = fetch;
window.held = [];
window.fetch = async (url, { signal, ...options }) => {
  const response = await realFetch(url, options);
  const body = await response.json();
  response.json = async () => body;
  await new Promise((release) => held.push(release));
  return response;
};
"""


class Proxy(BaseHTTPRequestHandler):
    """Serves the server's `target` under /tools/birds/, or else fails with its `fault`."""

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.fault == "hang up":
            return
        if self.server.fault or not self.path.startswith("/tools/birds/"):
            self.send_error(self.server.fault or 404)
            return
        path = self.path.removeprefix("/tools/birds")
        reply = call(self.server.target, path, body, self.headers, self.command)
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_POST = forward  # noqa: N815


@pytest.fixture
def proxy(server):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as one:
        one.target, one.fault = server, None
        threading.Thread(target=one.serve_forever).start()
        yield one
        one.shutdown()


@pytest.fixture
def broken(bird, tmp_path):
    path = tmp_path / "cut-short.jpg"
    path.write_bytes(bird.read_bytes()[:5000])
    return path


def add_model(models, name, labels):
    """A small model of two kinds."""
    folder = shutil.copytree(servers.ROOT / "tests/e2e/format-1", models / name) / "1"
    manifest = json.dumps(json.loads((folder / "manifest.json").read_text()) | {"labels": labels})
    (folder / "manifest.json").write_text(manifest)
    digest = hashlib.sha256(manifest.encode()).hexdigest()
    (folder / "manifest.sha256").write_text(f"{digest}  manifest.json\n")


def test_a_bad_file_gets_its_cause_and_no_old_answer(page, server, bird, broken, tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "notes.jpg").write_text("not a photo")
    page.choose(bird)
    for path in (broken, tmp_path / "empty.png", tmp_path / "notes.jpg"):
        page.choose(path)
        assert page.text("#problem-detail") == ask(server, path)["error"]["message"]
        assert page.texts("#answer, #overlay *, #retry") == []
        assert not page.find("#toggle-box").is_enabled()
    assert not page.shows("#picture")
    page.drop(tmp_path)
    assert "folder" in page.text("[role=alert]")
    page.drop(items=[{"mimeType": "text/uri-list", "data": f"http://{server.http}/icon.svg"}])
    assert "link" in page.text("[role=alert]")
    page.choose(bird)
    check_answer(page, ask(server, bird))


def test_a_file_past_the_limit_is_not_sent(page, tmp_path):
    with (tmp_path / "huge.tif").open("wb") as file:
        file.truncate(64 * 2**20 + 1)
    page.run("window.fetch = null")
    page.choose(file.name)
    assert page.text("#problem-detail") == "It is 64.1 MiB, and the server takes 64 MiB."


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_a_late_reply_is_never_shown_for_a_newer_photo(page, server, birds, broken, order):
    page.choose(birds[0])
    page.run(HOLD_REPLIES)
    for count, path in enumerate((birds[0], broken, birds[1]), 1):
        page.choose(path, settle=False)
        page.until(f"held.length == {count}")
    answered = False
    for index in order:
        assert page.shows("#answer, #overlay *") == answered != page.shows("#waiting")
        page.run(f"held[{index}]()")
        page.next_frame()
        answered |= index == 2
        assert not page.shows("#problem")
    page.settle()
    check_answer(page, ask(server, birds[1]))


def test_it_works_behind_a_proxy_and_outlasts_its_faults(tab, server, proxy, bird):
    tab.open(f"127.0.0.1:{proxy.server_port}/tools/birds")
    tab.choose(bird)
    check_answer(tab, ask(server, bird))
    faults = {429: "busy", 503: "not ready", 502: "status 502", "hang up": "cannot be reached"}
    for proxy.fault, words in faults.items():
        tab.find("#retry" if tab.shows("#retry") else "#toggle-box").click()
        tab.settle()
        assert words in tab.text("[role=alert]")
        assert not tab.shows("#answer")
    proxy.fault = None
    tab.find("#retry").click()
    tab.settle()
    check_answer(tab, ask(server, bird, box=box_text(tab.box())))


def test_a_token_is_asked_for_and_kept_in_memory_only(tab, bird, tmp_path):
    add_model(tmp_path, "small", ["one", "two"])
    (tmp_path / "tokens").write_text("open-sesame")
    flags = ("--model", tmp_path / "small", "--token-file", tmp_path / "tokens")
    with servers.serve("--http=127.0.0.1:0", *flags) as server:
        tab.open(server.http)
        tab.choose(bird)
        assert tab.text("#problem-title") == "This server needs a token"
        for wrong in ("sesame", "\N{LEFT DOUBLE QUOTATION MARK}open-sesame"):
            tab.press(wrong, Keys.ENTER)
            tab.settle()
            assert tab.text("#problem-title") == "That token was not accepted"
        tab.press(" Bearer open-sesame ", Keys.ENTER)
        tab.settle()
        assert sorted(tab.texts("#predictions bdi")) == ["one", "two"]
        traces = "[localStorage.length, sessionStorage.length, document.cookie, token.value]"
        assert tab.run(f"return {traces}") == [0, 0, "", ""]
        assert tab.driver.current_url == f"http://{server.http}/"
        tab.open(server.http)
        assert tab.shows("#token")


def test_models_can_be_chosen_and_all_names_stay_text(tab, bird, tmp_path):
    models, config, path = tmp_path / "models", tmp_path / "config", tmp_path / f"{MARKUP}.jpg"
    add_model(models, MARKUP, [f"{MARKUP}1", f"{MARKUP}2"])
    add_model(models, "plain", ["one", "two"])
    config.write_text(json.dumps({"models": {"plain": {"aliases": {"stable": 1}}}}))
    shutil.copy(bird, path)
    with servers.serve("--http=127.0.0.1:0", "--models", models, "--config", config) as server:
        tab.open(server.http)
        chooser = Select(tab.find("#model"))
        assert [option.text for option in chooser.options] == [MARKUP, "plain", "plain@stable"]
        tab.choose(path)
        check_answer(tab, ask(server, path, model=MARKUP))
        for selector in ("#file-name", "#answered-by", "#regions-help"):
            assert MARKUP in tab.text(selector)
        assert not tab.run("return document.querySelector('b, [onerror]')")

        chooser.select_by_index(2)
        tab.settle()
        check_answer(tab, ask(server, path, model="plain@stable"))

        # The server's message quotes the name of a model that it lacks.
        tab.run("model.options[0].value += '?'")
        chooser.select_by_index(0)
        tab.settle()
        assert f"no model '{MARKUP}?'" in tab.text("#problem-detail")
        tab.find("#retry").click()
        tab.settle()
        check_answer(tab, ask(server, path, model=MARKUP))
