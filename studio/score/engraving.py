"""A score's notes fitted to bars and to note values that can be printed."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

TICKS = 480  # to a quarter note

_VALUES = {"whole": 1920, "half": 960, "quarter": 480, "eighth": 240, "16th": 120, "32nd": 60, "64th": 30}
_SHAPES = sorted(
    [(ticks, name, False) for name, ticks in _VALUES.items()]
    + [(ticks * 3 // 2, name, True) for name, ticks in _VALUES.items() if ticks > 30],
    reverse=True,
)
_STEPS = (120, 160, 60, 80, 30)  # the grids that a beat may take, simplest first
_TRIPLETS = (160, 80)
_NEAR = 20  # ticks from the grid that still count as on it
_LIFT = 60  # a shorter silence between notes is not a rest


class Piece(NamedTuple):
    """One printed note or rest."""

    note: int | None  # which of the score's notes it is part of
    start: int
    ticks: int
    value: str
    dotted: bool
    triplet: bool
    bracket: tuple[str, ...]  # "start" and "stop" of the triplet's bracket


class Layout:
    """Each beat takes the simplest grid that fits the notes that begin in it."""

    def __init__(self, spans: Sequence[tuple[float, float]], bar: int, pickup: int) -> None:
        reach = int(spans[-1][1]) + max(_STEPS) * len(spans) + 2 * bar + TICKS
        self._bars = sorted({0, *range(pickup, reach, bar)})
        self._beats = [beat for start, end in pairwise(self._bars) for beat in range(start, end, TICKS)]
        self._beats.append(self._bars[-1])
        onsets = defaultdict(list)
        for start, _ in spans:
            onsets[self._beat(start + 1)].append(start)
        self._steps = {beat: self._step_for(beat, times) for beat, times in onsets.items()}
        self.spans = self._snapped(spans)

    def bars(self) -> Iterator[list[Piece]]:
        starts = [start for start, _ in self.spans]
        cuts = {time for span in self.spans for time in span} | set(self._bars)
        for beat, step in self._steps.items():
            if step in _TRIPLETS:
                cuts |= set(self._beats[beat : beat + 2])
        lines = set(self._bars)
        bar: list[Piece] = []
        for start, end in pairwise(sorted(cuts)):
            at = bisect_right(starts, start) - 1
            bar += self._pieces(at if at >= 0 and start < self.spans[at][1] else None, start, end)
            if end in lines:
                yield bar
                bar = []
                if end >= self.spans[-1][1]:
                    return

    def _pieces(self, note: int | None, start: int, end: int) -> Iterator[Piece]:
        beat = self._beat(start)
        first, last = self._beats[beat : beat + 2]
        triplet = self._steps.get(beat) in _TRIPLETS and end - start < TICKS
        while start < end:
            left = (end - start) * 3 // 2 if triplet else end - start
            written, value, dotted = next(shape for shape in _SHAPES if shape[0] <= left)
            ticks = written * 2 // 3 if triplet else written
            edges = (("start", start == first), ("stop", start + ticks == last))
            yield Piece(
                note, start, ticks, value, dotted, triplet, tuple(e for e, on in edges if on and triplet)
            )
            start += ticks

    def _beat(self, time: float) -> int:
        return bisect_right(self._beats, time) - 1

    def _step_for(self, beat: int, times: list[float]) -> int:
        first, last = self._beats[beat : beat + 2]
        for step in _STEPS:
            points = [first + round((time - first) / step) * step for time in times]
            near = all(abs(point - time) < _NEAR for point, time in zip(points, times, strict=True))
            whole = last - first == TICKS if step in _TRIPLETS else True
            if near and whole and len(set(points)) == len(points):
                return step
        return _STEPS[-1]

    def _snap(self, time: float, after: int) -> int:
        """The nearest point of the grid that is later than `after`."""
        beat = self._beat(max(time, after))
        first, last = self._beats[beat : beat + 2]
        step = self._steps.get(beat, _STEPS[0])
        steps = max(round((time - first) / step), (after - first) // step + 1)
        return min(first + steps * step, last)

    def _snapped(self, spans: Sequence[tuple[float, float]]) -> list[tuple[int, int]]:
        starts = [-1]
        for start, _ in spans:
            starts.append(self._snap(start, starts[-1]))
        following = [*starts[2:], self._bars[-1]]
        return [
            (start, later if later - end < _LIFT else min(self._snap(end, start), later))
            for start, later, (_, end) in zip(starts[1:], following, spans, strict=True)
        ]
