"""Lines with changes of emotion, as the teacher speaks them. No judge has a say in which are kept."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import torch

from models.listener.transcripts import recognised
from models.shards import Clip
from models.teacher import ENGLISH, FOREIGN, HELD_OUT_LINES, built_in
from studio.emotion import MOODS, TOKEN_NAMES, Feeling, feeling_of
from studio.envelope import Envelope
from studio.errors import InputError
from studio.loading import shared_engine
from studio.nets.reference import described
from studio.passes import Pass, passes
from studio.plan import Plan, runs
from studio.planning import Directed
from studio.text.reading import read_text
from studio.transitions.student import by_token, inputs
from studio.transitions.teacher import shares_of, taught

SHARD_LINES, MOST_SEGMENTS = 50, 4
LEAST_RIGHT = 0.9  # of the letters that wav2vec2 reads back
LEAST_CHANCE, LEAST_HEARD = 0.2, 24  # of the mood asked for, in a segment of that many frames or more


def _words(random: np.random.Generator, data: Path, language: str) -> Pass:
    lines = (data / f"text/{language[:2]}.txt").read_text("utf-8").splitlines()[HELD_OUT_LINES:]
    while True:
        first, second = (lines[at] for at in random.integers(len(lines), size=2))
        text = first if random.random() < 0.75 else f"{first[:-1]}{random.choice([',', '.', ''])} {second}"
        try:
            spoken = next(passes(read_text(text, language)))
        except InputError:
            continue
        if len(spoken.words) >= MOST_SEGMENTS and len(spoken.symbols) < 170:
            return spoken


def _feeling(random: np.random.Generator) -> Feeling:
    if random.random() < 0.15:
        return feeling_of({name: random.uniform(0.1, 0.6) for name in random.choice(TOKEN_NAMES, 3)})
    return feeling_of({random.choice(MOODS): 1 if random.random() < 0.6 else random.uniform(0.2, 1.8)})


def _line(random: np.random.Generator, spoken: Pass, manners: list[np.ndarray]) -> Directed:
    """In a built-in voice, or in the manner of a real reader as a clone would be."""
    count, asked = random.choice([2, 2, 3, 3, MOST_SEGMENTS]), list[Feeling]()
    while len(set(asked)) < 2:
        asked = [_feeling(random) for _ in range(count)]
    cuts = np.sort(random.choice(len(spoken.words) - 1, count - 1, replace=False))
    segments, feelings = np.searchsorted(cuts, spoken.heard_words), tuple(dict.fromkeys(asked))
    rates = np.where(random.random(count) < 0.15, 2 ** random.uniform(-1, 1, count), 1)
    voice, reader = built_in(random), manners[random.integers(len(manners))]
    change = (random.random() < 0.35) * (reader - voice.manner(len(spoken.symbols)))
    labels = np.array([feelings.index(feeling) for feeling in asked])[segments]
    return Directed(voice, spoken.symbols, feelings, labels, 1.0, rates[segments], change)


def _intelligible(spoken: Pass, audio: np.ndarray) -> bool:
    meant, heard = (
        re.sub("[^A-Z]", "", text.upper())
        for text in (" ".join(word.spoken for word in spoken.words), recognised(audio))
    )
    return SequenceMatcher(None, meant, heard, autojunk=False).ratio() >= LEAST_RIGHT


def _expressive(line: Directed, plan: Plan, envelope: Envelope, f0: np.ndarray) -> np.ndarray:
    """For each token. Only a long segment in one full emotion can be told, so the others pass."""
    engine, starts, kept = shared_engine(), np.cumsum([0, *plan.durations]), np.ones(len(line.labels), "f4")
    frames = described(engine.tensor(envelope.bands[::2]), engine.tensor(f0[::2]))
    for run in runs(line.labels):
        part, feeling = frames[:, starts[run.start] : starts[run.stop]], line.feelings[line.labels[run.start]]
        if len(feeling) == 1 and feeling[0][1] >= 1 and part.shape[1] >= LEAST_HEARD:
            chances = engine.emotions.mood(engine.emotions.hear(part))[0].softmax(-1)
            kept[run] = float(chances[MOODS.index(feeling[0][0].partition("-")[0])]) >= LEAST_CHANCE
    return kept


@torch.no_grad()
def lessons(data: Path, manners: list[np.ndarray], number: int) -> Iterator[Clip]:
    """wav2vec2 reads English only, so other languages are filtered for their expression alone."""
    random, engine = np.random.default_rng([8, number]), shared_engine()
    for _ in range(SHARD_LINES):
        language = str(random.choice(ENGLISH if random.random() < 0.65 else FOREIGN))
        line = _line(random, spoken := _words(random, data, language), manners)
        plan = taught(line)
        envelope, f0 = engine.envelope(plan)
        if language in ENGLISH and not _intelligible(spoken, engine.synthesise(envelope, f0)):
            continue
        shares = shares_of(line)
        lesson = inputs(line, draft := line.plan(shares)) | {"shares": shares}
        for name in ("asked", "shares"):
            lesson[name] = np.pad(lesson[name], ((0, 0), (0, MOST_SEGMENTS - len(line.feelings))))
        for name in ("prompts", "manners"):
            lesson[name] = np.pad(lesson[name], ((0, MOST_SEGMENTS - len(line.feelings)), (0, 0)))
        yield lesson | {
            "drafted": by_token(draft),
            "taught": by_token(plan),
            "kept": _expressive(line, plan, envelope, f0),
        }
