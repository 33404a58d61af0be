from hypothesis import given, settings
from hypothesis import strategies as st

from studio.passes import PARAGRAPH_GAP, SENTENCE_GAP, passes
from studio.text.reading import read_text
from studio.text.script import MAX_SYMBOLS

LONG_ENOUGH = "The committee will meet again on Friday."


def cut(text):
    return list(passes(read_text(text)))


def test_short_sentences_share_a_pass_but_not_across_paragraphs():
    found = cut(f"Yes. No. Perhaps.\n\nWhy?\n\n{LONG_ENOUGH} {LONG_ENOUGH}")
    assert [set(spoken.sentences) for spoken in found] == [{0, 1, 2}, {3}, {4}, {5}]
    assert [spoken.gap for spoken in found[:3]] == [PARAGRAPH_GAP, PARAGRAPH_GAP, SENTENCE_GAP]


def test_a_long_sentence_is_cut_at_its_punctuation():
    clause = "the old road wound on through the dark wet woods and over the hill to the sea"
    assert [spoken.symbols[-1] for spoken in cut(f"{clause} {clause}; {clause} {clause} {clause}.")] == [
        ";",
        ".",
    ]


def test_a_pause_or_a_voice_cuts_a_sentence_and_leaves_it_hanging():
    assert [spoken.symbols[-1] for spoken in cut("One [pause:1s] two [voice:x] three.")] == [",", ",", "."]


PIECES = [
    "cat",
    "extraordinarily",
    "well,",
    "end.",
    "so?",
    "\n\n",
    "[pause:1s]",
    "[voice:x]",
    "9" * 90,
    "山川",
]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=55))
def test_every_word_lands_in_one_pass_that_the_backbone_can_take(pieces):
    text = " ".join(["go", *pieces])
    found = cut(text)
    assert [w.phonemes for p in found for w in p.words] == [
        w.phonemes for s in read_text(text) for w in s.words
    ]
    assert all(0 < len(spoken.symbols) <= MAX_SYMBOLS for spoken in found)
