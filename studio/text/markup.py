"""What stands inside a sentence and is not prose: tags, IPA, Markdown, emoji and addresses."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from studio.emotion import EMOTIONS, Feeling, feeling_of
from studio.errors import InputError
from studio.text.addresses import ADDRESS
from studio.text.ipa import check_ipa

RATES = (0.5, 2.0)
MAX_PITCH = 12.0  # semitones, up or down
MAX_PAUSE = 60.0  # seconds in one place

EMOJI = r"(?:(?![©↔])[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}])"
NOTE_MARK = r"(?<=[\p{L}\d)][.,;:!?][”\"]?)[⁰¹²³⁴-⁹]{1,3}+(?!\w)"
_TARGET = r"""\((?:[^()\s]|\([^()\s]{0,99}\)){0,1000}+(?: "[^"]{0,200}")?\)"""
_IPA = r"\(/(?P<ipa>(?![a-z\d]+[-_][a-z\d_-]+/)[^/\[\]]{0,500})/\)"  # /getting-started/ is a link
BRACKETS = (
    rf"\[(?:(?P<label>(?:[^\[\]]|\[[^\[\]]{{0,200}}\]){{0,500}}+)\](?:{_IPA}|{_TARGET})"
    r"| *+(?P<name>(?i:rate|pitch|voice|pause|emotion)) *+[:：=](?P<value>[^\[\]]{0,300})\]"
    rf"| *+(?P<name>(?P<value>(?i:{'|'.join(EMOTIONS)})(?:-\d)? *+(?:[:：=+][^\[\]]{{0,300}})?))\])"
)
_HTML = (
    r"</?(?:[abiups]|em|[bh]r|strong|span|div|code|kbd|su[bp]|img|li|[uo]l|h\d|details|summary"
    r"|table|t[dhr]|thead|tbody|center|small|mark|del|pre|blockquote|html|body)"
    r"(?: [\w-]++=[^<>]{0,500})? ?/?>"
)
_BRACKETS = regex.compile(BRACKETS)
_INLINE = regex.compile(
    rf"\\(?P<escaped>[*_#\[\]()`~>|.!-])|!(?=\[[^\]]{{0,300}}\]\((?!/[^/]*/\)))|{BRACKETS}|(?P<address>{ADDRESS})"
    r"|(?P<entity>&(?:[a-z]{2,8}|#\d{2,4});)|\[\^\w{1,20}\]|(?<=\p{L}\])\[\w{0,20}\](?!\()"
    rf"|(?P<gap>{EMOJI}++|{_HTML}|(?<!\S)(?:[:;]-?[()DP]|<3)(?![^\s.,!]))"
    rf"|{NOTE_MARK}"
    r"|`++|~~|\*{2,}+|(?<=[a-z])\*(?=[a-z])(*SKIP)(*FAIL)"
    r"|(?<![\d ])\*|\*(?![\d ])|(?<=\d)\*(?= )|(?<= )\*(?=\d)|(?<!\w)_++|_++(?!\w)"
)
_WORDS = regex.compile(r"[\p{L}\p{N}]")
_AMOUNT = regex.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)) *([a-z]*)")
_UNITS = {
    "rate": {"": 1, "x": 1},
    "pitch": {"": 1, "st": 1},
    "pause": {"": 1, "s": 1, "sec": 1, "second": 1, "seconds": 1, "ms": 1000},
}
_LIMITS = {
    "rate": (*RATES, f"a rate from {RATES[0]:g} to {RATES[1]:g}, such as [rate:1.3]"),
    "pitch": (-MAX_PITCH, MAX_PITCH, f"semitones from -{MAX_PITCH:g} to +{MAX_PITCH:g}, such as [pitch:+2]"),
    "pause": (0, MAX_PAUSE, f"up to {MAX_PAUSE:g} seconds, such as [pause:0.8s] or [pause:300ms]"),
}


class Tag(NamedTuple):
    position: int
    name: str  # rate, pitch, pause, voice or emotion
    amount: float = 0.0
    voice: str | None = None
    feeling: Feeling | None = None


class Fixed(NamedTuple):
    """A stretch of text that is not read from its spelling."""

    start: int
    end: int
    kind: str  # ipa, respelling or address
    value: str


@dataclass
class Marked:
    text: str = ""
    tags: list[Tag] = field(default_factory=list)
    fixed: list[Fixed] = field(default_factory=list)

    def add(self, text: str, kind: str = "", value: str = "") -> None:
        text = re.sub(r"\s+", " ", text)
        if not self.text or self.text.endswith(" "):
            text = text.lstrip()
        if kind:
            self.fixed.append(Fixed(len(self.text), len(self.text) + len(text), kind, value))
        self.text += text


def parse(source: str) -> Marked:
    marked = Marked()
    _parse_into(marked, source)
    return marked


def _parse_into(marked: Marked, source: str) -> None:
    position = 0
    for found in _INLINE.finditer(source):
        marked.add(source[position : found.start()])
        position = found.end()
        if found["ipa"] is not None:
            marked.add(parse(found["label"]).text.strip() or "…", "ipa", found["ipa"])
        elif found["label"] is not None:
            _parse_into(marked, found["label"])
        elif found["address"]:
            marked.add(found[0].strip("<>"), "address", found[0].strip("<>"))
        elif found["entity"]:
            marked.add(html.unescape(found[0]))
        elif found["name"]:
            marked.tags.append(_tag(found, len(marked.text)))
        if (found["name"] or found["gap"]) and _joins_words(
            marked.text[-1:] + source[position : position + 1]
        ):
            marked.add(" ")
        marked.add(found["escaped"] or "")
    marked.add(source[position:])


def _joins_words(pair: str) -> bool:
    return bool(
        regex.fullmatch(
            r"[\p{Latin}\p{Hangul}\p{Devanagari}\d.,!?:;][\p{Latin}\p{Hangul}\p{Devanagari}\d]", pair
        )
    )


def _tag(found: regex.Match[str], position: int) -> Tag:
    name, value = found["name"].lower(), (found["value"] or "").strip()
    written = " ".join(found[0].split())
    if name == "voice":
        if not value:
            raise InputError(f"{written} needs a voice's name, or “default” to go back to the main voice.")
        return Tag(position, name, voice=None if value.lower() == "default" else value)
    if name not in _LIMITS:
        try:
            return Tag(position, "emotion", feeling=None if value.lower() == "default" else feeling_of(value))
        except InputError as error:
            raise InputError(f"{written} cannot be used. {error}") from None
    low, high, wanted = _LIMITS[name]
    parts = _AMOUNT.fullmatch(value.lower().replace("−", "-").replace("–", "-"))
    if parts and parts[2] in _UNITS[name]:
        amount = float(parts[1].replace(",", ".")) / _UNITS[name][parts[2]]
        if low <= amount <= high:
            return Tag(position, name, amount)
    raise InputError(f"{written} cannot be used: give {wanted}.")


def check_markup(text: str, check_voice: Callable[[str], object]) -> None:
    """Raise for the first tag or IPA in a whole text that cannot be used."""
    voices: set[str | None] = {None}
    silence, position = 0.0, 0
    for found in _BRACKETS.finditer(text):
        if found["ipa"] is not None:
            check_ipa(found["ipa"])
        if not found["name"]:
            continue
        if _WORDS.search(text, position, found.start()):
            silence = 0.0
        position = found.end()
        tag = _tag(found, 0)
        silence += tag.amount * (tag.name == "pause")
        if silence > MAX_PAUSE:
            raise InputError(
                f"The pauses up to {found[0]} add up to more than {MAX_PAUSE:g} seconds in one place."
            )
        if tag.voice and tag.voice not in voices:
            check_voice(tag.voice)
            voices.add(tag.voice)
