"""Shortened words: what they stand for, and whether their full stop also ends the sentence."""

import regex

from studio.text.english.dates import MONTH_NAMES
from studio.text.english.grammar import (
    Match,
    is_content,
    opens_sentence,
    text_after,
    text_before,
    word_after,
    word_before,
    word_set,
)
from studio.text.english.rules import Rules, table
from studio.text.figures import any_of

_TITLES = table(
    "mr=mister, mrs=missus, ms=miz, mx=mix, messrs=messers, prof=professor, rev|revd=reverend, fr=father, "
    "gen=general, col=colonel, maj=major, capt|cpt=captain, lt|lieut=lieutenant, sgt=sergeant, "
    "cpl=corporal, pvt=private, adm=admiral, cmdr=commander, gov=governor, sen=senator, "
    "rep=representative, pres=president, hon=honorable, det=detective, insp=inspector, "
    "supt=superintendent, mt=mount, ft=fort, mme=madame, mlle=mademoiselle"
)
_LINKS = table("e.g|eg=for example, i.e|ie=that is, vs=versus, cf=compare, viz=namely, a.k.a|aka=A K A")
_BEFORE_NUMBER = table(
    "no=number, nos=numbers, p|pg=page, pp=pages, vol=volume, vols=volumes, ch|chap=chapter, fig=figure, "
    "figs=figures, sec|sect=section, art=article, para=paragraph, eq=equation, op=opus, ver=version, "
    "c|ca=circa, b=born, d=died, est=established, ext=extension, tel=telephone, apt=apartment, ste=suite, "
    "rm=room, ref=reference, ep=episode, pt=part, max=maximum, min=minimum"
)
_ALWAYS = table(
    "etc=et cetera, approx=approximately, dept=department, govt=government, jr=junior, sr=senior, "
    "ltd=limited, blvd=boulevard, rd=road, hwy=highway, bros=brothers, esq=esquire, misc=miscellaneous, "
    "assn=association, intl=international, bldg=building, tbsp=tablespoon, tsp=teaspoon, ave=avenue, "
    "inc=incorporated, avg=average, qty=quantity, ph.d|phd=P H D, b.sc|bsc=B S C, m.sc|msc=M S C"
)
_WITH_STOP = table(
    "co=company, corp=corporation, univ=university, asst=assistant, incl=including, excl=excluding, "
    "esp=especially, ln=lane, sq=square, al=al, calif=California, fla=Florida, eds=editors"
)
_DAYS = table(
    "Mon=Monday, Tue|Tues=Tuesday, Wed=Wednesday, Thu|Thur|Thurs=Thursday, "
    "Fri=Friday, Sat=Saturday, Sun=Sunday"
)
_CALENDAR = _DAYS | {short: name for short, name in MONTH_NAMES.items() if short != name}
_SLASHED = table(
    "w/o=without, w/=with, c/o=care of, b/c=because, km/h=kilometers per hour, m/s=meters per second"
)
_TWO_WAYS = {"st": ("saint", "street"), "dr": ("doctor", "drive")}
_UNITS = word_set("oz lb lbs ft in hr hrs min mins sec yr yrs qt pt gal cu fl")
_BEFORE_ANSWER = word_set("say says said saying answered replied voted or was oh him her me them")
_ALSO_NAMES = word_set("May Will Who")
_INITIALS = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}|\p{Lu}")
_DATE = regex.compile(r",? (?:\d|\p{Lu}\w\w+\.? \d)")

RULES = Rules()


def ends_sentence(earlier: str, word: str, following: str) -> bool:
    """Whether the full stop after `word` ends a sentence, given the words on either side of it."""
    key = word.lower()
    opens = opens_sentence(following) or following in ("Mr", "Mrs", "Ms")
    if key in _LINKS or word in ("Rs", "Mr", "Mrs", "Ms"):
        return False
    if (key in _TITLES or key == "dr") and word[0].isupper() and (not opens or following in _ALSO_NAMES):
        return False
    if (key in _BEFORE_NUMBER or word in _CALENDAR) and following[:1].isdecimal():
        return word == "no" and earlier in _BEFORE_ANSWER
    if word == "Al":
        return True
    if word in _DAYS:
        return following not in MONTH_NAMES and following[:1].isupper()
    if key in ("etc", "ltd") or key in _UNITS or (word == "I" and earlier.islower()):
        return following[:1].isupper()
    if key in _ALWAYS or key in _WITH_STOP or key in _TWO_WAYS or key == "v" or _INITIALS.fullmatch(word):
        return opens
    return True


def _is_name(word: str) -> bool:
    return word[:1].isupper() and (is_content(word) or word in _ALSO_NAMES or len(word) == 1)


def _title_or_place(match: Match, title: str, place: str) -> str:
    before = word_before(match)
    named = _is_name(before) and text_before(match, len(before) + 3).strip(' "“') != before
    if before[:1].isdecimal() and not before.isdecimal():
        return place  # 5th St.
    if _is_name(word_after(match)) and not (named and regex.search(r"\d \w+ $", text_before(match))):
        return title
    return place if _is_name(before) else title


@RULES.add(rf"({any_of(_CALENDAR | MONTH_NAMES)}|\p{{Lu}}\p{{Ll}}+day)\.?[-–](?=\p{{Lu}})(\p{{L}}+)")
def _span(match: Match, british: bool) -> str | None:
    first, last = (_CALENDAR.get(name, name) for name in match.groups())
    return f"{first} to {last}" if last in MONTH_NAMES or last.endswith("day") else None


@RULES.add(r"(?i:(e\.g|i\.e|a\.k\.a|ph\.d|[bm]\.sc|\p{L}{1,6}))(?![\w'&]|\.\p{L}|-\p{Ll})(\.(?!\.))?")
def _abbreviation(match: Match, british: bool) -> str | None:
    word, stop = match[1], match[2]
    key = word.lower()
    if key in _ALWAYS or key in _LINKS:
        return None if word.isupper() and len(word) < 4 and not stop else _ALWAYS.get(key) or _LINKS[key]
    if key in _TWO_WAYS and (stop or word.istitle()):
        return _title_or_place(match, *_TWO_WAYS[key])
    if key in _TITLES and (word.istitle() or stop or key in ("mr", "mrs")):
        is_sure = key in ("mr", "mrs", "prof") or word == "Ms"
        is_short = stop or not regex.search("[aeiou]", key)
        if is_sure or (word[0].isupper() and is_short and _is_name(word_after(match))):
            return _TITLES[key]
    if (
        key in _BEFORE_NUMBER
        and stop
        and word_after(match)[:1].isdecimal()
        and not regex.fullmatch("[A-Z]", word)
    ):
        return _BEFORE_NUMBER[key]
    if word in _CALENDAR and _is_date(match):
        return _CALENDAR[word]
    if word == "v" and _is_name(word_before(match)) and _is_name(word_after(match)):
        return "versus"
    return _WITH_STOP.get(key) if stop and word != "Al" and not word.isupper() else None


def _is_date(match: Match) -> bool:
    is_sure = match[1] not in ("Sat", "Sun", "Wed", "Mon", "Jan", "Mar")
    return is_sure or bool(_DATE.match(text_after(match)))


@RULES.add(r"\p{L}(?:\.\p{L})+(?!\w)(?:\.(?!\.))?('s\b)?|(?<![\w'])(?!^[IVX])\p{Lu}\.(?= \p{Lu})")
def _initials(match: Match, british: bool) -> str:
    letters = match[0].removesuffix("'s").replace(".", "")
    return " ".join(letters.upper()) + (match[1] or "")


@RULES.add(r"(?i:w/o|n/a|c/o|i/o|b/c|km/h|m/s)\b|w/(?= )")
def _slashed(match: Match, british: bool) -> str:
    return _SLASHED.get(match[0].lower()) or match[0].upper().replace("/", " ")
