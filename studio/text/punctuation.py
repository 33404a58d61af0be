"""The marks between words, shared out to the words on either side and turned into the backbone's."""

import regex

_MARKS = {
    "…": r"\.(?: ?\.)+|[…⋯]+",
    "—": r"[—–]+|-{2,}|(?<= )-(?= )|^-(?= )",
    ",": r"[,、，|•·]",
    ".": r"[.。।॥]",
    "!": r"[!！]",
    "?": r"[?？‽]",
    ":": r"[:：]",
    ";": r"[;；]",
    "(": r"[(\[{（【〔]",
    ")": r"[)\]}）】〕]",
    '"': r"[\"'“”‘’„‚«»‹›「」『』《》〈〉]",
}
_MARK = regex.compile("|".join(f"({pattern})" for pattern in _MARKS.values()))
_SYMBOLS = list(_MARKS)
# Straight quotes and guillemets open only after a space: French and German point them opposite ways.
_OPENING = regex.compile(r"(?r)(?:[(\[{（【〔「『《〈„‚“‘¿¡]|(?<!\S)[«‹] ?|(?<![^\s(\[—–:：“\"])[\"'»›])+")
_MOST_MARKS = 4


def split_gap(gap: str) -> tuple[str, str]:
    """What closes the word before, and what opens the word after."""
    opening = _OPENING.match("x" + gap)
    cut = opening.start() - 1 if opening else len(gap)
    return gap[:cut], gap[cut:]


def _marks(text: str) -> str:
    marks = "".join(_SYMBOLS[found.lastindex - 1] for found in _MARK.finditer(text))
    return regex.sub(r"(.)\1+", r"\1", marks.replace("()", ""))


def opening_marks(text: str) -> str:
    return regex.sub('[^("]', "", _marks(text)).replace('"', "“")[:_MOST_MARKS]


def inner_marks(text: str) -> str:
    """A full stop inside a sentence belongs to an abbreviation, unless a quotation ends with it."""
    marks = _marks(text).replace('."', ',"').replace(".", "").replace("(", "")
    return marks.replace('"', "”")[:_MOST_MARKS]


def final_marks(text: str, stop: str) -> str:
    """`stop` is added if the sentence has no mark of its own."""
    marks = _marks(text).replace("(", "").replace('"', "”")[:_MOST_MARKS]
    if stop == "." and not regex.search("[.!?…:—]", marks):
        marks = regex.sub("[,;]", "", marks)
    if marks.strip("”)"):
        return marks
    return marks + stop if ")" in marks else stop + marks
