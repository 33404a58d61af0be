import base64
import json
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go
import pytest

from studio.library import named_voice
from studio.settings import Settings
from studio.take import Take, TimedPhoneme, TimedWord
from studio.ui import plots


def made_up(texts, sentence=0):
    """Half a second of a 1 kHz tone for each word, or for none."""
    seconds = max(len(texts), 1) / 2
    audio = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(round(seconds * 24000)) / 24000)
    timing = {"sentence": sentence, "offsets": (0, 0.1, 0.2), "plan": None}
    words = [
        TimedWord(text, f"{text} ", text, "hˈI", "en-us", start=n / 2 + 0.05, end=n / 2 + 0.45, **timing)
        for n, text in enumerate(texts)
    ]
    f0 = np.full(round(seconds * 160), 200, np.float32)
    f0[:8] = 0
    return Take(audio.astype(np.float32), words, f0, Settings(named_voice("wren")))


def traces(figure):
    return {trace["name"]: trace for trace in figure["data"]}


def test_the_rows_share_one_time_axis():
    figure = plots.figure(made_up(["one", "two"]), start=60)
    rows = traces(figure)
    assert len(go.Figure(figure).data) == 6  # Plotly refuses what it does not know
    assert figure["layout"]["xaxis"]["range"] == [60, 61]
    assert rows["spectrogram"]["x0"] == rows["pitch"]["x0"] == 60
    assert rows["pitch"]["y"][7:9] == [None, 200]
    assert rows["words"]["base"] == [60.05, 60.55]
    assert rows["phonemes labels"]["text"] == ["h", "ˈaɪ"] * 2
    assert rows["phonemes"]["x"] == [0.1, 0.3] * 2
    assert rows["phonemes"]["hovertext"][0] == "h: frames 9608 to 9624"


def test_a_tone_is_drawn_at_its_frequency():
    figure = plots.figure(made_up(["one"]))
    heatmap, axis = traces(figure)["spectrogram"], figure["layout"]["yaxis"]
    cells = np.frombuffer(base64.b64decode(heatmap["z"]["bdata"]), np.uint8).reshape(plots.BANDS, -1)
    assert cells.mean(axis=1).argmax() == pytest.approx(axis["tickvals"][axis["ticktext"].index(1)], abs=1)
    assert cells.shape[1] * heatmap["dx"] == pytest.approx(0.5, abs=0.005)


def test_labels_stay_text():
    rows = traces(plots.figure(made_up(["<b>R&D</b>"])))
    assert rows["words labels"]["text"] == ["&lt;b&gt;R&amp;D&lt;/b&gt;"]
    assert "<" not in rows["words"]["hovertext"][0]


@pytest.mark.parametrize("words", [0, 1, 60])
def test_a_figure_is_small(words):
    assert len(json.dumps(plots.figure(made_up(["word"] * words)), allow_nan=False)) < 80_000


@pytest.mark.parametrize(
    ("symbols", "heard"),
    [("kʰˈaː tˌi", ["kʰ", "ˈaː", "t", "ˌi"]), ("ma↗ bɔ\u0303", ["m", "a↗", "b", "ɔ\u0303"]), ("ː", ["ː"])],
)
def test_marks_join_their_sound(symbols, heard):
    spans = pairwise(range(len(symbols) + 1))
    found = plots.sounds(TimedPhoneme(one, *span, "en-us") for one, span in zip(symbols, spans, strict=True))
    assert [sound.symbol for sound in found] == heard
    assert all(sound.end - sound.start == len(sound.symbol) for sound in found)
