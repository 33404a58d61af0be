"""Several scores sung together: what they share of their words, and what is left to accompany them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from studio.errors import InputError
from studio.score.model import Note, Score
from studio.score.sheet import SLACK, Written

MAX_PARTS = 16


def check_parts(count: int) -> None:
    if not 1 <= count <= MAX_PARTS:
        raise InputError(f"A song must have from 1 to {MAX_PARTS} sung parts, not {count}.")


def partners(notes: Sequence[Note | Written], worded: Sequence[Note | Written]) -> dict[int, int]:
    """For notes that begin during one of `worded`, which one. Empty unless the two lines move together."""
    starts = [note.start for note in notes]
    places = ((bisect_left(starts, source.start - SLACK), index) for index, source in enumerate(worded))
    found = {at: index for at, index in places if at < len(notes) and starts[at] < worded[index].end - SLACK}
    return found if len(found) >= 0.8 * len(worded) else {}


def whole_words(found: dict[int, int], joins: dict[int, bool]) -> dict[int, int]:
    """Partners less those of words that would lack a syllable. `joins` says which run on into the next."""
    words = dict(zip(joins, accumulate((not joined for joined in joins.values()), initial=0), strict=False))
    broken = {words[index] for index in joins.keys() - found.values()}
    return {at: index for at, index in found.items() if index in words and words[index] not in broken}


def with_words_of(lead: Score, score: Score) -> Score:
    """A part without words takes the lead's, if it moves with them."""
    if any(note.syllable or note.ipa for note in score.notes):
        return score
    notes, worded = list(score.notes), [note for note in lead.notes if note.syllable]
    joins = {index: note.joins_next for index, note in enumerate(worded)}
    for at, index in whole_words(partners(notes, worded), joins).items():
        source = worded[index]
        notes[at] = replace(notes[at], syllable=source.syllable, joins_next=source.joins_next, ipa=source.ipa)
    return replace(score, notes=tuple(notes))


def unsung(scores: Sequence[Score]) -> list[Note]:
    """The first score's accompaniment, in order.

    Parts that were read one by one each hold the rest as accompaniment, so their notes are taken out of it.
    """
    sung = Counter(_place(note) for score in scores[1:] if score.accompaniment for note in score.notes)
    left = []
    for note in scores[0].accompaniment:
        sung[_place(note)] -= 1
        if sung[_place(note)] < 0:
            left.append(note)
    return left


def _place(note: Note) -> tuple[float, int]:
    return round(note.start, 3), note.pitch
