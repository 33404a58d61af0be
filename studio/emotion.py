"""An emotion as plain data: names with strengths, read from what a user writes."""

import difflib
import re
from collections.abc import Mapping

from studio.errors import InputError, check_range

Feeling = tuple[tuple[str, float], ...]  # in order of name, with no strength of zero: () is the plain voice

MOODS = ("neutral", "happy", "sad", "angry")
TOKENS = 4  # for each mood
EMOTIONS = (*MOODS, "whisper")
TOKEN_NAMES = tuple(f"{mood}-{number}" for mood in MOODS for number in range(1, TOKENS + 1))
STRONGEST = 2.0

_PART = re.compile(r"\s*([\w-]+)\s*(?:[:：=]\s*(\d*[.,]?\d+|\d+\.)\s*(%?)\s*)?")


def feeling_of(emotion: str | Mapping[str, float]) -> Feeling:
    """From "sad", "sad:0.5", "happy:0.6+angry:0.3", or a mapping of the same."""
    strengths: dict[str, float] = {}
    for given, strength in _parts(emotion) if isinstance(emotion, str) else emotion.items():
        name = str(given).lower()
        if name not in EMOTIONS + TOKEN_NAMES:
            close = difflib.get_close_matches(name[:40], EMOTIONS, 1)
            advice = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(EMOTIONS)}."
            raise InputError(f"There is no emotion called {name[:40]!r}: {advice}")
        check_range(f"strength of {name}", strength, 0, STRONGEST)
        strengths[name] = strengths.get(name, 0) + float(strength)
    if sum(strength for name, strength in strengths.items() if name != "whisper") > STRONGEST + 1e-6:
        raise InputError(f"The strengths in a mix of emotions can add up to {STRONGEST:g} at most.")
    return tuple(sorted((name, one) for name, one in strengths.items() if one and name != "neutral"))


def _parts(text: str) -> list[tuple[str, float]]:
    found = [_PART.fullmatch(part) for part in text[:2000].split("+")]
    if not all(found):
        raise InputError(
            f"{text[:40]!r} is not an emotion: write one such as sad, sad:0.5 or happy:0.6+angry:0.3."
        )
    return [
        (one[1], float((one[2] or "1").replace(",", ".")) / (100 if one[3] else 1)) for one in found if one
    ]


def whisper_in(feeling: Feeling) -> float:
    return min(dict(feeling).get("whisper", 0), 1)
