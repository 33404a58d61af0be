"""Korean spelling to standard pronunciation, by the sound-change rules that need no dictionary."""

import re
from dataclasses import dataclass
from itertools import pairwise

ONSETS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
CLUSTERS = {"ㄳ": "ㄱㅅ", "ㄵ": "ㄴㅈ", "ㄶ": "ㄴㅎ", "ㅄ": "ㅂㅅ"} | {
    cluster: "ㄹ" + second for cluster, second in zip("ㄺㄻㄼㄽㄾㄿㅀ", "ㄱㅁㅂㅅㅌㅍㅎ", strict=True)
}
CODAS = ["", *(CLUSTERS.get(coda, coda) for coda in "ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ")]
FIRST_SYLLABLE = ord("가")

TENSE = dict(zip("ㄱㄷㅂㅅㅈ", "ㄲㄸㅃㅆㅉ", strict=True))
ASPIRATED = dict(zip("ㄱㄷㅂㅈ", "ㅋㅌㅍㅊ", strict=True))
NASAL = dict(zip("ㄱㄷㅂ", "ㅇㄴㅁ", strict=True))
UNRELEASED = {
    **dict(zip("ㄲㅋㅅㅆㅈㅊㅌㅎㅍ", "ㄱㄱㄷㄷㄷㄷㄷㄷㅂ", strict=True)),
    **{"ㄹㄱ": "ㄱ", "ㄹㅁ": "ㅁ", "ㄹㅍ": "ㅂ"},
}


@dataclass
class Syllable:
    onset: str
    vowel: str
    coda: str

    @classmethod
    def of(cls, letter: str) -> "Syllable":
        rest, coda = divmod(ord(letter) - FIRST_SYLLABLE, len(CODAS))
        onset, vowel = divmod(rest, len(VOWELS))
        return cls(ONSETS[onset], VOWELS[vowel], CODAS[coda])

    def __str__(self) -> str:
        opening = ONSETS.index(self.onset) * len(VOWELS) + VOWELS.index(self.vowel)
        return chr(FIRST_SYLLABLE + opening * len(CODAS) + CODAS.index(self.coda))


def _ending_in(*codas: str) -> str:
    """A character class of the syllables that close with one of these codas."""
    openings = range(FIRST_SYLLABLE, ord("힣"), len(CODAS))
    return f"[{''.join(chr(opening + CODAS.index(coda)) for opening in openings for coda in codas)}]"


# What the rules cannot know without knowing where a word's parts meet, as (pattern, respelling).
RESPELLINGS = [
    (re.compile(pattern), respelling)
    for pattern, respelling in {
        "(?<=[십백천만])육": "뉵",
        "(?<=[꽃깻뭇풀솔찻은])잎": "닢",
        "(?<=^[큰별볼막웬밤헛옛뒷앞])일|(?<=^집안)일|(?<=[열물른흔쉰순든])일(?=곱)": "닐",
        "(?<=[열물른흔쉰순든])여(?=[섯덟])|(?<=[한첫늦])여(?=름)": "녀",
        "(?<=[알물])약|(?<=두통|내복)약": "냑",
        "(?<=.[울실철])역|(?<=강남|부산|대전|시청|수원)역": "녁",
        "(?<=식용|휘발)유": "뉴",
        "(?<=색)연(?=필)": "년",
        "^담요": "담뇨",
        "^맛(?=없)": "맏",
        "^멋(?=없)": "먿",
        "^끝없": "끄덦",
        "^첫인상": "처딘상",
        "^겉(?=옷)": "걷",
        "^값(?=[어없있])": "갑",
        "밟(?![아았으은을음혀히혔])": "밥",
        "넓(?=[죽둥적])": "넙",
        "(?<=^[회주거강논동정합예고협건항편모문혐성])의|(?<=..주)의": "이",
        "(?<=.)의$": "에",
    }.items()
]
# Each pattern ends just before a syllable whose onset is tense, though nothing in the spelling says so.
TENSE_AHEAD = re.compile(
    f"{_ending_in('ㄹ')}(?=[게걸]요?$|수록|지라도)|{_ending_in('ㄴ', 'ㅁ')}(?=겠|습니)"
    "|[발결일절실출철질열설활별불갈물필밀월칠팔탈혈멸몰](?![다도지자죠던더든세습듯들])(?=[다-딯사-싷자-짛])"
    "|^[사조요안용](?=건)|^[여인증채주정](?=권)|^[헌문불](?=법)|^인(?=기)|^[성인](?=격)|^[장단초](?=점)"
    "|물(?=고기)|^[평물](?=가)|^[손발](?=가락|바닥|등)|[눈불달](?=빛)|비빔(?=밥)|용(?=돈)|글(?=자)"
)
TENSE_ACROSS = re.compile(
    f"{_ending_in('ㄹ')} (?:[것겁]|[수거게걸건줄데적듯곳](?:$|[가는도를만밖야예에은이요]))|덟 ."
)
STEM_CODAS = {"ㄴㅈ", "ㄹㅁ", "ㄹㅂ", "ㄹㅌ"}  # nearly always a verb's, whose ending is then tense
NOUNS = set("닭흙칡삶앎")
SINO_SUFFIXES = set("란량력령례로론료류")


def pronounce(words: list[str]) -> list[list[Syllable]]:
    """The syllables of words in Hangul, as they sound when said in one breath."""
    words = [_respell(word) for word in words]
    phrase = [[Syllable.of(letter) for letter in word] for word in words]
    for word, syllables in zip(words, phrase, strict=True):
        for match in TENSE_AHEAD.finditer(word):
            _tense(syllables[match.end()])
        _say_word(word, syllables)
    for (word, following), (left, right) in zip(pairwise(words), pairwise(phrase), strict=True):
        if TENSE_ACROSS.match(f"{word[-1]} {following}"):
            _tense(right[0])
        if word in ("못", "몇"):  # these lean on the next word: 못 해, 몇 월
            _link(left[-1], right[0])
        if len(left) == 1 or "ㄹ" not in (left[-1].coda, right[0].onset):
            _assimilate(left[-1], right[0])
    return phrase


def _respell(word: str) -> str:
    for pattern, respelling in RESPELLINGS:
        word = pattern.sub(respelling, word)
    return word


def _say_word(word: str, syllables: list[Syllable]) -> None:
    for index, syllable in enumerate(syllables):
        _simplify_vowel(syllable, first=index == 0)
    for index, (left, right) in enumerate(pairwise(syllables)):
        if word[index] not in NOUNS:
            _end_stem(left, right)
        if index and left.coda == "ㄴ" and word[index + 1] in SINO_SUFFIXES:
            right.onset = "ㄴ"  # 생산량, against 신라
        _palatalise(left, right)
        _link(left, right)
        _assimilate(left, right)
    syllables[-1].coda = _unreleased(syllables[-1].coda)


def _simplify_vowel(syllable: Syllable, first: bool) -> None:
    if syllable.vowel == "ㅢ" and not (first and syllable.onset == "ㅇ"):
        syllable.vowel = "ㅣ"
    elif syllable.vowel == "ㅕ" and syllable.onset in "ㅈㅉㅊ":
        syllable.vowel = "ㅓ"
    elif syllable.vowel == "ㅖ" and syllable.onset not in "ㅇㄹ":
        syllable.vowel = "ㅔ"


def _tense(syllable: Syllable) -> None:
    syllable.onset = TENSE.get(syllable.onset, syllable.onset)


def _unreleased(coda: str) -> str:
    return UNRELEASED.get(coda, coda[:1])


def _end_stem(left: Syllable, right: Syllable) -> None:
    if left.coda == "ㄹㄱ" and right.onset == "ㄱ":
        left.coda, right.onset = "ㄹ", "ㄲ"
    elif left.coda in STEM_CODAS and (right.onset, right.vowel) not in (("ㄱ", "ㅣ"), ("ㄱ", "ㅕ")):
        _tense(right)


def _palatalise(left: Syllable, right: Syllable) -> None:
    """굳이 is 구지, 같이 is 가치 and 닫히다 is 다치다."""
    if right.onset in "ㅇㅎ" and right.vowel in "ㅣㅕ" and left.coda[-1:] in ("ㄷ", "ㅌ"):
        left.coda = left.coda[:-1] + ("ㅈ" if left.coda == "ㄷ" else "ㅊ")
        right.vowel = right.vowel.replace("ㅕ", "ㅓ")


def _link(left: Syllable, right: Syllable) -> None:
    """Move a coda to an empty onset, and merge ㅎ with the stop on either side of it."""
    if left.coda.endswith("ㅎ"):
        left.coda = left.coda[:-1] or ("ㄴ" if right.onset == "ㄴ" else "")
        right.onset = (ASPIRATED | {"ㅅ": "ㅆ"}).get(right.onset, right.onset)
    if right.onset == "ㅇ" and left.coda not in ("", "ㅇ"):
        moved = "ㅆ" if left.coda[1:] == "ㅅ" else left.coda[-1]
        left.coda, right.onset = left.coda[:-1], moved
    elif right.onset == "ㅎ":
        if not (
            left.coda[-1:] in ASPIRATED and right.vowel in "ㅣㅕ"
        ):  # the passive 히 keeps a cluster whole
            left.coda = _unreleased(left.coda)
        if left.coda[-1:] in ASPIRATED:
            left.coda, right.onset = left.coda[:-1], ASPIRATED[left.coda[-1]]


def _assimilate(left: Syllable, right: Syllable) -> None:
    left.coda = _unreleased(left.coda)
    if {left.coda, right.onset} == {"ㄴ", "ㄹ"}:
        left.coda = right.onset = "ㄹ"
    if right.onset == "ㄹ" and left.coda not in ("", "ㄹ"):
        right.onset = "ㄴ"
    if left.coda in NASAL:
        _tense(right)
        if right.onset in "ㄴㅁ":
            left.coda = NASAL[left.coda]
