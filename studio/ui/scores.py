"""What the piano roll asks of the server. The score lives in the browser, so nothing is kept here."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response

from studio.errors import InputError
from studio.files import extension
from studio.score.editing import with_lyrics
from studio.score.project import (
    MAX_PROJECT_BYTES,
    PROJECT_EXTENSION,
    as_data,
    from_data,
    open_project,
    save_project,
)
from studio.score.reading import SCORE_FORMATS, read_score
from studio.score.writing import EXPORT_FORMATS, write_score
from studio.ui.engraving import engraved
from studio.ui.plots import Json
from studio.ui.widgets import PREFIX

LARGEST_READ = MAX_PROJECT_BYTES + 1  # enough of any file for its reader to see that it is too large

router = APIRouter(prefix=f"/{PREFIX}/scores", include_in_schema=False)

SentScore = Annotated[Any, Body(embed=True)]


@router.post("/open")
async def open_score(
    request: Request,
    name: str,
    part: int | None = None,
    verse: int | None = None,
    encoding: str | None = None,
) -> Json:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > LARGEST_READ:
            break
    return await run_in_threadpool(_opened, name, data, part, verse, encoding)


def _opened(name: str, data: bytearray, part: int | None, verse: int | None, encoding: str | None) -> Json:
    suffix = extension(name, SCORE_FORMATS, "a score")
    stem = re.sub(r'[\x00-\x1f"*/:<>?\\|]', " ", Path(name).stem)[:60]  # it may become the title
    with _scratch(stem + suffix) as path:
        path.write_bytes(data)
        if suffix != PROJECT_EXTENSION:
            return {"score": as_data(read_score(path, part, verse, encoding))}
        (score, *others), settings = open_project(path)
    if others:
        score = replace(score, warnings=(*score.warnings, "Only the first of the project's scores is open."))
    return {"score": as_data(score), "settings": settings}


@router.post("/lyrics")
def lyrics(score: SentScore, text: Annotated[str, Body()]) -> Json:
    worded = with_lyrics(replace(from_data(score), warnings=()), text)
    notes = [{"syllable": one.syllable, "joins_next": one.joins_next, "ipa": one.ipa} for one in worded.notes]
    return {"notes": notes, "warnings": worded.warnings}


@router.post("/export")
def export(score: SentScore, suffix: Annotated[str, Body()]) -> Response:
    with _scratch("score" + extension(f"score{suffix}", EXPORT_FORMATS, "an exported score")) as path:
        write_score(from_data(score), path)
        return Response(path.read_bytes(), media_type="application/octet-stream")


@router.post("/notation")
def notation(score: SentScore, width: Annotated[int, Body(ge=120, le=2000)]) -> list[str]:
    return engraved(from_data(score), width)


def project_file(score: object, settings: dict[str, Any]) -> Json:
    with _scratch(f"song{PROJECT_EXTENSION}") as path:
        save_project(path, [from_data(score)], settings)
        return {"text": path.read_text(encoding="utf-8"), "suffix": PROJECT_EXTENSION}


@contextmanager
def _scratch(name: str) -> Iterator[Path]:
    """A path that messages give by its name alone."""
    with TemporaryDirectory(prefix="melisma-") as folder:
        path = Path(folder, name)
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
