"""Real files against their model-labelled notes, where the folder of samples is present."""

import json
import re
from pathlib import Path

import pytest

from studio.errors import InputError
from studio.score.editing import TempoMap
from studio.score.reading import read_score
from studio.score.writing import write_score

FOLDER = Path(__file__).parents[2] / "shared" / "data" / "scores"
if not FOLDER.is_dir():
    pytest.skip("the sample scores are not here", allow_module_level=True)
SAMPLES = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["file"])
def test_sample_matches_its_labels_and_survives_export(sample, tmp_path):
    path, encoding = FOLDER / sample["file"], None
    if sample.get("text_encoding") in ("gbk", "euc-kr"):
        with pytest.raises(InputError, match="set the encoding option"):
            read_score(path)
        encoding = sample["text_encoding"]
    score = read_score(path, encoding=encoding)
    clock = TempoMap(score.tempos)
    for note, (syllable, pitch, beats) in zip(score.notes, sample["first_notes"], strict=False):
        assert (note.syllable, note.pitch) == (syllable, pitch)
        assert clock.beats(note.end) - clock.beats(note.start) == pytest.approx(beats, abs=1e-3)
    syllables = [note.syllable for note in score.notes if note.syllable]
    assert (len(score.notes), len(syllables)) == (sample["sung_notes"], sample["notes_with_syllable"])
    assert score.verses == sample.get("verses", score.verses)
    assert " ".join(sample.get("second_pass_starts", [])) in " ".join(syllables[1:])
    for other in sample.get("other_vocal_parts", []):
        number = int(re.search(r"\d+", other["vocal_part"])[0])
        assert len(read_score(path, part=number).notes) == other["sung_notes"]
    for name in ("out.musicxml", "out.mid"):
        write_score(score, tmp_path / name)
        again = read_score(tmp_path / name).notes
        assert [(n.syllable, n.pitch, n.joins_next) for n in again] == [
            (n.syllable, n.pitch, n.joins_next) for n in score.notes
        ]
        times = [time for note in score.notes for time in (note.start, note.end)]
        assert [time for note in again for time in (note.start, note.end)] == pytest.approx(times, abs=2e-3)
