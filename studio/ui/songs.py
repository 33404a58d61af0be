"""A song on disk: a reel that also keeps its stems."""

import zipfile
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from studio.audio.output import audio_writer
from studio.grid import SAMPLE_RATE
from studio.mixing import Song
from studio.settings import Settings
from studio.take import Take
from studio.ui.reel import Reel

BLOCK = 30 * SAMPLE_RATE  # samples encoded between chances to stop


class SongReel(Reel):
    def __init__(self, parent: Path, settings: Settings) -> None:
        super().__init__(parent, settings, "song")
        self._stems: dict[str, Path] = {}

    def append(self, piece: Take) -> None:
        with self._open():
            super().append(piece)
            if isinstance(piece, Song):
                self.voices = dict.fromkeys(piece.voices)
                for number, (name, audio) in enumerate(piece.stems.items()):
                    with self._stems.setdefault(name, self.folder / f"stem-{number}").open("ab") as file:
                        file.write(audio.astype(np.float32).tobytes())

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
