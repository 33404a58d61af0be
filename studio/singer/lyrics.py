"""Lyrics to sounds: whole words are pronounced in their context, then split over their notes."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from studio.score.model import Note
from studio.settings import Settings
from studio.speech import sentences_of
from studio.text.ipa import VOWELS, check_ipa, user_symbols
from studio.text.script import Word

WORDLESS = Word("la", "la ", "la", "lˈɑ", "en-us")
LEGATO = 0.12  # seconds: a shorter rest is sung through
LINE_END = 0.6  # seconds of rest at which the reader gets a new line

_VOWEL = re.compile(f"[{VOWELS}ᵊ][\u0303ː→]*")
_MORA = re.compile(f"[{VOWELS}ːʔ]|[ɴŋmnɲ](?![{VOWELS}ʲ])")
_GLIDES = "iɪuʊyɯə"
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_LEVEL_TONE = str.maketrans("↓↗↘", "→→→")


@dataclass(frozen=True)
class Syllable:
    notes: tuple[Note, ...]  # more than one in a melisma
    onset: str
    nucleus: str  # the sound that is held
    coda: str
    word: Word
    number: int  # of its word in the song

    @property
    def symbols(self) -> str:
        return self.onset + self.nucleus + self.coda


def syllables(notes: Sequence[Note], settings: Settings) -> list[Syllable]:
    groups = _groups(notes)
    found: list[Syllable] = []
    for number, (word, own) in enumerate(_words(groups, settings)):
        for syllable in _split(word, own, number):
            found += _across_rests(_overridden(syllable))
    return found


def lyric(notes: Sequence[Note]) -> str:
    return "".join(_written(_groups(notes)))


def _has_words(note: Note) -> bool:
    return any(map(str.isalnum, note.syllable or ""))


def _groups(notes: Sequence[Note]) -> list[tuple[Note, ...]]:
    """Each syllable's notes. Those ahead of the first word have nothing to hold, and stand alone."""
    groups: list[tuple[Note, ...]] = []
    for note in notes:
        if groups and _has_words(groups[-1][0]) and not _has_words(note) and not note.ipa:
            groups[-1] += (note,)
        else:
            groups.append((note,))
    return groups


def _written(groups: list[tuple[Note, ...]]) -> Iterator[str]:
    """Each group's share of the lyric. Brackets go, since lyrics are never markup."""
    for group, following in pairwise([*groups, None]):
        assert group
        if not _has_words(group[0]):
            yield ""
            continue
        text = re.sub(r"[\s‿_\[\]]+", " ", group[0].syllable or "").strip()
        rests = following is None or following[0].start - group[-1].end > LINE_END
        unspaced = following and _UNSPACED.match(text[-1]) and _UNSPACED.match(following[0].syllable or "")
        yield text + ("" if group[0].joins_next else "\n\n" if rests else "" if unspaced else " ")


def _words(
    groups: list[tuple[Note, ...]], settings: Settings
) -> Iterator[tuple[Word, list[tuple[Note, ...]]]]:
    """Each word with its groups. Words that share a note become one."""
    shares = list(_written(groups))
    text, ends = "".join(shares), list(accumulate(map(len, shares)))
    owners: dict[int, Word] = {}
    position = last = -1
    for word in (
        (word for sentence in sentences_of(text, settings) for word in sentence.words) if text else ()
    ):
        at = text.find(word.text, max(position, 0), max(position, 0) + 100 + len(word.text))
        if at < 0:  # the reader has tidied its spelling
            at = next((i for i in range(max(position, 0), len(text)) if text[i].isalnum()), len(text) - 1)
        position = min(at + len(word.text), len(text))
        first = bisect_right(ends, at)
        if first <= last:
            first = next(reversed(owners))
            word = _joined(owners[first], word)
        owners[first], last = word, bisect_right(ends, position - 1)
    starts = sorted({0, *owners, *(index for index, share in enumerate(shares) if not share)})
    for start, end in pairwise([*starts, len(groups)]):
        yield owners.get(start, WORDLESS), groups[start:end]


def _joined(first: Word, second: Word) -> Word:
    return replace(
        first,
        text=first.written + second.text,
        written=first.written + second.written,
        spoken=f"{first.spoken} {second.spoken}",
        phonemes=first.phonemes + second.phonemes,
    )


def _nuclei(phonemes: str, language: str, count: int) -> list[tuple[int, int]]:
    """Up to `count` sounds to hold. Where there are more, glides and weak vowels give way first."""

    def weight(found: re.Match[str]) -> float:
        before, after = phonemes[: found.start()], phonemes[found.end() :].lstrip("ˈˌ")
        if found[0][0] not in VOWELS:
            return {"ᵊ": 2.5, "ː": 1, "ʔ": 0.5}.get(found[0][0], 1.5)
        if before.endswith(("ˈ", "ˌ")):
            return 4 + before.endswith("ˈ")
        beside_vowel = any(side and side in VOWELS for side in (before.rstrip("\u0303")[-1:], after[:1]))
        return 2 if beside_vowel and found[0][0] in _GLIDES else 3 - 0.2 * (found[0] == "ə")

    sounds = (_MORA if language == "ja" else _VOWEL).finditer(phonemes)
    return sorted(found.span() for found in sorted(sounds, key=weight, reverse=True)[:count])


def _split(word: Word, groups: list[tuple[Note, ...]], number: int) -> list[Syllable]:
    phonemes = word.phonemes.replace(" ", "").translate(_LEVEL_TONE)
    spans = _nuclei(phonemes, word.language, len(groups))
    if word.language == "fr" and len(spans) < len(groups) and re.search("e(s|nt)?$", word.text.lower()):
        phonemes, spans = (
            phonemes + "ə",
            [*spans, (len(phonemes), len(phonemes) + 1)],
        )  # sung, though not said
    if not spans:  # a hum
        phonemes, spans = (phonemes, [(len(phonemes) - 1, len(phonemes))])
    found: list[Syllable] = []
    for index, (start, end) in enumerate(spans):
        is_last = index == len(spans) - 1
        notes = sum(groups[index:], ()) if is_last else groups[index]
        onset, nucleus = phonemes[spans[index - 1][1] if index else 0 : start], phonemes[start:end]
        coda = phonemes[end:] if is_last else ""
        if nucleus in "ːʔ" and found:  # a Japanese mora with no sound of its own
            held = found.pop()
            found.append(replace(held, notes=held.notes + notes, coda=held.coda + onset + nucleus + coda))
        else:
            found.append(Syllable(notes, onset, nucleus, coda, word, number))
    return found


def _overridden(syllable: Syllable) -> Syllable:
    if not (ipa := syllable.notes[0].ipa):
        return syllable
    check_ipa(ipa := ipa.strip("/ "))
    word = replace(syllable.word, phonemes=user_symbols(ipa, syllable.word.language))
    return replace(_split(word, [syllable.notes], syllable.number)[0], word=syllable.word)


def _across_rests(syllable: Syllable) -> Iterator[Syllable]:
    """A melisma takes up its vowel again after a rest, and keeps its last consonants for the end."""
    notes = syllable.notes
    runs = accumulate((after.start - before.end >= LEGATO for before, after in pairwise(notes)), initial=0)
    parts = [
        tuple(note for _, note in run)
        for _, run in groupby(zip(runs, notes, strict=True), lambda pair: pair[0])
    ]
    for index, part in enumerate(parts):
        onset, coda = "" if index else syllable.onset, syllable.coda if index == len(parts) - 1 else ""
        yield replace(syllable, notes=part, onset=onset, coda=coda)
