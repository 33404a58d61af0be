"""ABC notation, with the words of its w: lines."""

import re
from collections.abc import Iterator

from studio.errors import InputError
from studio.score import abc_fields as fields
from studio.score.dynamics import Mark, set_levels
from studio.score.editing import check_count
from studio.score.repeats import MAX_BARS, ending_numbers, sign_in
from studio.score.sheet import MAX_LINES, MAX_VERSES, STEPS, Bar, Line, Sheet, Written, check_written
from studio.score.source import text_of

MAX_ABC_BYTES = 2_000_000

_NOTE = re.compile(r"([_^]{1,2}|=)?([A-Ga-g])([,']*+)([0-9/]*+)(-?)")
_TOKEN = re.compile(
    r"\[(?P<field>[A-Za-z]:[^\[\]]*+)\]"
    r'|"(?P<text>[^"]*+)"|!(?P<decoration>[^!|\s]{1,40})!|\+(?P<old>[^+|\s]{1,40})\+|\{[^{}]*+\}'
    r"|(?P<bar>:*+\[?\|[|\]]*+:*+|::++)(?P<after>[0-9][0-9,-]*+)?|:++|\[(?P<ending>[0-9][0-9,-]*+)"
    r"|\((?P<tuplet>[2-9](?::[0-9]?){0,2})|(?P<broken>>{1,3}|<{1,3})|(?P<rest>[zxZX])(?P<bars>[0-9/]*+)"
    r"|\[(?P<chord>[^\[\]|]++)\](?P<length>[0-9/]*+)|(?P<note>(?:[_^]{1,2}|=)?[A-Ga-g][,']*+[0-9/]*+)|(?P<sign>[-&SO])"
)
_HAIRPINS = {"<(": "crescendo", "crescendo(": "crescendo", ">(": "diminuendo", "diminuendo(": "diminuendo"}
_HAIRPINS |= dict.fromkeys(("<)", ">)", "crescendo)", "diminuendo)"), "stop")


def read_abc(data: bytes, name: str, encoding: str | None) -> Sheet:
    text = text_of(data, name, encoding, rb"(?:abc-charset|%%encoding) +([\w-]+)")
    first, *others = re.split(r"(?m)^[ \t]*+X:", text)[1:] or ["\n" + text]
    tune = _Tune()
    for line in _lines(first.partition("\n")[2]):
        tune.read(line)
    if not tune.begun:
        raise InputError(f"'{name}' is not an ABC tune: it has no K: line to give the key.")
    if others:
        tune.sheet.warnings.append(f"The file holds {len(others) + 1} tunes, and the first is sung.")
    return tune.finished()


def _lines(text: str) -> Iterator[str]:
    """Lines without comments, and with continued fields joined. After an empty line, prose may follow."""
    parts: list[str] = []
    after_gap = False
    text = re.sub(r"(?ms)^%%begin.*?(?:^%%end|\Z)[^\n]*", "", text)
    for raw in text.split("\n"):
        line = re.split(r"(?<!\\)%", raw, maxsplit=1)[0].strip()
        after_gap = not raw.strip() or (after_gap and not re.search(r"^[A-Za-z+]:|\|", line))
        if after_gap:
            continue
        goes_on = parts and parts[0].startswith("w:") and parts[-1].endswith("\\")
        if line.startswith("+:") or (goes_on and line.startswith("w:")):
            parts.append(line[2:])
        elif line:
            yield (
                " ".join(part.rstrip("\\") for part in parts) if goes_on or len(parts) > 1 else "".join(parts)
            )
            parts = [line]
    yield " ".join(part.rstrip("\\") for part in parts)


class _Voice:
    def __init__(self, name: str, defaults: "_Voice | None" = None) -> None:
        self.line = Line(name)
        self.key: dict[str, int] = defaults.key if defaults else {}
        self.shifts: dict[str, int] = dict(defaults.shifts) if defaults else {}
        self.meter: tuple[int, int] | None = defaults.meter if defaults else None
        self.unit: float = defaults.unit if defaults else 0.0
        self.bars, self.now = [Bar(0.0)], 0.0
        self.marks: list[Mark] = []
        self.overlaid: list[Written] = []
        self.slots: list[tuple[int, Written]] = []  # the notes that can take a syllable, with their bars
        self.line_start = self.unworded = self.block = self.verse = (
            0  # places in `slots`, and the last w: line
        )
        self._altered: dict[str, int] = {}
        self._last: dict[tuple[str, int], Written] = {}  # the last note or chord, by letter and octave
        self._last_length, self._next_factor = 0.0, 1.0
        self._tuplet, self._in_overlay = (1.0, 0), False

    def play(self, token: re.Match[str]) -> None:
        if token["note"] or token["chord"]:
            self._strike(
                re.sub(r'![^!]*!|"[^"]*"', "", token["note"] or token["chord"]), token["length"] or ""
            )
        elif token["rest"]:
            count, unit = self.meter or (4, 4)
            self._last = {}
            self._advance(
                fields.multiple(token["bars"]) * (4 * count / unit if token["rest"] in "ZX" else self.unit)
            )
        elif token["bar"] or token["ending"]:
            self._barline(token["bar"] or "", token["after"] or token["ending"])
        elif token["tuplet"]:
            self._begin_tuplet(token["tuplet"])
        elif token["broken"]:
            self._break_rhythm(token["broken"])
        elif token["sign"] == "-":
            for note in self._last.values():
                note.tied_on = True
        elif token["sign"] == "&":
            self.bars[-1].length = max(self.bars[-1].length, self.now - self.bars[-1].start)
            self.now, self._in_overlay = self.bars[-1].start, True
        elif words := token["decoration"] or token["old"] or token["sign"] or token["text"]:
            self._decorate(words, quoted=token["text"] is not None)

    def close_bar(self) -> None:
        bar = self.bars[-1]
        bar.length = max(bar.length, self.now - bar.start)
        if bar.length:
            check_count(len(self.bars), MAX_BARS, "bars")
            self.bars.append(Bar(bar.end, endings=bar.endings))
        self.now, self._altered, self._in_overlay = bar.end, {}, False

    def _strike(self, text: str, outer: str) -> None:
        found = _NOTE.findall(text)
        if not found:
            return
        start = self.now
        length = self._advance(fields.multiple(found[0][3]) * fields.multiple(outer) * self.unit)
        struck = {}
        for signs, letter, octaves, _, tie in found:
            step, octave = letter.upper(), 5 + letter.islower() + octaves.count("'") - octaves.count(",")
            if signs:
                self._altered[step] = fields.accidental(signs)
            pitch = (
                12 * octave
                + STEPS[step]
                + self._altered.get(step, self.key.get(step, 0))
                + sum(self.shifts.values())
            )
            before = self._last.get((step, octave))
            if before and before.tied_on and not signs:  # an accidental lasts as long as its tie
                pitch = before.pitch
            struck[step, octave] = Written(start, length, pitch, tied_on=bool(tie))
        self._last = struck
        (self.overlaid if self._in_overlay else self.line.notes).extend(struck.values())
        check_written(len(self.line.notes) + len(self.overlaid))
        if not self._in_overlay:
            self.slots.append((len(self.bars), next(iter(struck.values()))))

    def _advance(self, length: float) -> float:
        ratio, left = self._tuplet
        self._last_length = length * self._next_factor * (ratio if left > 0 else 1)
        self._tuplet, self._next_factor = (ratio, left - 1), 1.0
        self.now += self._last_length
        return self._last_length

    def _begin_tuplet(self, text: str) -> None:
        notes, time, count, *_ = (int(part or 0) for part in f"{text}::".split(":"))
        compound = self.meter is not None and self.meter[0] in (6, 9, 12)
        usual = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}.get(notes, 3 if compound else 2)
        self._tuplet = ((time or usual) / notes, count or notes)

    def _break_rhythm(self, signs: str) -> None:
        moved = (1 - 0.5 ** len(signs)) * (1 if signs[0] == ">" else -1)
        for note in self._last.values():
            note.length *= 1 + moved
        self.now += self._last_length * moved
        self._next_factor, self._last_length = 1 - moved, 0.0

    def _barline(self, line: str, ending: str | None) -> None:
        self.close_bar()
        bar = self.bars[-1]
        if line.startswith(":") and len(self.bars) > 1:
            self.bars[-2].times = 2 if set(line) == {":"} else len(line) - len(line.lstrip(":")) + 1
        bar.opens = bar.opens or line.endswith(":")
        if line not in ("|", ""):
            bar.endings = frozenset()
        if ending:
            bar.endings = ending_numbers(ending)

    def _decorate(self, words: str, quoted: bool) -> None:
        bar = self.bars[-1]
        if sign := sign_in(
            words.lstrip("^_<>@") if quoted else {"S": "segno", "O": "coda"}.get(words, words)
        ):
            bar.signs[sign] = self.now - bar.start
        elif not quoted:
            self.marks.append((self.now, _HAIRPINS.get(words, words)))


class _Tune:
    def __init__(self) -> None:
        self.sheet, self.begun = Sheet(), False
        self._header = self._voice = _Voice("")
        self._voices: dict[str, _Voice] = {}
        self._declared: list[str] = []  # the header's V: fields, which wait for its key
        self._opening_tempo = ""
        self._continued = False
        self._unplaced = 0

    def read(self, line: str) -> None:
        if re.match(r"[A-Za-z]:(?![|:])|w:", line):
            self._field(line[0], line[2:].strip())
        elif self.begun:
            self._music(line)

    def finished(self) -> Sheet:
        sheet, voices = self.sheet, [voice for voice in self._voices.values() if voice.line.notes]
        for voice in voices:
            voice.close_bar()
            set_levels(voice.line.notes, voice.marks)
            sheet.lines += [voice.line, Line("", voice.overlaid, offered=False)]
        check_written(sum(len(line.notes) for line in sheet.lines))
        if voices:
            sheet.bars, sheet.meter = voices[0].bars, self._header.meter or voices[0].meter
            sheet.pickup = sheet.bars[0].length if len(sheet.bars) > 2 else 0.0
        if self._unplaced:
            sheet.warnings.append(f"The w: lines have {self._unplaced} more syllables than there are notes.")
        return sheet

    def _music(self, line: str) -> None:
        playing = None
        for token in _TOKEN.finditer(line):
            if token["field"]:
                self._field(token["field"][0], token["field"][2:].strip())
                continue
            if playing is not self._voice and not self._continued:
                self._voice.line_start = len(self._voice.slots)
            playing = self._voice
            playing.play(token)
        self._continued = line.endswith("\\")

    def _field(self, letter: str, value: str) -> None:
        voice = self._voice
        if letter == "w":
            self._words(value)
            return
        value = value[:500]
        match letter:
            case "T":
                self.sheet.title = self.sheet.title or fields.unescaped(value)
            case "M":
                voice.meter = fields.meter(value)
            case "L":
                voice.unit = fields.quarters(value if "/" in value else f"{value}/1") or voice.unit
            case "Q" if not self.begun:
                self._opening_tempo = value
            case "Q" if tempo := fields.tempo(value, voice.unit):
                self.sheet.tempos[voice.now] = tempo
            case "P" if not self.begun and len(value) > 1:
                self.sheet.warnings.append(f"The order of parts 'P:{value:.30}' is not followed.")
            case "V" if not self.begun:
                self._declared.append(value)
            case "V":
                self._switch(value)
            case "K":
                key = fields.key_signature(value)
                voice.key = voice.key if key is None else key
                voice.shifts |= fields.shifts(value)
                if not self.begun:
                    self._begin()

    def _begin(self) -> None:
        self.begun, header = True, self._header
        short = header.meter and header.meter[0] / header.meter[1] < 0.75
        header.unit = header.unit or (0.25 if short else 0.5)
        self._field("Q", self._opening_tempo)
        for value in self._declared or ["1"]:
            self._switch(value)
        self._voice = next(iter(self._voices.values()))

    def _switch(self, value: str) -> None:
        key, _, settings = " ".join(value.split()).partition(" ")
        if key not in self._voices:
            check_count(len(self._voices) + 1, MAX_LINES, "parts")
            self._voices[key] = _Voice(f"Voice {key}" if key.isdigit() else key, self._header)
        self._voice = self._voices[key]
        self._voice.shifts |= fields.shifts(re.sub(r'"[^"]*"', "", settings))
        if named := re.search(r'\b(?:name|nm)=(?:"([^"]+)"|(\w+))', settings):
            self._voice.line.name = fields.unescaped(named[1] or named[2])

    def _words(self, text: str) -> None:
        """Words belong to the line of music above, or to all since the last words if they are too many."""
        voice, slots = self._voice, fields.lyric_slots(text)
        if voice.unworded < len(voice.slots):
            longer = sum(word != "|" for word, _ in slots) > len(voice.slots) - voice.line_start
            voice.block = voice.unworded if longer else max(voice.line_start, voice.unworded)
            voice.unworded, voice.verse = len(voice.slots), 0
        voice.verse += 1
        check_count(voice.verse, MAX_VERSES, "verses")
        self._unplaced += fields.align(slots, voice.slots[voice.block :], voice.verse)
