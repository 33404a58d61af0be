"""Stretches of a run with the words to say for them, and the two ways of turning them into tokens."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from studio.text.script import Token

MAX_PHRASE = 400  # characters that a pronouncer sees at once, so that its time stays linear


class Piece(NamedTuple):
    start: int
    end: int
    spoken: str


def _groups(pieces: Iterable[Piece], parted: Callable[[Piece, Piece], bool]) -> Iterator[list[Piece]]:
    group: list[Piece] = []
    size = 0
    for piece in pieces:
        if group and (size > MAX_PHRASE or parted(group[-1], piece)):
            yield group
            group, size = [], 0
        group.append(piece)
        size += len(piece.spoken) + piece.end - piece.start
    if group:
        yield group


def by_phrase(run: str, pieces: list[Piece], pronounce: Callable[[list[str]], list[str]]) -> list[Token]:
    """A token for each piece. `pronounce` gets the words that no punctuation parts, and sounds out each."""
    tokens = []
    for phrase in _groups(pieces, lambda left, right: bool(run[left.end : right.start].strip())):
        sounds = iter(pronounce([word for piece in phrase for word in piece.spoken.split()]))
        for piece in phrase:
            tokens.append(Token(*piece, " ".join(filter(None, [next(sounds) for _ in piece.spoken.split()]))))
    return [token for token in tokens if token.phonemes]


def by_segment(run: str, pieces: list[Piece], segment: Callable[[str], Iterable[Token]]) -> list[Token]:
    """For scripts without spaces: the words that `segment` finds are traced back to the run."""
    tokens: list[Token] = []
    for group in _groups(pieces, lambda left, right: False):
        text, origins = _spoken_text(run, group)
        for word in segment(text):
            spans = [span for span in origins[word.start : word.end] if span]
            if not (spans and word.phonemes):
                continue
            token = word._replace(start=spans[0][0], end=spans[-1][1])
            if tokens and token.start < tokens[-1].end:
                last = tokens.pop()
                sounds = f"{last.phonemes} {token.phonemes}"
                token = Token(last.start, token.end, last.spoken + token.spoken, sounds)
            tokens.append(token)
    return tokens


def _spoken_text(run: str, pieces: list[Piece]) -> tuple[str, list[tuple[int, int] | None]]:
    """The pieces' words as one text, and where each of its characters comes from."""
    text = ""
    origins: list[tuple[int, int] | None] = []
    position = pieces[0].start
    for start, end, spoken in pieces:
        gap = run[position:start].strip()
        if gap or (position < start and (run[position - 1] + run[start]).isdigit()):
            text += gap if gap in ("「", "」", "『", "』", "・") else "、"
            origins.append(None)
        text += spoken
        if spoken == run[start:end] and spoken.isalpha():
            origins += [(index, index + 1) for index in range(start, end)]
        else:
            origins += [(start, end)] * len(spoken)
        position = end
    return text, origins
