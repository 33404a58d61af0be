"""What the timeline asks of the server. The script lives in the browser, so nothing is kept here."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import groupby
from typing import Annotated, Any

import numpy as np
import soundfile
from fastapi import APIRouter, Body, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool

import studio
from studio.emotion import MOODS
from studio.errors import InputError
from studio.grid import SAMPLE_RATE
from studio.project import MAX_PROJECT_BYTES, validated
from studio.script.model import Script
from studio.script.project import Saved, saved_in
from studio.take import TimedWord
from studio.text.markup import MarkupError
from studio.text.script import Word
from studio.ui import clips, feelings, uploads
from studio.ui.access import TheDesk, TheReel, visible_shelf
from studio.ui.plots import Json
from studio.ui.reel import LEAD, Reel
from studio.ui.widgets import PREFIX

LONGEST = 20_000  # characters, since all of them are read again at each edit
BARS = 60  # of the waveform, in a second
LONGEST_DRAWN = 8  # seconds of a word and the silence after it
TIMED, MEASURED = 50, 6  # sentences in one answer

router = APIRouter(prefix=f"/{PREFIX}/scripts", include_in_schema=False)


@dataclass
class _Edit:
    words: list[int]
    changes: dict[str, str | float | None] = field(default_factory=dict)


def sent_script(data: object) -> Saved:
    saved = validated(Saved, data, "The script")
    if len(saved.text) > LONGEST:
        raise InputError(f"The page takes a script of up to {LONGEST:,} characters: split it into scenes.")
    return saved


@router.post("/edit", dependencies=[Depends(visible_shelf)])
def edit(
    script: Annotated[Any, Body()],
    edits: Annotated[list[_Edit] | None, Body(max_length=LONGEST)] = None,
    suggest: Annotated[bool, Body()] = False,
) -> Json:
    """A mistake in the text is an answer like any other, since it may be half typed."""
    try:
        read = sent_script(script).script()
    except InputError as error:
        return {
            "problem": str(error),
            "span": [error.start, error.end] if isinstance(error, MarkupError) else None,
        }
    if sum(len(one.words) for one in edits or []) > LONGEST:
        raise InputError("That is too many changes at once.")
    read = read.edited((one.words, one.changes) for one in edits) if edits else read
    return _view(read.suggested() if suggest else read)


def _view(script: Script) -> Json:
    words = [
        asdict(word.direction)
        | {name: getattr(word, name) for name in ("written", "spoken", "sentence", "span")}
        | {"strength": word.direction.strength, "clip": word.direction.clip, "parts": len(word.parts)}
        for word in script.words
    ]
    sentences = [_keys(one.words) | {"opensParagraph": one.opens_paragraph} for one in script.sentences]
    return {"text": script.text, "words": words, "sentences": sentences}


def _keys(words: Sequence[Word]) -> Json:
    """By which a script's sentence is found in a take: its words, and how they were directed."""
    told = [(word.phonemes, word.pause, vars(word.delivery)) for word in words]
    return {"said": _hash([word.text for word in words]), "told": _hash(told)}


def _hash(value: object) -> int:
    return zlib.crc32(repr(value).encode())


@router.post("/open")
async def open_script(request: Request, name: Annotated[str, Query(max_length=255)]) -> Json:
    async with uploads.received(request, name, "project", MAX_PROJECT_BYTES) as path:
        return asdict(sent_script(asdict(await run_in_threadpool(saved_in, path))))


@router.post("/{token}/listen")
def listen(request: Request, desk: TheDesk) -> dict[str, float]:
    """The emotion of the recording in the tray, which is then deleted."""
    for clip in clips.held(desk, "reference"):
        recording = soundfile.read(clip.path, dtype="float32")
        desk.fill("reference", [])
        return request.app.state.warmup.in_turn("Listening", partial(studio.emotion_of, recording))
    raise InputError("The server no longer has that recording: add it again.")


@router.get("/{token}/{take}/timed")
def timed(reel: TheReel, first: Annotated[int, Query(ge=0, le=LONGEST)]) -> list[Json]:
    """Some sentences' words, each with its times and its outline up to the next word."""
    words = reel.words(first, TIMED + 1)
    starts = [*(word.start for word in words[1:]), reel.seconds]
    sentences = groupby(zip(words, starts, strict=False), lambda pair: pair[0].sentence)
    return [_timed(reel, list(pairs)) for _, pairs in sentences][:TIMED]


def _timed(reel: Reel, pairs: list[tuple[TimedWord, float]]) -> Json:
    rows = [
        {"start": word.start, "end": word.end, "until": until, "levels": _levels(reel, word.start, until)}
        for word, until in pairs
    ]
    return _keys([word for word, _ in pairs]) | {"words": rows}


def _levels(reel: Reel, start: float, end: float) -> list[int]:
    width, count = SAMPLE_RATE // BARS, int(min(end - start, LONGEST_DRAWN) * BARS)
    audio = np.abs(reel.audio(round(start * SAMPLE_RATE), count * width))
    return (
        np.rint(100 * audio[: len(audio) // width * width].reshape(-1, width).max(axis=1))
        .astype(int)
        .tolist()
    )


@router.get("/{token}/{take}/measured", dependencies=[Depends(visible_shelf)])
def measured(request: Request, reel: TheReel, at: Annotated[float, Query(ge=0, allow_inf_nan=False)]) -> Json:
    return request.app.state.warmup.in_turn("Measuring", partial(_measured, reel, at))


def _measured(reel: Reel, at: float) -> Json:
    """The few sentences around a moment, and the times between which they are the ones to show."""
    from studio.script import measuring  # which imports PyTorch

    first = reel.sentence_at(at) // MEASURED * MEASURED
    found: Json = {"emotions": [], "rates": []}
    for words in filter(None, map(reel.words, range(first, first + MEASURED))):
        start = max(words[0].start - LEAD / 5, 0)
        take = studio.Take(
            reel.excerpt(start, words[-1].end).audio,
            [word.moved(-start) for word in words],
            np.zeros(0),
            reel.settings,
        )
        for name, measure in (("emotions", measuring.emotions), ("rates", measuring.rates)):
            found[name] += [_row(start, *row) for row in measure(take)]
    opening, following = reel.words(first), reel.words(first + MEASURED)
    return found | {
        "moods": MOODS,
        "from": opening[0].start - LEAD if first else 0,
        "to": following[0].start - LEAD if following else None,
    }


def _row(offset: float, words: Sequence[TimedWord], planned: object, found: object) -> Json:
    return {
        "text": "".join(word.written for word in words).strip(),
        "start": offset + words[0].start,
        "markup": feelings.markup(words[0].delivery.feeling or ()),
        "planned": planned,
        "measured": found,
    }
