"""Stretches of a run with the words to say for them: what the normaliser hands to the pronouncers."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from studio.text.script import Token


class Piece(NamedTuple):
    start: int
    end: int
    spoken: str


def phrases(run: str, pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Group the pieces that no punctuation parts: sounds act on each other only within such a group."""
    phrase: list[Piece] = []
    for piece in pieces:
        if phrase and run[phrase[-1].end : piece.start].strip():
            yield phrase
            phrase = []
        phrase.append(piece)
    if phrase:
        yield phrase


def share_out(phrase: list[Piece], sounds: Iterable[str]) -> list[Token]:
    """Make tokens from one string of phonemes for each spoken word of the phrase."""
    rest = iter(sounds)
    return [Token(*piece, " ".join(next(rest) for _ in piece.spoken.split()).strip()) for piece in phrase]


def spoken_words(phrase: list[Piece]) -> list[str]:
    return [word for piece in phrase for word in piece.spoken.split()]
