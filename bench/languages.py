"""How well each language is understood, in its default voice."""

import re
from collections.abc import Callable, Iterator

import numpy as np

import studio
from bench.common import Figure, lines, remembered
from bench.judges import error_rate, transcribe, transcribe_joined
from studio.grid import SAMPLE_RATE
from studio.text.languages import locale
from studio.text.languages.normaliser import normalise
from studio.text.script import LANGUAGES

SENTENCES = 30
BY_CHARACTER = ("ja", "ko", "zh")

# Whisper writes an English word in the script of its sentence. These are the usual loanword spellings.
LOANWORDS = {
    "camera": "카메라 カメラ",
    "coffee": "커피 コーヒー",
    "concert": "콘서트 コンサート",
    "hotel": "호텔 ホテル होटल",
    "internet": "인터넷 インターネット इंटरनेट इन्टरनेट",
    "interview": "인터뷰 इंटरव्यू इन्टरव्यू",
    "manager": "मैनेजर मेनेजर",
    "message": "메시지 메세지 メッセージ मैसेज मेसेज",
    "office": "ऑफिस ऑफ़िस आफिस ओफिस",
    "presentation": "プレゼンテーション",
    "report": "रिपोर्ट",
    "restaurant": "레스토랑 レストラン",
    "sandwich": "샌드위치 サンドイッチ サンドウィッチ",
    "service": "서비스 サービス सर्विस",
}


def _hear(takes: list[studio.Take], code: str, hearing: Callable[..., list[str]]) -> list[str]:
    clips = [take.audio for take in takes]
    return remembered(f"{code}-{hearing.__name__}", clips, lambda clips: hearing(clips, SAMPLE_RATE, code))


def _numbers_in_words(text: str, code: str) -> str:
    """Whisper writes numbers in figures or in words, and only its English normaliser allows for that."""
    if code.startswith("en"):
        return text
    for start, end, spoken in reversed(normalise(text, locale.load(code))):
        if re.search(r"\d", text[start:end]):
            text = text[:start] + spoken + text[end:]
    return text


def _errors(code: str) -> str:
    said = lines(code[:2])[:SENTENCES]
    heard = _hear([studio.say(sentence, language=code) for sentence in said], code, transcribe_joined)
    reference, found = (" ".join(_numbers_in_words(text, code) for text in side) for side in (said, heard))
    return f"{code} {error_rate([reference], [found], code):.1%}"


def _was_heard(word: str, transcript: str) -> bool:
    return any(spelling in transcript.lower() for spelling in (word, *LOANWORDS.get(word, "").split()))


def _mixed() -> Figure:
    """Whisper respells an English word in its sentence's script, so it also hears the words cut out."""
    rows = [line.split("\t") for line in lines("mixed")]
    in_place, cut_out = [], []
    for code in dict.fromkeys(code for code, _ in rows):
        said = [sentence for language, sentence in rows if language == code]
        takes = [studio.say(sentence, language=code) for sentence in said]
        english = [(take, word) for take in takes for word in take.words if word.language == "en-us"]
        clips = [
            take.audio[int(word.start * SAMPLE_RATE) : int(word.end * SAMPLE_RATE)] for take, word in english
        ]
        (alone,) = transcribe(
            [np.concatenate([np.pad(clip, SAMPLE_RATE // 3) for clip in clips])], SAMPLE_RATE, "en"
        )
        cut_out += [word.text.lower() in re.findall("[a-z]+", alone.lower()) for _, word in english]
        for sentence, transcript in zip(said, _hear(takes, code, transcribe), strict=True):
            in_place += [_was_heard(word, transcript) for word in re.findall("[a-z]+", sentence.lower())]
    return Figure(
        f"{len(cut_out)} English words in other scripts' sentences: heard cut out, in place",
        f"{np.mean(cut_out):.0%}, {np.mean(in_place):.0%}",
    )


def run() -> Iterator[Figure]:
    yield Figure("WER", ", ".join(_errors(code) for code in LANGUAGES if code not in BY_CHARACTER))
    yield Figure("CER", ", ".join(map(_errors, BY_CHARACTER)))
    yield _mixed()
