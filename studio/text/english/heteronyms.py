"""Which reading of a word its neighbours call for, as a key into the word's dictionary entry."""

import re
from collections.abc import Sequence

from studio.text.english.grammar import (
    ADVERBS,
    BE,
    CONJUNCTIONS,
    DETERMINERS,
    HAVE,
    MODALS,
    OBJECTS,
    PREPOSITIONS,
    SUBJECTS,
    is_content,
    is_plural,
    word_set,
)

PAUSE = ","  # stands for any punctuation among the words

_LINKING = BE | word_set("very so too quite seem seems seemed feel feels felt look looks looked remain stay")
_PAST = word_set(
    "yesterday ago last earlier once was were had did said told took went came sat saw thought knew found "
    "got made wrote began stood gave then"
)
_PRESENT = word_set(
    "every always usually often daily now nowadays tomorrow each if whenever is are am can will"
)
_RARELY_VERBS = word_set(
    "house mouth concert document segment fragment ornament pigment regiment certificate essay premise "
    "entrance buffet desert warehouse subject axes allies analyses proceeds dove moped undertaking"
)
_HABIT = re.compile(  # what follows "I read" when it names no one thing that was read
    r"(?:(?!(?:the|an?|my|your|his|her|our|their|th[eo]se|some|all|two|three|both|several|about) )\w+ )?"
    r"(?:books|novels|stories|comics|magazines|newspapers|papers|blogs|poems|articles"
    r"|reviews|minds|lips)\b(?! about)"
    r"|(?:\w+ )?(?:fiction|nonfiction|poetry|fantasy|manga|music|french|german|spanish|latin|english)\b"
    r"|(?:a lot(?! of)|for (?:fun|pleasure)|in bed|at night|before bed|slowly|fast|widely)\b"
    r"|to \w+ (?:kids|children)"
)
_OWNER = r"\b(?:an?|the|my|your|his|her|its|our|their|\S+'s)"
_IS = r"\b(?:am|is|are|was|were|be|\S+'re)"

# Tried in order, on "the words before _ the words after". A lower-case answer is a word that sounds the same.
_CUES = {
    "lead": [
        (r"_ (?:paint|pipes?|poisoning|pencils?|acid|exposure|levels?|weights?|bullets?|balloon)\b", "led"),
        (r", _ (?:is|was) (?!an? |the )", "led"),
        (r"_ (?:ore|oxide|free|and (?:zinc|copper|tin|mercury)|is an? .*metal)\b", "led"),
        (r"\b(?:of|like|contains?|molten|toxic|heavy as) _(?! [a-z]+s\b)", "led"),
        (r"\b(?:gold|tin|zinc|mercury|copper|iron) (?:and|or|,) _", "led"),
    ],
    "live": [
        (rf"(?:{_OWNER}|{_IS}|\b(?:go|goes|went|gone|going|broadcast|streamed|aired|perform\w*)) _", "ADJ"),
        (r"_ (?:music|shows?|broadcasts?|streams?|coverage|concerts?|tv|wires?|updates|on stage)\b", "ADJ"),
        (r"(?<!to )_ (?:audiences?|performances?|events?|chat|data|video|animals|bait|from)\b", "ADJ"),
        ("", "VERB"),
    ],
    "lives": [
        (rf"(?:{_OWNER}|\b(?:of|many|nine|two|whose|sav\w+|own|daily|human|lost|cost|claimed)) _", "NOUN"),
        (r"\b(?:our|their) \w+ _ (?:,|are|were|have)", "NOUN"),
        (r"_ (?:in|on|at|with|near|here|there|alone|by|next|an?|for|up|abroad)\b", "VERB"),
        (r"\b(?:s?he|it|who|still|\w+one) _", "VERB"),
    ],
    "close": [
        (r"\b(?:the|a) _ (?:of|,)", "NOUN"),
        (rf"(?:{_OWNER}|{_IS}|\b(?:in|at|of|with|on|for)) _", "ADJ"),
        (r"(?<!to )(?<!will )_ (?:to|by|enough|behind|together|friends?|call|ties|attention|at hand)", "ADJ"),
        (r"\b(?:came|comes?|get|got|getting|stay|stood|up|how) _|\b(?:him|her|it|them|me) _ ,", "ADJ"),
        (r"\b(?:held|hold|holding|kept|keep|pulled) (?:\w+ ){0,2}_", "ADJ"),
        (r"_ (?:at|down|early|for|when)\b", "VERB"),
    ],
    "closer": [("", "ADJ")],
    "consist": [("", "VERB")],
    "consists": [("", "VERB")],
    "used": [(rf"(?:{_IS}|been|being|\wly) _ to (?!the\b|it\b|\w+ing\b)", "VERB"), ("_ to ", "VBD")],
    "wound": [
        (rf"(?:{_OWNER}|\b(?:to|open|deep|flesh|gunshot|bullet|stab)) _", "NOUN"),
        (r"_ (?:up|down|a?round|through|its|his|her|their|the|back|tight\w*|along|it)\b", "VBD"),
    ],
    "wind": [(rf"{_OWNER} _", "NOUN"), (r"_ (?:up|down|through)\b", "VERB")],
    "winds": [(r"(?<!the )_ (?:up (?!to)|down|its|through|along|around)", "VERB")],
    "tear": [
        (r"(?:wear and|muscle|ligament) _|_ (?:apart|up|down|off|open)\b", "VERB"),
        (r"_ in (?:the|my|his|her|your) (?!eye)", "VERB"),
    ],
    "tears": [(r"\b(?:in|to|into|of|with) _|_ (?:of|in)\b", "NOUN")],
    "bow": [
        (r"_ (?:and arrows?|ties?)\b", "NOUN"),
        (r"\b(?:(?:t[ao]\w+|with) a|deep|low|slight|polite|port|starboard|ship's) _", "VERB"),
        (r"_ (?:of the|down|to|out|before)\b", "VERB"),
    ],
    "minute": [
        (r"_ (?:details?|amounts?|particles?|quantit\w+|traces?|differences?|fractions?)\b", "ADJ"),
        (r"\b(?:is|are|was|were|so|very|most) _", "ADJ"),
        ("", "DEFAULT"),
    ],
    "does": [(r"\b(?:the|several|bucks and) _|_ and (?:their )?(?:fawns|bucks)", "doze")],
    "bass": [(r"\b(?:sea|striped|\w+mouth|caught|catch\w*|fish\w*|grilled|lake)\b", "DEFAULT"), ("", "ADJ")],
    "row": [
        (r"\b(?:blazing|furious|diplomatic|political|had a) _(?! of)", "rau"),
        (r"_ (?:erupted|broke|over|about|with (?:my|his|her))\b", "rau"),
    ],
    "dove": [(rf"{_OWNER} (?:white )?_", "NOUN"), (r"_ (?:into|in|under|off|for|down|headfirst)\b", "VERB")],
    "resume": [(rf"{_OWNER} _", "résumé")],
    "polish": [(r", _ (?:the|your|my|it|them)\b", "polish")],
    "invalid": [(r"\b(?:an|the) _ (?:,|who|was|is|for)", "NOUN"), ("", "ADJ")],
    "content": [(rf"{_OWNER} _", "NOUN"), (rf"_ with|(?:{_IS}|felt|well|quite|\wly) _", "ADJ"), ("", "NOUN")],
    "learned": [(r"\b(?:an?|the|my|most|very) _", "ADJ"), ("", "VERB")],
    "sow": [(rf"{_OWNER} (?:\w+ )?_", "NOUN"), ("", "VERB")],
    "excuse": [(r"_ (?:me|us|my|him|her)\b", "VERB")],
    "that": [
        (r"_ (?:is|was|one|way|day|night|time|much|would|means)\b|_ ,|, _", "DT"),
        (r"\b(?:of|in|at|on|for|with|about|like|do|did|after|from|to|by) _", "DT"),
        ("", "DEFAULT"),
    ],
}
_ADJECTIVES_IN_ED = word_set("crooked dogged jagged ragged")


def has_cues(word: str) -> bool:
    return word in _CUES


def reading(words: Sequence[str], index: int) -> str:
    """For the word at `index` among lower-case words and PAUSEs."""
    word = words[index]
    before = [PAUSE] * 4 + list(words[max(0, index - 4) : index])
    after = [*words[index + 1 : index + 5], PAUSE]
    context = " ".join([*before[-4:], "_", *after])
    for cue, answer in _CUES.get(word, ()):
        if re.search(cue, context):
            return answer
    if word in _ADJECTIVES_IN_ED:
        return "VERB" if word == "dogged" and after[0] in DETERMINERS | OBJECTS | {"by"} else "ADJ"
    while before[-1] in ADVERBS or (
        before[-1].endswith("ly") and before[-1] not in ("family", "daily", "early")
    ):
        before.pop()
    if word in ("read", "reread"):
        return "VBD" if _is_past(words, index, before) else "DEFAULT"
    return _part_of_speech(word, before[-2], before[-1], after[0])


def _part_of_speech(word: str, earlier: str, previous: str, following: str) -> str:
    has_object = following in DETERMINERS or following in OBJECTS
    if word in _RARELY_VERBS and not has_object and previous not in MODALS | SUBJECTS:
        return "NOUN"
    if previous in _LINKING:
        return "ADJ"
    if previous in ("this", "that") and is_plural(word):
        return "VERB"
    if previous in DETERMINERS | PREPOSITIONS or (previous.endswith("'s") and previous != "let's"):
        return "NOUN"
    if previous in MODALS or previous in SUBJECTS or previous == "to" or previous.endswith("'d"):
        return "VERB"
    if previous in ("me", "him", "us", "them", "which", "that") and (has_object or previous != "that"):
        return "VERB"
    is_order = following in ("more", "less", "fewer") or (
        word in ("increase", "decrease") and is_content(following)
    )
    if word.endswith(("ed", "ing")) or (previous == PAUSE and is_order):
        return "VERB"
    if following == "of" or following in BE or following in HAVE or following in MODALS:
        return "NOUN"
    if not word.endswith("s") and is_content(previous) and earlier in DETERMINERS and not is_plural(previous):
        return "NOUN"  # after a singular subject a verb would end in -s
    if has_object or (is_plural(previous) and not word.endswith("s")):
        return "VERB"
    if word.endswith("s") and is_content(previous) and is_content(following) and earlier in DETERMINERS:
        return "VERB"
    return "NOUN" if is_content(previous) and not word.endswith("s") else "DEFAULT"


def _is_past(words: Sequence[str], index: int, before: list[str]) -> bool:
    earlier, previous = before[-2:]
    if previous in BE | HAVE | {"get", "got"}:
        return True
    if previous in MODALS | DETERMINERS | {"to", "good", "great"} or earlier in MODALS | {"let", "to"}:
        return False
    if earlier in HAVE or previous in ("he", "she", "it", "well") or previous.endswith(("'d", "'s")):
        return True
    start, end = index, index
    while start > max(0, index - 12) and words[start - 1] not in ("and", "but", PAUSE):
        start -= 1
    while end < min(len(words), index + 12) and words[end] not in ("and", "but", PAUSE):
        end += 1
    clause = set(words[start:end])
    if previous != PAUSE and clause & _PAST - {"then"}:
        return True
    if (
        previous == PAUSE
        or previous == "you"
        or (clause & _PRESENT and (previous in SUBJECTS or is_plural(previous)))
    ):
        return False
    is_habit = previous in SUBJECTS and _HABIT.match(" ".join(words[index + 1 : index + 4]))
    if is_habit or previous in CONJUNCTIONS or is_plural(previous):
        return any(word in _PAST or word.endswith("ed") for word in words[max(0, index - 12) : index])
    return True
