"""Scores as plain JSON values, and the project file that keeps them with their settings."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from studio.errors import InputError
from studio.files import StrPath, extension, replacing
from studio.score.editing import checked
from studio.score.harmony import MAX_PARTS
from studio.score.model import Score
from studio.score.source import read_bytes

PROJECT_EXTENSION = ".melisma"
FORMAT = "melisma-project"
VERSION = 1
MAX_PROJECT_BYTES = 64_000_000

T = TypeVar("T")


class Project(NamedTuple):
    scores: tuple[Score, ...]
    settings: dict[str, str | float | bool]


@dataclass
class _Song:
    scores: tuple[Score, ...]
    settings: dict[str, str | bool | int | float] = field(default_factory=dict)


def as_data(score: Score) -> dict[str, Any]:
    data = vars(score) | {
        name: [vars(note) for note in getattr(score, name)] for name in ("notes", "accompaniment")
    }
    return json.loads(json.dumps(data, default=float))


def from_data(data: object) -> Score:
    """Only `notes` must be there, each with its `syllable`, `pitch`, `start` and `duration`."""
    return checked(_validated(Score, data, "The score"))


def save_project(path: StrPath, scores: Sequence[Score], settings: Mapping[str, str | float | bool]) -> None:
    extension(path, [PROJECT_EXTENSION], "a project")
    song = {"scores": [as_data(checked(score)) for score in scores], "settings": dict(settings)}
    _project(song, "The project")
    text = json.dumps({"format": FORMAT, "version": VERSION, "song": song}, ensure_ascii=False)
    content = f"{text}\n".encode()
    if len(content) > MAX_PROJECT_BYTES:
        raise InputError(
            f"The project would be larger than {MAX_PROJECT_BYTES // 10**6} MB: save fewer parts."
        )
    with replacing(path) as draft:
        draft.write_bytes(content)


def open_project(path: StrPath) -> Project:
    content = read_bytes(path, MAX_PROJECT_BYTES)
    try:
        data = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"'{path}' is damaged, cut short or not a Melisma project.") from error
    if not isinstance(data, dict) or data.get("format") != FORMAT or type(data.get("version")) is not int:
        raise InputError(f"'{path}' is not a Melisma project.")
    if data["version"] > VERSION:
        raise InputError(
            f"'{path}' is a version {data['version']} project, and this Melisma reads up to "
            f"version {VERSION}: update Melisma to open it."
        )
    if "song" not in data:
        raise InputError(f"The project '{path}' holds no song.")
    return _project(data["song"], f"The project '{path}'")


def _project(data: object, name: str) -> Project:
    song = _validated(_Song, data, name)
    if not 1 <= len(song.scores) <= MAX_PARTS:
        raise InputError(f"{name} must hold from 1 to {MAX_PARTS} scores, not {len(song.scores)}.")
    return Project(tuple(map(checked, song.scores)), song.settings)


def _validated(kind: type[T], data: object, name: str) -> T:
    try:
        return _adapter(kind).validate_json(json.dumps([data], allow_nan=False))[0]  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(step + 1 if isinstance(step, int) else step) for step in fault["loc"][1:])
        raise InputError(
            f"{name} is not valid at '{place or 'the top':.80}': {fault['msg'].lower()}."
        ) from error
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} may hold only text, finite numbers, lists and objects.") from error


@cache
def _adapter(kind: Any) -> TypeAdapter:
    """For a list of one: pydantic takes no configuration for a bare dataclass."""
    return TypeAdapter(list[kind], config=ConfigDict(strict=True, extra="forbid", allow_inf_nan=False))
