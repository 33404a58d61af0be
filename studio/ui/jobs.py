"""The long work behind the player, as steps that can be stopped."""

import secrets
from collections.abc import Iterable

import studio
from studio.audio.output import audio_writer
from studio.captions import CAPTION_FORMATS, caption_writer
from studio.errors import InputError
from studio.grid import SAMPLE_RATE
from studio.ui.desks import Desk, Steps
from studio.ui.reel import LEAD, Reel
from studio.ui.sources import Source
from studio.ui.warmup import Warmup

LONGEST_RETAKEN = 30 * 60  # seconds: a retake needs the whole take in memory
_BLOCK = 30 * SAMPLE_RATE  # samples encoded between chances to stop


def record(desk: Desk, warmup: Warmup, source: Source, pieces: Iterable[studio.Take]) -> Steps:
    """The old take gives way only once the new one has a word to play."""
    yield from warmup.wait()
    reel, read = None, 0
    try:
        for piece in pieces:
            read += sum(len(word.written) for word in piece.words)
            yield min(read / len(source.text), 1.0)
            desk.check_room()
            reel = reel or Reel(desk.folder, piece.settings, is_dub=bool(source.cues))
            reel.append(piece)
            if piece.words and desk.reel is not reel:
                reel.cue = max(reel.words(0)[0].start - 1, 0) if source.cues else 0
                desk.load(reel)
    finally:
        if reel and desk.reel is not reel:
            reel.discard()


def retake(desk: Desk, reel: Reel, sentence: int, text: str | None, keep_length: bool) -> Steps:
    if reel.seconds > LONGEST_RETAKEN:
        raise InputError(f"Retakes work on takes of up to {LONGEST_RETAKEN // 60} minutes.")
    seed = 1 + secrets.randbelow(2**31)
    take = studio.retake(
        reel.excerpt(0, reel.seconds + 1), sentence, text, seed=seed, keep_length=keep_length
    )
    yield 1.0
    desk.check_room()
    new = Reel(desk.folder, reel.settings, reel.is_dub)
    new.append(take)
    new.cue = max(new.words(sentence)[0].start - LEAD / 2, 0)
    desk.load(new)


def export(reel: Reel, suffix: str, sample_rate: int) -> Steps:
    """A take keeps one finished file at a time."""
    if reel.download:
        reel.download.unlink(missing_ok=True)
    reel.download, path = None, reel.folder / f"download{suffix}"
    if suffix in CAPTION_FORMATS:
        with caption_writer(path) as write_caption:
            for sentence in range(reel.sentences):
                write_caption(reel.words(sentence))
                yield sentence / reel.sentences
    else:
        with audio_writer(path, SAMPLE_RATE, sample_rate) as write:
            for first in range(0, reel.samples, _BLOCK):
                write(reel.audio(first, _BLOCK))
                yield first / reel.samples
    reel.download = path
