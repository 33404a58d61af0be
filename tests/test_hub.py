"""Fetching, against a hub of our own on the loopback address."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from studio import hub

CONTENT = b"0123456789" * 1000
FETCH = "from studio import hub; print(len(hub.fetch('tokenizer.json').read_bytes()))"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        self.send_response(200)
        for header in [("X-Repo-Commit", hub.REVISION), ("ETag", '"abc"'), ("Content-Length", len(CONTENT))]:
            self.send_header(*header)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT[:100])
        self.server.sending.set()
        if self.server.stalled:
            self.rfile.read(1)  # until the client goes away
        else:
            self.wfile.write(CONTENT[100:])

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.stalled, server.sending = [], False, threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def python(server, tmp_path):
    environment = os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "0",
        "MELISMA_CACHE": str(tmp_path / "cache"),
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return lambda *arguments: subprocess.Popen([sys.executable, *arguments], env=environment, **pipes)


def test_a_killed_download_is_mended_and_then_needs_no_network(server, python):
    server.stalled = True
    with python("-c", FETCH) as first:
        assert server.sending.wait(60)
        first.kill()
    server.stalled = False
    assert python("-c", FETCH).communicate()[0] == "10000\n"
    assert any(hub.REVISION in path for path in server.asked)
    server.asked.clear()
    assert python("-c", FETCH).communicate()[0] == "10000\n"
    assert not server.asked


def test_an_unreachable_hub_is_one_sentence(server, python, tmp_path):
    server.shutdown()
    server.server_close()
    process = python("-m", "studio", "say", "Hello.", "-o", tmp_path / "hello.wav")
    message = process.communicate()[1]
    assert process.returncode == 1
    assert message.startswith("Could not fetch") and message.count("\n") == 1
    assert not list(tmp_path.glob("*.wav"))
