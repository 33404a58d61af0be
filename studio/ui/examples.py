"""The texts that the page offers."""

import tomllib
from typing import NamedTuple

from studio.ui.widgets import UI


class Example(NamedTuple):
    label: str
    text: str
    language: str | None = None
    voice: str | None = None


_TEXTS = tomllib.loads((UI / "examples.toml").read_text(encoding="utf-8"))

EXAMPLES = [Example(**entry) for entry in _TEXTS["examples"]]
TO_CONVERT = Example(**_TEXTS["to_convert"])
PASSAGE: str = _TEXTS["cloning"]["passage"]
TO_FEEL: str = _TEXTS["emotion"]["line"]
GREETINGS: dict[str, str] = _TEXTS["greetings"]  # by language
