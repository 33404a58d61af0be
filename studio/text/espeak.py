"""Spelling to IPA through the espeak-ng library, whose one global state is kept behind a lock."""

import ctypes
import os
import re
import threading
from functools import cache

import espeakng_loader

_RETRIEVAL = 2  # an output mode that opens no sound device
_DONT_EXIT = 0x8000
_UTF8 = 1
_IPA = 0x02
_TIE = 0x80
_LANGUAGE_SWITCH = re.compile(r"\([^()\s]*\)")

_lock = threading.Lock()
_voice = ""


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    if (
        library.espeak_Initialize(_RETRIEVAL, 0, os.fsencode(espeakng_loader.get_data_path()), _DONT_EXIT)
        <= 0
    ):
        raise RuntimeError("espeak-ng could not load its data")
    return library


def ipa(text: str, voice: str, *, tie: str = "", separator: str = "") -> str:
    """The IPA of `text` in an espeak-ng voice such as "en-us", "fr" or "pt-br", with spaces between words.

    Give one character as `tie` to have it inside each multi-letter phoneme ("t^ʃ"), or as `separator` to
    have it between phonemes. Punctuation and the "(en)" flags around borrowed words are left out.
    """
    global _voice
    mode = _IPA | (_TIE if tie else 0) | ord(tie or separator or "\0") << 8
    data = ctypes.create_string_buffer(text.replace("\0", " ").encode(errors="replace"))
    position = ctypes.c_void_p(ctypes.addressof(data))
    clauses = []
    with _lock:
        library = _library()
        if voice != _voice:
            _voice = ""
            if library.espeak_SetVoiceByName(voice.encode()):
                raise ValueError(f"espeak-ng has no voice {voice!r}")
            _voice = voice
        while position.value:
            clauses.append(library.espeak_TextToPhonemes(ctypes.byref(position), _UTF8, mode) or b"")
    return " ".join(_LANGUAGE_SWITCH.sub("", b" ".join(clauses).decode(errors="ignore")).split())
