"""A score written out as MusicXML or MIDI, with its words."""

import io
import re
from collections import Counter, deque
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import mido

from studio.files import StrPath, extension, replacing
from studio.score.editing import TempoMap, checked
from studio.score.engraving import TICKS, Layout, Piece
from studio.score.model import Note, Score

EXPORT_FORMATS = (".musicxml", ".xml", ".mid", ".midi")
SOFTWARE = "Melisma"
MEZZO_FORTE = 80  # as a MIDI velocity

_MIDI_TICKS = 6720  # to a quarter note: triplets, quintuplets and septuplets come out whole
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SYLLABIC = {(False, False): "single", (False, True): "begin", (True, True): "middle", (True, False): "end"}


def write_score(score: Score, path: StrPath) -> None:
    as_midi = extension(path, EXPORT_FORMATS, "an exported score").startswith(".mid")
    data = _midi(checked(score)) if as_midi else musicxml(score).encode()
    with replacing(path) as draft:
        draft.write_bytes(data)


def musicxml(score: Score) -> str:
    """The sung line. What the grid takes from a note's timing is kept in its `attack` and `release`."""
    score = checked(score)
    root = Element("score-partwise", version="4.0")
    if score.title:
        _add(root, "work/work-title", score.title)
    _add(root, "identification/encoding/software", SOFTWARE)
    if score.language:
        _add(root, "defaults/lyric-language").set("xml:lang", score.language)
    listed = SubElement(_add(root, "part-list"), "score-part", id="P1")
    _add(listed, "part-name", score.name)
    _Staff(score).write(SubElement(root, "part", id="P1"))
    indent(root, " ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{_NOT_XML.sub("", tostring(root, "unicode"))}\n'


class _Staff:
    def __init__(self, score: Score) -> None:
        self._score, self._fifths = score, _key(score.notes)
        clock = TempoMap(score.tempos)
        self._exact = [(clock.beats(n.start) * TICKS, clock.beats(n.end) * TICKS) for n in score.notes]
        self._pickup = round(score.pickup * 16) * TICKS // 16
        self._layout = Layout(self._exact, 4 * TICKS * score.meter[0] // score.meter[1], self._pickup)
        self._tempos = deque(score.tempos)
        self._shown_tempo = 0.0
        self._in_word = False

    def write(self, part: Element) -> None:
        for number, pieces in enumerate(self._layout.bars(), 0 if self._pickup else 1):
            bar = SubElement(part, "measure", number=str(number))
            if number == 0:
                bar.set("implicit", "yes")
            if len(part) == 1:
                self._attributes(_add(bar, "attributes"))
            altered: dict[tuple[str, int], int] = {}
            for piece in pieces:
                while self._tempos and self._tempos[0][0] * TICKS < piece.start + piece.ticks:
                    beat, tempo = self._tempos.popleft()
                    self._tempo(bar, tempo, beat * TICKS - piece.start)
                self._piece(_add(bar, "note"), piece, altered)
        _add(part[-1], "barline/bar-style", "light-heavy")

    def _attributes(self, attributes: Element) -> None:
        _add(attributes, "divisions", TICKS)
        _add(attributes, "key/fifths", self._fifths)
        count, unit = self._score.meter
        _fill(_add(attributes, "time"), {"beats": count, "beat-type": unit})
        low = sum(note.pitch for note in self._score.notes) < 59 * len(self._score.notes)
        _fill(_add(attributes, "clef"), {"sign": "F" if low else "G", "line": 4 if low else 2})

    def _tempo(self, bar: Element, tempo: float, offset: float) -> None:
        if abs(tempo - self._shown_tempo) > 0.1 * tempo:
            self._shown_tempo = tempo
            bar = SubElement(bar, "direction", placement="above")
            _fill(_add(bar, "direction-type/metronome"), {"beat-unit": "quarter", "per-minute": round(tempo)})
        sound = SubElement(bar, "sound", tempo=_decimal(tempo))
        if offset:
            _add(sound, "offset", _decimal(offset))

    def _piece(self, element: Element, piece: Piece, altered: dict[tuple[str, int], int]) -> None:
        accidental, ties = None, []
        if piece.note is None:
            _add(element, "rest")
        else:
            accidental = self._pitch(element, self._score.notes[piece.note].pitch, altered)
            ties = self._timing(element, piece, piece.note)
        _add(element, "duration", piece.ticks)
        element.extend([Element("tie", type=tie) for tie in ties])
        _fill(element, {"voice": 1, "type": piece.value})
        if piece.dotted:
            _add(element, "dot")
        if accidental:
            _add(element, "accidental", accidental)
        if piece.triplet:
            _fill(_add(element, "time-modification"), {"actual-notes": 3, "normal-notes": 2})
        marks = [Element("tied", type=tie) for tie in ties] + [
            Element("tuplet", type=e) for e in piece.bracket
        ]
        if marks:
            _add(element, "notations").extend(marks)
        if piece.note is not None and "stop" not in ties:
            self._lyric(element, piece.note)

    def _pitch(self, element: Element, pitch: int, altered: dict[tuple[str, int], int]) -> str | None:
        """Spell the pitch as near to the key as can be, and return the accidental to print."""
        lowest = self._fifths - 3
        fifth = (pitch * 7 - lowest) % 12 + lowest  # fifths above C
        alter, place = divmod(fifth + 1, 7)
        step, octave = "FCGDAEB"[place], (pitch - alter) // 12 - 1
        _fill(_add(element, "pitch"), {"step": step, "alter": alter, "octave": octave})
        before = altered.get((step, octave), (self._fifths - place + 6) // 7)
        altered[step, octave] = alter
        return (
            None if alter == before else ("flat-flat", "flat", "natural", "sharp", "double-sharp")[alter + 2]
        )

    def _timing(self, element: Element, piece: Piece, index: int) -> list[str]:
        """Keep the note's own timing and level, and return the ties that the piece needs."""
        ties = []
        edges = (("attack", "stop", piece.start), ("release", "start", piece.start + piece.ticks))
        for (name, tie, edge), printed, exact in zip(
            edges, self._layout.spans[index], self._exact[index], strict=True
        ):
            if edge != printed:
                ties.append(tie)
            elif abs(exact - printed) > 1e-4:
                element.set(name, _decimal(exact - printed))
        if level := self._score.notes[index].level:
            element.set("dynamics", _decimal(_velocity(level) / 0.9))  # a percentage of velocity 90
        return ties

    def _lyric(self, element: Element, index: int) -> None:
        note, *later = self._score.notes[index : index + 2]
        if not note.syllable:
            return
        lyric = SubElement(element, "lyric", number="1")
        _fill(lyric, {"syllabic": _SYLLABIC[self._in_word, note.joins_next], "text": note.syllable})
        self._in_word = note.joins_next
        if later and later[0].syllable is None and not note.joins_next:
            _add(lyric, "extend")


def _key(notes: Sequence[Note]) -> int:
    """The key signature, in sharps, that leaves the fewest accidentals."""
    fifths = Counter(note.pitch * 7 % 12 for note in notes)
    return max(
        sorted(range(-5, 7), key=abs), key=lambda key: sum(fifths[(key + n) % 12] for n in range(-1, 6))
    )


def _add(parent: Element, path: str, text: object = None) -> Element:
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = None if text is None else str(text)
    return parent


def _fill(parent: Element, children: dict[str, object]) -> None:
    for tag, text in children.items():
        _add(parent, tag, text)


def _decimal(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _velocity(level: float) -> float:
    return MEZZO_FORTE * 10 ** (level / 40)


def _midi(score: Score) -> bytes:
    count, unit = score.meter
    header = [(0, mido.MetaMessage("track_name", name=score.title))]
    if opening := round(score.pickup * 8):  # a pickup is a short first bar
        header.append((0, mido.MetaMessage("time_signature", numerator=min(opening, 255), denominator=32)))
    header.append(
        (opening * _MIDI_TICKS // 8, mido.MetaMessage("time_signature", numerator=count, denominator=unit))
    )
    for beat, tempo in score.tempos:
        header.append((round(beat * _MIDI_TICKS), mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(tempo))))
    clock = TempoMap(score.tempos)
    tracks = [header, _events(score.notes, clock, score.name, channel=0, program=53)]
    if score.accompaniment:
        tracks.append(_events(score.accompaniment, clock, "Accompaniment", channel=1, program=0))
    file = io.BytesIO()
    mido.MidiFile(ticks_per_beat=_MIDI_TICKS, charset="utf-8", tracks=list(map(_track, tracks))).save(
        file=file
    )
    return file.getvalue()


def _events(
    notes: Sequence[Note], clock: TempoMap, name: str, channel: int, program: int
) -> list[tuple[int, mido.Message]]:
    events = [(0, mido.MetaMessage("track_name", name=name))]
    events.append((0, mido.Message("program_change", channel=channel, program=program)))
    worded = any(note.syllable for note in notes)
    for note in notes:
        start, end = (round(clock.beats(time) * _MIDI_TICKS) for time in (note.start, note.end))
        if worded:
            text = note.syllable + ("-" if note.joins_next else " ") if note.syllable else "-"
            events.append((start, mido.MetaMessage("lyrics", text=text)))
        velocity = min(round(_velocity(note.level)), 127)
        events.append((start, mido.Message("note_on", channel=channel, note=note.pitch, velocity=velocity)))
        events.append((end, mido.Message("note_off", channel=channel, note=note.pitch)))
    return events


def _track(events: list[tuple[int, mido.Message]]) -> mido.MidiTrack:
    track, now = mido.MidiTrack(), 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        message.time, now = tick - now, tick
        track.append(message)
    return track
