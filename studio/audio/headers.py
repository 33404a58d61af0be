"""What FFmpeg passes over in silence: a header that promises more bytes than the file has, or too few."""

import os
from typing import BinaryIO, Literal

_OPEN_ENDED = 0x7F00_0000  # recorders that cannot seek back write a length of about 2 or 4 GB
_MOST_PARTS = 250_000  # chunks, boxes or elements looked at: over an hour of a browser's recording
_LARGEST_OGG_PAGE = 65_307
_SEGMENT, _CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"


class Header:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = file.seek(0, os.SEEK_END)
        self._start = 0
        if (tag := self._bytes(0, 10)).startswith(b"ID3"):
            self._start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[6:])))
        self._magic = self._bytes(self._start, 12)

    def runs_on(self) -> bool:
        """Whether this is a WAV whose samples go on to the end of the file, whatever length it states."""
        if not self._magic.startswith(b"RIFF") or not (end := self._wav_end()):
            return False
        if end > self.size:
            return end >= _OPEN_ENDED
        return not (self._follows_samples(end) or self._follows_samples(end + end % 2))

    def is_cut(self) -> bool:
        return max(self._promised_size(), self._start) > self.size and not self.runs_on()

    def counts_frames(self) -> bool:
        """Whether an MP3's first frame counts them all. If not, FFmpeg guesses a length from the bit rate."""
        frame = self._bytes(self._start, 52)
        place = max(frame.find(b"Xing"), frame.find(b"Info"))
        if not frame.startswith(b"\xff") or place < 0 or self._number(self._start + place + 4, 4) & 3 != 3:
            return False
        counted = self._number(self._start + place + 12, 4)  # bytes
        return self.size - self._start <= counted * 17 / 16  # with more, FFmpeg takes it for joined files

    def _promised_size(self) -> int:
        if self._magic[4:8] in (b"ftyp", b"moov", b"mdat", b"wide"):
            return self._mp4_end()
        readers = {
            b"RIFF": self._wav_end,
            b"RF64": lambda: self._number(20, 8, "little"),
            b"riff": lambda: self._number(16, 8, "little"),  # Wave64
            b"FORM": lambda: self._samples_end(b"SSND", 12, 4, "big"),
            b"caff": lambda: self._samples_end(b"data", 8, 8, "big"),
            b".snd": lambda: self._number(8, 4) % (2**32 - 1),  # all ones for "unknown"
            b"OggS": self._ogg_end,
            b"\x1a\x45\xdf\xa3": self._matroska_end,
        }
        return readers[self._magic[:4]]() if self._magic[:4] in readers else 0

    def _wav_end(self) -> int:
        return self._samples_end(b"data", 12, 4, "little") if self._magic[8:] == b"WAVE" else 0

    def _samples_end(self, name: bytes, first: int, width: int, order: Literal["big", "little"]) -> int:
        position = self._start + first
        for _ in range(_MOST_PARTS):
            if position >= self.size:
                break
            length = self._number(position + 4, width, order)
            if self._bytes(position, 4) == name:
                return 0 if length == 2**64 - 1 else position + 4 + width + length  # CAF's "unknown"
            position += 4 + width + length + (length % 2 if width == 4 else 0)
        return 0

    def _follows_samples(self, position: int) -> bool:
        name, length = self._bytes(position, 4), self._number(position + 4, 4, "little")
        is_chunk = all(32 <= byte < 127 for byte in name) and position + length <= self.size
        return is_chunk or name.startswith((b"ID3", b"TAG", b"APET"))

    def _ogg_end(self) -> int:
        """Of the last page. Its end-of-stream flag proves nothing, as voice messages may lack it."""
        first = max(self.size - _LARGEST_OGG_PAGE, 0)
        page = first + self._bytes(first, _LARGEST_OGG_PAGE).rfind(b"OggS\0")
        segments = self._number(page + 26, 1)
        return page + 27 + segments + sum(self._bytes(page + 27, segments))

    def _mp4_end(self) -> int:
        position = 0
        for _ in range(_MOST_PARTS):
            name, length = self._bytes(position + 4, 4), self._number(position, 4)
            length = self._number(position + 8, 8) if length == 1 else length
            position += length
            if length < 8 or position >= self.size:
                return position if name in (b"mdat", b"moov", b"moof") else 0  # phones append other things
        return 0

    def _matroska_end(self) -> int:
        """A live recording leaves the sizes of its segment and clusters open, but not those of its blocks."""
        position = 0
        for _ in range(_MOST_PARTS):
            head = self._bytes(position, 18).ljust(18, b"\0")
            name = head[: 9 - head[0].bit_length()]
            width = 9 - head[len(name)].bit_length()
            if len(name) > 4 or width > 8:
                break
            length = int.from_bytes(head[len(name) : len(name) + width]) % 128**width
            is_open = name in (_SEGMENT, _CLUSTER) and length == 128**width - 1
            position += len(name) + width + (0 if is_open else length)
            if position >= self.size or (name == _SEGMENT and length and not is_open):
                return position
        return 0

    def _number(self, position: int, width: int, order: Literal["big", "little"] = "big") -> int:
        return int.from_bytes(self._bytes(position, width), order)

    def _bytes(self, position: int, count: int) -> bytes:
        self._file.seek(min(position, self.size))
        return self._file.read(count)
