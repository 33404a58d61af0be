"""MIDI, ABC, UST and USTX, and what becomes of damaged files."""

from contextlib import suppress

import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.errors import InputError
from studio.score.reading import read_score
from studio.score.writing import write_score

ABC = """X:1
T:Day
M:3/4
L:1/4
Q:1/4=60
K:G
D|:(3GAB [ce]>^d|1 f3-:|2 {g}f2 z|]
w:A sun-ny_ day is gone now
"""
USTX = """name: Day
tempos: [{position: 0, bpm: 60}]
tracks: [{track_name: Lead}]
voice_parts:
- position: 480
  notes:
  - {position: 0, duration: 480, tone: 60, lyric: no}
  - {position: 480, duration: 480, tone: 62, lyric: "sunny[s ah n iy]"}
  - {position: 960, duration: 480, tone: 64, lyric: +~}
  - {position: 1440, duration: 480, tone: 65, lyric: +}
  - {position: 1920, duration: 480, tone: 65, lyric: AP}
"""
UST = "[#SETTING]\nTempo=50000\n[#0000]\nLength=480\nLyric=う\nNoteNum=60\nTempo=100\n"
UST += "[#0001]\nLength=480\nLyric=u み_C4\nNoteNum=62\n"


@pytest.fixture
def read(tmp_path):
    def read(name, text, saved_as="utf-8", **options):
        (tmp_path / name).write_text(text, encoding=saved_as)
        return read_score(tmp_path / name, **options)

    return read


@pytest.fixture
def midi(tmp_path):
    def read(*tracks, saved_as="utf-8", **options):
        file = mido.MidiFile(ticks_per_beat=480, charset=saved_as)
        for events in tracks:
            track, now = file.add_track(), 0
            for tick, message in sorted(events, key=lambda event: event[0]):
                track.append(message.copy(time=tick - now))
                now = tick
        file.save(tmp_path / "song.mid")
        return read_score(tmp_path / "song.mid", **options)

    return read


def quarters(*pitches, length=480, channel=0):
    return [
        (480 * beat + offset, mido.Message(kind, note=pitch, channel=channel))
        for beat, pitch in enumerate(pitches)
        if pitch
        for kind, offset in (("note_on", 0), ("note_off", length))
    ]


def lyrics(*texts, kind="lyrics"):
    return [
        (480 * beat, mido.MetaMessage(kind, text=text)) for beat, text in enumerate(texts) if text is not None
    ]


def sung(score):
    return " ".join((note.syllable or "_") + "-" * note.joins_next for note in score.notes)


def pitches(score):
    return [note.pitch for note in score.notes]


def test_lyric_events_that_share_a_tick(midi):
    score = midi(quarters(60, 62) + lyrics("") + lyrics("sun", "day"))
    assert (sung(score), pitches(score)) == ("sun day", [60, 62])


def test_words_in_the_notes_track_or_their_own(midi):
    notes, words = quarters(60, 64, 67), lyrics("good", "morn", "ing")
    bass, drums = quarters(40, length=1440), quarters(36, 36, 36, channel=9)
    for score in midi(notes + words), midi(words, drums, bass, notes):
        assert (sung(score), pitches(score)) == ("good morn ing", [60, 64, 67])


def test_an_unknown_encoding_is_asked_for(midi):
    events = quarters(60, 62, 64, 65, 67, 69) + lyrics(*"春天来到我家")
    assert sung(midi(events)) == sung(midi(events, saved_as="gbk", encoding="gbk")) == "春 天 来 到 我 家"
    with pytest.raises(InputError, match="set the encoding option"):
        midi(events, saved_as="gbk")
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        midi(events, encoding="klingon")


def test_utau_writes_shift_jis_into_midi(midi):
    score = midi(quarters(67, 64, 65, 62) + lyrics(*"あさひが"), saved_as="cp932")
    assert (sung(score), pitches(score)) == ("あ さ ひ が", [67, 64, 65, 62])


@pytest.mark.parametrize(
    "words",
    [
        lyrics("good", "morn-", "-", "ing"),
        lyrics("good ", "morn", None, "ing\r"),
        lyrics("\\good", " morn", None, "ing", kind="text") + lyrics("@TDay", kind="text"),
        lyrics("good morn-_ing"),
    ],
)
def test_ways_of_marking_words(midi, words):
    assert sung(midi(quarters(60, 62, 64, 65) + words)) == "good morn- _ ing"


def test_wordless_midi_and_legato(midi):
    score = midi(quarters(64, 62, 60, length=520) + lyrics("Made with a sequencer", kind="text"))
    assert (sung(score), score.notes[0].duration, len(score.warnings)) == ("_ _ _", 0.5, 1)


def test_an_introduction_is_played_and_not_sung(midi):
    score = midi(quarters(72, 71, 60, 62) + lyrics(None, None, "go", "on"))
    assert (sung(score), [note.pitch for note in score.accompaniment]) == ("go on", [72, 71])


def test_ust_tempos_and_aliases(read):
    score = read("a.ust", UST, "cp932")
    assert (sung(score), [note.duration for note in score.notes], score.warnings) == ("う み", [0.6, 0.6], ())
    score = read("a.ust", UST.replace("Tempo=100\n", ""))
    assert score.notes[0].duration == 0.5
    assert "50000" in score.warnings[0]
    with pytest.raises(InputError, match="set the encoding option"):
        read("a.ust", UST, "gbk")


def test_ustx(read):
    score = read("a.ustx", USTX)
    assert (sung(score), score.notes[0].start, score.parts) == ("no sun- _ ny", 1, ("Lead",))


def test_abc(read):
    score = read("a.abc", ABC)
    assert sung(score) == "A sun- ny _ day is gone sun- ny _ day is now"
    assert pitches(score)[:7] == [62, 67, 69, 71, 76, 75, 78]
    assert [note.duration for note in score.notes[:7]] == pytest.approx([1, 2 / 3, 2 / 3, 2 / 3, 1.5, 0.5, 3])
    assert (score.title, score.meter, score.pickup) == ("Day", (3, 4), 1)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("K:Ddor\nF B _B B|B", [65, 71, 70, 70, 71]),
        ("K:Bb\n^F-|F F [K:A] C, c'", [66, 65, 49, 85]),
        ("K:C clef=treble-8\nC", [48]),
        ("V:1 transpose=-2\nK:F#m\nC", [59]),
        ('K:C\n"Am"C!fine!|D!D.C.!|]', [60, 62, 60]),
        ("K:C\nC|SD O|E!D.S.!||OF|]", [60, 62, 64, 62, 65]),
        ("K:C\n|:C::D:|\n|:E|[1F:|\n[2G|]", [60, 60, 62, 62, 64, 65, 64, 67]),
        ("K:C\nc d & E F|g", [72, 74, 79]),
        ("K:C\nC|\n\nX:2\nK:C\nD|", [60]),
        ("K:C\nC|D|]\n\nA ballad, collected by the sea.\n", [60, 62]),
    ],
)
def test_abc_pitches_and_forms(read, body, expected):
    assert pitches(read("a.abc", f"X:1\n{body}")) == expected


def test_abc_words(read):
    tune = 'X:1\nK:C\n|:CDE|FG:|\nw:sch\\"on|of~the day\nw:2.~caf&eacute; a--\n+:way now\n'
    assert sung(read("a.abc", tune)) == "schön _ _ of the day café a- _ way now"
    latin = "X:1\nC:Grüber\nK:C\nC\nw:day\nw:schön\n"
    assert sung(read("a.abc", latin, "cp1252")) == "day"
    assert sung(read("a.abc", latin, "cp1252", verse=2, encoding="cp1252")) == "schön"
    with pytest.raises(InputError, match="set the encoding option"):
        read("a.abc", latin, "cp1252", verse=2)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.mid", "MThd", "not a MIDI file"),
        ("a.abc", "Dear diary", "no K: line"),
        ("a.abc", "K:C\nC/0", "length"),
        ("a.ust", "Lyric=a", "not a UST"),
        ("a.ustx", "[" * 9999, "damaged"),
        ("a.ustx", "voice_parts: [{notes: 3}]", "not a list"),
        ("a.pdf", "%PDF", "must end in"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    for name, text in {"a.abc": ABC, "a.ust": UST, "a.ustx": USTX}.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in ("a.mid", "a.musicxml"):
        write_score(read_score(folder / "a.abc"), folder / name)
    return sorted(folder.iterdir())


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.data())
def test_a_damaged_file_is_read_or_refused(samples, data):
    sample = data.draw(st.sampled_from(samples))
    content = bytearray(sample.read_bytes())
    patches = st.binary(max_size=2) | st.text("0189-/|:[]()>&_ \n", max_size=4).map(str.encode)
    for at, patch in data.draw(st.lists(st.tuples(st.integers(0, len(content)), patches), max_size=4)):
        content[at : at + 1] = patch
    path = sample.with_stem("damaged")
    path.write_bytes(content)
    with suppress(InputError):
        assert read_score(path).notes
