"""Fitting a line to a time, dubbing subtitles and retaking a sentence."""

import numpy as np
import pytest
from listening import RATE, median_pitch, sounding

import studio
from studio.text.subtitles import Cue

LINE = "The lantern swung above the door all night."
STORY = f"{LINE} Was anyone home? No. We paid for the room, and left at dawn."


@pytest.mark.parametrize("seconds", [1.6, 2.5, 4])
def test_a_line_fills_its_duration(seconds):
    take = studio.say(LINE, duration=seconds)
    assert len(take.audio) == seconds * RATE
    assert 0.9 * seconds < sounding(take.audio)[-1] < seconds
    assert len(take.words) == 8


@pytest.mark.parametrize("text", [LINE, LINE * 500, "Go [pause:2s] on."])
def test_a_line_that_cannot_fit_is_refused(text):
    with pytest.raises(studio.InputError, match=r"cannot be said in 0\.7 seconds"):
        studio.say(text, duration=0.7)


def test_each_subtitle_is_spoken_inside_its_slot(tmp_path):
    path = tmp_path / "film.srt"
    path.write_text(
        f"1\n00:00:01,000 --> 00:00:02,800\n{LINE}\n\n2\n00:00:03,000 --> 00:00:04,000\n♪ ♪\n\n"
        "3\n00:00:40,000 --> 00:00:44,000\n<i>Who goes there?</i>\n",
        encoding="utf-8",
    )
    take = studio.dub(path)
    heard = sounding(take.audio)
    first, second = heard[heard < 20], heard[heard > 20]
    assert 1 <= first[0] < 1.06 and 2.6 < first[-1] <= 2.8
    assert 40 <= second[0] < 40.06 and second[-1] < 41.5
    assert take.duration == 44
    assert [sentence.text for sentence in take.sentences] == [LINE, "Who goes there?"]


def test_overlapping_subtitles_are_all_spoken_in_turn():
    take = studio.dub([Cue(0, 3, "Hello."), Cue(0, 2, "Good day."), Cue(2.5, 4, "Farewell.")])
    assert [word.text for word in take.words] == ["Hello", "Good", "day", "Farewell"]
    assert take.words[-1].start == pytest.approx(2.5, abs=0.06)


def test_a_crowded_subtitle_runs_into_the_gap_after_it_or_is_named():
    assert 0.5 < studio.dub([Cue(0, 0.5, LINE), Cue(5, 6, "Yes.")]).sentences[0].end < 2
    with pytest.raises(studio.InputError, match="subtitle at 0:01:01"):
        studio.dub([Cue(61, 61.5, LINE), Cue(61.5, 63, "Yes.")])


@pytest.fixture(scope="module")
def story():
    return studio.say(STORY)


@pytest.mark.parametrize("index", range(4))
def test_a_retake_keeps_every_other_sample(story, index):
    again, old = studio.retake(story, index), story.sentences[index]
    head, tail = int((old.start - 0.04) * RATE), len(story.audio) - int((old.end + 0.11) * RATE)
    assert np.array_equal(again.audio[: max(head, 0)], story.audio[: max(head, 0)])
    assert np.array_equal(again.audio[-tail:], story.audio[-tail:])
    assert not np.array_equal(again.audio, story.audio)
    assert not np.array_equal(studio.retake(again, index).audio, again.audio)
    assert [sentence.text for sentence in again.sentences] == [sentence.text for sentence in story.sentences]
    assert again.words[-1].end == pytest.approx(sounding(again.audio)[-1], abs=0.04)
    assert len(again.f0) * 150 == len(again.audio)


def test_a_retake_may_change_the_words_and_the_voice(story):
    again = studio.retake(story, 1, "Is the landlord in? I doubt it.", "boone")
    assert [sentence.text for sentence in again.sentences][1:4] == [
        "Is the landlord in?",
        "I doubt it.",
        "No.",
    ]
    changed = again.sentences[1]
    assert median_pitch(again.audio[int(changed.start * RATE) : int(changed.end * RATE)]) < 130


def test_new_words_keep_the_markup_in_force():
    again = studio.retake(studio.say(f"{LINE} [voice:boone] Yes."), 1, "Certainly not.")
    assert [word.delivery.voice for word in again.words[-2:]] == ["boone", "boone"]


def test_a_retake_may_keep_the_length(story):
    assert len(studio.retake(story, 0, "The lamp hung by the door.", keep_length=True).audio) == len(
        story.audio
    )


def test_a_sentence_that_is_not_there_is_named(story):
    with pytest.raises(studio.InputError, match="sentences 0 to 3"):
        studio.retake(story, 4)


def test_kanji_alone_in_japanese_subtitles_are_japanese():
    take = studio.dub([Cue(0, 2, "どこへ行きますか。"), Cue(2, 4, "東京。")], "wren")
    assert {word.language for word in take.words} == {"ja"}
