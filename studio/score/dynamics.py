"""Dynamic marks and hairpins as a level for each note."""

from bisect import bisect_right
from collections.abc import Iterable

from studio.score.sheet import SLACK, Written

LOUDEST = 9.0  # decibels from mezzo-forte, either way
LEVELS = {"ppp": -9.0, "pp": -7.0, "p": -5.0, "mp": -2.5, "mf": 0.0, "f": 3.0, "ff": 6.0, "fff": 9.0}
LEVELS |= {"pppp": -9.0, "ppppp": -9.0, "ffff": 9.0, "fffff": 9.0, "fp": -5.0, "sfp": -5.0, "sfpp": -7.0}
ACCENTS = ("sf", "sfz", "sffz", "fz", "rf", "rfz", "fp", "sfp", "sfpp")
HAIRPINS = {"crescendo": 1, "diminuendo": -1}  # each is ended by "stop"

_STEP = 3.0  # decibels, for an accent or a hairpin that leads to no mark
_REACH = 4.0  # quarter notes after a hairpin in which its mark may stand
_LONGEST = 8.0  # quarter notes, for a "cresc." that nothing ends

Mark = tuple[float, str]  # where, and which


def bounded(level: float) -> float:
    return round(max(-LOUDEST, min(level, LOUDEST)), 2)


def set_levels(notes: Iterable[Written], marks: list[Mark]) -> None:
    if not marks:
        return
    curve = _curve(marks)
    times = [time for time, _ in curve]
    accented = {round(time, 3) for time, name in marks if name in ACCENTS}
    for note in notes:
        at = bisect_right(times, note.start + SLACK) - 1
        (start, level), (end, later) = curve[at], curve[at + 1]
        level += (later - level) * (note.start - start) / (end - start)
        note.level = bounded(max(level, 0) + _STEP if round(note.start, 3) in accented else level)


def _curve(marks: list[Mark]) -> list[tuple[float, float]]:
    """The corners of the level through time."""
    known = [mark for mark in marks if mark[1] in LEVELS or mark[1] in HAIRPINS or mark[1] == "stop"]
    known.sort(key=lambda mark: (round(mark[0], 3), mark[1] != "stop", mark[1] in HAIRPINS))
    curve = [(-1.0, 0.0)]
    for at, (time, name) in enumerate(known):
        time, level = max(time, curve[-1][0]), curve[-1][1]
        if name in LEVELS:
            curve += [(time, level), (time, LEVELS[name])]
        elif name in HAIRPINS:
            end, target = _hairpin_end(time, level, HAIRPINS[name], known[at + 1 : at + 3])
            curve += [(time, level), (max(end, time), target)]
    return [*curve, (float("inf"), curve[-1][1])]


def _hairpin_end(start: float, level: float, direction: int, following: list[Mark]) -> tuple[float, float]:
    end = start + _LONGEST
    if following and (following[0][1] == "stop" or following[0][0] < start + 2 * _LONGEST):
        end = following[0][0]
    time, name = next((mark for mark in following if mark[1] != "stop"), (end, ""))
    if name in LEVELS and time <= end + _REACH and (LEVELS[name] - level) * direction > 0:
        return end, LEVELS[name]
    return end, bounded(level + direction * _STEP)
