"""A recording to a Plan, with or without its text."""

import numpy as np
import torch
from safetensors.numpy import load_file

from studio.aligning import decoded, placed, with_pauses
from studio.backbone import trained
from studio.bundled import weights_of
from studio.device import freeze
from studio.grid import STYLE_SIZE
from studio.hearing import Sound
from studio.loading import once, shared_engine
from studio.nets.listener import Heard, Listener, cues
from studio.phonotactics import Phonotactics
from studio.pitch import voiced
from studio.plan import EDGE, Plan, spoken_tokens
from studio.text.script import PUNCTUATION

RARITY = 0.4  # how far a token's score is raised for being rare, where the text is known
SURE = 0.76  # the mean probability of the likeliest token, in speech
SILENT = -2.2  # nats: the level of a pause


@once
def shipped_listener() -> Listener:
    engine = shared_engine()
    return freeze(trained(Listener(), "listener"), engine.device, engine.dtype)


@once
def _usage() -> Phonotactics:
    return Phonotactics(**load_file(weights_of("phonotactics")))


@torch.no_grad()
def _heard(sound: Sound, net: Listener) -> tuple[Heard, np.ndarray]:
    """Also which content frames are silent."""
    features, bands, f0 = (shared_engine().tensor(sound[name]) for name in ("features", "bands", "f0"))
    given = cues(bands[0], f0[0])
    return net(features, given[None]), (2 * given[::2, -3] < SILENT).cpu().numpy()


def plan_of(sound: Sound, phonemes: str | None = None, net: Listener | None = None) -> Plan:
    """With `phonemes` it is their content, placed on the sound. The style is left at zero."""
    engine, net = shared_engine(), net or shipped_listener()
    heard, silent = _heard(sound, net)
    scores, boundaries = heard.classes[0].log_softmax(-1).cpu().numpy(), heard.boundaries[0].cpu().numpy()
    if phonemes is None:
        known = {token: symbol for symbol, token in engine.ids.items()}
        scores = np.where(np.isin(range(scores.shape[1]), list(known)), scores, -np.inf)
        tokens, durations = decoded(scores, boundaries, _usage(), engine.ids[EDGE])
        symbols = EDGE + "".join(known[token] for token in tokens)[1:-1].replace(EDGE, ".") + EDGE
        symbols = symbols[: len(tokens)]
    else:
        scores, symbols = scores + RARITY * net.get_buffer("rarity").cpu().numpy(), EDGE + phonemes + EDGE
        loosely = placed(scores[:, [engine.ids[symbol] for symbol in symbols]] * ~silent[:, None], boundaries)
        symbols = with_pauses(symbols, loosely, silent)
        durations = placed(scores[:, [engine.ids[symbol] for symbol in symbols]], boundaries)
    content = engine.content(symbols).repeat(durations, axis=0)
    f0 = sound["f0"] * (2 * heard.voicing[0].sigmoid().cpu().numpy() - 0.5).clip(0, 1)
    return Plan(
        symbols, durations, content, f0, heard.energy[0].cpu().numpy(), np.zeros((1, STYLE_SIZE), "f4")
    )


def holds_speech(sound: Sound, plan: Plan) -> bool:
    """Noise has no pitch, and a hum or a tune has too few kinds of sound, or none that is clear."""
    heard = _heard(sound, shipped_listener())[0]
    spoken = spoken_tokens(plan.symbols).repeat(plan.durations)
    sure = heard.classes[0].softmax(-1).amax(-1).cpu().numpy()[spoken]
    kinds = len(set(plan.symbols) - set(EDGE + PUNCTUATION + " ˈˌ"))
    clear = kinds >= 3 and sure.mean() > (SURE if kinds < 10 else SURE - 0.15)
    return bool(clear and voiced(plan.f0).sum() >= 12)
