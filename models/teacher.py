"""Teacher audio: Kokoro's generator, over as much of its style space as we can reach."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from studio.backbone import Backbone
from studio.bundled import ASSETS
from studio.errors import InputError
from studio.grid import PROSODY, STYLE_SIZE, TIMBRE
from studio.inflecting import inflected
from studio.library import DEFAULTS
from studio.text.reading import read_text
from studio.voice import Voice, blend

SHARD_CLIPS = 40
FOREIGN_EVERY = 5  # one shard in five is not English
FOREIGN = ["ja", "zh", "ko", "ja", "zh", "es", "fr", "it", "pt", "de", "hi"]
ENGLISH = ["en-us", "en-us", "en-gb"]
WIDE_SHARDS = 45  # after these, every other shard is in the built-in voices
DEFAULT = DEFAULTS["en-us"]
WHOLE = 0.3  # of the clips, in which the head reads the trunk without its bottlenecks, as in singing
LONGEST = 220  # symbols
HELD_OUT_LINES = 100  # at the top of each sentence list, left for experiments


class Styles:
    """Random voices: the packs, blends of them, and points well beyond them."""

    def __init__(self, folder: Path) -> None:
        paths = sorted(folder.glob("*.bin"))
        self.packs = np.stack([np.fromfile(path, "<f4").reshape(-1, STYLE_SIZE) for path in paths])
        odds = np.array([2.5 if path.name[0] in "ab" else 1 for path in paths])
        self.odds = odds / odds.sum()

    def draw(self, random: np.random.Generator, symbols: int) -> np.ndarray:
        rows = self.packs[:, symbols - 1]
        style = self._blend(random, rows)
        if random.random() < 0.2:
            style[PROSODY] = self._blend(random, rows)[PROSODY]
        if random.random() < 0.15:
            style[TIMBRE] += random.uniform(0, 0.5) * (rows.std(0) * random.normal(size=STYLE_SIZE))[TIMBRE]
        return style.astype(np.float32)

    def _blend(self, random: np.random.Generator, rows: np.ndarray) -> np.ndarray:
        count = random.choice([1, 2, 3, 4], p=[0.25, 0.35, 0.3, 0.1])
        style = random.dirichlet(np.ones(count)) @ rows[random.choice(len(rows), count, p=self.odds)]
        if random.random() < 0.2:
            towards, away = rows[random.choice(len(rows), 2, replace=False)]
            style += random.uniform(0.1, 0.5) * (towards - away)
        return style


@cache
def _built_in() -> list[Voice]:
    return [Voice.load(path) for path in sorted((ASSETS / "voices").iterdir())]


def built_in(random: np.random.Generator) -> Voice:
    """Mostly an English voice, and often the default one; now and then blended with a second."""
    voices = _built_in()
    odds = np.array(
        [1 + 3 * voice.language.startswith("en") + 6 * (voice.name == DEFAULT) for voice in voices]
    )
    first, second = (voices[i] for i in random.choice(len(voices), 2, p=odds / odds.sum()))
    return blend([(first, 1), (second, random.random() if random.random() < 0.35 else 0)])


def phonemes_of(text: str, language: str) -> str:
    """Empty if it cannot be read."""
    try:
        return "".join(word.symbols for one in read_text(text, language) for word in one.words).strip()
    except InputError:
        return ""


def phonemes_from(random: np.random.Generator, lines: list[str], language: str) -> str:
    while True:
        text = " ".join(
            lines[i] for i in random.integers(HELD_OUT_LINES, len(lines), random.choice([1, 1, 1, 2]))
        )
        if language.startswith("en") and random.random() < 0.12:
            text = " ".join(text.split()[: random.integers(1, 4)]).rstrip(",.!?") + random.choice(
                list("..!?")
            )
        if 0 < len(phonemes := phonemes_of(text, language)) <= LONGEST:
            return phonemes


def teacher_shard(backbone: Backbone, data: Path, number: int) -> Iterator[dict[str, np.ndarray]]:
    """The clips of one shard, which its number fixes."""
    random, styles = np.random.default_rng(number), Styles(data / "voices")
    foreign = number % FOREIGN_EVERY == FOREIGN_EVERY - 1
    for _ in range(SHARD_CLIPS):
        voice = built_in(random) if number >= WIDE_SHARDS and number % 2 else None
        language = voice.language if voice else random.choice(FOREIGN if foreign else ENGLISH)
        lines = (data / "text" / f"{language[:2]}.txt").read_text(encoding="utf-8").splitlines()
        phonemes = phonemes_from(random, lines, str(language))
        rate = np.exp(random.normal(0, 0.2)) if random.random() < 0.3 else 1.0
        pitch = np.clip(random.normal(0, 4), -9, 12) if random.random() < 0.3 else 0.0
        style = voice.style(len(phonemes)) if voice else styles.draw(random, len(phonemes))
        plan = inflected(backbone.plan(phonemes, style, rate), pitch)
        features = backbone.features(plan, whole=True)
        read = features if random.random() < WHOLE else backbone.features(plan)
        yield {
            "features": read[0].half().cpu().numpy(),
            "planned_f0": plan.f0,
            "timbre": plan.style[0, TIMBRE],
            "audio": backbone.generate(plan, features).astype(np.float16),
        }
