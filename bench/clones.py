"""What a cloned voice adds to the work of speaking and converting."""

from collections.abc import Iterator

import numpy as np

import studio
from bench.common import Timing, lines, timed
from studio.grid import SAMPLE_RATE

TURNS = 3


def run() -> Iterator[Timing]:
    text, speech = " ".join(lines("en")[:20]), studio.say(" ".join(lines("en")[:25]), "silas").audio
    voices = studio.find_voice("wren"), studio.clone((speech[: 10 * SAMPLE_RATE], SAMPLE_RATE))
    lengths = [studio.say(text, voice).duration for voice in voices]
    speeds = np.divide(lengths, [[timed(studio.say, text, voice) for voice in voices] for _ in range(TURNS)])
    share = np.median(speeds[:, 1] / speeds[:, 0])
    yield Timing("Speech in a cloned voice", f"{share:.0%} of a built-in voice's speed")
    source = speech[: 60 * SAMPLE_RATE]
    studio.convert((source[:SAMPLE_RATE], SAMPLE_RATE), voices[1])
    speed = len(source) / SAMPLE_RATE / timed(studio.convert, (source, SAMPLE_RATE), voices[1])
    yield Timing("Converting a minute into a cloned voice", f"{speed:.0f} times real time")
