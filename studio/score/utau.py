"""UTAU's UST and OpenUtau's USTX."""

import math
import re
from typing import Any

import yaml

from studio.errors import InputError
from studio.score.dynamics import bounded
from studio.score.sheet import Line, Sheet, Written, check_written, syllable
from studio.score.source import is_shift_jis, number, text_of
from studio.score.syllables import Syllable, split_word

_TICKS = 480  # to a quarter note, in both formats
_MAX_DEPTH = 32
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all is text to it, so the word "no" stays a word
_REST = re.compile(r"(?:[-aiueonN] )?(?:[Rr]|br\d*|AP|SP|pau|sil|[息吸].*)|[aiueonN] -|")
_PREFIX = re.compile(r"^[-*aiueonN] (?=\S)|^[?!]")  # the sound before, in a voicebank's alias
_SUFFIX = re.compile(r"_?[A-G][#b]?\d$|(?<=[ぁ-ヶ])[_↑↓強弱囁裏A-Z\d].*")  # the sample's pitch or colour
_HINT = re.compile(r"\[[^\[\]]*\]")


def read_ust(data: bytes, name: str, encoding: str | None) -> Sheet:
    if encoding is None and is_shift_jis(b"".join(re.findall(rb"Lyric=([^\r\n]*)", data))):
        encoding = "cp932"
    sections = _sections(text_of(data, name, encoding, rb"Charset=([\w-]+)"))
    if not sections:
        raise InputError(f"'{name}' is not a UST file: it has no [#SETTING] or note sections.")
    check_written(len(sections))
    sheet, now = Sheet(), 0.0
    notes = []
    for label, fields in sections:
        if label not in ("SETTING", "INSERT") and not label.isdigit():
            continue
        sheet.title = fields.get("ProjectName", sheet.title)
        if fields.get("Tempo"):
            sheet.tempos[now] = number(fields["Tempo"], "a tempo")
        if label != "SETTING":
            note = _note(now, fields.get("Length"), fields.get("NoteNum", "60"))
            note.level = bounded(
                20 * math.log10(max(number(fields.get("Intensity") or "100", "an intensity"), 1) / 100)
            )
            notes.append((note, fields.get("Lyric", "")))
            now = note.end
    sheet.lines = [Line("Voice", _worded(notes))]
    return sheet


def read_ustx(data: bytes, name: str, encoding: str | None) -> Sheet:
    project = _yaml(text_of(data, name, encoding), name)
    if not isinstance(project, dict) or "voice_parts" not in project:
        raise InputError(f"'{name}' is not an OpenUtau project: it has no voice parts.")
    sheet = Sheet(_text(project, "name"))
    for tempo in _items(project, "tempos") or [project]:
        if "bpm" in tempo:
            sheet.tempos[_position(tempo)] = number(tempo["bpm"], "a tempo")
    meter = (_items(project, "time_signatures") or [project])[0]
    count, unit = (
        round(number(meter.get(key, "4"), "a time signature")) for key in ("beat_per_bar", "beat_unit")
    )
    sheet.meter = (count, unit)
    tracks: dict[int, list[tuple[Written, str]]] = {}
    parts = _items(project, "voice_parts")
    check_written(sum(len(part.get("notes", "")) for part in parts))
    for part in parts:
        notes = tracks.setdefault(round(number(part.get("track_no", "0"), "a track's number")), [])
        for note in _items(part, "notes"):
            start = _position(part) + _position(note)
            notes.append((_note(start, note.get("duration"), note.get("tone")), _text(note, "lyric")))
    names = dict(enumerate(_text(track, "track_name") for track in _items(project, "tracks")))
    sheet.lines = [Line(names.get(track, ""), _worded(tracks[track])) for track in sorted(tracks)]
    return sheet


def _sections(text: str) -> list[tuple[str, dict[str, str]]]:
    sections: list[tuple[str, dict[str, str]]] = []
    for line in map(str.strip, text.split("\n")):
        if line.startswith("[#"):
            sections.append((line[2:].rstrip("]"), {}))
        elif sections:
            key, _, value = line.partition("=")
            sections[-1][1][key.strip()] = value.strip()
    return sections


def _yaml(text: str, name: str) -> object:
    try:
        depth = 0
        for event in yaml.parse(text, _LOADER):  # the loader recurses, and would overflow its stack
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                raise yaml.YAMLError("nested too deeply")
        return yaml.load(text, _LOADER)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" (line {mark.line + 1})" if mark else ""
        raise InputError(f"'{name}' is damaged, cut short or not an OpenUtau project{place}.") from error


def _items(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = parent.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f"The score is damaged: its '{key}' are not a list.")
    return items


def _text(parent: dict[str, Any], key: str) -> str:
    return text if isinstance(text := parent.get(key), str) else ""


def _position(item: dict[str, Any]) -> float:
    return max(number(item.get("position", "0"), "a position") / _TICKS, 0.0)


def _note(start: float, ticks: object, pitch: object) -> Written:
    length = number(ticks, "a note's length") / _TICKS
    if length < 0:
        raise InputError("The score is damaged: a note's length is negative.")
    return Written(start, length, round(number(pitch, "a note's pitch")))


def _worded(notes: list[tuple[Written, str]]) -> list[Written]:
    """The notes that are not rests. A "+" takes the word's next syllable, and "+~" or "-" holds one."""
    sung: list[Written] = []
    words: list[tuple[Syllable, list[Written]]] = []
    for note, lyric in sorted(notes, key=lambda pair: pair[0].start):
        bare = _SUFFIX.sub("", _HINT.sub("", lyric[:200]).strip())
        if _REST.fullmatch(bare) and not _HINT.search(lyric[:200]):
            continue
        sung.append(note)
        word = syllable("" if bare.startswith("+") else _PREFIX.sub("", bare))
        if word.text:
            words.append((word, [note]))
        elif bare == "+" and words:
            words[-1][1].append(note)
    for word, over in words:
        parts = split_word(word.text or "")
        parts[len(over) - 1 :] = filter(None, ["".join(parts[len(over) - 1 :])])
        for place, (note, part) in enumerate(zip(over, parts, strict=False), 1):
            note.words = {1: Syllable(part, place < len(parts) or word.joins_next)}
    return sung
