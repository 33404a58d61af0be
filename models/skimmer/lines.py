"""Lines for ALBERT to read. The lists' sentences are short, so most are joined into longer ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from models.corpus import comments
from models.teacher import ENGLISH, FOREIGN, HELD_OUT_LINES, phonemes_of

LONGEST = 320  # symbols, but for one line in fifty
CLAUSES = (0.36, 0.3, 0.2, 0.09, 0.04, 0.01)  # the odds of one, two, ...
MARKS = [", "] * 9 + [" "] * 5 + ["; ", ": ", " — ", "… "]
LINKS = ["", "", "", "and ", "and ", "but ", "because ", "so ", "while ", "when ", "if ", "or ", "that "]
ENDS = [*"..?!,,;:…—", ""]


def _joined(random: np.random.Generator, sentences: list[str], links: list[str]) -> str:
    text = sentences[0]
    for sentence in sentences[1:]:
        if random.random() < 0.2:
            text += " " + sentence
            continue
        if not sentence.startswith(("I ", "I'")):
            sentence = sentence[0].lower() + sentence[1:]
        text = text.rstrip(".?!。？！।") + random.choice(MARKS) + random.choice(links) + sentence
    return text


def _cut(random: np.random.Generator, sentence: str) -> str:
    """Now and then a few of its words, as in a phrase, a lyric or a short reply."""
    words = sentence.split()
    first = random.integers(len(words)) * random.integers(2)
    return " ".join(words[first:][: random.integers(1, 7)]) if random.random() < 0.2 else sentence


def lines(data: Path, random: np.random.Generator, held_out: bool = False) -> Iterator[str]:
    """As phonemes, in all languages."""
    part = slice(HELD_OUT_LINES) if held_out else slice(HELD_OUT_LINES, None)
    lists = {path.stem: path.read_text("utf-8").splitlines()[part] for path in data.glob("text/??.txt")}
    if not held_out:
        lists["en"] += comments(data)
    while True:
        language = str(random.choice(FOREIGN if random.random() < 0.3 else ENGLISH))
        own, count = lists[language[:2]], 1 + random.choice(len(CLAUSES), p=CLAUSES)
        is_long = random.random() < 0.02
        sentences = [_cut(random, own[at]) for at in random.integers(len(own), size=count + 6 * is_long)]
        phonemes = phonemes_of(_joined(random, sentences, LINKS if language in ENGLISH else [""]), language)
        if random.random() < 0.12:
            phonemes = phonemes.rstrip(".?!") + random.choice(ENDS)
        if 1 < len(phonemes) <= (510 if is_long else LONGEST):
            yield phonemes
