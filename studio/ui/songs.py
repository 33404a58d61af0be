"""A song on disk: a reel that also keeps its stems and its attention maps."""

import zipfile
from bisect import bisect_right
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from studio.audio.output import audio_writer
from studio.grid import SAMPLE_RATE
from studio.mixing import Song
from studio.settings import Settings
from studio.take import Take
from studio.text.script import as_ipa
from studio.ui.reel import Reel

BLOCK = 30 * SAMPLE_RATE  # samples encoded between chances to stop


class SongReel(Reel):
    def __init__(self, parent: Path, settings: Settings) -> None:
        super().__init__(parent, settings, "song")
        self._stems: dict[str, Path] = {}
        self._maps: list[dict[str, Any]] = []

    def append(self, piece: Take) -> None:
        with self._open():
            for one in piece.attention:
                np.save(self.folder / f"map-{len(self._maps)}", np.rint(100 * one.weights).astype(np.uint8))
                at = one.moved(self.seconds)
                self._maps.append({"start": at.start, "end": at.end, "labels": tuple(map(as_ipa, at.labels))})
            super().append(piece)
            if isinstance(piece, Song):
                self.voices = dict.fromkeys(piece.voices)
                for number, (name, audio) in enumerate(piece.stems.items()):
                    with self._stems.setdefault(name, self.folder / f"stem-{number}").open("ab") as file:
                        file.write(audio.astype(np.float32).tobytes())

    def attention(self, at: float) -> dict[str, Any]:
        """The last map to have begun, or else the first, in percent, and the times between which it is so."""
        with self._open():
            changes = [0, *(one["start"] for one in self._maps[1:])]
            index = bisect_right(changes, at) - 1
            found = self._maps and self._maps[index] | {
                "weights": np.load(self.folder / f"map-{index}.npy").tolist()
            }
        return {"map": found or None, "from": changes[index], "to": [*changes, None][index + 1]}

    def export_stems(self, sample_rate: int) -> Generator[float, None, None]:
        """A zip of WAV files, as the take's download."""
        if self.download:
            self.download.unlink(missing_ok=True)
        self.download, path = None, self.folder / "download.zip"
        with ExitStack() as stack:
            archive = stack.enter_context(zipfile.ZipFile(path, "w"))
            draft = Path(stack.enter_context(TemporaryDirectory(dir=self.folder)), "stem.wav")
            for number, (name, stem) in enumerate(self._stems.items()):
                with audio_writer(draft, SAMPLE_RATE, sample_rate) as write:
                    for first in range(0, self.samples, BLOCK):
                        write(np.fromfile(stem, np.float32, BLOCK, offset=4 * first))
                        yield (number + first / self.samples) / len(self._stems)
                archive.write(draft, f"{name}.wav")
        self.download = path
