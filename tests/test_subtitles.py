from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from studio.errors import InputError
from studio.text import subtitles
from studio.text.subtitles import Cue, read_subtitles

FIRST, SECOND = "00:00:01,000 --> 00:00:02,500", "01:02:03,040 --> 01:02:05,000"
CLEAN = f"1\n{FIRST}\nThe café\nis open.\n\n2\n{SECOND}\nCome in.\n"
CUES = [Cue(1.0, 2.5, "The café is open."), Cue(3723.04, 3725.0, "Come in.")]
VTT = f"""WEBVTT - a title
Kind: captions

STYLE
::cue {{ color: red }}

opening
00:01.000 --> 00:02.500 align:start position:10%
<v Ann>The <c.loud>café</c> <00:01.800>is open.

NOTE about
the next one

{SECOND.replace(",", ".")}
Come in.
"""


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", encoding=None):
        (path := tmp_path / "a.srt").write_bytes(text.encode(saved_as))
        return read_subtitles(path, encoding)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        VTT,
        "\ufeff\n\n" + CLEAN.strip(),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", " \t\n", "\n\n", "\n  ")),
        *(CLEAN.replace(" --> ", arrow) for arrow in ("-->", " -> ", " —> ", "\xa0-->\t")),
        CLEAN.replace(",", "."),
        CLEAN.replace(",", ":"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace(FIRST, "0:0:1 --> 0:00:02,5  X1:10 X2:20"),
        f"{FIRST}\nThe café is open.\n{SECOND}\nCome in.",
        f"7\n{SECOND}\nCome in.\n\n3\n{FIRST}\nThe café is open.\n\n4\n{FIRST}\n<i></i>\n",
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text) == CUES


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r'{\an8}<I>Up</I> <font color="#fff">here</font>{y:i}', "Up here"),
        ("Fish &amp; chips&nbsp;&#8212; R&D &copy2 &lt;i&gt;", "Fish & chips — R&D &copy2 <i>"),
        ("- Ready?\n<i>-Yes.</i> - Good.", "Ready? Yes. Good."),
        ("-5 degrees - or so", "-5 degrees - or so"),
        (r"One\NTwo<br/>Three", "One Two Three"),
        ("If a < b and c > d, press <Enter> {twice}", "If a < b and c > d, press <Enter> {twice}"),
        ("Paris --> Rome\n10:30 is late", "Paris --> Rome 10:30 is late"),
        ("<ruby>公園<rt>こうえん</rt></ruby>を\n歩く", "公園を歩く"),
        ("[pause:1s] [read](/ɹˈɛd/)", "[pause:1s] [read](/ɹˈɛd/)"),
        ("2", "2"),
        ("Room\n101", "Room 101"),
        ("One.\n\nTwo.", "One. Two."),
    ],
)
@pytest.mark.parametrize("numbers", [("", ""), ("1\n", "2\n")])
def test_cue_text(read, numbers, written, plain):
    cues = read(f"{numbers[0]}{FIRST}\n{written}\n\n{numbers[1]}{SECOND}\n{written}\n")
    assert [cue.text for cue in cues] == [plain, plain]


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ("01:02:O3,040 --> 01:02:05,000", "line 7 should give times"),
        ("01:72:03,040 --> 01:72:05,000", "line 7 should give times"),
        ("01:02:03,040 01:02:05,000", "line 7 should give times"),
        ("01:02:03,040 -->", "line 7 should give times"),
        ("-00:00:01,000 --> 00:00:05,000", "line 7 should give times"),
        ("01:02:05,000 --> 01:02:03,000", "line 7 must end after it starts"),
        ("01:02:03,040 --> 99:02:05,000", "line 7 ends later than 24 hours"),
        ("", "line 6 has no times"),
    ],
)
def test_a_wrong_time_names_its_line(read, times, cause):
    with pytest.raises(InputError, match=cause):
        read(CLEAN.replace(SECOND, times))


@pytest.mark.parametrize("text", ["", "WEBVTT\n", "Only prose.", f"1\n{FIRST}\n"])
def test_a_file_without_cues_is_refused(read, text):
    with pytest.raises(InputError, match="no subtitles"):
        read(text)


def test_too_many_cues_are_refused(read, monkeypatch):
    monkeypatch.setattr(subtitles, "MAX_CUES", 2)
    assert read(CLEAN) == CUES
    with pytest.raises(InputError, match="more than 2 subtitles"):
        read(CLEAN * 2)


def test_another_encoding_is_an_option(read):
    assert read(CLEAN, "cp1252", "windows-1252") == CUES
    with pytest.raises(InputError, match="encoding option"):
        read(CLEAN, "cp1252")


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([FIRST, SECOND, "WEBVTT", "1", "2", "", "NOTE"]) | st.text(max_size=8)))
def test_any_lines_give_ordered_cues_or_a_message(read, lines):
    with suppress(InputError):
        cues = read("\n".join(lines))
        assert cues == sorted(cues, key=lambda cue: cue.start)
        assert all(cue.text and cue.start < cue.end for cue in cues)
