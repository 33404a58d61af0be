"""Finding a voice: built in, in the user's folder, one of Kokoro's, a file, or a blend of these."""

import difflib
import os
import re
import unicodedata
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path

from platformdirs import user_data_path

from studio import hub
from studio.audio.input import AUDIO_SUFFIXES
from studio.bundled import ASSETS
from studio.cloning import clone
from studio.errors import InputError, kind_of
from studio.files import StrPath, explained, reading
from studio.voice import SUFFIXES, Voice, blend

VoiceLike = str | os.PathLike[str] | Voice

DEFAULTS = {
    "en-us": "wren",
    "en-gb": "imogen",
    "es": "lucia",
    "fr": "elodie",
    "it": "chiara",
    "pt": "iara",
    "de": "greta",
    "hi": "meera",
    "ja": "haruka",
    "ko": "seoyeon",
    "zh": "lanying",
}
KOKORO = [
    f"{group}_{name}"
    for group, names in {
        "af": "alloy aoede bella heart jessica kore nicole nova river sarah sky",
        "am": "adam echo eric fenrir liam michael onyx puck santa",
        "bf": "alice emma isabella lily",
        "bm": "daniel fable george lewis",
        "ef": "dora",
        "em": "alex santa",
        "ff": "siwis",
        "hf": "alpha beta",
        "hm": "omega psi",
        "if": "sara",
        "im": "nicola",
        "jf": "alpha gongitsune nezumi tebukuro",
        "jm": "kumo",
        "pf": "dora",
        "pm": "alex santa",
        "zf": "xiaobei xiaoni xiaoxiao xiaoyi",
        "zm": "yunjian yunxi yunxia yunyang",
    }.items()
    for name in names.split()
]
BUILT_IN = ASSETS / "voices"
MOST_BLENDED = 64
_WEIGHTED = re.compile(r"(.*):\s*([-+]?[\d.]+)", re.DOTALL)

visible_folder: ContextVar[Path | None] = ContextVar("visible_folder", default=None)  # in place of the user's


def user_folder() -> Path:
    """It need not exist yet."""
    if not (chosen := os.environ.get("MELISMA_VOICES")):
        return user_data_path("melisma", appauthor=False) / "voices"
    folder = Path(chosen).expanduser()
    if folder.is_file():
        raise InputError(f"MELISMA_VOICES is '{chosen}', which is not a folder.")
    return folder


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def name_key(name: str) -> str:
    """What all the ways to type one name have in common."""
    return tidy_name(tidy_name(name).casefold())


def voice_files(folder: Path) -> dict[str, Path]:
    """By the key of their name."""
    with explained("read", folder):
        paths = [path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES]
    return {name_key(path.stem): path for path in sorted(paths, key=lambda path: (name_key(path.stem), path))}


def cached_voice(path: Path) -> Voice:
    """Read again only when the file has changed. Callers share it, so its styles are read-only."""
    with explained("read", path):
        state = path.stat()
    return _loaded(path.absolute(), state.st_mtime_ns, state.st_size, state.st_ino)


@lru_cache(maxsize=MOST_BLENDED)
def _loaded(path: Path, *_state: int) -> Voice:
    voice = Voice.load(path)
    voice.styles.flags.writeable = False
    return voice


forget_voices = _loaded.cache_clear


@cache
def _built_in_files() -> dict[str, Path]:
    return voice_files(BUILT_IN)


def _files() -> dict[str, Path]:
    """The shelf wins, so that a new built-in never replaces the user's voice."""
    return _built_in_files() | voice_files(visible_folder.get() or user_folder())


def voices() -> list[str]:
    """The names of the built-in voices, then of the user's own."""
    return [tidy_name(path.stem) for path in _files().values()]


def named_voice(name: str) -> Voice:
    """A name, or a blend of names such as "wren:2+silas". Never a path: it may come from a stranger."""
    return _blend_of(name, _by_name)


def find_voice(voice: VoiceLike) -> Voice:
    """As `named_voice`, with files allowed too."""
    if isinstance(voice, Voice):
        return voice
    if not isinstance(voice, str | os.PathLike):
        raise InputError(f"A voice must be a name, a path or a Voice, not {kind_of(voice)}.")
    if not isinstance(voice, str) or (is_path(voice) and os.path.isfile(voice)):  # noqa: PTH113
        return _from_file(voice)
    return _blend_of(voice, lambda part: _from_file(part) if is_path(part) else _by_name(part))


def _from_file(path: StrPath) -> Voice:
    """What is not named as a voice file is taken for a recording, and cloned."""
    if os.fspath(path).lower().endswith(SUFFIXES):
        return Voice.load(path)
    with reading(path) as file:
        state = os.fstat(file.fileno())
    return _cloned(os.fspath(path), state.st_mtime_ns, state.st_size, state.st_ino)


@lru_cache(maxsize=4)
def _cloned(path: str, *_state: int) -> Voice:
    return clone(path)


def is_path(text: str) -> bool:
    return text.lower().endswith((*SUFFIXES, *AUDIO_SUFFIXES)) or "/" in text or os.sep in text


def files_of(voice: str) -> list[str]:
    """The paths that `find_voice` may read."""
    parts = [part.strip() for part in voice.split("+")]
    names = (match[1].strip() if (match := _WEIGHTED.fullmatch(part)) else part for part in parts)
    return list(filter(is_path, [voice, *names]))


def _blend_of(recipe: str, find: Callable[[str], Voice]) -> Voice:
    parts = [part.strip() for part in recipe.split("+")]
    if len(parts) > MOST_BLENDED:
        raise InputError(f"A blend can have at most {MOST_BLENDED} voices.")
    weighted = []
    for part in parts:
        match = _WEIGHTED.fullmatch(part)
        try:
            weighted.append((find(match[1].strip()), float(match[2])) if match else (find(part), 1.0))
        except ValueError as error:
            raise InputError(f"The weight in '{part}' is not a number.") from error
    return weighted[0][0] if len(parts) == 1 else blend(weighted)


def _by_name(name: str) -> Voice:
    files, key = _files(), name_key(name)
    if key in files:
        return cached_voice(files[key])
    if key in KOKORO:
        return cached_voice(hub.fetch(f"voices/{key}.bin", "or put it in a folder that MELISMA_VOICES names"))
    close = difflib.get_close_matches(key[:80], [*files, *KOKORO], 1)
    advice = f"did you mean '{close[0]}'?" if close else "`melisma voices` lists them."
    raise InputError(f"There is no voice called {name[:80]!r}: {advice}")
