"""SRT and WebVTT files, read into timed lines of plain text."""

import html
import re
from dataclasses import dataclass, field

from studio.errors import InputError
from studio.files import StrPath
from studio.text.decoding import read_text

SUBTITLE_FORMATS = (".srt", ".vtt")
MAX_CUES = 50_000
MAX_HOURS = 24
MAX_LINES = 500_000

_TIME = r"(?:(\d{1,4}):)?([0-5]?\d):([0-5]?\d)(?:[,.](\d{1,9})|:(\d{3}))?"
_ARROW = r"(?:[-–—]{1,3} ?(?:>|&gt;)|→)"
_TIMES = re.compile(rf"{_TIME}\s*+{_ARROW}\s*+{_TIME}(?:\s++\w++:\S++){{0,12}}")  # settings may follow
_MEANT_AS_TIMES = re.compile(
    r"-?\d++:\d++:\d++[,.]\d|\S{0,8}:\S{1,16}\s*+-->|-->\s*+\d++:|\d[\d,.]*+\s*+-->\s*+\d"
)
_EXAMPLE = "00:00:01,500 --> 00:00:04,000"
_NUMBER = re.compile(r"(\d{1,9})\.?")
_VTT_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")

_LINE_BREAK = re.compile(r"<br ?/?>|\\N", re.IGNORECASE)
_FORMATTING = re.compile(
    r"<rt>[^<]*+|</?(?:[ibus]|em|strong|ruby|rt|c)(?:\.[^<>\s]*+)?\s*+>"
    r"|</?(?:font|span|v|lang)(?:[.\s][^<>]*+)?>|<\d[\d:]*+\.\d++>|\{(?:\\|[a-z]:)[^{}]*+\}|\{/?[ibu]\}",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_DIRECTION_MARKS = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060]")
_SPEAKER_DASH = re.compile(r"^(?:>>++|[-‐–—]++(?!\d))\s*+|(?<=[.!?…] )- ?(?=[^\W\d])")
_BREAK_IN_CJK = re.compile("(?<=[、-ヿ一-鿿！-｠])\n(?=[、-ヿ一-鿿！-｠])")


@dataclass(frozen=True)
class Cue:
    start: float  # seconds
    end: float
    text: str


@dataclass
class _Block:
    """A line of times and the lines that follow it. The first block of a file has no times."""

    line_number: int
    times: tuple[float, float] | None = None
    lines: list[str] = field(default_factory=list)
    number: int | None = None  # as the file counts its cues


def read_subtitles(path: StrPath, encoding: str | None = None) -> list[Cue]:
    """The cues that have text, in order of their start. They may overlap."""
    text = read_text(path, encoding)
    try:
        cues = _parse(text)
    except InputError as error:
        raise InputError(f"Cannot read '{path}': {error}.") from None
    return sorted(cues, key=lambda cue: cue.start)


def _parse(text: str) -> list[Cue]:
    if text.count("\n") > MAX_LINES:
        raise InputError(f"it has more than {MAX_LINES:,} lines")
    is_vtt = text.lstrip().startswith("WEBVTT")
    blocks = _blocks([line.strip() for line in text.split("\n")], is_vtt)
    cues = [cue for block in blocks if (cue := _cue(block, is_vtt))] if len(blocks) > 1 else []
    if not cues:
        raise InputError(f"it has no subtitles, which are lines of text under times like {_EXAMPLE}")
    return cues


def _blocks(lines: list[str], is_vtt: bool) -> list[_Block]:
    blocks = [_Block(0)]
    for line_number, line in enumerate(lines, 1):
        if match := _TIMES.fullmatch(line):
            if len(blocks) > MAX_CUES:
                raise InputError(f"it has more than {MAX_CUES:,} subtitles")
            times = (_seconds(*match.groups()[:5]), _seconds(*match.groups()[5:]))
            blocks.append(_Block(line_number, times, number=_take_label(blocks[-1], len(blocks), is_vtt)))
        elif _MEANT_AS_TIMES.match(line):
            raise InputError(f"line {line_number} should give times like {_EXAMPLE}")
        else:
            blocks[-1].lines.append(line)
    return blocks


def _seconds(
    hours: str | None, minutes: str, seconds: str, fraction: str | None, thousandths: str | None
) -> float:
    whole = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
    return float(f"{whole}.{fraction or thousandths or 0}")


def _take_label(previous: _Block, position: int, is_vtt: bool) -> int | None:
    """Take the next cue's number or name off the end of a block, unless that line is the block's text."""
    lines = previous.lines
    last = next((index for index in reversed(range(len(lines))) if lines[index]), None)
    if last is None:
        return None
    gap_above = not lines[last - 1] if last else previous.times is None
    gap_below = last < len(lines) - 1
    number = _number(lines[last])
    if number is None:
        is_label = is_vtt and gap_above and not gap_below
    elif gap_above == gap_below:
        is_label = previous.number is not None or number == position
    else:
        is_label = gap_above
    if not is_label:
        return None
    del lines[last:]
    return number


def _number(line: str) -> int | None:
    return int(match[1]) if (match := _NUMBER.fullmatch(line)) else None


def _cue(block: _Block, is_vtt: bool) -> Cue | None:
    text = _plain("\n".join(_text_lines(block, is_vtt)))
    if not text or block.times is None:
        return None
    start, end = block.times
    if end <= start:
        raise InputError(f"the subtitle at line {block.line_number} must end after it starts")
    if end > MAX_HOURS * 3600:
        raise InputError(f"the subtitle at line {block.line_number} ends later than {MAX_HOURS} hours")
    return Cue(start, end, text)


def _text_lines(block: _Block, is_vtt: bool) -> list[str]:
    """The block's lines without WebVTT's comments and styles. Text that lost its times is an error."""
    kept: list[str] = []
    in_comment = False
    for index, line in enumerate(block.lines):
        after_gap = not block.lines[index - 1] if index else block.times is None
        if after_gap:
            in_comment = is_vtt and bool(_VTT_BLOCK.match(line))
        if not line or in_comment:
            continue
        is_next_number = after_gap and kept and block.number is not None and _number(line) == block.number + 1
        if block.times is None or is_next_number:
            raise InputError(f"the text at line {block.line_number + index + 1} has no times")
        kept.append(line)
    return kept


def _plain(text: str) -> str:
    text = _FORMATTING.sub("", _LINE_BREAK.sub("\n", text)).replace("\\h", " ")
    text = _DIRECTION_MARKS.sub("", _ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    lines = (_SPEAKER_DASH.sub("", line.strip()) for line in text.split("\n"))
    return " ".join(_BREAK_IN_CJK.sub("", "\n".join(lines)).split())
