"""The page, in real Chromium, on a real server with the real weights."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parent.parent
FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--use-fake-device-for-media-stream --use-fake-ui-for-media-stream"
)
LISTENER = """
    window.heard = [];
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (time) {
        heard.push({ time, samples: this.buffer.getChannelData(0) });
        start.call(this, time);
    };
"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session", autouse=True)
def _own_shelf(tmp_path_factory):
    """No test, nor any process that it starts, sees or changes the user's voices."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MELISMA_VOICES", str(tmp_path_factory.mktemp("voices")))
        yield


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("There is no Chromium: put it on PATH, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory, request):
    """A test module may give the server `SETTINGS` of its own."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    temporary = tmp_path_factory.mktemp("server")
    settings = {"GRADIO_SERVER_NAME": "", "GRADIO_SERVER_PORT": str(port), "TMPDIR": str(temporary)}
    settings |= getattr(request.module, "SETTINGS", {})
    command = [sys.executable, "app.py"]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | settings, stdout=subprocess.PIPE) as server:
        try:
            assert f"http://127.0.0.1:{port}/".encode() in server.stdout.readline()
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()
    assert not list(temporary.glob("melisma-*"))


@pytest.fixture(scope="module")
def context(browser, address):
    context = browser.new_context(viewport={"width": 1366, "height": 850})
    context.add_init_script(LISTENER)
    yield context
    context.close()


@pytest.fixture
def page(context, address):
    """Every test also shows that the page raises no error and asks nothing of another host."""
    page = context.new_page()
    page.asked, errors = [], []
    page.on("request", lambda request: page.asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    expect(page.locator("[data-mounted=player]")).to_be_visible()
    expect(page.locator(".models")).to_have_text("Ready", timeout=600_000)  # a first run downloads the model
    yield page
    page.close()
    assert not errors
    assert not [url for url in page.asked if not url.startswith((address, "data:", "blob:"))]
