"""Count runs of tokens in text: python -m models.phonotactics.train DATA"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import save_file

from models.corpus import comments
from models.teacher import HELD_OUT_LINES, phonemes_of
from models.training import arguments
from studio.files import replacing
from studio.loading import shared_engine
from studio.phonotactics import MASKS, ORDER
from studio.plan import EDGE

LEAST = 3  # times that a run must occur to be kept
BRITISH_EVERY = 6  # English lines


def sentences(data: Path) -> Iterator[str]:
    """As phonemes."""
    for path in sorted(data.glob("text/??.txt")):
        lines = path.read_text("utf-8").splitlines()[HELD_OUT_LINES:]
        if path.stem == "en":
            lines += comments(data)
        for number, line in enumerate(lines):
            english = "en-us" if number % BRITISH_EVERY else "en-gb"
            yield phonemes_of(line, english if path.stem == "en" else path.stem)


def counted(tokens: Iterable[int]) -> dict[str, np.ndarray]:
    """The arguments of `Phonotactics`."""
    rows = sliding_window_view(np.array([*[-1] * (ORDER - 1), *tokens]) + 1, ORDER).astype(np.uint64)
    runs, counts = np.unique((rows @ (MASKS[-2::-1] + np.uint64(1)))[:, None] & MASKS, return_counts=True)
    return {"runs": runs[counts >= LEAST], "counts": counts[counts >= LEAST].astype(np.uint32)}


def main() -> None:
    options, ids = arguments(__doc__, minutes=1).parse_args(), shared_engine().ids
    text = "".join(EDGE + phonemes + EDGE for phonemes in sentences(options.data) if phonemes)
    options.work.mkdir(parents=True, exist_ok=True)
    with replacing(options.work / "phonotactics.safetensors") as partial:
        save_file(counted(ids[symbol] for symbol in text), partial)


if __name__ == "__main__":
    main()
