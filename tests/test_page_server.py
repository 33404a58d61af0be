"""What the server keeps behind the page, with made-up takes."""

import socket
import sys
import threading
import time
from dataclasses import replace
from subprocess import run

import numpy as np
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from test_plots import made_up

import studio
from studio.errors import InputError
from studio.score.project import as_data
from studio.server import launch
from studio.singer.lyrics import syllables
from studio.singing import song_settings
from studio.take import Attention
from studio.ui import desks as desks_module
from studio.ui import emote, history, jobs, routes, views
from studio.ui.desks import KEPT_CLOSED, MOST_DESKS, Desks, visitor_known
from studio.ui.examples import EXAMPLES, GREETINGS
from studio.ui.reel import Reel
from studio.ui.sources import Source
from studio.ui.tunes import tunes
from studio.ui.warmup import Warmup


@pytest.fixture
def desks(tmp_path, monkeypatch):
    monkeypatch.setattr(studio, "say", lambda text: None)
    desks = Desks(tmp_path)
    yield desks
    desks.close()


def record(desk, pieces):
    desk.start("Speaking", jobs.record(desk, Warmup(), Source("text"), pieces))
    desk.job.join()
    return desk.reel


def test_a_reel_gives_back_what_it_was_given(desks):
    pieces = [made_up(["one", "two"], 0), made_up(["three"], 0), made_up(["four"], 1)]
    whole = studio.Take.join(pieces)
    kept = record(desks.of("a"), pieces).excerpt(0, 99)
    assert kept.words == whole.words
    assert np.array_equal(kept.f0, whole.f0)
    np.testing.assert_allclose(kept.audio, whole.audio, atol=2**-16)


def test_a_waveform_has_each_bars_peak(tmp_path):
    reel = Reel(tmp_path, None, "clip")
    assert reel.levels(2) == [0, 0]
    reel.append_sound(np.array([0, 0.25, -1, 0.5, 0, 0]))
    assert reel.levels(3) == [25, 100, 0]


def test_a_neutral_take_is_made_again_only_if_it_may_differ(desks):
    def compare(line, voice="wren"):
        def pieces(label):
            made.append(label)
            yield made_up(["one"])

        made, readings = [], {label: pieces(label) for label in (emote.NEUTRAL, "[sad]")}
        list(emote._side_by_side(desk, Warmup(), readings, emote._origin(line, studio.find_voice(voice))))
        assert [reel.label for reel in desk.trays["pair"] if reel.samples] == list(readings)
        return len(made)

    desk = desks.of("a", emote.TAB)
    assert [compare("Hi."), compare("Hi."), compare("Ho."), compare("Ho.", "silas")] == [2, 1, 2, 2]
    assert [compare("[voice:silas] Hi."), compare("[voice:silas] Hi.")] == [2, 2]


def test_pages_and_stretches_cover_every_moment_and_every_word(desks):
    pieces = [made_up([f"{number}.{n}" for n in range(1 + number % 9)], number) for number in range(40)]
    reel = record(desks.of("a"), pieces)

    def walk(view):
        at = 0
        while at is not None:
            shown = view(at + 1e-6)
            assert shown["from"] == pytest.approx(at)
            yield shown
            at = shown["to"]

    pages = list(walk(lambda at: views.transcript(reel, at)))
    assert [len(page["sentences"]) for page in pages] == [views.PAGE, 40 - views.PAGE]
    figures = [shown["figure"] for shown in walk(lambda at: views.plot(reel, at, 2))]
    labels = {text for figure in figures for text in figure["data"][3]["text"]}
    assert labels == {word.text for piece in pieces for word in piece.words}
    assert max(np.ptp(figure["layout"]["xaxis"]["range"]) for figure in figures) < 2.5


def test_a_retake_in_a_long_take_moves_what_follows_and_keeps_its_sound(desks):
    desk = desks.of("a")
    old = record(desk, [made_up([str(number), "word"], number) for number in range(200)]).excerpt(0, 200)
    desk.start("Retaking", jobs.retake(desk, desk.reel, 100, "One here. And another.", False))
    desk.job.join()
    new = desk.reel.excerpt(0, 999)
    assert [one.text for one in new.sentences[99:103]] == ["99 word", "One here.", "And another.", "101 word"]
    assert [word.sentence for word in new.words[-3:]] == [199, 200, 200]
    assert new.duration - new.words[-1].end == pytest.approx(0.05)
    assert len(new.f0) * 150 == len(new.audio)
    for kept in (slice(99 * 24000), slice(-98 * 24000, None)):
        assert np.array_equal(new.audio[kept], old.audio[kept])


def test_a_take_survives_a_failure_before_the_next_one_has_a_word(desks):
    def failing():
        yield made_up([])
        raise InputError("It cannot be said.")

    desk = desks.of("a")
    first = record(desk, [made_up(["kept"])])
    assert record(desk, failing()) is first
    assert desk.job.error == "It cannot be said."
    assert list(desks.folder.iterdir()) == [first.folder]
    assert record(desk, [made_up(["new"])]) is not first
    assert not first.folder.exists()


def test_takes_are_bounded_and_removed(desks, monkeypatch):
    monkeypatch.setattr(desks_module, "MOST_HOURS", 2 / 3600)
    left, open_ = desks.of("left"), desks.of("open")
    record(open_, [made_up(["word"])])
    assert record(left, (made_up(["word"], number) for number in range(99))).seconds == 1.5
    assert "at most" in left.job.error
    desks.leave("left")
    desks.tidy(time.time() + KEPT_CLOSED)
    left.job.join()
    assert list(desks.folder.iterdir()) == [open_.reel.folder]
    for visitor in range(MOST_DESKS):
        desks.of(str(visitor))
    open_.job.join()
    assert not list(desks.folder.iterdir())


def test_a_history_is_bounded_gives_way_to_new_work_and_goes_after_its_browser(desks, monkeypatch):
    def titles():
        return [entry.title for entry in earlier.trays["history"]]

    monkeypatch.setattr(history, "MOST_TAKES", 3)
    with visitor_known(key := "a" * 32):
        desk, other_tab, earlier = desks.of("one"), desks.of("two"), desks.of(key, "history")
    for word in "abcd":
        seconds = record(desk, [made_up([word])]).seconds
    assert titles() == ["b", "c", "d"]
    monkeypatch.setattr(history, "MOST_SECONDS", 2.5 * seconds)
    record(desk, [made_up(["long"], number) for number in range(3)])
    record(other_tab, [made_up(["e"])])
    assert titles() == ["d", "e"]
    monkeypatch.setattr(desks_module, "MOST_HOURS", 5.5 * seconds / 3600)
    desk.check_room()
    assert titles() == ["e"]
    assert len(list(desks.folder.iterdir())) == 3

    for session, left in [("one", ["e"]), ("two", [])]:
        desks.leave(session)
        desks.tidy(time.time() + history.KEPT)
        if earlier.job:
            earlier.job.join()
        assert titles() == left


def test_a_reloaded_page_takes_over_its_desks(desks):
    desk = desks.of("before", "sing")
    desks.leave("before")
    assert desks.hand_over("before", "after") == {"sing": desk.token}
    assert desks.hand_over("before", "third") == {}
    desks.leave("before")
    desks.tidy(time.time() + KEPT_CLOSED)
    assert desks.of("after", "sing") is desk


def test_a_visitor_reaches_only_their_own_take(desks):
    mine, theirs = desks.of("mine"), desks.of("theirs")
    name = record(mine, [made_up(["secret"])]).name
    with TestClient(FastAPI(**routes.app_options(desks, Warmup()))) as client:
        replies = [
            client.get(f"/melisma/desks/{token}/{name}/transcript?at=0")
            for token in (mine.token, theirs.token, "mine", "é")
        ]
        assert [reply.status_code for reply in replies] == [200, 404, 404, 404]
        wrong = client.post(
            f"/melisma/desks/{mine.token}/{name}/export", json={"suffix": "/x.wav", "rate": 1}
        )
        assert "format must be" in wrong.json()["error"]


def test_the_models_state_is_told_and_a_failure_is_tried_again(tmp_path, monkeypatch):
    def unreachable(text):
        go_on.wait()
        raise InputError("Could not fetch it.")

    go_on, warmup = threading.Event(), Warmup()
    monkeypatch.setenv("MELISMA_CACHE", str(tmp_path))
    monkeypatch.setattr(studio, "say", unreachable)
    job = warmup.start()
    assert warmup.status()["text"].startswith("First use: fetching")
    go_on.set()
    job.join()
    assert warmup.status() == {"state": "failed", "text": "Could not fetch it."}
    monkeypatch.setattr(studio, "say", lambda text: None)
    list(warmup.wait())
    assert warmup.status()["state"] == "ready"


def test_a_port_in_use_is_one_sentence(monkeypatch, request):
    monkeypatch.delenv("GRADIO_SERVER_NAME", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setenv("GRADIO_SERVER_PORT", str(port))
        result = run([sys.executable, "app.py"], cwd=request.config.rootpath, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Port {port} is in use")
    assert result.stderr.count("\n") == 1
    with pytest.raises(InputError, match="from 1 to 65535"):
        launch(port=70000)


def test_every_example_and_greeting_can_be_read():
    assert set(GREETINGS) == set(studio.text.script.LANGUAGES)
    texts = [(example.language, example.text) for example in EXAMPLES]
    for language, text in [*texts, *GREETINGS.items()]:
        assert list(studio.phonemes(text, language=language))


def test_every_tune_has_a_syllable_for_each_note_in_the_right_language():
    boat, mixed, waltz = tunes()
    assert boat.warnings == mixed.warnings == waltz.warnings == ()
    assert waltz.accompaniment
    sung = syllables(mixed.notes, song_settings(mixed, None, None))
    assert [one.word.language for one in sung] == ["en-us"] * 4 + ["ko"] * 5 + ["ja"] * 5 + ["zh"] * 4


def test_speaking_and_singing_have_a_desk_each_and_leave_together(desks):
    spoken, sung = desks.of("a"), desks.of("a", "sing")
    assert spoken is not sung
    sung.start("Singing", jobs.record_song(sung, Warmup(), 1, [made_up(["la"])]))
    sung.job.join()
    sung.start("Retaking", jobs.retake(sung, sung.reel, 0, None, False))
    sung.job.join()
    assert "no retakes" in sung.job.error
    desks.leave("a")
    assert max(spoken.expires, sung.expires) <= time.time() + KEPT_CLOSED


def test_a_wrong_score_gets_one_sentence_that_names_no_folder(desks):
    score = as_data(tunes()[0])
    long = {"notes": [{"syllable": "a", "pitch": 60, "start": n, "duration": 1} for n in range(2001)]}
    with TestClient(FastAPI(**routes.app_options(desks, Warmup()))) as client:
        for path, body, sentence in [
            ("open?name=../../a.melisma", {"content": b"{"}, "'a.melisma' is damaged"),
            ("open?name=big.melisma", {"content": bytes(64_000_001)}, "'big.melisma' is larger than 64 MB"),
            ("export", {"json": {"score": score, "suffix": "/../x.py"}}, "The name of an exported score"),
            ("lyrics", {"json": {"score": {"notes": []}, "text": "la"}}, "The score has no notes"),
            ("notation", {"json": {"score": long, "width": 800}}, "Notation is shown for up to 2,000"),
        ]:
            assert client.post(f"/melisma/scores/{path}", **body).json()["error"].startswith(sentence)


@pytest.mark.parametrize(("level", "cue"), [(0, 4), (0.1, 0)])
def test_a_song_is_played_from_its_introduction_but_not_from_a_long_silence(desks, level, cue):
    desk, sung = desks.of("a", "sing"), made_up(["la"])
    lead = studio.Take(np.full(5 * 24000, level, np.float32), [], np.zeros(5 * 160), sung.settings)
    list(jobs.record_song(desk, Warmup(), 6, [lead, sung]))
    assert desk.reel.cue == pytest.approx(cue, abs=0.1)


def test_a_song_gives_the_attention_of_the_phrase_at_a_moment(desks):
    desk, plain = desks.of("a", "sing"), made_up(["la"])
    looked = Attention(0.125, 0.25, ("l", "a"), np.array([[0.9, 0.0], [0.1, 1.0]]))
    list(jobs.record_song(desk, Warmup(), 1, [plain]))
    assert desk.reel.attention(0) == {"map": None, "from": 0, "to": None}
    list(jobs.record_song(desk, Warmup(), 1, [replace(plain, attention=(looked,))] * 2))
    second = plain.duration + 0.125
    assert desk.reel.attention(0)["to"] == desk.reel.attention(99)["from"] == second
    shown = {"start": second, "end": second + 0.125, "labels": ("l", "a"), "weights": [[90, 0], [10, 100]]}
    assert desk.reel.attention(second)["map"] == shown
