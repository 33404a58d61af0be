"""The closed word classes of English, and the words on either side of a match."""

from typing import TypeAlias

import regex

Match: TypeAlias = regex.Match[str]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


DETERMINERS = word_set(
    "a an the my your his her its our their whose this these those each every some any no another such many "
    "several few both"
)
PREPOSITIONS = word_set(
    "of in on at by for with from into onto about over under between through during without within against "
    "among after before per across near behind beyond upon toward towards despite around via"
)
SUBJECTS = word_set("i you he she it we they who")
OBJECTS = word_set(
    "me you him her it us them myself yourself himself herself itself ourselves themselves everything "
    "something anything nothing"
)
MODALS = word_set(
    "will would shall should can could may might must do does did cannot can't won't don't doesn't didn't "
    "wouldn't shouldn't couldn't mustn't let's please i'll you'll he'll she'll it'll we'll they'll"
)
BE = word_set("am is are was were be been being isn't aren't wasn't weren't i'm you're we're they're it's")
HAVE = word_set("have has had having haven't hasn't hadn't i've you've we've they've")
CONJUNCTIONS = word_set(
    "and or but nor so yet because if when while although though as than that which until"
)
ADVERBS = word_set(
    "not never also always often just still then now ever even already sometimes soon all once"
)
FUNCTION_WORDS = (
    DETERMINERS | PREPOSITIONS | SUBJECTS | OBJECTS | MODALS | BE | HAVE | CONJUNCTIONS | ADVERBS
) | word_set("to there here what where why how however yes up down out off too very more most")
LABELS = word_set(  # a number after one of these names a thing and counts nothing
    "room flight route highway interstate suite apartment apt flat seat gate platform bus boeing "
    "error http model"
)

_BEFORE = regex.compile(r"(?r)([\p{L}\d']+)\.? ?")
_AFTER = regex.compile(r" ?([\p{L}\d']+)")


def word_before(match: Match) -> str:
    """The word just ahead of the match, as written, or "" if any mark but a full stop comes between."""
    found = _BEFORE.match(match.string, max(0, match.start() - 40), match.start())
    return found[1] if found else ""


def word_after(match: Match) -> str:
    found = _AFTER.match(match.string, match.end(), match.end() + 40)
    return found[1] if found else ""


def text_before(match: Match, length: int = 30) -> str:
    return match.string[max(0, match.start() - length) : match.start()]


def text_after(match: Match, length: int = 30) -> str:
    return match.string[match.end() : match.end() + length]


def is_content(word: str) -> bool:
    return bool(word) and word.lower() not in FUNCTION_WORDS


def opens_sentence(word: str) -> bool:
    """Whether the word has a capital that no name would account for."""
    return word[:1].isupper() and word.lower().replace("’", "'").partition("'")[0] in FUNCTION_WORDS


def is_plural(word: str) -> bool:
    regular = len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is", "'s"))
    return word in ("people", "men", "women", "children", "feet", "police") or (regular and is_content(word))
