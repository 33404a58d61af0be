"""The order in which bars are played."""

import re
from collections import Counter
from itertools import groupby

from studio.errors import InputError
from studio.score.sheet import Bar

MAX_PASSES = 100
MAX_BARS = 50_000  # once the repeats are played out

_SIGNS = {
    "dacapo": r"\bd\. ?c\b|^dc\b|\bda ?capo\b",
    "dalsegno": r"\bd\. ?s\b|^ds\b|\bdal ?segno\b",
    "tocoda": r"^(?:to|al|alla|da) ?(?:coda|𝄌)",
    "fine": r"^fine\W*$",
    "coda": r"^(?:coda|𝄌)\W*$",
    "segno": r"^(?:segno|𝄋)$",
}
SIGNS = tuple(_SIGNS)


def sign_in(words: str) -> str | None:
    """The sign that a direction such as "D.S. al Coda" stands for."""
    words = words.strip("() \n").lower()[:100]
    return next((sign for sign, pattern in _SIGNS.items() if re.search(pattern, words)), None)


def ending_numbers(text: str) -> frozenset[int]:
    """The passes that "1, 2" or "1-3" names."""
    ranges = re.findall(r"(\d{1,2})\.?(?: ?[-–] ?(\d{1,2}))?", text[:100])
    return frozenset(n for low, high in ranges for n in range(int(low), int(high or low) + 1))


def played(bars: list[Bar]) -> list[tuple[Bar, int]]:
    """Each bar as it comes, with the number of the pass. Repeats are not taken after a D.C. or D.S."""
    if any(bar.times > MAX_PASSES for bar in bars):
        raise InputError(f"The score repeats a section more than {MAX_PASSES} times.")
    _extend_endings(bars)
    passes, (leave, coda) = _passes(bars), _coda(bars)
    segnos = _places(bars, "segno")
    order: list[tuple[Bar, int]] = []
    visits: Counter[int] = Counter()
    taken: set[int] = set()
    jump = None  # the bar whose D.C. or D.S. is being followed
    at, start, turn, number = 0, 0, 1, 1
    for _ in range(MAX_BARS):
        if at >= len(bars):
            return order
        bar = bars[at]
        if at != start and (bar.opens or (at - 1 in passes and at not in passes)):
            start, turn = at, 1
        if bar.endings and (turn if jump is None else passes[at]) not in bar.endings:
            at += 1
            continue
        visits[at] += 1
        number = number if bar.endings else visits[at]
        order.append((bar, number))
        if jump is not None and "fine" in bar.signs:
            return order
        if jump is not None and at + 1 == leave:
            at = start = coda or jump + 1
            jump, turn = None, 1
        elif jump is None and bar.times and turn < passes.get(at, bar.times):
            at, turn = start, turn + 1
        elif at not in taken and bar.signs.keys() & {"dacapo", "dalsegno"}:
            taken.add(jump := at)
            at = start = 0 if "dacapo" in bar.signs else max((s for s in segnos if s <= jump), default=0)
        else:
            jump = None if at == jump else jump
            at += 1
            if bar.times and not bar.endings:
                start, turn = at, 1
    raise InputError(f"The score has more than {MAX_BARS:,} bars once its repeats are played out.")


def _extend_endings(bars: list[Bar]) -> None:
    """A first ending runs up to the second, even if its bracket stops short."""
    last = None
    for at, bar in enumerate(bars):
        if bar.endings:
            if last is not None and min(bar.endings) > min(bars[last].endings) and bars[at - 1].times:
                for between in bars[last:at]:
                    between.endings = bars[last].endings
            last = at


def _passes(bars: list[Bar]) -> dict[int, int]:
    """For each bar of an ending, how many times its section is played."""
    passes: dict[int, int] = {}
    for in_ending, run in groupby(range(len(bars)), lambda at: bool(bars[at].endings)):
        if in_ending:
            group = list(run)
            most = max(max(bars[at].endings) + bool(bars[at].times) for at in group)
            passes |= dict.fromkeys(group, most)
    return passes


def _places(bars: list[Bar], sign: str) -> list[int]:
    """The bar lines nearest to the sign, as the number of bars before them."""
    return sorted(
        {at + (bar.signs[sign] > bar.length / 2) for at, bar in enumerate(bars) if sign in bar.signs}
    )


def _coda(bars: list[Bar]) -> tuple[int | None, int | None]:
    """The bar lines at which to leave for the coda and to enter it. Two bare signs stand for both."""
    signs = _places(bars, "coda")
    exits = [at + 1 for at, bar in enumerate(bars) if "tocoda" in bar.signs] or signs[:-1]
    if not exits:
        return None, None
    return exits[0], signs[-1] if signs and signs[-1] > exits[0] else None
