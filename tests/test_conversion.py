import subprocess
import sys

import numpy as np
import pytest
import soundfile
from listening import PASSAGE, RATE, agreement, mean_spectrum, median_pitch, sounding, stranger

import studio
from studio.audio.activity import levelled
from studio.hearing import hear
from studio.listening import plan_of
from studio.score.model import Note, Score
from studio.shelf import user_shelf

LINE = "The boat is red, and the house is green."


@pytest.fixture(scope="module")
def source():
    return studio.say(LINE, "wren")


@pytest.fixture(scope="module")
def target():
    return studio.clone((stranger(PASSAGE), RATE), fit=False)


def heard(audio):
    return plan_of(hear(levelled(audio))).symbols


def test_the_words_and_tune_stay_and_the_voice_changes(source, target):
    take, wanted = studio.convert(source, target), stranger(LINE)
    assert len(take.audio) == len(source.audio) and agreement(heard(take.audio), heard(source.audio)) > 0.9
    both = (take.f0 > 0) & (source.f0 > 0)
    assert np.corrcoef(np.log(take.f0[both]), np.log(source.f0[both]))[0, 1] > 0.9
    assert median_pitch(take.audio) == pytest.approx(median_pitch(wanted), rel=0.1)
    to_target, to_source = (
        np.std(mean_spectrum(take.audio) - mean_spectrum(one)) for one in (wanted, source.audio)
    )
    assert to_target < 0.6 * to_source
    (attention,) = take.attention
    assert attention.weights.sum(axis=0) == pytest.approx(1, abs=0.02) and attention.labels[1] == "0.25 s"


@pytest.mark.parametrize(("pitch", "factor"), [("keep", 1), (-5, 2 ** (-5 / 12))])
def test_the_pitch_stays_or_shifts(source, pitch, factor):
    take = studio.convert(source, "silas", pitch=pitch)
    assert median_pitch(take.audio) == pytest.approx(factor * median_pitch(source.audio), rel=0.03)


def test_steps_are_a_control(source, target):
    none, one, four = (studio.convert(source, target, steps=steps).audio for steps in (0, 1, 4))
    assert 0 < np.std(one - none) < np.std(one) and 0 < np.std(four - one) < np.std(one)


def test_silence_stays_silent_and_keeps_its_place(source):
    audio = np.concatenate([np.zeros(RATE + 77), source.audio, np.zeros(3 * RATE), 0.3 * source.audio])
    take = studio.convert((audio + np.random.default_rng(0).normal(0, 2e-4, len(audio)), RATE), "silas")
    assert abs(len(take.audio) - len(audio)) < 150
    assert sounding(take.audio)[[0, -1]] == pytest.approx(sounding(audio)[[0, -1]], abs=0.12)
    first, gap, second = np.split(take.audio, [2 * RATE + len(source.audio), 3 * RATE + len(source.audio)])
    assert not gap.any() and np.linalg.norm(second) / np.linalg.norm(first) == pytest.approx(0.3, rel=0.25)
    for room in (np.zeros(RATE), np.random.default_rng(0).normal(0, 0.002, 3 * RATE)):
        assert not studio.convert((room, RATE), "silas").audio.any()


def test_a_song_keeps_its_melody_across_the_joins():
    pitches = [57, 60, 64, 62, 59, 55]
    notes = tuple(Note(None if i else "ah", pitch, 0.3 + 1.9 * i, 1.9) for i, pitch in enumerate(pitches))
    pieces = list(studio.stream_conversion(studio.sing(Score(notes), "marlow", vibrato=0), "imogen"))
    audio = studio.Take.join(pieces).audio
    sung = [
        69 + 12 * np.log2(median_pitch(audio[int((note.start + 0.4) * RATE) :][:RATE]) / 440)
        for note in notes
    ]
    assert sung == pytest.approx(pitches, abs=0.25)
    around = audio[len(pieces[0].audio) - 1200 :][:2400].reshape(10, -1).std(axis=1)
    assert len(pieces) == 2 and around.min() > 0.6 * around.max()


@pytest.mark.parametrize(
    "options", [{"pitch": "high"}, {"pitch": 40}, {"steps": 1.5}, {"loudness": "eleven"}]
)
def test_mistakes_are_refused_at_the_call(source, options):
    with pytest.raises(studio.InputError):
        studio.stream_conversion(source, "wren", **options)


def test_the_commands_clone_by_name_and_convert(source, tmp_path):
    def melisma(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "studio", *map(str, arguments)], capture_output=True, text=True
        )

    soundfile.write(guest := tmp_path / "House guest.wav", stranger(PASSAGE), RATE)
    source.save(line := tmp_path / "line.mp3")
    try:
        assert "Saved as 'House guest'" in melisma("clone", guest, "--instant").stderr
        assert "already" in melisma("clone", guest).stderr
        assert "would replace" in melisma("convert", line, "-v", "wren", "-o", line).stderr
        assert melisma("convert", line, "-v", "house guest", "-o", tmp_path / "out.wav").returncode == 0
    finally:
        user_shelf().delete("House guest")
    audio, _ = soundfile.read(tmp_path / "out.wav", dtype="float32")
    assert abs(len(audio) - len(source.audio)) < 480 and median_pitch(audio) < 0.8 * median_pitch(
        source.audio
    )
