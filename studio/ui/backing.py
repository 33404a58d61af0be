"""The Sing tab's backing track."""

from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import gradio as gr
import numpy as np

from studio.backing import LEVEL, LEVELS, read_backing
from studio.errors import InputError
from studio.grid import SAMPLE_RATE
from studio.ui.desks import Desks
from studio.ui.uploads import called
from studio.ui.widgets import Notice, Values


class BackingPicker:
    """The page holds the track's name and controls, and the visitor's desk its sound."""

    def __init__(self, desks: Desks, notice: Notice) -> None:
        self._desks = desks
        with gr.Row(elem_classes="line", elem_id="backing"):
            self.name = gr.Textbox("", label="Track", placeholder="None", interactive=False, max_lines=1)
            self._upload = gr.UploadButton("Open a track…", size="sm")
            remove = gr.Button("Remove", size="sm")
        with gr.Row(elem_classes="line"):
            self.level = gr.Slider(*LEVELS, LEVEL, step=1, label="Level, dB")
            self.offset = gr.Number(0, step=0.01, label="First bar at, seconds")
        notice.on([self._upload.upload], self._open, {self._upload}, {self.name})
        notice.on([remove.click], self._remove, {self.name}, {self.name})

    @property
    def controls(self) -> dict[str, Any]:
        """By their names in a project."""
        return {"backing": self.name, "backing_level": self.level, "backing_offset": self.offset}

    def is_missing(self, name: str, request: gr.Request) -> bool:
        return bool(name) and name not in self._held(request)

    def options(self, values: Values, request: gr.Request) -> dict[str, Any]:
        """For `stream_song`."""
        if not (name := values[self.name]):
            return {}
        if self.is_missing(name, request):
            raise InputError(f"Open '{name}' again under Backing track, or remove it there.")
        return {
            "backing": (self._held(request)[name], SAMPLE_RATE),
            "backing_level": values[self.level],
            "backing_offset": values[self.offset] or 0,
        }

    def _held(self, request: gr.Request) -> dict[str, np.ndarray]:
        return self._desks.of(request.session_hash, "sing").recordings

    def _open(self, values: Values, request: gr.Request) -> Values:
        """Decoded once, into a file that goes when the desk lets go of it."""
        desk, upload = self._desks.of(request.session_hash, "sing"), Path(values[self._upload] or "")
        desk.check_room()
        try:
            with called({upload: upload.name}):
                audio = read_backing(upload)
        finally:
            if upload.is_file():
                upload.unlink()
        with TemporaryFile(dir=desk.folder) as file:
            audio.tofile(file)
            desk.recordings = {upload.name: np.memmap(file, np.float32, "r")}
        return {self.name: upload.name}

    def _remove(self, _: Values, request: gr.Request) -> Values:
        self._held(request).clear()
        return {self.name: ""}
