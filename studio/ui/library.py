"""What the library and the map ask of the server. A voice is only ever named, and found on one shelf."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, Response

from studio.errors import InputError
from studio.files import extension
from studio.library import named_voice
from studio.shelf import Shelf
from studio.ui import atlas, drafts, uploads
from studio.ui.access import NOT_STORED, TheDesk, TheShelf, visible_shelf
from studio.ui.shelves import VisitorShelf
from studio.ui.voices import choices, described, greeting_wav
from studio.ui.widgets import PREFIX
from studio.voice import SUFFIXES, Voice

LARGEST_VOICE = 60_000_000  # bytes

router = APIRouter(prefix=f"/{PREFIX}/voices", dependencies=[Depends(visible_shelf)], include_in_schema=False)

Name = Annotated[str, Body(embed=True)]


@router.get("")
def listing(shelf: TheShelf) -> Response:
    own = [_entry(shelf, name) for name in shelf.names()]
    found = {"own": own, "choices": choices(), "isTemporary": isinstance(shelf, VisitorShelf)}
    return JSONResponse(found, headers=NOT_STORED)


def _entry(shelf: Shelf, name: str) -> dict[str, Any]:
    """A damaged file is listed too, so that it can be deleted."""
    try:
        voice = shelf.load(name)
    except InputError as error:
        return {"name": name, "about": str(error)}
    return {"name": name, "about": described(voice), "place": atlas.place(voice)}


@router.post("/save/{token}")
def save(shelf: TheShelf, desk: TheDesk, name: Name, overwrite: Annotated[bool, Body()] = False) -> str:
    if not (draft := desk.draft):
        raise InputError("The server no longer has that voice: make it again.")
    return shelf.save(draft.voice, name, overwrite).name


@router.post("/import/{token}")
async def import_voice(request: Request, desk: TheDesk, name: Annotated[str, Query(max_length=255)]) -> None:
    """It becomes the draft, so that it is heard and named before it is saved."""
    suffix = extension(name, SUFFIXES, "a voice file")
    stem = Path(name).stem
    group = stem[:3] if re.match("[a-z][fm]_", stem) else ""  # it tells a Kokoro pack's language
    async with uploads.received(request, name, f"{group}voice{suffix}", LARGEST_VOICE) as path:
        voice = replace(await run_in_threadpool(Voice.load, path), name=stem)
    desk.start("Opening", drafts.present(desk, request.app.state.warmup, lambda: voice))


@router.post("/rename")
def rename(shelf: TheShelf, name: Name, to: Name) -> str:
    return shelf.rename(name, to).name


@router.post("/delete")
def delete(shelf: TheShelf, name: Name) -> None:
    shelf.delete(name)


@router.post("/export")
def export(shelf: TheShelf, name: Name) -> Response:
    path = shelf.path(name)
    return Response(
        path.read_bytes(), headers={"Melisma-Suffix": path.suffix}, media_type="application/octet-stream"
    )


@router.post("/greeting")
def greet(request: Request, name: Name) -> Response:
    return Response(greeting_wav(request.app.state.warmup, named_voice(name)), media_type="audio/wav")


@router.get("/map")
def layout() -> dict[str, Any]:
    return atlas.layout()


@router.post("/map")
def sound_of(request: Request, point: Annotated[int, Body(embed=True)]) -> Response:
    return Response(greeting_wav(request.app.state.warmup, atlas.voice_at(point)), media_type="audio/wav")
