"""A score in notation, as SVG."""

from dataclasses import replace
from importlib.resources import files

import regex

from studio.errors import InputError
from studio.score.model import Score
from studio.score.syllables import UNSPACED
from studio.score.writing import musicxml

MOST_ENGRAVED = 2_000  # notes: Verovio holds up every other thread while it works
SCALE = 48  # per cent
_LAYOUT = {
    "scale": SCALE,
    "adjustPageHeight": True,
    "header": "none",
    "footer": "none",
    "svgViewBox": True,
    "lyricTopMinMargin": 4,
    "lyricSize": 4,
}
_ONE_SIGN = regex.compile(f"[{UNSPACED}]")


def engraved(score: Score, width: int) -> list[str]:
    """The sung line, in pages `width` pixels wide."""
    import verovio

    if len(score.notes) > MOST_ENGRAVED:
        raise InputError(f"Notation is shown for up to {MOST_ENGRAVED:,} notes: export MusicXML instead.")
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(files("verovio") / "data"))  # its default is set for one thread only
    toolkit.setOptions(_LAYOUT | {"pageWidth": 100 * width // SCALE})
    notes = tuple(  # these scripts are printed without hyphens
        replace(note, joins_next=False) if _ONE_SIGN.match(note.syllable or "") else note
        for note in score.notes
    )
    if not toolkit.loadData(musicxml(replace(score, notes=notes))):
        raise InputError("This score cannot be shown in notation.")
    return [toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())]
