"""The map of real speakers' styles: where a voice lies on it, and how one of its points sounds."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from safetensors import safe_open

from studio.bundled import ASSETS
from studio.errors import InputError
from studio.library import BUILT_IN, DEFAULTS, cached_voice, voice_files
from studio.voice import Voice

SYMBOLS = 60  # the length of line at which manners are compared
NEIGHBOURS = 6
CLUSTER = 0.1  # of the map's width
PULL = 0.2  # of the neighbours outside it, which keeps voices from landing on one another


class Atlas(NamedTuple):
    manners: np.ndarray
    places: np.ndarray  # (points, 2), from 0 to 1
    speakers: list[int]
    emotions: list[str]


@cache
def _atlas() -> Atlas:
    with safe_open(ASSETS / "maps" / "styles.safetensors", "numpy") as file:
        places, names = spread(file.get_tensor("places")), file.metadata()["emotions"].split()
        return Atlas(
            file.get_tensor("manners").astype(np.float32),
            places,
            (file.get_tensor("speakers") + 1).tolist(),
            [names[index] for index in file.get_tensor("emotions")],
        )


def spread(places: np.ndarray) -> np.ndarray:
    """From 0 to 1 on each axis."""
    return (places - places.min(axis=0)).astype(float) / np.ptp(places, axis=0)


def place(voice: Voice) -> list[float]:
    return among(_atlas().manners, _atlas().places, voice.manner(SYMBOLS))


def among(vectors: np.ndarray, places: np.ndarray, vector: np.ndarray) -> list[float]:
    """A new vector's place, by its nearest. Where those lie apart it keeps near the weightiest cluster."""
    distances = np.linalg.norm(vectors - vector, axis=1)
    nearest = np.argsort(distances)[:NEIGHBOURS]
    weights = distances[nearest[-1]] - distances[nearest] + 1e-6
    places = places[nearest]
    clusters = weights * np.where(np.linalg.norm(places - places[:, None], axis=2) < CLUSTER, 1, PULL)
    return np.average(places, axis=0, weights=max(clusters, key=sum)).round(4).tolist()


@cache
def layout() -> dict[str, Any]:
    _, places, speakers, emotions = _atlas()
    points = zip(places.round(4).tolist(), speakers, emotions, strict=True)
    return {
        "points": [{"place": at, "speaker": speaker, "emotion": emotion} for at, speaker, emotion in points],
        "builtIn": [
            {"name": name, "place": place(cached_voice(path))} for name, path in voice_files(BUILT_IN).items()
        ],
    }


def voice_at(point: int) -> Voice:
    """Only to be heard: these are real people, who have not lent their voices."""
    if not 0 <= point < len(_atlas().manners):
        raise InputError(f"The map has no point {point}.")
    base = cached_voice(voice_files(BUILT_IN)[DEFAULTS["en-us"]])
    return base.moved(_atlas().manners[point] - base.manner(SYMBOLS))
