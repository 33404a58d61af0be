"""The zip archive around an EPUB or DOCX file, unpacked within a limit."""

import posixpath
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO
from urllib.parse import unquote
from xml.parsers import expat

from studio.errors import InputError
from studio.text.decoding import check_length, refuse_other_formats

MAX_UNPACKED_BYTES = 64_000_000  # of text and markup: pictures, fonts and sound are never unpacked
_MAX_INDEX_BYTES = 10_000_000  # in a part that only lists other parts
MAX_DEPTH = 256  # of nested elements

# A damaged offset shows up as a failed seek, and a damaged name as a ValueError.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)

Attributes = dict[str, str]


class XmlReader:
    """Is told of each element as it is parsed, by local names: no tree is kept."""

    def open(self, tag: str, attributes: Attributes) -> None: ...

    def data(self, text: str) -> None: ...

    def shut(self, tag: str) -> None: ...


class Archive:
    def __init__(self, package: zipfile.ZipFile, name: str, kind: str) -> None:
        self.name, self._kind, self._package = name, kind, package
        self._parts = {_key(info.filename): info for info in package.infolist()}
        self._unpacked = self._characters = 0

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._parts

    def damaged(self, cause: str) -> InputError:
        return InputError(f"'{self.name}' is not a complete {self._kind} file: {cause}.")

    def check_size(self, parts: Iterable[str], limit: int = MAX_UNPACKED_BYTES) -> None:
        """Refuse, before any work, parts that would unpack past the limit."""
        size = sum(self._info(part).file_size for part in parts)
        if size > min(limit, MAX_UNPACKED_BYTES - self._unpacked):
            raise InputError(f"'{self.name}' unpacks to more than {limit // 10**6} MB of text: split it up.")

    def count(self, text: str) -> None:
        """Note text that was found, so as to stop as soon as there is too much."""
        self._characters += len(text.strip())
        check_length(self._characters, self.name)

    def read(self, part: str) -> bytes:
        self.check_size([part])
        info = self._info(part)
        if info.flag_bits & 1:
            raise InputError(f"'{self.name}' is password-protected: save a copy without the password.")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self.damaged("it is compressed in a way that the format does not allow")
        self._unpacked += info.file_size
        with self._package.open(info) as file:
            return file.read(info.file_size)  # with no size, a false header would not bound the inflating

    def parse(self, part: str, reader: XmlReader) -> None:
        try:
            _Parser(reader).parse(self.read(part))
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise self.damaged(f"its part '{part}' is not valid XML") from error

    def elements(self, part: str) -> list[tuple[str, Attributes]]:
        """Every element of a part that lists other parts."""
        self.check_size([part], _MAX_INDEX_BYTES)
        listing = _Listing()
        self.parse(part, listing)
        return listing.elements

    def _info(self, part: str) -> zipfile.ZipInfo:
        if part not in self:
            raise self.damaged(f"it lacks {part!r}")
        return self._parts[_key(part)]


@contextmanager
def open_archive(file: BinaryIO, name: str, kind: str) -> Iterator[Archive]:
    refuse_other_formats(file.read(8), name)
    try:
        with zipfile.ZipFile(file) as package:
            yield Archive(package, name, kind)
    except _ZIP_FAULTS as error:
        raise InputError(f"'{name}' is damaged, cut short or not really in {kind} format.") from error


def resolve(base: str, link: str) -> str:
    """The part that a link in the part `base` points to."""
    path = posixpath.join("/", posixpath.dirname(base), unquote(link.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def _key(part: str) -> str:
    """Archives packed on Windows or macOS may differ from their own links in case, slashes or accents."""
    return unicodedata.normalize("NFC", unquote(part)).replace("\\", "/").casefold()


class _Listing(XmlReader):
    def __init__(self) -> None:
        self.elements: list[tuple[str, Attributes]] = []

    def open(self, tag: str, attributes: Attributes) -> None:
        self.elements.append((tag, attributes))


class _Parser:
    """Drops namespaces, which differ between versions of each format, and refuses what could balloon."""

    def __init__(self, reader: XmlReader) -> None:
        self._reader = reader
        self._depth = 0

    def parse(self, data: bytes) -> None:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._reader.data
        parser.EntityDeclHandler = self._refuse_entity
        parser.Parse(data, True)

    def _start(self, tag: str, attributes: Attributes) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ValueError("nested too deeply")
        local = {key.rpartition(" ")[2]: value for key, value in attributes.items()}
        self._reader.open(tag.rpartition(" ")[2], local)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        self._reader.shut(tag.rpartition(" ")[2])

    def _refuse_entity(self, *_: object) -> None:
        raise ValueError("declares an entity")
