"""Listened pieces of speech to a voice: its style, its habits and its prompt."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch

from studio.backbone import trained
from studio.cloner.distance import pieces, prompt_frames, rendered
from studio.cloner.fit import Piece, refined
from studio.cloner.reference import Clip
from studio.errors import InputError
from studio.grid import TIMBRE
from studio.hearing import hear
from studio.listening import holds_speech, plan_of
from studio.loading import once, shared_engine
from studio.nets.reference import described
from studio.nets.style import StyleEncoders
from studio.pitch import voiced
from studio.plan import Plan, spoken_tokens
from studio.ranges import pitch_range, spoken_range
from studio.voice import Prompt, Voice

RANGE_TRUST = 0.7  # a few seconds show only part of a speaker's range
RANGES, PACES = np.log([0.55, 1.5]), np.log([0.75, 1.25])


@once
def style_encoders() -> StyleEncoders:
    return trained(StyleEncoders(), "style").eval().requires_grad_(False).to(shared_engine().device)


def listened(kept: list[tuple[Clip, np.ndarray]]) -> list[Piece]:
    """Pieces with no speech in them, such as a cough or a jingle, are passed over."""
    engine, found, speaking = shared_engine(), [], set()
    for clip, audio in kept:
        sound = hear(audio)
        if holds_speech(sound, plan := plan_of(sound)):
            batch = {name: engine.tensor(array) for name, array in pieces(sound, plan).items()}
            found.append(Piece(plan, batch, described(*map(engine.tensor, (sound["bands"], sound["f0"])))))
            speaking.add(clip.label)
    if wordless := [clip.label for clip, _ in kept if clip.label not in speaking]:
        raise InputError(
            f"{wordless[0]} has sound but no speech that can be made out: give one person talking."
        )
    return found


def habits(voice: Voice, plans: list[Plan]) -> np.ndarray:
    """How the speaker's pitch, range and pace differ from those that the backbone gives their style."""
    ours, theirs = (
        spoken_range(voice),
        pitch_range(np.concatenate([plan.f0[voiced(plan.f0)] for plan in plans])),
    )
    planned = said = 1
    for plan in plans[:3]:
        words = spoken_tokens(plan.symbols)
        planned += (
            shared_engine().plan(plan.symbols[1:-1], voice.style(len(plan.symbols))).durations[words].sum()
        )
        said += plan.durations[words].sum()
    pitch, width, pace = np.log([*np.divide(theirs, ours), planned / said])
    return np.array([pitch, np.clip(RANGE_TRUST * width, *RANGES), np.clip(pace, *PACES)], np.float32)


@torch.no_grad()
def voice_of(heard: list[Piece], blank: Voice, fit: bool, report: Callable[[float], object]) -> Voice:
    encoders = style_encoders()
    lengths = heard[0].described.new_tensor([piece.described.shape[1] for piece in heard])
    code = (lengths / lengths.sum())[None] @ torch.cat([encoders(piece.described) for piece in heard])
    if fit:
        code = refined(encoders, code, heard, report)
    styles = (encoders.get_buffer("rows") + encoders.offset(code)).half().cpu().numpy()
    timbre = encoders.style(code)[..., TIMBRE]
    frames = [
        prompt_frames(rendered(piece.batch, timbre, shared_engine()), piece.batch)[0] for piece in heard
    ]
    voice = replace(blank, styles=styles)
    prompt = Prompt(torch.cat(frames).half().cpu().numpy())
    return replace(voice, habits=habits(voice, [piece.plan for piece in heard]), prompts=((prompt, 1.0),))
