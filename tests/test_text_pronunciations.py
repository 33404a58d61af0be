"""The user's pronunciation list: reading the file, and finding its words in text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.errors import InputError
from studio.text.pronunciations import parse_pronunciations, read_pronunciations
from studio.text.reading import read_text


def spoken(text, entries):
    return [word.spoken for sentence in read_text(text, None, entries) for word in sentence.words]


@pytest.mark.parametrize(
    "content",
    [
        "# names\nSiobhan = shiv awn\n\nLa Jolla=/ləˈhɔɪə/\n",
        "\ufeffSiobhan\tshiv awn\t\r\nLa  Jolla\t/ləˈhɔɪə/\t\r\n",
        'Word,Pronunciation\n"Siobhan", "shiv awn"\n,\nLa Jolla,/ləˈhɔɪə/',
        "Notes,IPA,Word\nIrish; f,shiv awn,Siobhan\n,/ləˈhɔɪə/,La Jolla",
        "sep=;\nSiobhan;shiv awn\nLa Jolla;/ləˈhɔɪə/",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    path = tmp_path / "list.txt"
    path.write_bytes(content.encode())
    assert read_pronunciations(path) == {"Siobhan": "shiv awn", "La Jolla": "/ləˈhɔɪə/"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a = b\nlonely", "Line 2 .*word = respelling"),
        ("a = b\na = c", "Line 2 .*already listed"),
        ("a = /b4/", "“4”"),
        ("a = ˈeɪ", "between two slashes"),
        ("a = мир", "Cyrillic"),
    ],
)
def test_mistakes_name_their_line(content, message):
    with pytest.raises(InputError, match=message):
        parse_pronunciations(content)


def test_whole_words_and_longest_phrase():
    entries = {"york": "yawk", "new york": "big apple", "C#": "see sharp"}
    assert spoken("New\nyork, York, Yorkshire, C#", entries) == [
        "big apple",
        "yawk",
        "Yorkshire",
        "see sharp",
    ]


def test_case():
    entries = {"Reading": "redding", "Zorb": "sorb"}
    assert spoken("Reading reading zorb", entries) == ["redding", "reading", "sorb"]


def test_listed_words_keep_their_context():
    found = next(read_text("Dr. Ng's, the Ng", None, {"Ng": "/ɪŋ/"})).words
    assert [word.phonemes for word in found] == ["dˈɑktəɹ", "ˈɪŋz", "ði", "ˈɪŋ"]


def test_other_scripts():
    assert spoken("NASA는", {"NASA": "나사"})[0] == "나사"
    assert next(read_text("他姓单。", None, {"单": "善"})).words[-1].spoken == "善"


@settings(derandomize=True, deadline=None)
@given(st.text('ab é=,;\t\n\r\0"/#ə\u200b', max_size=30))
def test_any_list_is_usable_or_refused(content):
    try:
        entries = parse_pronunciations(content)
    except InputError:
        return
    assert spoken("Go a b", entries)[0] == "Go"
