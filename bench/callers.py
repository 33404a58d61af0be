"""A server for the load test, what it is using, and callers whose audio can be told apart."""

import io
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import numpy as np
import soundfile

from bench.common import gigabytes, lines
from studio.library import BUILT_IN
from studio.ui.shelves import bytes_in

VOICES = sorted(path.stem for path in BUILT_IN.glob("*.safetensors"))
TUNE = "X:1\nL:1/4\nQ:1/4=110\nK:C\nC D E G | A G E2 |\nw: row a-long the ri-ver-side\n"


class BusyError(Exception):
    pass


class Server:
    """Its use of the machine is read from Linux's /proc."""

    def __init__(self, process: int, address: str, folder: Path) -> None:
        self._process, self.address, self._folder = process, address, folder

    @property
    def memory(self) -> float:
        """Gigabytes."""
        return gigabytes(self._process, "VmRSS")

    @property
    def processor_seconds(self) -> float:
        ticks = Path(f"/proc/{self._process}/stat").read_text().split()[13:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    @property
    def temporary_megabytes(self) -> float:
        return (
            bytes_in([Path(parent, name) for parent, _, names in os.walk(self._folder) for name in names])
            / 1e6
        )


@contextmanager
def serving() -> Iterator[Server]:
    with TemporaryDirectory() as folder:
        settings = os.environ | {"TMPDIR": folder, "MELISMA_SHARED": "1"}
        command = [sys.executable, "-m", "studio", "serve", "--host", "127.0.0.1"]
        with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout
                address = next(word for word in process.stdout.readline().split() if "://" in word)
                yield Server(process.pid, address, Path(folder))
            finally:
                process.terminate()


class Caller:
    """Each has a voice and lines of its own. A job takes a speed, so that no two are quite the same work."""

    def __init__(self, address: str, number: int) -> None:
        self.http, self.voice = httpx.Client(base_url=address, timeout=600), VOICES[number]
        self._line, *self._paragraph = lines("en")[2 * number : 2 * number + 5]
        third = (self.say, self.sing, self.convert, self.clone)[number % 4]
        self.jobs: list[Callable[[float], bytes]] = [self.line, self.paragraph, third]

    def speech(self, text: str, form: str, speed: float = 1.0) -> bytes:
        order = {"input": text, "voice": self.voice, "response_format": form, "speed": speed}
        return _checked(self.http.post("v1/audio/speech", json=order)).content

    def line(self, speed: float = 1.0) -> bytes:
        return self.speech(self._line, "mp3", speed)

    def paragraph(self, speed: float) -> bytes:
        return self.speech(" ".join(self._paragraph), "wav", speed)

    def say(self, speed: float) -> bytes:
        return self.fetch("say", text=self._paragraph[0], voice=self.voice, emotion="happy", speed=speed)

    def sing(self, speed: float) -> bytes:
        return self.fetch("sing", score=self.upload("tune.abc", TUNE.encode()), voice=self.voice, tempo=speed)

    def convert(self, _: float) -> bytes:
        return self.fetch("convert", recording=self.upload("me.wav", self._recording), voice="wren")

    def clone(self, speed: float, fit: bool = False) -> bytes:
        voice = self.call("clone", recordings=self.upload("me.wav", self._recording), consent=True, fit=fit)
        return self.fetch("say", text=self._paragraph[1], voice=voice, speed=speed)

    @cached_property
    def _recording(self) -> bytes:
        return self.speech(self._paragraph[2], "flac")

    def upload(self, name: str, data: bytes) -> dict[str, Any]:
        (path,) = _checked(self.http.post("gradio_api/upload", files={"files": (name, data)})).json()
        return {"path": path, "meta": {"_type": "gradio.FileData"}}

    def call(self, name: str, **values: Any) -> Any:
        event = _checked(self.http.post(f"gradio_api/call/v2/{name}", json=values)).json()["event_id"]
        *_, kind, data = self.http.get(f"gradio_api/call/{name}/{event}").text.strip().splitlines()
        if kind != "event: complete":
            raise (BusyError if "busy" in data else RuntimeError)(data)
        return json.loads(data.removeprefix("data: "))[0]

    def fetch(self, name: str, **values: Any) -> bytes:
        return _checked(self.http.get(f"gradio_api/file={self.call(name, **values)['path']}")).content


def _checked(reply: httpx.Response) -> httpx.Response:
    if reply.status_code == 503 and "retry-after" in reply.headers:
        raise BusyError
    return reply.raise_for_status()


def fingerprint(file: bytes) -> np.ndarray:
    """A coarse spectrogram, which a small change of speed leaves much as it is."""
    audio = soundfile.read(io.BytesIO(file), dtype="float32")[0]
    frames = audio[: len(audio) // 512 * 512].reshape(-1, 512) * np.hanning(512)
    power = np.abs(np.fft.rfft(frames)[:, :128]) ** 2
    return np.log([part.mean(axis=0) + 1e-3 for part in np.array_split(power, 4)]).ravel()
