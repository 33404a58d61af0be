"""Web and e-mail addresses, said as a person would pass them on."""

from collections.abc import Mapping

import regex

_ENDINGS = "com|org|net|edu|gov|io|dev|app|info|ai|co|uk|ca|au|eu|de|fr|br|jp|kr|cn|ly|tv"
_HOST = r"(?:[a-zA-Z\d-]{1,63}+\.){1,8}"
_REST = r"(?:[\p{Latin}\d/%?&=#+@~_.:,;!$'-]|\([\w%-]{0,99}\))*(?<![?.:,;!'_])"
ADDRESS = (
    r"<?(?<![a-zA-Z\d@.+-])(?:"
    rf"(?:(?i:https?|ftp)://|(?i:www)\.)(?=[a-zA-Z\d]){_REST}"
    rf"|(?:mailto:)?[a-zA-Z\d][a-zA-Z\d._%+-]{{0,63}}+@{_HOST}[a-zA-Z]{{2,20}}"
    rf"|{_HOST}(?:{_ENDINGS})(?![a-zA-Z\d])(?:/{_REST})?"
    r")>?"
)
ENGLISH_WORDS = {".": "dot", "/": "slash", "@": "at", "_": "underscore", "+": "plus", ":": "colon"}

_LONGEST_PATH = 60
_READABLE = regex.compile(r"(?:(?:\p{L}\p{Ll}{0,19}+){1,3}+\d?|\p{Lu}{2,8}|\d{1,4})(?:[-_.]|$)")
_SPELLED = frozenset(("io", "ai", "uk", "ca", "au", "eu", "de", "fr", "us", "edu", "ly"))


def spoken_address(address: str, words: Mapping[str, str]) -> str:
    """Without the scheme, "www", the query, and the path from its first part that is not words."""
    bare = regex.sub(r"(?i)^(?:\w+://|mailto:)?(?:www\.(?=.))?|[?#].*", "", address)
    said, *path = bare.split("/")
    said = said.lower()
    limit = len(said) + _LONGEST_PATH
    for part in path:
        part = regex.sub(r"\.(?:html?|php|aspx?)$", "", part)
        if not part or _READABLE.sub("", part) or len(said) + len(part) > limit:
            break
        said += "/" + part.replace("_", "-")
    pieces = regex.findall(r"[^\W_]+|.", said)
    return " ".join(
        " ".join(piece.upper()) if piece in _SPELLED else piece if piece.isalnum() else words.get(piece, "")
        for piece in pieces
    )
