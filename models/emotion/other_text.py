"""A loss on sentences and voices that the corpus lacks: does the result sound like the actors' emotion?

The backbone's plain voice is brighter and livelier than an actor's neutral one, so the same change does not
take it to the same place. Two frozen listeners say where it lands: our own reference encoder, and a linear
head on wav2vec2, which stands in for StyleTTS2's speech language model.
"""

from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from models.corpus import recorded
from models.losses import speech_features
from models.teacher import ENGLISH, phonemes_from
from models.training import Losses
from studio.cloner.distance import LOUD, halved, open_engine, rendered_bands
from studio.device import autocast
from studio.emotion import MOODS
from studio.envelope import SPEECH_BANDS
from studio.grid import PITCH, RANGE, TIMBRE
from studio.library import BUILT_IN
from studio.loading import shared_engine
from studio.nets.emotion import Emotions
from studio.nets.filtering import filtered, sources
from studio.nets.lookup import cosines
from studio.nets.reference import described, total
from studio.pitch import turns_of, unbroken
from studio.plan import EDGE
from studio.voice import Voice

LONGEST = 44  # symbols
LANGUAGES = [*ENGLISH, *ENGLISH, "ja", "ko", "zh"]
WEIGHTS, DOUBT = {"own": 0.03, "slm": 0.2}, 0.05  # of each listener, and their label smoothing
IDENTITY, SMOOTH = 2.5, 0.6  # against a change of pitch or mean spectrum, and of any frame's
BROAD = 2  # cosines, for level and tilt, that are free of those


def _pooled(features: Tensor, bands: Tensor) -> Tensor:
    """Over the loud frames alone, since the room is louder behind a quiet actor."""
    loud = (3 * (total(bands.detach()).logsumexp(-1) - LOUD - 0.5)).sigmoid()
    weights = F.interpolate(loud[None, None], len(features))[0]
    return weights @ features.float() / weights.sum()


def _mean_spectrum(bands: Tensor) -> Tensor:
    spectra = total(bands)[0]
    return (2 * spectra.detach().logsumexp(-1)).softmax(0) @ spectra


class OtherText:
    def __init__(self, net: Emotions, data: Path, work: Path, random: np.random.Generator) -> None:
        self.net, self.listener, self.random = net, deepcopy(net).eval().requires_grad_(False), random
        self.voices = [Voice.load(path) for path in sorted(BUILT_IN.iterdir())]
        self.lines = {
            code: (data / f"text/{code[:2]}.txt").read_text("utf-8").splitlines() for code in LANGUAGES
        }
        pairs = [pair for pair in recorded(data, work, "emotion") if pair[0]["split"] == "train"]
        pooled = torch.cat(
            [_pooled(*(torch.tensor(clip[name]) for name in ("features", "bands"))) for _, clip in pairs]
        )
        head = LogisticRegression(C=0.003, class_weight="balanced", max_iter=300).fit(
            (pooled - pooled.mean(0)) / pooled.std(0),
            [MOODS.index(row["emotion"]) for row, _ in pairs],
            [float(row["agreement"]) ** 2 for row, _ in pairs],
        )
        weight = torch.tensor(head.coef_).float() / pooled.std(0)
        bias = torch.tensor(head.intercept_).float() - weight @ pooled.mean(0)
        self.head = weight.to(net.tokens.device), bias.to(net.tokens.device)

    def _line(self) -> tuple[Voice, str]:
        language, phonemes = str(self.random.choice(LANGUAGES)), ""
        while not 20 < len(phonemes) <= LONGEST:
            phonemes = phonemes_from(self.random, self.lines[language], language)
        own = [voice for voice in self.voices if voice.language[:2] == language[:2]]
        return own[self.random.integers(len(own))], phonemes

    def __call__(self, mood: int, embedding: Tensor) -> Losses:
        """Gradients reach the timbre, the pitch and its range, and the voice's quality."""
        (voice, phonemes), change, engine = self._line(), self.net.manner(embedding), open_engine()
        fast = shared_engine()
        text = fast.text(EDGE + phonemes + EDGE)
        plan = fast.plan_for(voice, phonemes, change=change[0].detach().cpu().numpy(), text=text)
        still, tune = (change - change.detach())[0], engine.tensor(unbroken(plan.f0))
        bend = (still[PITCH] + still[RANGE] * (tune / tune.median()).log()).exp()
        curves = {"planned_f0": engine.tensor(plan.f0) * bend[:, ::2], "bridged_f0": tune * bend}
        batch = curves | {"content": engine.tensor(plan.content), "energy": engine.tensor(plan.energy)}
        bands = rendered_bands(batch, engine.tensor(plan.style[:, TIMBRE]) + still[TIMBRE])
        quality = self.net.quality(bands, embedding[:, None])
        bands, (plain, plain_f0) = bands + quality, fast.envelope(fast.plan_for(voice, phonemes, text=text))
        fine = cosines(SPEECH_BANDS, bands)[BROAD:].T
        colour = (_mean_spectrum(bands) - _mean_spectrum(engine.tensor(plain.bands))) @ fine
        higher = (tune.median() / float(np.median(plain_f0))).log() + still[PITCH]
        kept = {
            "identity": IDENTITY * (colour.square().mean() + 0.6 * higher.square()),
            "smooth": SMOOTH * (quality[..., :SPEECH_BANDS] @ fine).square().mean(),
        }
        level = (2 * total(bands)).logsumexp(-1).topk(bands.shape[1] // 2).values.logsumexp(-1)
        bands = bands - (level - np.log(bands.shape[1] / 2)) / 2  # about that of a levelled recording

        excitation = engine.tensor(sources(turns_of(unbroken(plan.f0)), self.random))
        with autocast(engine.device):
            filters = engine.synthesiser(bands, tune)
            own = self.listener.mood(self.listener.hear(described(halved(bands), (tune * bend)[:, ::2])))
        features = speech_features(filtered(excitation, *filters)[0])
        wanted = torch.tensor([mood], device=engine.device)
        logits = {"own": own.float(), "slm": F.linear(_pooled(features, bands[0]), *self.head)}
        return kept | {
            name: WEIGHTS[name] * F.cross_entropy(x, wanted, label_smoothing=DOUBT)
            for name, x in logits.items()
        }
