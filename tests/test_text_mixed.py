"""Where languages meet, characters that no dictionary has, pasted noise, and IPA pasted back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.errors import InputError
from studio.text import doubtful
from studio.text.decoding import decode
from studio.text.english import lexicon
from studio.text.languages import reader
from studio.text.reading import main_language, read_text
from studio.text.script import as_ipa


def words(text, *args):
    return [word for sentence in read_text(text, *args) for word in sentence.words]


def sound_of(written, text, *args):
    return next(word.phonemes for word in words(text, *args) if word.text == written)


def spoken(text, *args):
    return " ".join(word.spoken for word in words(text, *args))


def test_english_is_accented_only_in_a_sentence_of_another_language():
    assert sound_of("party", "我们明天去 party 吧") == "pʰˈɑɹtʰi"
    assert sound_of("party", "The party served 김치 and tea") == "pˈɑɹTi"


def test_the_users_ipa_is_never_accented():
    assert sound_of("party", "我们明天去 [party](/ˈpɑɹɾi/) 吧") == "pˈɑɹTi"
    assert sound_of("party", "我们明天去 party 吧", None, {"party": "/ˈpɑɹɾi/"}) == "pˈɑɹTi"


@pytest.mark.parametrize(
    "text",
    [
        "奈雪の茶很好喝，我每天都去那家店买一杯。",
        "我们都喜欢看ドラえもん。这是真的，请你相信我说的话，不要再问别人了，他们也都不知道这件事情到底是怎么回事呢。",
    ],
)
def test_a_few_kana_leave_chinese_chinese(text):
    assert {word.language for word in words(text) if word.text[0] >= "一"} == {"zh"}


@pytest.mark.parametrize(
    ("text", "language", "said"),
    [
        ("रुको, 5 रुपये और 6 रु. दो", "hi", "रुको पाँच रुपये और छह रुपये दो"),
        ("$1,250 y 2,500 casas", "es", "mil doscientos cincuenta dólares y dos mil quinientas casas"),
        ("al 655 120 340", "es", "al seis cinco cinco uno dos cero tres cuatro cero"),
        ("il 320 111 2233", "it", "il tre due zero uno uno uno due due tre tre"),
        ("12\t345", "fr", "douze trois cent quarante-cinq"),
        ("3 < 4", "de", "drei kleiner als vier"),
        ("1577-0012", "ko", "일오칠칠 공공일이"),
        ("12/25 또는 3/4(월)", "ko", "십이월 이십오 일 또는 삼월 사 일 월"),
        ("人気No.1", "ja", "人気 ナンバー 一"),
        ("Ende 2. Weltkrieg", "de", "Ende zweiter Weltkrieg"),
        ("Es el No. 5", "es", "Es el número cinco"),
        ("①②", "zh", "一 二"),
        ("5G网络", "zh", "五 G 网络"),
    ],
)
def test_says(text, language, said):
    assert spoken(text, language) == said


def test_marks_that_stand_for_sounds():
    assert words("人々", "zh")[0].phonemes == words("人人", "zh")[0].phonemes
    assert words("03ー1234ー5678", "ja")[0].phonemes == words("03-1234-5678", "ja")[0].phonemes
    assert words("ㄳ")[0].phonemes == words("ㄱㅅ")[0].phonemes


def test_a_greek_letter_in_korean_is_named():
    assert reader("ko")("α") == []
    assert spoken("α 입자") == "alpha 입자"


def test_a_long_vowel_mark_with_no_vowel_is_quiet(capfd):
    for run in ("ー", "ーーあ", "ｰあ", "彁ー", "々ー", "ゝー"):
        reader("ja")(run)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("start", "ending", "letter"),
    [
        ("雨が降る。", "これは彁です。", "彁"),
        ("下雨了。", "这是\U0002ceb0。", "\U0002ceb0"),
        ("비가 온다. ", "ᄫ 끝.", "ᄫ"),
    ],
)
@pytest.mark.parametrize("joint", ["", "\n", "\n\n"])
def test_an_unknown_character_is_refused_at_the_call(start, ending, letter, joint):
    text = (start + joint) * 50 + ending
    with pytest.raises(InputError, match=letter):
        read_text(text)
    assert words(text.replace(letter, f"[{letter}](/ka/)"))
    assert words(text, None, {letter: "ka"})


def test_so_is_one_in_a_respelling():
    with pytest.raises(InputError, match="彁"):
        read_text("雨が降る。風も吹く。傘がない。", "ja", {"傘": "彁"})


@pytest.mark.parametrize("language", ["ja", "zh"])
def test_the_dictionaries_have_every_common_character(language):
    common = [
        letter for letter in map(chr, range(0x4E00, 0xA000)) if doubtful.is_common_han(letter, language)
    ]
    assert len(common) > 2900
    assert [letter for letter in common if not reader(language)(letter)] == []


def test_terminal_codes_and_no_break_spaces_are_harmless():
    noisy = (
        "\x1b]0;title\a\x1b[1;38;2;255;255;255;48;2;9;9;9mDr.\xa0Ray\x1b(B\x1b[m paid\x1b[K $5\xa0million."
    )
    assert decode(noisy.encode(), "log") == "Dr. Ray paid $5 million."
    assert words(noisy) == words("Dr. Ray paid $5 million.")
    assert main_language("\x1b[31m안녕\x1b[0m") == "ko"


def pasted_back(word, language):
    return words(f"[{word.text}](/{as_ipa(word.phonemes)}/)", language)[0].phonemes


@pytest.mark.parametrize("language", ["en-us", "en-gb"])
@settings(derandomize=True, deadline=None, max_examples=300)
@given(data=st.data())
def test_the_ipa_that_is_shown_gives_the_same_symbols(language, data, listed):
    for word in words(listed[data.draw(st.integers(0, len(listed) - 1))], language):
        assert pasted_back(word, language) == word.phonemes


@pytest.fixture(scope="module")
def listed():
    return [
        word for grade in ("gold", "silver") for word in lexicon._dictionary(False, grade) if word.isalpha()
    ]


@pytest.mark.parametrize("language", ["en-us", "en-gb"])
def test_so_does_that_of_words_in_a_sentence(language):
    for word in words("I read the nutshell to a drawing class at Eisenhower's in May, as it was", language):
        assert pasted_back(word, language) == word.phonemes


def test_a_syllable_break_keeps_two_sounds_apart():
    assert [word.phonemes for word in words("[x](/ˈnʌt.ʃɛl/) [x](/ˈnætʃɚ/) [x](/kæt/)")] == [
        "nˈʌtʃɛl",
        "nˈæʧəɹ",
        "kˈæt",
    ]
