from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from listening import RATE, median_pitch
from test_cli import melisma  # noqa: F401

import studio
from studio.audio.loudness import limit, loudness
from studio.mixing import Song, Track, mixed
from studio.score.harmony import unsung, with_words_of
from studio.score.model import Note, Score
from studio.score.project import save_project
from studio.settings import Settings
from studio.take import Attention, Take

HYMN = """X:1
L:1/4
Q:1/4=120
K:C
V:1 name=Soprano
z G A2|
w:sun-rise
w:moon-light
V:2 name=Alto
z G F2|
V:3 name=Bass
z C, F,2|
w:oh my
V:4 name=Piano
C, G F2|c4|
"""


@pytest.fixture
def hymn(tmp_path):
    (path := tmp_path / "hymn.abc").write_text(HYMN)
    return path


def words(score):
    return [note.syllable for note in score.notes]


def pitch_at(audio, start, end):
    return 69 + 12 * np.log2(median_pitch(audio[int(start * RATE) : int(end * RATE)]) / 440)


def test_every_vocal_part_is_read_and_none_is_left_in_the_accompaniment(hymn):
    parts = studio.read_parts(hymn, verse=2)
    assert [(part.name, words(part)) for part in parts] == [
        ("Soprano", ["moon", "light"]),
        ("Alto", ["moon", "light"]),
        ("Bass", ["oh", "my"]),
    ]
    piano = [48, 67, 65, 72]  # which keeps the notes that it shares with the alto
    assert [note.pitch for note in unsung(parts)] == piano
    assert [note.pitch for note in unsung([studio.read_score(hymn, n) for n in (1, 2, 3)])] == piano
    bass, alto = studio.read_parts(hymn, ["bass", 2, "Bass"])
    assert (bass.name, alto.name, len(bass.accompaniment)) == ("Bass", "Alto", 6)


def test_the_leads_held_notes_do_not_keep_a_plainer_part_from_its_words(hymn):
    hymn.write_text(HYMN.replace("z G A2|\nw:sun-rise\nw:moon-light", "z G/A/ A/B/c/A/|\nw:sun * day * * *"))
    assert words(studio.read_parts(hymn)[1]) == ["sun", "day"]


def test_a_part_that_misses_half_a_word_holds_its_note_and_takes_no_other_verse(hymn):
    lead = "V:1\nC D E F|G A2 z|\nw:a b c d na-ture\nw:e f g h so is\n"
    hymn.write_text(f"X:1\nL:1/4\nK:C\n{lead}V:2\nC D E F|z A2 z|\n")
    assert [words(studio.read_score(hymn, 2, verse))[3:] for verse in (1, 2)] == [["d", None], ["h", "is"]]


def test_a_project_gives_back_its_parts_and_any_of_them_has_the_accompaniment(hymn):
    parts = studio.read_parts(hymn)
    save_project(path := hymn.with_suffix(".melisma"), parts, {})
    assert studio.read_parts(path) == parts
    assert studio.read_score(path, "bass") == replace(parts[2], accompaniment=parts[0].accompaniment)


def test_a_part_takes_the_leads_words_only_if_it_moves_with_them():
    lead = Score((Note("good", 60, 0, 1), Note("day", 62, 1, 1)))
    along = Score(tuple(Note(None, 55, start, 0.5) for start in (0, 0.5, 1)))
    later = Score((Note(None, 55, 1, 1), Note(None, 55, 2, 1)))
    assert words(with_words_of(lead, along)) == ["good", None, "day"]
    assert words(with_words_of(lead, later)) == [None, None]
    lead = Score(
        tuple(Note(text, 60, at, 1, text == "na") for at, text in enumerate(["a", "b", "c", "na", "ture"]))
    )
    resting = Score(tuple(Note(None, 55, start, 1) for start in (0, 1, 2, 4)))
    assert words(with_words_of(lead, resting)) == ["a", "b", "c", None]  # and never half a word


def test_each_part_has_a_stem_in_tune_and_a_voice_for_its_range(hymn):
    song = studio.sing(studio.read_parts(hymn), accompaniment=True, loudness="podcast")
    assert list(song.stems) == ["1-Soprano", "2-Alto", "3-Bass", "accompaniment"]
    assert [pitch_at(stem, 1.2, 1.8) for stem in song.stems.values()][:3] == pytest.approx(
        [69, 65, 53], abs=0.25
    )
    assert np.abs(sum(song.stems.values()) - song.audio).max() < 1e-6
    assert 4 < song.duration < 4.1 and np.abs(song.audio).max() < 10 ** (-1 / 20)
    assert song.voices[0] == "wren" and len(set(song.voices)) == 3
    assert studio.singing.suggested_transpose(studio.read_score(hymn, "bass"), song.voices[2]) == 0
    assert [word.text for word in song.words] == ["sunrise"]
    followed = studio.sing(studio.read_parts(hymn), accompaniment=True, loudness="podcast", follow=3)
    assert [word.text for word in followed.words] == ["oh", "my"]
    assert np.abs(followed.audio - song.audio).max() < 1e-5


def test_two_in_unison_are_two_singers_and_as_loud_as_one():
    score = Score((Note("far", 62, 0.5, 3),))
    song = studio.sing([score, score], "wren")
    assert abs(np.corrcoef(*song.stems.values())[0, 1]) < 0.7
    assert loudness(song.audio, RATE) == pytest.approx(loudness(studio.sing(score).audio, RATE), abs=2)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(st.integers(1, 90), min_size=1, max_size=5), st.integers(0, 40_000))
def test_a_loud_mix_is_limited_alike_wherever_it_is_cut_and_keeps_the_leads_attention(lengths, samples):
    noise, how = np.random.default_rng(0).standard_normal, Settings(studio.find_voice("wren"))
    looked = (Attention(0, 0.005, ("a",), np.ones((1, 1))),)
    pieces = [Take(noise(150 * n, np.float32) / 4, [], np.zeros(n), how, attention=looked) for n in lengths]
    other = noise(samples, np.float32) / 4
    song = Song.of(mixed({"lead": iter(pieces)}, "lead", {"other": Track(np.array_split(other, 3))}, ()))
    assert len(song.audio) == 150 * len(song.f0) == 150 * max(sum(lengths), -(-samples // 150))
    total = sum(
        np.pad(one, (0, len(song.audio) + 999 - len(one))) for one in (Take.join(pieces).audio, other)
    )
    assert np.abs(song.audio - limit(total, RATE, -1.5)[:-999]).max() < 1e-5
    assert np.abs(sum(song.stems.values()) - song.audio).max() < 1e-5
    assert [one.start for one in song.attention] == pytest.approx(np.cumsum([0, *lengths[:-1]]) / 160)


@pytest.mark.parametrize(("offset", "level", "gain"), [(1.5, 0, 0.9), (-0.5, -12, 0.01)])
def test_a_backing_track_is_placed_by_bar_1_and_levelled_against_the_singing(offset, level, gain):
    seconds = np.arange(4 * 44100) / 44100
    track = gain * np.sin(2 * np.pi * 440 * seconds) * (seconds >= 2)
    song = studio.sing(
        Score((Note("go", 60, 0.5, 1),)), backing=(track, 44100), backing_level=level, backing_offset=offset
    )
    backing = song.stems["backing"]
    assert np.argmax(np.abs(backing) > 0.01) / RATE == pytest.approx(2 - offset, abs=0.001)
    assert song.duration == pytest.approx(4 - offset, abs=0.01)
    assert loudness(backing, RATE) == pytest.approx(-20 + level, abs=0.5)


@pytest.mark.parametrize(
    ("parts", "options", "sentence"),
    [
        (0, {}, "from 1 to 16 sung parts"),
        (3, {"voice": ["wren", "silas"]}, "each sung part: 3, not 2"),
        (2, {"follow": 3}, "from 1 to 2"),
        (1, {"backing": (np.ones(RATE), RATE), "backing_offset": 2}, "lasts 1.0 s"),
        (1, {"backing": (np.zeros(RATE), RATE)}, "is silent"),
        (1, {"backing": "missing.wav"}, "missing.wav"),
        (1, {"backing": (np.ones(RATE), RATE), "backing_level": 40}, "from -30 to 12"),
    ],
)
def test_mistakes_are_refused_before_anything_is_sung(parts, options, sentence):
    with pytest.raises(studio.InputError, match=sentence):
        studio.stream_song([Score((Note("la", 60, 0, 1),))] * parts, **options)


def test_the_command_writes_stems_that_add_up_to_its_mix(melisma, hymn):  # noqa: F811
    soundfile.write("band.flac", np.sin(np.arange(48000 * 6) / 40)[:, None] * [0.5, 0.2], 48000)
    command = "sing hymn.abc -o mix.wav --part alto --part 3 -v wren -v silas --accompaniment --stems stems"
    assert melisma(*command.split(), "--backing", "band.flac", "--backing-offset", "1")[0] == 0
    stems = {path.stem: soundfile.read(path)[0] for path in sorted((hymn.parent / "stems").iterdir())}
    assert list(stems) == ["1-Alto", "2-Bass", "accompaniment", "backing"]
    assert {len(stem) for stem in stems.values()} == {5 * RATE}
    assert np.abs(sum(stems.values()) - soundfile.read("mix.wav")[0])[99:-99].max() < 1e-4
    assert "Cannot make the folder" in melisma(*command.split()[:-1], "hymn.abc")[0]
