"""Train style diffusion: python -m models.diffusion.train DATA

No corpus here has free text together with its delivery. So a text that raters found happy is paired with how
some actor's happy line departs from their neutral ones, and likewise for the other moods.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

from models.clips import padded
from models.corpus import table
from models.listened import delivered
from models.shards import Clip, cached
from models.teacher import ENGLISH, FOREIGN, phonemes_from, phonemes_of
from models.training import Losses, arguments, fit, save_weights
from studio.device import autocast, best_device
from studio.emotion import MOODS
from studio.grid import HABITS, MANNER_SIZE
from studio.library import find_voice, voices
from studio.loading import shared_engine
from studio.nets.diffusion import AXES, SIGMA_DATA, StyleDiffusion
from studio.plan import EDGE

HELD_OUT_TEXTS = 900  # at the top of emotion.tsv, left for the benchmark
EACH_MOOD, PLAIN, LONGEST = 1700, 700, 120  # texts, texts, symbols
BATCH, DRAWS = 32, 2
MOOD_ODDS = (0.37, 0.21, 0.21, 0.21)
ACTED = 0.8  # of an actor's departure, which is more than a reader would make


def _texts(data: Path) -> Iterator[Clip]:
    random, counts = np.random.default_rng(0), dict.fromkeys(MOODS, 0)

    def example(phonemes: str, mood: str) -> Clip:
        text = shared_engine().text(EDGE + phonemes + EDGE)[0].half().cpu().numpy()
        return {"text": text, "real": np.ones(len(text), bool), "mood": np.array([MOODS.index(mood)])}

    for row in table(data / "text" / "emotion.tsv")[HELD_OUT_TEXTS:]:
        phonemes = phonemes_of(row["text"], "en-us")
        if counts.get(row["label"], EACH_MOOD) < EACH_MOOD and 0 < len(phonemes) < LONGEST:
            counts[row["label"]] += 1
            yield example(phonemes, row["label"])
    for language in map(str, random.choice(FOREIGN + 3 * ENGLISH, PLAIN)):
        lines = (data / "text" / f"{language[:2]}.txt").read_text(encoding="utf-8").splitlines()
        yield example(phonemes_from(random, lines, language)[:LONGEST], "neutral")


def _manners(data: Path, work: Path) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """Each speaker's own, and for each mood, pairs of a speaker's own and one reading's departure from it."""
    said: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for row, clip in (pair for name in ("speech", "emotion") for pair in delivered(data, work, name)):
        if row["split"] == "train" and float(row.get("agreement", 1)) >= 0.5 and row["language"] != "bn":
            said[row["speaker"]][row.get("emotion", "neutral")].append(clip["manner"][0])
    speakers = [find_voice(name).manner(60) for name in 3 * voices()]
    readings: dict[int, list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)
    for moods in (moods for moods in said.values() if moods["neutral"]):
        speakers.append(own := np.mean(moods["neutral"], axis=0))
        for mood, manners in moods.items() if len(moods["neutral"]) > 3 else ():
            share = 1 if mood == "neutral" else ACTED
            readings[MOODS.index(mood)] += [(own, share * (manner - own)) for manner in manners]
    return np.array(speakers), {mood: np.array(pairs) for mood, pairs in readings.items()}


def _axes(manners: np.ndarray) -> np.ndarray:
    """Principal axes, the habits sure of a place among them, scaled so that points on them suit EDM."""
    stress = np.ones(MANNER_SIZE)
    stress[HABITS] = 4
    _, sizes, directions = np.linalg.svd((manners - manners.mean(0)) * stress, full_matrices=False)
    return (sizes[:AXES, None] * directions[:AXES] / stress / np.sqrt(len(manners)) / SIGMA_DATA).astype("f4")


def main() -> None:
    options = arguments(__doc__, minutes=2.5).parse_args()
    torch.manual_seed(options.seed)
    device, random = best_device(), np.random.default_rng(options.seed)
    texts = cached(options.work / "moods.safetensors", partial(_texts, options.data))
    by_mood = [[text for text in texts if text["mood"] == mood] for mood in range(len(MOODS))]
    speakers, readings = _manners(options.data, options.work)
    centres = np.stack([speakers.mean(0), np.zeros(MANNER_SIZE, "f4")])
    axes = np.stack([_axes(speakers), _axes(np.concatenate(list(readings.values()))[:, 1])])
    inverses, net = np.linalg.pinv(axes), StyleDiffusion().to(device)
    net.load_state_dict({"centres": torch.tensor(centres), "axes": torch.tensor(axes)}, strict=False)

    def example(mood: int) -> Clip:
        own, manner = random.choice(readings[mood])
        speaker, kind = np.append(own + random.normal(0, 0.05, MANNER_SIZE), 1), int(random.random() > 0.25)
        point = ((manner if kind else random.choice(speakers)) - centres[kind]) @ inverses[kind]
        return by_mood[mood][random.integers(len(by_mood[mood]))] | {
            "speaker": kind * speaker,
            "point": point,
        }

    def step() -> Losses:
        batch = padded([example(mood) for mood in random.choice(len(MOODS), BATCH, p=MOOD_ODDS)], device)
        with autocast(device):
            words, logits = net.read(batch["text"], batch["real"])
        mood = F.one_hot(batch["mood"][:, 0], len(MOODS)).float()
        given = [
            torch.cat([x] * DRAWS)
            for x in (batch["point"], words.detach(), batch["real"], mood, batch["speaker"])
        ]
        sigma = (1.2 * torch.randn_like(given[0][:, :1]) - 1.2).exp()
        with autocast(device):
            denoised = net.denoised(given[0] + sigma * torch.randn_like(given[0]), sigma, *given[1:])
        weight = (sigma.square() + SIGMA_DATA**2) / (sigma * SIGMA_DATA).square()
        return {
            "denoising": 3 * (weight * (denoised - given[0]).square()).mean(),
            "mood": F.cross_entropy(logits.float(), mood, label_smoothing=0.1),
        }

    fit([net], step, options.minutes, 2e-3, options.work / "diffusion.pt")
    save_weights(net, options.work / "diffusion.safetensors")


if __name__ == "__main__":
    main()
