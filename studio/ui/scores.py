"""What the piano roll asks of the server. The score lives in the browser, so nothing is kept here."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response

from studio.files import extension
from studio.score.editing import with_lyrics
from studio.score.harmony import check_parts, unsung
from studio.score.model import Score
from studio.score.project import (
    MAX_PROJECT_BYTES,
    PROJECT_EXTENSION,
    as_data,
    from_data,
    open_project,
    save_project,
)
from studio.score.reading import SCORE_FORMATS, read_parts
from studio.score.writing import EXPORT_FORMATS, write_score
from studio.ui.engraving import engraved
from studio.ui.plots import Json
from studio.ui.uploads import called
from studio.ui.widgets import PREFIX

LARGEST_READ = MAX_PROJECT_BYTES + 1  # enough of any file for its reader to see that it is too large

router = APIRouter(prefix=f"/{PREFIX}/scores", include_in_schema=False)

SentScore = Annotated[Any, Body(embed=True)]


@router.post("/open")
async def open_score(
    request: Request,
    name: str,
    part: Annotated[list[int] | None, Query()] = None,
    harmony: bool = False,
    verse: int | None = None,
    encoding: str | None = None,
) -> Json:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > LARGEST_READ:
            break
    parts = part or (None if harmony else [])
    return await run_in_threadpool(_opened, name, data, parts, verse, encoding)


def _opened(
    name: str, data: bytearray, parts: list[int] | None, verse: int | None, encoding: str | None
) -> Json:
    suffix = extension(name, SCORE_FORMATS, "a score")
    stem = re.sub(r'[\x00-\x1f"*/:<>?\\|]', " ", Path(name).stem)[:60]  # it may become the title
    with _scratch(stem + suffix) as path:
        path.write_bytes(data)
        if suffix != PROJECT_EXTENSION:
            return {"scores": [as_data(score) for score in read_parts(path, parts, verse, encoding)]}
        scores, settings = open_project(path)
    lead = replace(scores[0], accompaniment=tuple(unsung(scores)))
    return {"scores": [as_data(score) for score in (lead, *scores[1:])], "settings": settings}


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


def sent_scores(data: object) -> list[Score]:
    """The parts of the song in the roll."""
    parts = data if isinstance(data, list) else []
    check_parts(len(parts))
    return [from_data(part) for part in parts]


def project_file(scores: object, settings: dict[str, Any]) -> Json:
    with _scratch(f"song{PROJECT_EXTENSION}") as path:
        save_project(path, sent_scores(scores), settings)
        return {"text": path.read_text(encoding="utf-8"), "suffix": PROJECT_EXTENSION}


@contextmanager
def _scratch(name: str) -> Iterator[Path]:
    """A path that messages give by its name alone."""
    with TemporaryDirectory(prefix="melisma-") as folder:
        path = Path(folder, name)
        with called({path: name}):
            yield path
