"""Standard MIDI files and karaoke files, with their words matched to their notes."""

import io
import math
import re
from bisect import bisect_left
from collections import defaultdict, deque
from dataclasses import dataclass, field
from statistics import median

import mido
import regex

from studio.errors import InputError
from studio.score.dynamics import bounded
from studio.score.editing import check_count
from studio.score.sheet import MAX_LINES, Line, Sheet, Written, check_written, chords, melody, syllable
from studio.score.source import UNREADABLE, is_shift_jis, text_of, unknown_encoding
from studio.score.syllables import UNSPACED, Syllable, typed_syllables

MAX_MIDI_BYTES = 2_000_000

_DRUMS = 9  # the channel
_ON_TIME = 0.13  # quarter notes between a word and a note that it surely belongs to
_IN_REACH = 1.0  # and one that it may belong to
_BREAKS = " \t\r\n/\\"  # karaoke files begin a line with a slash and a page with a backslash
_TAG = re.compile(r"\{[@#][^{}]{0,200}\}")
_PHRASE = regex.compile(rf"\w[^\w\s]?\s\w|[{UNSPACED}]{{2}}")
_MIDO_FAULTS = (OSError, EOFError, ValueError, LookupError, TypeError, mido.KeySignatureError)

Words = list[tuple[float, Syllable]]


@dataclass
class _Track:
    name: bytes = b""
    channels: dict[int, list[Written]] = field(default_factory=lambda: defaultdict(list))
    lyrics: list[tuple[float, bytes]] = field(default_factory=list)
    texts: list[tuple[float, bytes]] = field(default_factory=list)


def read_midi(data: bytes, name: str, encoding: str | None) -> Sheet:
    try:
        file = mido.MidiFile(file=io.BytesIO(data), clip=True)
    except _MIDO_FAULTS as error:
        raise InputError(f"'{name}' is damaged, cut short or not a MIDI file.") from error
    if file.ticks_per_beat <= 0:
        raise InputError(f"'{name}' is timed in film frames and not in beats: export it with a tempo.")
    sheet = Sheet()
    tracks = [_track(messages, file.ticks_per_beat, sheet) for messages in file.tracks]
    check_written(sum(len(notes) for track in tracks for notes in track.channels.values()))
    check_count(
        sum(len(track.channels) + bool(track.lyrics or track.texts) for track in tracks), MAX_LINES, "parts"
    )
    has_lyrics = any(text.strip() for track in tracks for _, text in track.lyrics)
    streams = [track.lyrics if has_lyrics else _sung_texts(track.texts) for track in tracks]
    if encoding is None and is_shift_jis(b"".join(text for stream in streams for _, text in stream)):
        encoding = "cp932"
    lines = [_lines(track, _label(track.name, encoding)) for track in tracks]
    sheet.lines = [line for own in lines for line in own]
    titles = [text[2:] for track in tracks for _, text in track.texts if text.startswith(b"@T")]
    sheet.title = _label(next(iter(titles + [t.name for t in tracks[:1] if not t.channels]), b""), encoding)
    onsets = {id(line): sorted({note.start for note in line.notes}) for line in sheet.lines}
    for stream, own in zip(streams, lines, strict=True):
        times = sorted({time for time, _ in stream})
        free = [line for line in own or sheet.lines if id(line) in onsets]
        if times and free:
            line = max(free, key=lambda line: _fit(times, onsets[id(line)]))
            if has_lyrics or (len(times) > 2 and _fit(times, onsets[id(line)]) > (0.1 if titles else 0.3)):
                _set_words(line, _words(stream, name, encoding), sheet)
                del onsets[id(line)]
    return sheet


def _track(messages: mido.MidiTrack, resolution: int, sheet: Sheet) -> _Track:
    """Until `_lines`, a note's level is its velocity."""
    track, ticks = _Track(), 0
    sounding: dict[tuple[int, int], deque[Written]] = defaultdict(deque)
    for message in messages:
        ticks += message.time
        now = ticks / resolution
        match message.type:
            case "note_on" if message.velocity and message.channel != _DRUMS:
                note = Written(now, 0.0, message.note, level=message.velocity)
                track.channels[message.channel].append(note)
                sounding[message.channel, message.note].append(note)
            case "note_on" | "note_off" if sounding[message.channel, message.note]:
                note = sounding[message.channel, message.note].popleft()
                note.length = now - note.start
            case "lyrics" | "text":  # mido reads text as Latin-1, which keeps the bytes
                stream = track.lyrics if message.type == "lyrics" else track.texts
                stream.append((now, message.text.encode("latin-1").replace(b"\0", b"")))
            case "track_name":
                track.name = track.name or message.name.encode("latin-1")
            case "set_tempo":
                sheet.tempos[now] = round(60e6 / max(message.tempo, 1), 3)
            case "time_signature":
                _set_meter(sheet, now, (message.numerator, message.denominator))
    for note in (note for notes in sounding.values() for note in notes):
        note.length = min(ticks / resolution - note.start, 4.0) or 1.0  # it was never released
    return track


def _set_meter(sheet: Sheet, time: float, meter: tuple[int, int]) -> None:
    """A first bar shorter than the second is a pickup."""
    if sheet.meter is None:
        sheet.meter = meter
    elif not sheet.pickup and time == 4 * sheet.meter[0] / sheet.meter[1] < 4 * meter[0] / meter[1]:
        sheet.meter, sheet.pickup = meter, time


def _label(text: bytes, encoding: str | None) -> str:
    try:
        return text.replace(b"\0", b"").decode(encoding or "utf-8", "replace")
    except (LookupError, ValueError):
        return ""


def _lines(track: _Track, name: str) -> list[Line]:
    """Programs differ in their usual velocity, so each line's median counts as mezzo-forte."""
    lines = []
    for channel, notes in sorted(track.channels.items()):
        usual = median(note.level for note in notes)
        for note in notes:
            note.level = bounded(40 * math.log10(note.level / usual))
        label = name if len(track.channels) == 1 else f"{name}, channel {channel + 1}".lstrip(", ")
        lines.append(Line(label, [note for note in notes if note.length]))
    return [line for line in lines if line.notes]


def _sung_texts(texts: list[tuple[float, bytes]]) -> list[tuple[float, bytes]]:
    """Text events less a karaoke file's header, and less the credits that stand at the very start."""
    texts = [(time, text) for time, text in texts if not text.startswith((b"@", b"%"))]
    opening = [(time, text) for time, text in texts if time == 0][-1:]
    return [event for event in opening if len(event[1].split()) == 1] + [event for event in texts if event[0]]


def _nearest(onsets: list[float], time: float) -> int:
    at = bisect_left(onsets, time)
    return min(range(max(at - 1, 0), min(at + 1, len(onsets))), key=lambda near: abs(onsets[near] - time))


def _fit(times: list[float], onsets: list[float]) -> float:
    """The share of the words that meet a note, lowered by the notes among them that meet none."""
    sample = times[:: len(times) // 200 + 1]
    share = sum(abs(onsets[_nearest(onsets, time)] - time) < _ON_TIME for time in sample) / len(sample)
    among = bisect_left(onsets, times[-1] + _ON_TIME) - bisect_left(onsets, times[0] - _ON_TIME)
    return (share + 0.01) * min(len(times) / max(among, 1), 1.0)


def _words(stream: list[tuple[float, bytes]], name: str, encoding: str | None) -> Words:
    """Files mark words either by hyphens inside them or by spaces between them."""
    events: list[tuple[float, str]] = []
    for time, data in stream:
        text = _TAG.sub("", text_of(data, name, encoding))
        if UNREADABLE in text:
            raise unknown_encoding(name)
        if text.strip(_BREAKS):
            events.append((time, text))
        elif events and text:
            events[-1] = (events[-1][0], events[-1][1].rstrip("\n") + "\n")
    spaced = sum(text != text.strip(" ") for _, text in events) > len(events) / 5
    words: Words = []
    last, unbroken = -1, False  # the last word with text, and whether anything has parted it from the next
    for time, text in events:
        word = syllable(text.strip(_BREAKS))
        if word.text:
            if last >= 0 and (text[0] == "-" or (spaced and unbroken and text[0] not in _BREAKS)):
                words[last] = (words[last][0], words[last][1]._replace(joins_next=True))
            last, unbroken = len(words), True
        unbroken = unbroken and text[-1] not in _BREAKS
        words.append((time, word))
    return words


def _set_words(line: Line, words: Words, sheet: Sheet) -> None:
    groups = chords(line.notes)
    tops = [group[0] for group in groups]
    onsets = [note.start for note in tops]
    last, last_time, lost = -1, -1.0, []
    for time, word in words:
        at = _nearest(onsets, time)
        if (
            at <= last
            and time > last_time
            and last + 1 < len(tops)
            and onsets[last + 1] - time <= _IN_REACH / 2
        ):
            at = last + 1
        if abs(onsets[at] - time) > _IN_REACH and not onsets[at] < time < tops[at].end:
            lost += [word.text] if word.text else []
            continue
        before = tops[at].words.get(1)
        if before and before.text:
            word = (
                Syllable(f"{before.text}{'' if before.joins_next else ' '}{word.text}"[:500], word.joins_next)
                if word.text
                else before
            )
        tops[at].words = {1: word}
        last, last_time = at, time
    if lost:
        sheet.warnings.append(f"Words that stand far from any note are not sung: '{' '.join(lost):.60}'.")
    if line.syllables:
        top, under = melody(line.notes)
        _spread_phrases(top)
        mostly_single = sum(len(group) == 1 for group in groups) > len(groups) / 2
        struck = {id(group[0]) for group in groups if len(group) > 1 and mostly_single}
        line.notes, unsung = _sung(top, struck)
        sheet.lines.append(Line(line.name, under + unsung, offered=False))


def _spread_phrases(notes: list[Written]) -> None:
    """An event that holds several words lays them over the wordless notes after it."""
    worded = [at for at, note in enumerate(notes) if note.words]
    for first, following in zip(worded, [*worded[1:], len(notes)], strict=True):
        text, joins = notes[first].words[1]
        if text and following - first > 1 and _PHRASE.search(text):
            parts = typed_syllables(text[:2000], None, following - first)
            room = following - first - 1
            rest = "".join(
                (part.text or "") + ("" if part.joins_next else " ") for part in parts[room:]
            ).strip()
            parts = [*parts[:room], Syllable(rest, joins)] if rest else parts
            for note, part in zip(notes[first:following], parts, strict=False):
                note.words = {1: part}


def _sung(notes: list[Written], struck: set[int]) -> tuple[list[Written], list[Written]]:
    """Wordless notes are a melisma, unless they come first, follow a rest or are chords: those are played."""
    sung: list[Written] = []
    played: list[Written] = []
    singing = False
    for note in notes:
        singing = bool(note.words) or (
            singing and note.start - sung[-1].end < _IN_REACH and id(note) not in struck
        )
        (sung if singing else played).append(note)
    return sung, played
