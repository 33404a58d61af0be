"""Real recordings with the listener's plans of them, ready to be rendered again."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from models.corpus import ROWS, Row, recorded
from models.shards import Clip, cached
from studio.cloner.distance import pieces
from studio.cloner.voices import style_encoders
from studio.listening import plan_of
from studio.loading import shared_engine
from studio.nets.reference import described
from studio.pitch import voiced
from studio.plan import spoken_tokens
from studio.ranges import pitch_range

READERS = ("librispeech", "cmu_arctic", "vctk", "kathleen")
LONGEST = 300  # tokens


def listened(data: Path, work: Path, name: str) -> list[tuple[Row, Clip]]:
    def make() -> Iterator[Clip]:
        for _, sound in recorded(data, work, name):
            plan = plan_of(sound)
            tokens = np.array([shared_engine().ids[symbol] for symbol in plan.symbols])
            clip = pieces(sound, plan) | {
                "described": description(sound),
                "tokens": tokens,
                "durations": plan.durations,
            }
            yield clip | {key: clip[key].astype(np.float16) for key in ("content", "heard", "described")}

    return list(zip(ROWS[name](data), cached(work / f"listened-{name}.safetensors", make), strict=True))


def description(sound: Clip) -> np.ndarray:
    return described(torch.from_numpy(sound["bands"]), torch.from_numpy(sound["f0"])).numpy()


def speaker_odds(rows: list[Row]) -> np.ndarray:
    """Of drawing each clip, such that a speaker with much speech counts only a little more than others."""
    _, speakers, clips = np.unique([row["speaker"] for row in rows], return_inverse=True, return_counts=True)
    odds = clips[speakers] ** -0.8
    return odds / odds.sum()


def delivered(data: Path, work: Path, name: str) -> list[tuple[Row, Clip]]:
    """The same with ALBERT's `text` features, and the `manner` in which the backbone says it likewise."""

    @torch.no_grad()
    def make() -> Iterator[Clip]:
        engine, encoders = shared_engine(), style_encoders()
        letters = {number: symbol for symbol, number in engine.ids.items()}
        for _, clip in pairs:
            symbols, f0 = "".join(letters[token] for token in clip["tokens"]), clip["planned_f0"]
            style = encoders.style(encoders(engine.tensor(clip["described"])))[0, 0].cpu().numpy()
            plan, words = (
                engine.plan(symbols[1:-1], style, text=(text := engine.text(symbols))),
                spoken_tokens(symbols),
            )
            ranges = np.divide(pitch_range(f0[voiced(f0)]), pitch_range(plan.f0[voiced(plan.f0)]))
            habits = np.log(
                [*ranges, (plan.durations[words].sum() + 1) / (clip["durations"][words].sum() + 1)]
            )
            yield {
                "text": text[0].half().cpu().numpy(),
                "manner": np.concatenate([style, habits], dtype="f4")[None],
            }

    pairs = [pair for pair in listened(data, work, name) if 8 < len(pair[1]["tokens"]) < LONGEST]
    if name == "speech":
        pairs = [pair for pair in pairs if pair[0]["corpus"] in READERS]
    extras = cached(work / f"delivered-{name}.safetensors", make)
    return [(row, clip | extra) for (row, clip), extra in zip(pairs, extras, strict=True)]
