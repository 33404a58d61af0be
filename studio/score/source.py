"""The bytes and the text of a score file."""

import codecs
import re

from studio.errors import InputError
from studio.files import StrPath, reading
from studio.text.decoding import MAX_TEXT_BYTES, decode

ASK_FOR_ENCODING = (
    "set the encoding option (cp932 for Japanese, gbk or big5 for Chinese, euc-kr for Korean, "
    "windows-1252 for western languages)"
)


def read_bytes(path: StrPath) -> bytes:
    with reading(path) as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    check_size(data, MAX_TEXT_BYTES, str(path))
    if not data.strip():
        raise InputError(f"'{path}' is empty.")
    return data


def check_size(data: bytes, limit: int, name: str) -> None:
    if len(data) > limit:
        raise InputError(f"'{name}' is larger than {limit // 10**6} MB: split it into parts.")


def text_of(data: bytes, name: str, encoding: str | None) -> str:
    """A byte-order mark says what the encoding is, whatever else does."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    return decode(data, name, "utf-8" if data.startswith(codecs.BOM_UTF8) else encoding)


def declared(pattern: bytes, data: bytes) -> str | None:
    """The encoding that a file names for itself, in the pattern's group."""
    found = re.search(pattern, data, re.MULTILINE | re.IGNORECASE)
    return found[1].decode("ascii") if found else None


def is_in(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeError:
        return False
    return True
