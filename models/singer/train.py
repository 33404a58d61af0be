"""Train X-Singer: python -m models.singer.train DATA

It learns from two singers of Japanese, and from the stretched rendition of random tunes in every language,
which counts as a third singer and gives it the sounds that Japanese lacks.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from scipy.ndimage import gaussian_filter1d

from models.clips import padded
from models.shards import Clip, cached
from models.singer.songs import HELD_OUT, Song, labelled, song
from models.teacher import ENGLISH, FOREIGN, HELD_OUT_LINES
from models.training import Losses, arguments, fit, save_weights
from studio.device import autocast, best_device
from studio.envelope import BANDS, Envelope, cosines
from studio.errors import InputError
from studio.grid import ENVELOPE_RATE
from studio.library import DEFAULTS, find_voice, voices
from studio.loading import shared_engine
from studio.nets.flow import flow_error
from studio.nets.singer import CURVES, SINGERS, SPECTRUM, XSinger
from studio.pitch import frame_times
from studio.score.editing import with_lyrics
from studio.score.model import Note, Score
from studio.singer.inputs import CURVE_UNITS, frame_inputs, score_inputs
from studio.singer.learned import HIGHEST, LOWEST
from studio.singer.line import Line, spoken_line
from studio.singer.lyrics import syllables
from studio.singer.melody import glided, in_tune, ruled_pitch
from studio.singer.phrases import Phrase, phrases
from studio.singer.stretching import Warp, consonant_seconds, stretched, warp
from studio.singing import song_settings

BATCH, RULED = 12, 3  # phrases, and those of them that are the rendition's
TUNES = 220
GUIDE_WIDTH, GUIDE_WEIGHT = 0.3, 1.0


def _shape(envelope: Envelope, count: int) -> np.ndarray:
    """Each frame's level, then the ripples of its spectrum."""
    total = envelope.total.clip(-9)
    return np.column_stack([np.log(envelope.power) / 2, total @ cosines(count)[1:].T * (2 / BANDS)])


def _colour_change(phrase: Phrase, timing: Warp, real: Envelope, ours: Envelope) -> np.ndarray:
    """How the singer's vowels move beyond ours, less their mean, which is the singer's own voice."""
    change, times = _shape(real, CURVES - 1) - _shape(ours, CURVES - 1), frame_times(phrase.frames)
    kept = np.zeros_like(change)
    for start, end in zip(timing.times[1:-1:4], timing.times[4::4], strict=True):
        if (at := (times > start + 0.015) & (times < end - 0.015)).any():
            kept[at] = change[at] - np.median(change[at], axis=0)
    return gaussian_filter1d(kept, 1.5, axis=0)


def _example(
    phrase: Phrase, line: Line, singer: str, seconds: np.ndarray, heard: Envelope, pitch: np.ndarray
) -> Clip:
    """`seconds` are the singer's consonant lengths, and `pitch` is NaN where there is no voice."""
    plain, times = consonant_seconds(phrase, line.vowels, line.span), frame_times(phrase.frames)
    seconds = np.where(phrase.has_consonants & (seconds > 0), seconds, plain[:-1])
    timing = warp(phrase, line.vowels, line.span, np.append(seconds, plain[-1]))
    ours = stretched(line.envelope, timing, phrase.frames, np.random.default_rng(0))
    known = np.abs(pitch - glided(phrase.notes, times)) < 5
    known[np.argmin(np.abs(times - timing.holds[0, 0]))] |= not known.any()
    away = np.interp(times, times[known], np.nan_to_num(pitch - glided(phrase.notes, times))[known])
    away = in_tune(glided(phrase.notes, times) + away, phrase.notes, known) - glided(phrase.notes, times)
    curves = np.column_stack([gaussian_filter1d(away, 1), _colour_change(phrase, timing, heard, ours)])
    targets = {
        "singer": np.array([SINGERS.index(singer)]),
        "ratios": np.log(seconds / plain[:-1]).astype(np.float32),
        "timed": np.array(phrase.has_consonants, np.float32),
        "curves": (curves.clip(LOWEST, HIGHEST) / CURVE_UNITS)[::2].astype(np.float32),
        "spectrum": (2 * _shape(heard, SPECTRUM + 1)[::2, 1:]).astype(np.float32),
        "sung": ((times > timing.times[0] - 0.05) & (times < timing.times[-1]))[::2].astype(np.float32),
    }
    return score_inputs(phrase, plain[:-1], shared_engine().ids) | frame_inputs(phrase, timing) | targets


def _recorded(real: Song, singer: str, voice: str) -> Iterator[Clip]:
    starts, lengths = np.transpose(list(real.consonants.items()))
    for first, phrase in phrases(syllables(real.score.notes, song_settings(real.score, voice, None))):
        frames = np.arange(first, first + phrase.frames).clip(max=len(real.pitch) - 1)
        heard = Envelope.from_bands(real.envelope.bands[frames])
        beats = [first / ENVELOPE_RATE + syllable.notes[0].start for syllable in phrase.syllables]
        seconds = lengths[np.abs(starts - np.array(beats)[:, None]).argmin(axis=1)]
        pitch = np.where(heard.voiced, real.pitch[frames], np.nan)
        yield _example(phrase, spoken_line(phrase, find_voice(voice)), singer, seconds, heard, pitch)


def recorded(data: Path) -> Iterator[Clip]:
    random = np.random.default_rng(0)
    for row in labelled(data):
        if row["path"] not in HELD_OUT:
            real = song(data / "singing" / row["path"])
            for voice in random.choice(voices(), 2, replace=False):
                yield from _recorded(real, row["corpus"], voice)


def ruled(data: Path) -> Iterator[Clip]:
    random = np.random.default_rng(0)
    for language in map(str, random.choice(FOREIGN + 2 * ENGLISH, TUNES)):
        text = random.choice(
            (data / f"text/{language[:2]}.txt").read_text("utf-8").splitlines()[HELD_OUT_LINES:]
        )
        lengths = random.choice([1, 1, 1, 2, 2, 3, 5], 14) * random.uniform(0.16, 0.3)
        tune = zip(55 + np.cumsum(random.integers(-3, 4, 14)), np.cumsum(lengths) + 0.7, lengths, strict=True)
        notes = tuple(Note(None, int(pitch), end - length, length) for pitch, end, length in tune)
        try:
            score = with_lyrics(Score(notes), text)
            lyrics = syllables(score.notes, song_settings(score, None, language))
        except InputError:
            continue
        for _, phrase in phrases(lyrics):
            line = spoken_line(phrase, find_voice(DEFAULTS[language]))
            heard = stretched(line.envelope, warp(phrase, line.vowels, line.span), phrase.frames, random)
            pitch = ruled_pitch(phrase.notes, phrase.frames, 1, 1, random)
            yield _example(phrase, line, "rules", np.zeros(len(phrase.syllables)), heard, pitch)


def losses(net: XSinger, batch: dict[str, torch.Tensor]) -> Losses:
    def mean(values: torch.Tensor, mask: str = "sung") -> torch.Tensor:
        return (values * batch[mask]).sum() / batch[mask].sum().clamp(min=1)

    with autocast(batch["tokens"].device):
        phonemes, pooled = net.read(batch)
        centre, spread = net.consonants(batch, pooled)
        prior, weights = net.align(batch, phonemes, pooled)
        flow = flow_error(partial(net.velocity, batch, prior), batch["curves"])
    wanted = torch.cat([batch["curves"], batch["spectrum"]], dim=-1)
    apart = batch["frame_place"][:, :, None] - batch["place"][:, None]
    astray = (weights * (1 - (-apart.square() / (2 * GUIDE_WIDTH**2)).exp())).sum(-1)
    return {
        "flow": mean(flow.mean(-1) + flow[..., 0]),
        "prior": mean(F.mse_loss(prior[..., : CURVES + SPECTRUM], wanted, reduction="none").mean(-1)),
        "guide": GUIDE_WEIGHT * mean(astray),
        "timing": 0.1 * mean(((batch["ratios"] - centre) / spread).square() / 2 + spread.log(), "timed"),
    }


def main() -> None:
    options = arguments(__doc__, minutes=4).parse_args()
    torch.manual_seed(options.seed)
    device, random = best_device(), np.random.default_rng(options.seed)
    real, made = (
        sorted(
            cached(options.work / f"sung-{make.__name__}.safetensors", partial(make, options.data)),
            key=lambda clip: len(clip["sung"]),
        )
        for make in (recorded, ruled)
    )
    net = XSinger().to(device)

    def step() -> Losses:
        length = random.random()
        chosen = [
            clips[int((length + random.normal(0, 0.1)) % 1 * len(clips))]
            for clips in [real] * (BATCH - RULED) + [made] * RULED
        ]
        return losses(net, padded(chosen, device))

    fit([net], step, options.minutes, 3e-3, options.work / "singer.pt")
    save_weights(net, options.work / "singer.safetensors")


if __name__ == "__main__":
    main()
