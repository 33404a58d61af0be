"""A script's sentences, each spoken alone, with the latest remembered."""

import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from studio.grid import ENVELOPE_RATE
from studio.library import named_voice
from studio.loading import shared_engine
from studio.passes import LAST_GAP, PARAGRAPH_GAP, SENTENCE_GAP, passes
from studio.settings import Settings
from studio.speaking import ONSET, speak
from studio.take import Take, silence
from studio.text.script import Sentence

REMEMBERED = 900  # seconds of speech, which take about 180 MB
LONGEST_REMEMBERED = 180  # seconds of one sentence

_spoken: dict[Hashable, list[Take]] = {}  # the least recently used first
_lock = threading.Lock()


def performed(sentences: Sequence[Sentence], settings: Settings) -> Iterator[Take]:
    pairs = list(zip(sentences, [*sentences[1:], None], strict=True))
    alone = [_alone(*pair) for pair in pairs]
    for number, pieces in enumerate(spoken(alone, settings)):
        for piece in pieces:
            words = [word.moved(0, number) for word in piece.words]
            yield replace(piece, audio=piece.audio.copy(), words=words, f0=piece.f0.copy(), settings=settings)
        if (following := pairs[number][1]) and alone[number].pause_after is None:
            gap = (PARAGRAPH_GAP if following.opens_paragraph else SENTENCE_GAP) - LAST_GAP
            yield from silence(round(gap * ENVELOPE_RATE / settings.speed), settings)


def _alone(sentence: Sentence, following: Sentence | None) -> Sentence:
    pause = sentence.pause_after
    if following and pause is not None:  # the next one's fade-in is heard as a part of it
        pause = max(pause - ONSET / ENVELOPE_RATE, 0)
    return Sentence(sentence.words, pause_after=pause)


def spoken(sentences: Sequence[Sentence], settings: Settings) -> Iterator[Iterator[Take]]:
    """The pieces of each. New ones of one pass are made side by side, and longer ones only when read."""
    shared_engine()  # ahead of PyTorch, which spares a first use its memory
    from studio.crew import side_by_side

    keyed = [(_key(sentence, settings), sentence) for sentence in sentences]
    new = {key: one for key, one in keyed if key not in _spoken and len(list(passes([one]))) == 1}
    made = side_by_side(
        lambda one: list(speak([one], settings)), list(new.values()), settings.engine == "full"
    )
    for key, sentence in keyed:
        pieces = next(made) if new.pop(key, None) else _spoken.get(key) or speak([sentence], settings)
        yield _remembering(key, pieces)


def _remembering(key: Hashable, pieces: Iterable[Take]) -> Iterator[Take]:
    kept: list[Take] = []
    seconds = 0.0
    for piece in pieces:
        seconds += piece.duration
        kept = [*kept, piece] if seconds <= LONGEST_REMEMBERED else []
        yield piece
    if kept:
        _remember(key, kept)


def _key(sentence: Sentence, settings: Settings) -> Hashable:
    """Voices go by their sound, since a name may come to mean another. The rest has made the words."""
    names = dict.fromkeys(word.delivery.voice for word in sentence.words)
    voices = tuple((named_voice(name) if name else settings.voice).identity for name in names)
    used = vars(settings) | dict.fromkeys(["voice", "language", "pronunciations", "clips"])
    return sentence, voices, tuple(used.values())


def _remember(key: Hashable, pieces: list[Take]) -> None:
    with _lock:
        _spoken.pop(key, None)
        _spoken[key] = pieces
        while sum(piece.duration for kept in _spoken.values() for piece in kept) > REMEMBERED:
            del _spoken[next(iter(_spoken))]
