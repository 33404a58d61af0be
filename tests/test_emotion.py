from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from listening import RATE, mean_spectrum, median_pitch

import studio
from studio.emoting import prompt
from studio.emotion import EMOTIONS, feeling_of
from studio.envelope import SPEECH_BANDS
from studio.loading import shared_engine
from studio.score.model import Note, Score

LINE = "The parcel was left beside the kitchen door."


@pytest.fixture(scope="module")
def plain():
    return studio.say(LINE, "silas")


def brightness(audio):
    spectrum = mean_spectrum(audio)
    return spectrum[20:40].mean() - spectrum[:12].mean()


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("Happy", (("happy", 1),)),
        (" sad : 0,5 + angry:30% ", (("angry", 0.3), ("sad", 0.5))),
        ("sad:.25+sad:.25+neutral", (("sad", 0.5),)),
        ({"happy-2": 0.4, "whisper": 1, "angry": 0}, (("happy-2", 0.4), ("whisper", 1))),
    ],
)
def test_emotions_are_read_as_people_write_them(written, wanted):
    assert feeling_of(written) == wanted


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*EMOTIONS, "sad-1", ":", "+", "0.5", "9", "-", "%", " ", "nan", "."]), max_size=8
    )
)
def test_any_string_is_a_bounded_feeling_or_a_clear_error(parts):
    try:
        feeling = feeling_of("".join(parts))
    except studio.InputError:
        return
    assert sum(strength for name, strength in feeling if name != "whisper") <= 2
    assert feeling_of(dict(feeling)) == feeling


@pytest.mark.parametrize("emotion", ["neutral", "angry:0", {}])
def test_no_strength_is_the_plain_voice(plain, emotion):
    assert np.array_equal(studio.say(LINE, "silas", emotion=emotion).audio, plain.audio)


def test_each_emotion_moves_the_voice_its_own_way(plain):
    happy, sad, angry = (studio.say(LINE, "silas", emotion=name) for name in ("happy", "sad", "angry"))
    half = studio.say(LINE, "silas", emotion="happy:0.5")
    assert 1.04 * median_pitch(plain.audio) < median_pitch(half.audio) < median_pitch(happy.audio) / 1.04
    assert sad.duration > 1.1 * plain.duration
    assert median_pitch(sad.audio) < median_pitch(plain.audio) < median_pitch(angry.audio)
    assert brightness(angry.audio) > brightness(plain.audio) + 0.2


@pytest.mark.parametrize("emotion", ["happy", "sad:2"])
def test_no_emotion_sharpens_the_treble_that_its_corpus_lacks(plain, emotion):
    engine, plan = shared_engine(), plain.plans[0]
    felt = replace(plan, feeling=prompt(feeling_of(emotion))[None])
    change = engine.envelope(felt)[0].total - engine.envelope(plan)[0].total
    assert change[:, SPEECH_BANDS:].max() < 1e-4 and change.max() > 0.5


@pytest.mark.parametrize("voice", ["wren", "seoyeon", "silas"])
def test_happy_and_angry_lift_a_high_voice_as_they_do_a_low_one(voice):
    plain, happy, angry = (
        12 * np.log2(median_pitch(studio.say(LINE, voice, "en", emotion).audio))
        for emotion in (None, "happy", "angry")
    )
    assert 2.5 < happy - plain < 7.5
    assert 2 < angry - plain < 7.5


def test_a_whisper_has_no_pitch_and_keeps_its_timing(plain):
    take = studio.say(LINE, "silas", emotion="whisper")
    assert not take.f0.any() and take.duration == pytest.approx(plain.duration, abs=0.1)
    assert brightness(take.audio) > brightness(plain.audio) + 1


def test_markup_holds_until_changed_and_overrules_the_argument(plain):
    assert np.array_equal(studio.say(f"[neutral] {LINE}", "silas", emotion="sad").audio, plain.audio)
    take = studio.say(
        "You may all [whisper] lean way in [emotion:default] and listen now. [sad face]", "silas"
    )
    may, way, now = (
        (take.f0[round(word.start * 160) + 8 : round(word.end * 160) - 8] > 0).mean()
        for word in (take.words[1], take.words[4], take.words[8])
    )
    assert way < 0.1 < 0.35 < min(may, now) and take.words[-1].text == "face"


@pytest.mark.parametrize("emotion", ["happy", "sad", "angry"])
def test_an_emotion_is_taken_from_another_speaker_in_another_language(emotion, tmp_path):
    take = studio.say("Wir sehen uns morgen früh am Bahnhof.", "greta", emotion={emotion: 1.5})
    take.save(path := tmp_path / "a.wav")
    heard = studio.emotion_of(path)
    assert sum(strength for name, strength in heard.items() if name.startswith(emotion)) > 0.5
    assert np.array_equal(*(studio.say("Go on.", emotion=given).audio for given in (str(path), heard)))


def test_a_song_takes_an_emotions_colour_and_stays_in_tune():
    score = Score((Note("far", 52, 0.5, 1),))
    sad, angry, whispered = (
        studio.sing(score, "silas", emotion=name) for name in ("sad", "angry", "whisper")
    )
    assert [median_pitch(take.audio) for take in (sad, angry)] == pytest.approx([164.8] * 2, rel=0.015)
    assert brightness(angry.audio[RATE // 2 :]) > brightness(sad.audio[RATE // 2 :]) + 0.2
    assert not whispered.f0.any() and whispered.audio.std() > 0.02
