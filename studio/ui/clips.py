"""Recordings that the user brings, by upload or microphone. They wait in a tray of the desk."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import gradio as gr
import numpy as np
import soundfile
from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from studio import converting
from studio.audio.input import read_audio
from studio.cloner.reference import LONGEST_READ, advice
from studio.errors import InputError
from studio.grid import SAMPLE_RATE
from studio.take import Take
from studio.ui import uploads
from studio.ui.access import TheDesk
from studio.ui.desks import Desk
from studio.ui.reel import Reel
from studio.ui.widgets import PREFIX, widget

BLOCK = 30 * SAMPLE_RATE


class Slot(NamedTuple):
    most: int  # clips. Where it is 1, a new clip replaces the last.
    longest: float  # seconds of each
    cut: bool = False  # a longer clip, which is otherwise refused
    is_speaker: bool = False  # to be cloned, so there is advice


SLOTS = {
    "speaker": Slot(10, LONGEST_READ, cut=True, is_speaker=True),
    "source": Slot(1, converting.LONGEST),
    "reference": Slot(1, LONGEST_READ, cut=True),
}

router = APIRouter(prefix=f"/{PREFIX}/clips/{{token}}/{{tray}}", include_in_schema=False)


class Clip(Reel):
    """It plays at an even level, and keeps its exact samples for the models."""

    def __init__(self, parent: Path, label: str, audio: np.ndarray) -> None:
        super().__init__(parent, None, "clip", label)
        self.path = self.folder / f"{uploads.STEM}.wav"
        soundfile.write(self.path, audio, SAMPLE_RATE, "FLOAT")
        gain = 0.7 / max(audio.max(), -audio.min(), 0.05)
        for first in range(0, len(audio), BLOCK):
            self.append_sound(audio[first : first + BLOCK] * gain)

    def excerpt(self, start: float, end: float) -> Take:
        """Its pitch is found only where it is looked at."""
        from studio.audio.analysis import analyse

        take = super().excerpt(start, end)
        if take.duration < 0.1:
            return take
        found = analyse(take.audio)
        return replace(take, f0=found.f0 * found.envelope.voiced)


def clip_input(tray: str, prefix: str, title: str, hint: str) -> gr.HTML:
    about = {"tray": tray, "title": title, "hint": hint, "largest": uploads.LARGEST}
    return widget("clips", prefix, about | SLOTS[tray]._asdict())


def held(desk: Desk, tray: str) -> list[Clip]:
    return [reel for reel in desk.trays.get(tray, []) if isinstance(reel, Clip)]


@contextmanager
def paths_of(clips: list[Clip]) -> Iterator[list[Path]]:
    with uploads.called({clip.path: clip.label for clip in clips}):
        yield [clip.path for clip in clips]


@router.post("")
async def add(
    request: Request, desk: TheDesk, tray: str, name: Annotated[str, Query(max_length=255)]
) -> None:
    if not (slot := SLOTS.get(tray)):
        raise InputError("That is no place for a recording.")
    desk.check_room()
    async with uploads.received(request, name) as path:
        audio = await run_in_threadpool(read_audio, path, slot.longest, cut=slot.cut)
    clip = await run_in_threadpool(Clip, desk.folder, name, audio)
    earlier = held(desk, tray) if slot.most > 1 else []
    if len(earlier) >= slot.most:
        clip.discard()
        raise InputError(f"There is room for {slot.most} clips: remove one to add '{name}'.")
    desk.fill(tray, [*earlier, clip])


@router.post("/{name}/remove")
async def remove(desk: TheDesk, tray: str, name: str) -> None:
    if clips := held(desk, tray):
        desk.fill(tray, [clip for clip in clips if clip.name != name])


@router.get("/advice")
def feedback(desk: TheDesk, tray: str) -> dict[str, Any]:
    try:
        with paths_of(held(desk, tray)) as paths:
            return {"advice": advice(paths)}
    except InputError as error:
        return {"problem": str(error)}
