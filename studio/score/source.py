"""The bytes and the text of a score file."""

import codecs
import re

from studio.errors import InputError
from studio.files import StrPath, reading
from studio.text.decoding import decode

UNREADABLE = "\ufffd"  # stands for bytes that are not in the encoding


def read_bytes(path: StrPath, limit: int) -> bytes:
    with reading(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"'{path}' is larger than {limit // 10**6} MB: split it into parts.")
    if not data.strip():
        raise InputError(f"'{path}' is empty.")
    return data


def text_of(data: bytes, name: str, encoding: str | None, declaration: bytes | None = None) -> str:
    """The text by its byte-order mark, the user's encoding, UTF-8, or the one the declaration's group names.

    Failing all of those, stray bytes become UNREADABLE: they matter only if they are in the words.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif data.startswith(codecs.BOM_UTF8):
        encoding = None
    if encoding is None and UNREADABLE in (text := data.decode(errors="replace")):
        found = declaration and re.search(declaration, data, re.IGNORECASE)
        if found and not found[1].lower().startswith(b"utf"):
            encoding = re.sub("(?i)^shift.jis$", "cp932", found[1].decode())
        else:
            data = text.encode()
    return decode(data, name, encoding)


def is_shift_jis(words: bytes) -> bool:
    """Japanese singing programs write it without saying so, and no other encoding's text reads as kana."""
    signs = re.sub("[\0-\x7f]", "", words.decode("cp932", "replace"))
    kana = len(re.findall("[ぁ-ヶ]", signs))
    return kana > len(signs) / 3 and UNREADABLE not in signs and UNREADABLE in words.decode(errors="replace")


def unknown_encoding(name: str) -> InputError:
    return InputError(
        f"The words in '{name}' are not UTF-8, and the file does not say what they are: "
        "set the encoding option (gbk or big5 for Chinese, euc-kr for Korean, cp932 for Japanese, "
        "windows-1252 for western languages)."
    )


def number(text: object, what: str) -> float:
    """A number as a file writes it, with a point or a comma."""
    try:
        value = float(text.replace(",", ".")) if isinstance(text, str) else float("nan")
    except ValueError:
        value = float("nan")
    if not abs(value) < 1e12:
        found = f"{text!r:.30}" if isinstance(text, str) else "missing"
        raise InputError(f"The score is damaged: {what} is {found}, where a number must be.")
    return value
