"""A take as a Plotly figure: spectrogram, F0, words and phonemes on one time axis.

The figure is plain data with no colours. The page adds those of its theme.
"""

import base64
import html
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from studio.grid import ENVELOPE_RATE, SAMPLE_RATE
from studio.take import Take, TimedPhoneme
from studio.text.script import as_ipa

COLUMNS, BANDS = 480, 80  # at most, in the spectrogram
WINDOW = 512  # samples
DEPTH = 62  # decibels shown below the peak
WORD_LANES, PHONEME_LANES = 2, 3
_STRESS, _MODIFIERS = "ˈˌ", "\u0303ːʰʲᵝ↓→↗↘"
_TICKS = (500, 1000, 2000, 4000, 8000)

Json = dict[str, Any]
Cell = tuple[str, float, float]  # a label, its start and its end


def figure(take: Take, start: float = 0.0) -> Json:
    """`start` is the time at which the take, if it is an excerpt, begins."""
    rows = {
        "yaxis": ("kHz", 0.56, 1.0),
        "yaxis2": ("F0, Hz", 0.36, 0.53),
        "yaxis3": ("Word", 0.205, 0.335),
        "yaxis4": ("IPA", 0.0, 0.185),
    }
    if not take.words:
        rows = {"yaxis": ("kHz", 0.42, 1.0), "yaxis2": ("F0, Hz", 0.0, 0.38)}
    layout: Json = {
        axis: {"title": {"text": title}, "domain": [low, high], "fixedrange": True}
        for axis, (title, low, high) in rows.items()
    }
    layout["yaxis"] |= {"tickvals": _band(np.array(_TICKS)).tolist(), "ticktext": [t / 1000 for t in _TICKS]}
    layout["yaxis2"] |= {"nticks": 4}
    layout["xaxis"] = {"range": [start, start + take.duration], "anchor": f"y{len(rows)}", "ticksuffix": " s"}
    traces = [_spectrogram(take, start), _pitch(take, start)]
    if take.words:
        layout["yaxis3"] |= {"showticklabels": False, "range": [WORD_LANES - 0.5, -0.5]}
        layout["yaxis4"] |= {"showticklabels": False, "range": [PHONEME_LANES - 0.5, -0.5]}
        traces += [*_words(take, start), *_phonemes(take, start)]
    return {"data": traces, "layout": layout | {"showlegend": False, "barmode": "overlay"}}


def sounds(phonemes: Iterable[TimedPhoneme]) -> list[TimedPhoneme]:
    """Symbols grouped as they are heard: a stress mark joins the next, and a modifier the last."""
    grouped: list[TimedPhoneme] = []
    for phoneme in phonemes:
        if grouped and (grouped[-1].symbol in _STRESS or phoneme.symbol in _MODIFIERS):
            grouped[-1] = grouped[-1]._replace(symbol=grouped[-1].symbol + phoneme.symbol, end=phoneme.end)
        elif phoneme.symbol != " ":
            grouped.append(phoneme)
    return grouped


def _band(hertz: np.ndarray) -> np.ndarray:
    """The place on a mel axis."""
    return np.log1p(hertz / 700) / np.log1p(SAMPLE_RATE / 2 / 700) * (BANDS - 1)


def _spectrogram(take: Take, start: float) -> Json:
    hop = max(WINDOW // 8, -(-len(take.audio) // COLUMNS))
    frames = sliding_window_view(np.pad(take.audio, WINDOW // 2), WINDOW)[:-1:hop]
    power = np.abs(np.fft.rfft(frames * np.hanning(WINDOW), 2 * WINDOW)) ** 2
    places = _band(np.fft.rfftfreq(2 * WINDOW, 1 / SAMPLE_RATE))
    bands = np.add.reduceat(power, np.searchsorted(places, np.arange(BANDS) - 0.5), axis=1)
    decibels = 10 * np.log10(bands.T + 1e-12)
    above_floor = (decibels - max(decibels.max(), 0) + DEPTH).clip(0).round().astype(np.uint8)
    cells = base64.b64encode(above_floor.tobytes()).decode()
    return {
        "type": "heatmap",
        "name": "spectrogram",
        "z": {"dtype": "u1", "shape": f"{BANDS}, {len(frames)}", "bdata": cells},
        "x0": start,
        "dx": hop / SAMPLE_RATE,
        "zmin": 0,
        "zmax": DEPTH,
        "zsmooth": "fast",
        "showscale": False,
        "hoverinfo": "none",
    }


def _pitch(take: Take, start: float) -> Json:
    step = 1 + len(take.f0) // (2 * COLUMNS)
    return {
        "type": "scatter",
        "name": "pitch",
        "yaxis": "y2",
        "mode": "lines",
        "x0": start,
        "dx": step / ENVELOPE_RATE,
        "y": [round(hertz, 1) or None for hertz in take.f0[::step].tolist()],
        "hovertemplate": "%{y:.0f} Hz at %{x:.2f} s<extra></extra>",
    }


def _words(take: Take, start: float) -> list[Json]:
    cells = [(word.text, start + word.start, start + word.end) for word in take.words]
    return _tier("words", "y3", WORD_LANES, cells, lambda first, last: f"{first:.2f} to {last:.2f} s")


def _phonemes(take: Take, start: float) -> list[Json]:
    def frames(first: float, last: float) -> str:
        return f"frames {round(first * ENVELOPE_RATE)} to {round(last * ENVELOPE_RATE)}"

    cells = [(as_ipa(one.symbol), start + one.start, start + one.end) for one in sounds(take.phonemes)]
    return _tier("phonemes", "y4", PHONEME_LANES, cells, frames)


def _tier(name: str, axis: str, lanes: int, cells: list[Cell], when: Callable[..., str]) -> list[Json]:
    """Bars, and labels that may overhang them: stepping down through the lanes leaves each one room."""
    cells = [(html.escape(text, False), first, last) for text, first, last in cells]  # Plotly reads HTML
    place = {"yaxis": axis, "y": [index % lanes for index in range(len(cells))]}
    bars = {
        "type": "bar",
        "name": name,
        "orientation": "h",
        "base": [round(first, 3) for _, first, _ in cells],
        "x": [round(last - first, 3) for _, first, last in cells],
        "width": 0.96,
        "hovertext": [f"{text}: {when(first, last)}" for text, first, last in cells],
        "hoverinfo": "text",
    }
    labels = {
        "type": "scatter",
        "name": f"{name} labels",
        "mode": "text",
        "x": [round((first + last) / 2, 3) for _, first, last in cells],
        "text": [text for text, _, _ in cells],
        "hoverinfo": "skip",
    }
    return [bars | place, labels | place]
