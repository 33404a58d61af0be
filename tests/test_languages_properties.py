"""What holds for any run in any of the nine languages."""

import re
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypinyin.constants import PINYIN_DICT
from pypinyin.contrib.tone_convert import to_tone3

from studio.text.languages import ABBREVIATIONS, locale, pinyin, reader
from studio.text.script import PUNCTUATION, SYMBOLS

ROOT = Path(__file__).parents[1]
CODES = sorted(ABBREVIATIONS)
SOUNDS = set(SYMBOLS) - set(PUNCTUATION)
FIGURES = [*"0123456789 .,:-/~+%°½²'()=#", "00", "000", "2024", "12:30", "１２", " "]


SENTENCES = {
    "de": "Über die Brücke fährt kein Zug mehr. Wir müssen zu Fuß gehen. Hast du Äpfel dabei?",
    "es": "Mañana subiremos al faro. ¿Quién trae el almuerzo? El camino es más largo de lo que parece.",
    "fr": "L'été dernier, nous étions à la mer. Où sont les enfants ? Peut-être qu'ils dorment déjà.",
    "hi": "कल बाज़ार बंद रहेगा। ज़रा रुको, मैं चाय लाता हूँ। क्या तुमने चिट्ठी पढ़ी?",
    "it": "Domani andrò in città. Perché l'acqua è così fredda? Gli zii arrivano più tardi.",
    "ja": "がっこうの帰りにパンを買いました。 コーヒーはいかがですか。 雨が降りそうですね。",
    "ko": "내일은 같이 산에 갑시다. 국물이 참 맛있네요. 책을 읽고 나서 잤어요.",
    "pt": "Amanhã vamos à estação. Você já tomou café? As crianças estão no jardim.",
    "zh": "明天我们一起去银行。 你要不要喝点儿水？ 这条路很长。",
}


def sentences(code):
    return re.split(r"(?<=[.?।。？]) ", SENTENCES[code])


def runs(code):
    tables = locale.load(code)
    words = [word for word in " ".join(sentences(code)).split() if word]
    shorthand = [*tables.currencies, *tables.scales, *tables.abbreviations, *tables.symbols, "5kg", "3 km/h"]
    parts = st.one_of(*map(st.sampled_from, (FIGURES, FIGURES, words, shorthand)))
    return st.lists(parts, max_size=10).map("".join)


def check_tokens(run, tokens):
    position = 0
    for token in tokens:
        assert position <= token.start < token.end <= len(run)
        assert token.spoken and token.phonemes.strip() and set(token.phonemes) <= SOUNDS
        position = token.end


@pytest.mark.parametrize("code", CODES)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(data=st.data())
def test_every_letter_and_digit_is_spoken_in_backbone_symbols(code, data):
    run = data.draw(runs(code))
    tokens = reader(code)(run)
    check_tokens(run, tokens)
    covered = {index for token in tokens for index in range(token.start, token.end)}
    missed = [char for index, char in enumerate(run) if char.isalnum() and index not in covered]
    assert not [char for char in missed if not (code == "zh" and char.isascii() and char.isalpha())]


@pytest.mark.parametrize("code", CODES)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(run=st.text(max_size=12))
def test_any_text_gives_well_formed_tokens(code, run):
    check_tokens(run, reader(code)(run))


@pytest.mark.parametrize("code", CODES)
def test_a_long_run_loses_nothing(code):
    sentence = sentences(code)[0] + " "
    once = "".join(token.spoken for token in reader(code)(sentence))
    assert "".join(token.spoken for token in reader(code)(sentence * 150)) == once * 150


@pytest.mark.parametrize("code", CODES)
def test_decomposed_letters_read_the_same(code):
    sentence = sentences(code)[0]
    composed, decomposed = (reader(code)(unicodedata.normalize(form, sentence)) for form in ("NFC", "NFD"))
    assert " ".join(token.phonemes for token in decomposed) == " ".join(token.phonemes for token in composed)


def test_every_pinyin_syllable_has_symbols():
    for syllable in {syllable for readings in PINYIN_DICT.values() for syllable in readings.split(",")}:
        assert set(pinyin.symbols(to_tone3(syllable, neutral_tone_with_five=True))) <= SOUNDS, syllable


def test_threads_get_the_same_tokens():
    jobs = [(code, sentence) for code in CODES for sentence in sentences(code)[:8]]
    jobs.sort(key=lambda job: len(job[1]))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda job: reader(job[0])(job[1]), jobs))
    assert together == [reader(code)(sentence) for code, sentence in jobs]


def test_a_language_loads_its_dictionary_only_when_it_is_read():
    script = "import sys, studio.text.languages; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert not {"torch", "pyopenjtalk", "pypinyin", "rjieba"} & set(loaded.stdout.split())
