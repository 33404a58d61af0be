"""A folder of voices that are saved, found, renamed and deleted by name."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from studio import library
from studio.audio.input import AUDIO_SUFFIXES
from studio.errors import InputError
from studio.files import ExistsError, StrPath, explained, replacing
from studio.library import name_key, tidy_name, voice_files
from studio.voice import SUFFIXES, Voice

LONGEST_NAME = 60  # characters: at four bytes each, with the extension, they fit a file name's 255

_SIGNS = '+:[]/\\<>"|?*'  # those of blends and markup, then those that some system's files cannot have
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in Hindi and Persian, and of emoji
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) ?(\..*)?")

_changing = threading.Lock()  # a file system may take "Mia" and "mia" for two names


class Shelf:
    def __init__(self, folder: StrPath) -> None:
        """The folder is made on the first save."""
        self.folder = Path(folder).expanduser().absolute()

    def names(self) -> list[str]:
        return [tidy_name(path.stem) for path in voice_files(self.folder).values()]

    def path(self, name: str) -> Path:
        if path := self._find(name):
            return path
        raise InputError(f"You have no saved voice called {name[:80]!r}.")

    def load(self, name: str) -> Voice:
        path = self.path(name)
        return replace(library.cached_voice(path), name=tidy_name(path.stem))

    def save(self, voice: Voice, name: str | None = None, overwrite: bool = False) -> Voice:
        """Return the voice under its new name. A name that is taken raises ExistsError."""
        voice = replace(voice, name=checked_name(voice.name if name is None else name))
        with _changing:
            self._write(voice, overwrite)
        return voice

    def rename(self, old: str, new: str) -> Voice:
        with _changing:
            source, voice = self.path(old), replace(self.load(old), name=checked_name(new))
            respelt = name_key(old) == name_key(new)
            self._write(voice, overwrite=respelt)
            if not respelt:
                _remove(source)
        return voice

    def delete(self, name: str) -> None:
        with _changing:
            _remove(self.path(name))

    @contextmanager
    def visible(self) -> Iterator[None]:
        """In this thread alone, names are looked up here and not on the user's shelf."""
        token = library.visible_folder.set(self.folder)
        try:
            yield
        finally:
            library.visible_folder.reset(token)

    def check_free(self, name: str) -> None:
        """Raise what `save` would, before the work of making the voice."""
        if taken := self._find(checked_name(name)):
            raise ExistsError(f"You have a voice called '{taken.stem}' already: choose another name.")

    def _find(self, name: str) -> Path | None:
        return voice_files(self.folder).get(name_key(name))

    def _write(self, voice: Voice, overwrite: bool) -> None:
        if not overwrite:
            self.check_free(voice.name)
        target = self.folder / f"{voice.name}{SUFFIXES[0]}"
        with explained("make the folder", self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        older = self._find(voice.name) if overwrite else None
        with replacing(target, overwrite=overwrite) as draft:
            draft.unlink()  # `save` is given a name that is free
            voice.save(draft)
        if older and older.name != target.name:
            with explained("replace", older):
                if older.samefile(target):  # only its spelling is left to change
                    older.rename(target)
                else:
                    older.unlink()


def user_shelf() -> Shelf:
    """The folder that MELISMA_VOICES names, or else the one in the user's data folder."""
    return Shelf(library.user_folder())


def checked_name(name: str) -> str:
    """The name as it will be saved, if it suits a file on any system, markup and blends."""
    name = tidy_name(name)
    key = name_key(name)
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"A voice needs a name of 1 to {LONGEST_NAME} characters.")
    for sign in name:
        if sign in _SIGNS or (unicodedata.category(sign) in ("Cc", "Cf", "Cs") and sign not in _JOINERS):
            raise InputError(f"A voice's name cannot contain {sign!r}.")
    if name[0] in f".-{_JOINERS}":
        raise InputError(f"A voice's name cannot start with {name[0]!r}.")
    if key.endswith((*SUFFIXES, *AUDIO_SUFFIXES)):
        raise InputError(f"'{name}' would be taken for a file: leave out the extension.")
    if key == "default" or _DEVICE.fullmatch(key):
        raise InputError(f"The name '{name}' is reserved: choose another.")
    if key in library.KOKORO or key in voice_files(library.BUILT_IN):
        raise InputError(f"'{name}' is the name of a built-in or Kokoro voice: choose another.")
    return name


def _remove(path: Path) -> None:
    with explained("delete", path):
        path.unlink()
    library.forget_voices()  # a deleted voice does not stay in memory either
