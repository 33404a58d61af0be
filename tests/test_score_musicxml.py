"""MusicXML as notation programs write it."""

import zipfile

import pytest

from studio.errors import InputError
from studio.score.reading import read_score

OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline><repeat direction="backward"/></barline>'
REST = "<note><rest/><duration>1</duration></note>"
TIE, UNTIE = '<tie type="start"/>', '<tie type="stop"/>'


def note(name, beats=1, *verses, extra=""):
    lyrics = "".join(
        f'<lyric number="{number}"><syllabic>{"begin" if text.endswith("-") else "single"}</syllabic>'
        f"<text>{text.rstrip('-_')}</text>{'<extend/>' * text.endswith('_')}</lyric>"
        for number, text in enumerate(verses, 1)
        if text
    )
    pitch = f"<pitch><step>{name[0]}</step><octave>{name[1]}</octave></pitch>"
    return f"<note>{extra}{pitch}<duration>{beats}</duration>{lyrics}</note>"


def direction(mark, sound=""):
    return f"<direction><direction-type>{mark}</direction-type>{sound and f'<sound {sound}/>'}</direction>"


def words(text):
    return direction(f"<words>{text}</words>")


def ending(numbers, inside):
    start = f'<barline><ending number="{numbers}" type="start"/></barline>'
    return f'{start}{inside}<barline><ending type="stop"/></barline>'


def document(**parts):
    listed = "".join(f'<score-part id="{name}"><part-name>{name}</part-name></score-part>' for name in parts)
    music = "".join(
        f'<part id="{name}">{"".join(f"<measure>{bar}</measure>" for bar in bars)}</part>'
        for name, bars in parts.items()
    )
    return f"<score-partwise><part-list>{listed}</part-list>{music}</score-partwise>"


@pytest.fixture
def read(tmp_path):
    def read(*bars, text=None, saved_as="utf-8", **options):
        path = tmp_path / "song.musicxml"
        path.write_text(document(Voice=bars) if text is None else text, encoding=saved_as)
        return read_score(path, **options)

    return read


def table(score):
    return [(n.syllable, n.pitch, round(n.start, 3), round(n.duration, 3)) for n in score.notes]


def sung(score):
    return " ".join(n.syllable or "_" for n in score.notes)


def bar(*verses):
    return note("C4", 4, *verses)


def test_no_tempo_is_a_stated_default(read):
    score = read(note("C4", 1, "we") + note("D4", 1, "go") + note("E4", 1, "up") + note("F4", 1, "now"))
    assert (sung(score), score.notes[-1].end) == ("we go up now", 2.0)
    assert "120" in score.warnings[0]


def test_chords_and_ties(read):
    first = note("E4", 2, "long") + note("C4", 2, extra="<chord/>") + note("G4", 2, "day", extra=TIE)
    score = read(first, note("G4", 4, extra=UNTIE))
    assert table(score) == [("long", 64, 0, 1), ("day", 67, 1, 3)]
    assert [n.pitch for n in score.accompaniment] == [60]


def test_extenders_ties_and_rests(read):
    first = note("C4", 1, "oh_") + note("D4") + note("E4", 1, "my", extra=TIE) + note("E4", extra=UNTIE)
    score = read(first, REST + note("F4", 1, "dear"))
    assert table(score) == [
        ("oh", 60, 0, 0.5),
        (None, 62, 0.5, 0.5),
        ("my", 64, 1, 1),
        ("dear", 65, 2.5, 0.5),
    ]


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        ([bar("in"), OPEN + bar("a", "b"), bar("all") + CLOSE, bar("out")], "in a all b all out"),
        ([bar("a", "b") + CLOSE, bar("c", "d") + CLOSE], "a b c d"),
        ([bar("a", "b", "c"), ending("1, 2", bar("x", "y") + CLOSE), ending("3", bar("z"))], "a x b y c z"),
        ([bar("a"), ending("1", bar("x")), bar("y") + CLOSE, ending("2", bar("z"))], "a x y a z"),
        ([bar("a"), ending("1", bar("x") + CLOSE), bar("b") + CLOSE], "a x a b b"),
        ([bar("a", "c") + words("Fine"), bar("b") + words("D.C. al Fine")], "a b c"),
        ([bar("a", "b", "c") + CLOSE, bar("x") + words("Da Capo")], "a b x c x"),
        (
            [bar("a"), ending("1", bar("x") + CLOSE), ending("2", bar("y")), bar("z") + words("D.C.")],
            "a x a y z a y z",
        ),
        (
            [
                bar("in"),
                direction("<segno/>", 'segno="s"') + bar("a", "c") + direction("<words/>", 'tocoda="c"'),
                bar("b") + direction("<words/>", 'dalsegno="s"'),
                direction("<coda/>", 'coda="c"') + bar("end") + CLOSE,
            ],
            "in a b c end end",
        ),
        (
            [
                bar("a") + direction("<coda/>"),
                bar("b") + words("D.C. al Coda"),
                direction("<coda/>") + bar("z"),
            ],
            "a b a z",
        ),
        ([bar("one", "ho-"), bar("two"), bar("three", "ly") + CLOSE], "one two three ho _ ly"),
        (
            [
                bar("a") + words("Fine"),
                OPEN + bar("b"),
                ending("1", bar("x") + CLOSE),
                ending("2", bar("y") + words("D.C.")),
            ],
            "a b x b y a",
        ),
    ],
)
def test_forms(read, bars, expected):
    assert sung(read(*bars)) == expected


def test_an_ending_that_is_never_reached_is_reported(read):
    score = read(bar("a"), ending("1", bar("x")), ending("2", bar("y")))
    assert sung(score) == "a x"
    assert "never reach bar 3" in score.warnings[0]


def test_tempos_are_repeated_with_their_bars(read):
    dotted = (
        "<metronome><beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 40</per-minute></metronome>"
    )
    score = read(direction(dotted) + bar("a"), '<sound tempo="240"/>' + bar("b") + CLOSE)
    assert score.tempos == ((0, 60), (4, 240), (8, 60), (12, 240))
    assert [n.duration for n in score.notes] == [4, 1, 4, 1]


def test_dynamics_and_hairpins(read):
    p, f, sfz = (direction(f"<dynamics><{name}/></dynamics>") for name in ("p", "f", "sfz"))
    grow, fade, stop = (direction(f'<wedge type="{kind}"/>') for kind in ("crescendo", "diminuendo", "stop"))
    c = note("C4")
    score = read(c, p + grow + c * 4 + stop, f + c + sfz + c + fade + c * 2 + stop, c)
    assert [n.level for n in score.notes] == [0, -5, -3, -1, 1, 3, 6, 3, 1.5, 0]


def test_transposing_parts_sound_as_heard_and_octave_clefs_as_written(read):
    transpose = "<transpose><chromatic>-2</chromatic><octave-change>-1</octave-change></transpose>"
    clef = "<clef><sign>G</sign><clef-octave-change>-1</clef-octave-change></clef>"
    assert read(f"<attributes>{transpose}</attributes>" + note("D5")).notes[0].pitch == 60
    assert read(f"<attributes>{clef}</attributes>" + note("C3")).notes[0].pitch == 48


def test_pickup_grace_and_cue_notes(read):
    score = read(
        note("D4", 0, "a", extra="<grace/>") + note("C4"), note("E4", 2, extra="<cue/>") + note("G4", 2)
    )
    assert (table(score), score.pickup) == ([("a", 60, 0, 0.5), (None, 67, 1.5, 1)], 1)


def test_parts_and_verses_are_chosen_or_listed(read):
    text = document(Flute=[note("C6", 4)], Soprano=[bar("1. one", "2. two")], Alto=[note("A3", 4)])
    score = read(text=text)
    assert (sung(score), score.part, score.verses, len(score.accompaniment)) == ("one", 2, 2, 2)
    assert table(read(text=text, part="alto", verse=2)) == [("two", 57, 0, 2)]
    assert read(text=text, part="3") == read(text=text, part=3)
    with pytest.raises(InputError, match=r"1 \(Flute\), 2 \(Soprano\), 3 \(Alto\)"):
        read(text=text, part=4)
    with pytest.raises(InputError, match="from 1 to 2"):
        read(text=text, verse=0)


@pytest.mark.parametrize("encoding", ["utf-16", "Shift_JIS", "utf-8-sig"])
def test_declared_encodings(read, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + document(Voice=[bar("あ")])
    assert sung(read(text=text, saved_as=encoding)) == "あ"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("<html/>", "not a MusicXML score"),
        (document(Voice=[bar("a")])[:-9], "cut short"),
        (document(Voice=[REST]), "no notes"),
        (document(Voice=[note("C4", 172_800)]), "to 60, not 86400"),
        (document(Voice=[note("C4", "NaN")]), "where a number must be"),
        (document(Voice=[bar("a") + CLOSE.replace("/>", ' times="999999999"/>')]), "more than 100 times"),
        (document(Voice=[bar("a")] * 30 + [bar("b") + CLOSE.replace("/>", ' times="99"/>')]), "60 minutes"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "entities"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text=text)


def test_zipped_scores_open_unless_they_unpack_huge(tmp_path):
    def zipped(text):
        with zipfile.ZipFile(tmp_path / "song.mxl", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
            file.writestr("META-INF/container.xml", '<container><rootfile full-path="a.xml"/></container>')
            file.writestr("a.xml", text)
        return read_score(tmp_path / "song.mxl")

    assert sung(zipped(document(Voice=[bar("a")]))) == "a"
    with pytest.raises(InputError, match="unpacks to more than 30 MB"):
        zipped(" " * 31_000_000)
