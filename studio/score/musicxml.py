"""MusicXML, plain or zipped."""

import io
import math
import re
from collections import defaultdict
from itertools import zip_longest
from xml.etree.ElementTree import Element, ParseError, fromstring

from studio.errors import InputError
from studio.score.dynamics import LEVELS, Mark, set_levels
from studio.score.editing import check_count
from studio.score.repeats import MAX_BARS, SIGNS, ending_numbers, sign_in
from studio.score.sheet import MAX_LINES, STEPS, Bar, Line, Sheet, Written, check_written, syllable
from studio.score.source import number, text_of
from studio.score.syllables import Syllable
from studio.score.writing import MEZZO_FORTE, SOFTWARE
from studio.text.archive import open_archive
from studio.text.decoding import MAX_TEXT_BYTES
from studio.text.script import LANGUAGES

_UNITS = {"breve": 8, "whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25, "32nd": 0.125}
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_TRANSLATION = 1000  # added to a translation's number, to put it after the verses


def read_musicxml(data: bytes, name: str, encoding: str | None) -> Sheet:
    root = _root(_unzipped(data, name) if data.startswith(b"PK") else data, name, encoding)
    sheet = Sheet(root.findtext("movement-title") or root.findtext("work/work-title") or "")
    sheet.language = _language(root)
    names = {part.get("id"): part.findtext("part-name", "") for part in root.iterfind("part-list/score-part")}
    exact = root.findtext("identification/encoding/software") == SOFTWARE
    measures = _measures(root)
    check_count(len(measures), MAX_LINES, "parts")
    check_count(max(map(len, measures.values()), default=0), MAX_BARS, "bars")
    check_written(len(root.findall("*/*/note/pitch")))
    parts = [_Part(names.get(key, ""), sheet, exact) for key in measures]
    for row in zip_longest(*measures.values()):
        bar = Bar(sheet.bars[-1].end if sheet.bars else 0.0)
        for part, measure in zip(parts, row, strict=True):
            if measure is not None:
                part.read(measure, bar)
        bar.length = bar.length or parts[0].bar_length
        sheet.bars.append(bar)
    sheet.pickup = sheet.bars[0].length if len(sheet.bars) > 1 else 0.0
    voices = [part.lines() for part in parts]
    sheet.lines = [line for lines in voices for line in lines[:1]] + [
        line for lines in voices for line in lines[1:]
    ]
    return sheet


def _unzipped(data: bytes, name: str) -> bytes:
    with open_archive(io.BytesIO(data), name, "MusicXML") as archive:
        listed = [found for tag, found in archive.elements("META-INF/container.xml") if tag == "rootfile"]
        if not listed:
            raise archive.damaged("it lists no score")
        path = listed[0].get("full-path", "")
        archive.check_size([path], MAX_TEXT_BYTES)
        return archive.read(path)


def _root(data: bytes, name: str, encoding: str | None) -> Element:
    text = text_of(data, name, encoding, rb"\A\s*<\?xml[^>]{0,40}encoding=[\"']([\w-]+)")
    if "<!ENTITY" in text:
        raise InputError(f"'{name}' declares XML entities, which MusicXML does not use: export it again.")
    try:
        root = fromstring(text.lstrip())
    except ParseError as error:
        raise InputError(f"'{name}' is damaged, cut short or not MusicXML ({error}).") from error
    for element in root.iter() if root.tag.startswith("{") else ():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag not in ("score-partwise", "score-timewise"):
        raise InputError(f"'{name}' is XML but not a MusicXML score: export it as MusicXML.")
    return root


def _measures(root: Element) -> dict[str | None, list[Element]]:
    measures = defaultdict(list)
    for outer in root.findall("part") or root.findall("measure"):
        for inner in outer.findall("measure") or outer.findall("part"):
            measures[(outer if outer.tag == "part" else inner).get("id")].append(inner)
    return measures


def _language(root: Element) -> str | None:
    """A bare "en" is not a key of LANGUAGES, and is not taken: programs write it whatever the words are."""
    stated = root.find("defaults/lyric-language")
    code = "" if stated is None else stated.get(_LANG, "").lower()
    return next((key for key in (code, code.partition("-")[0]) if key in LANGUAGES), None)


class _Part:
    def __init__(self, name: str, sheet: Sheet, exact: bool) -> None:
        self._name, self._sheet, self._exact = name, sheet, exact
        self.bar_length = 4.0
        self._voices: dict[str, list[tuple[float, Written]]] = defaultdict(list)  # with the start of its bar
        self._marks: list[Mark] = []
        self._graced: dict[int, Syllable] = {}  # words under grace notes, which go to the main note
        self._endings: frozenset[int] = frozenset()
        self._opens_next = False
        self._divisions, self._transposition = 1.0, 0
        self._now = self._onset = 0.0

    def read(self, measure: Element, bar: Bar) -> None:
        self._now = self._onset = bar.start
        bar.endings, bar.opens = bar.endings or self._endings, bar.opens or self._opens_next
        self._opens_next = False
        for element in measure:
            match element.tag:
                case "note":
                    self._note(element, bar)
                case "backup":
                    self._now = max(self._now - self._beats(element), bar.start)
                case "forward":
                    self._now += self._beats(element)
                case "attributes":
                    self._attributes(element)
                case "direction":
                    self._direction(element, bar)
                case "sound":
                    self._sound(element, bar, self._now)
                case "barline":
                    self._barline(element, bar)
            bar.length = max(bar.length, self._now - bar.start)

    def lines(self) -> list[Line]:
        """The voice that has the words, or else the first, and then the others."""
        keys = sorted(self._voices, key=lambda key: (len(key), key))
        check_count(len(keys), MAX_LINES, "parts")
        lines = {
            key: Line(f"{self._name}, voice {key}".lstrip(", "), [n for _, n in self._voices[key]])
            for key in keys
        }
        if not lines:
            return []
        set_levels((note for line in lines.values() for note in line.notes), self._marks)
        most = max(line.syllables for line in lines.values())
        first = next(key for key in keys if lines[key].syllables >= most / 2)
        main, busy = lines.pop(first), {bar for bar, _ in self._voices[first]}
        for key, line in lines.items():
            if 0 < line.syllables < most / 2:  # the tune strays into this voice for a few bars
                main.notes += [note for bar, note in self._voices[key] if bar not in busy]
                line.notes = [note for bar, note in self._voices[key] if bar in busy]
            line.offered = bool(most) and len(line.notes) >= len(main.notes) / 2
        main.name = self._name
        return [main, *lines.values()]

    def _beats(self, element: Element) -> float:
        duration = number(element.findtext("duration"), "a duration")
        if duration < 0:
            raise InputError("The score is damaged: a duration is negative.")
        return duration / self._divisions

    def _offset(self, text: str | None) -> float:
        return number(text or "0", "an offset") / self._divisions

    def _attributes(self, attributes: Element) -> None:
        if (divisions := attributes.findtext("divisions")) is not None:
            self._divisions = number(divisions, "the number of divisions")
            if self._divisions < 1e-3:
                raise InputError("The score is damaged: its divisions of a beat are not above zero.")
        counts = re.findall(r"\d{1,3}", attributes.findtext("time/beats", ""))
        unit = re.search(r"[1-9]\d?", attributes.findtext("time/beat-type", ""))
        if counts and unit:
            meter = (sum(map(int, counts)), int(unit[0]))
            self._sheet.meter, self.bar_length = self._sheet.meter or meter, 4 * meter[0] / meter[1]
        if (transpose := attributes.find("transpose")) is not None:
            steps, octaves = (transpose.findtext(tag) or "0" for tag in ("chromatic", "octave-change"))
            self._transposition = round(number(steps, "a transposition") + 12 * number(octaves, "an octave"))

    def _note(self, element: Element, bar: Bar) -> None:
        words = _words(element)
        if element.find("grace") is not None:
            self._graced = words | self._graced
            return
        length = self._beats(element)
        if element.find("chord") is None:
            self._onset, self._now = self._now, self._now + length
        words, self._graced = self._graced | words, {}
        self._marks += [(self._onset, mark.tag) for mark in element.iterfind("notations/dynamics/*")]
        if (pitch := element.find("pitch")) is None or element.find("cue") is not None:
            return
        ties = {tie.get("type") for tie in (*element.findall("tie"), *element.findall("notations/tied"))}
        note = Written(self._onset, length, self._pitch(pitch), words, "start" in ties, "stop" in ties)
        if self._exact:
            attack, release = self._offset(element.get("attack")), self._offset(element.get("release"))
            note.start, note.length = note.start + attack, length - attack + release
            if (force := number(element.get("dynamics", "0"), "a dynamic")) > 0:
                note.level = round(40 * math.log10(0.9 * force / MEZZO_FORTE), 4)
        self._voices[element.findtext("voice", "1").strip()].append((bar.start, note))

    def _pitch(self, pitch: Element) -> int:
        step = pitch.findtext("step", "").strip().upper()
        if step not in STEPS:
            raise InputError(f"The score is damaged: there is no note '{step:.20}'.")
        octave = number(pitch.findtext("octave"), "an octave")
        alter = number(pitch.findtext("alter") or "0", "an accidental")
        return round(12 * (octave + 1) + STEPS[step] + alter) + self._transposition

    def _direction(self, direction: Element, bar: Bar) -> None:
        offset = direction.find("offset")
        shown = max(self._now + self._offset(direction.findtext("offset")), bar.start)
        heard = shown if offset is not None and offset.get("sound") == "yes" else self._now
        sound = direction.find("sound")
        stated = {} if sound is None else sound.attrib
        for mark in direction.iterfind("direction-type/*"):
            if mark.tag == "dynamics":
                self._marks += [(heard, child.tag) for child in mark]
            elif mark.tag == "wedge":
                self._marks.append((shown, mark.get("type", "")))
            elif mark.tag == "metronome" and "tempo" not in stated and (tempo := _metronome(mark)):
                self._sheet.tempos.setdefault(heard, tempo)
            elif mark.tag == "words":
                self._marks += [(heard, name) for name in _dynamic_words(mark.text or "")]
            sign = sign_in(mark.text or "") if mark.tag == "words" else mark.tag
            if sign in SIGNS and not stated.keys() & SIGNS:
                bar.signs[sign] = shown - bar.start
                if sign in ("dacapo", "dalsegno"):
                    break  # a sign after it is part of the phrase, as in "D.S. al 𝄌"
        if sound is not None:
            self._sound(sound, bar, heard)

    def _sound(self, sound: Element, bar: Bar, time: float) -> None:
        if (offset := sound.findtext("offset")) is not None:
            time = max(self._now + self._offset(offset), 0.0)
        if tempo := sound.get("tempo"):
            self._sheet.tempos[time] = number(tempo, "a tempo")
        bar.opens = bar.opens or sound.get("forward-repeat") == "yes"
        bar.signs |= {sign: time - bar.start for sign in SIGNS if sound.get(sign, "no") != "no"}

    def _barline(self, barline: Element, bar: Bar) -> None:
        for mark in barline:
            if mark.tag == "repeat" and mark.get("direction") == "backward":
                closed = (
                    self._sheet.bars[-1] if barline.get("location") == "left" and self._sheet.bars else bar
                )
                closed.times = max(round(number(mark.get("times", "2"), "a repeat's count")), 1)
                self._endings = frozenset()
            elif mark.tag == "repeat" and self._now > bar.start:
                self._opens_next, self._endings = True, frozenset()
            elif mark.tag == "repeat":
                bar.opens = True
                if barline.find("ending") is None:  # an ending whose bracket was left open stops here
                    bar.endings = self._endings = frozenset()
            elif mark.tag == "ending" and mark.get("type") == "start":
                bar.endings = self._endings = ending_numbers(
                    mark.get("number", "").strip() or mark.text or ""
                )
            elif mark.tag == "ending":
                self._endings = frozenset()
            elif mark.tag in SIGNS:
                bar.signs[mark.tag] = self._now - bar.start


def _words(note: Element) -> dict[int, Syllable]:
    words: dict[int, Syllable] = {}
    for place, lyric in enumerate(note.findall("lyric"), 1):
        pieces = [
            "‿" if piece.tag == "elision" else piece.text or ""
            for piece in lyric
            if piece.tag in ("text", "elision")
        ]
        joins = [kind.text for kind in lyric.findall("syllabic")][-1:] in (["begin"], ["middle"])
        word = syllable("".join(pieces), joins)
        if word.text:
            words.setdefault(
                _verse(lyric.get("number", str(place))), syllable(word.text.strip("‿"), word.joins_next)
            )
    return words


def _verse(label: str) -> int:
    """Labels such as "2", "part1verse2", "chorus" and "1translation"."""
    digits = re.findall(r"\d{1,3}", label)
    return (int(digits[-1]) if digits else 1) + _TRANSLATION * ("translation" in label)


def _metronome(mark: Element) -> float | None:
    rate = re.search(r"\d{1,6}(?:\.\d{1,6})?", mark.findtext("per-minute", ""))
    unit = _UNITS.get(mark.findtext("beat-unit", ""))
    return float(rate[0]) * unit * (2 - 0.5 ** len(mark.findall("beat-unit-dot"))) if rate and unit else None


def _dynamic_words(text: str) -> list[str]:
    found = []
    for word in text.lower().split()[:8]:
        if word.startswith("cresc"):
            found.append("crescendo")
        elif word.startswith(("dim", "decresc")):
            found.append("diminuendo")
    return [text.strip()] if text.strip() in LEVELS else found
