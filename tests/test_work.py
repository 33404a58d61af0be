"""Turns, limits and stopping, with made-up work."""

import asyncio
import os
import threading
import time
from contextlib import contextmanager
from itertools import count

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st
from test_plots import made_up

import studio
from studio import work
from studio.api import calls, parcels
from studio.api.app import app_options
from studio.api.calls import AHEAD, Call
from studio.api.instructions import delivery_of
from studio.api.replies import Relay
from studio.emotion import feeling_of
from studio.errors import InputError
from studio.ui.desks import Desks
from studio.ui.shelves import bytes_under
from studio.ui.voices import greeting_wav
from studio.ui.warmup import Warmup
from studio.work import AT_ONCE, BUSY, Job, report


@pytest.fixture
def warmup(monkeypatch):
    monkeypatch.setattr(studio, "say", lambda text: None)
    monkeypatch.setattr(work, "TURN", 0)
    warmup = Warmup()
    warmup.start().join()
    return warmup


@pytest.fixture
def http(warmup, tmp_path):
    desks = Desks(tmp_path)
    with TestClient(FastAPI(**app_options(desks, warmup, None))) as client:
        yield client
    desks.close()


def yielding():
    while True:
        time.sleep(0.001)
        yield 0.0


def reporting():
    while True:
        time.sleep(0.001)
        report(0.5)
    yield


@contextmanager
def running(steps, number):
    jobs = [Job("Working", steps()) for _ in range(number)]
    try:
        yield jobs
    finally:
        for job in jobs:
            job.stop()
        for job in jobs:
            job.join()


def test_only_jobs_that_overlap_crowd_the_studio(warmup, monkeypatch):
    monkeypatch.setattr(work, "_unfinished", set())
    work.crowded.clear()
    warmup.in_turn("Working", int)
    assert not work.crowded.is_set()
    with running(yielding, 1):
        warmup.in_turn("Working", int)
    assert work.crowded.is_set()


def test_a_greeting_takes_a_turn_and_is_refused_when_the_studio_is_full(warmup, monkeypatch):
    def say(text, voice):
        threads.append(threading.current_thread().name)
        return made_up(["Hello"])

    threads, voice = [], studio.find_voice("wren")
    monkeypatch.setattr(studio, "say", say)
    assert greeting_wav(warmup, voice).startswith(b"RIFF") and threads == ["melisma-worker"]
    with running(yielding, work.MOST_JOBS), pytest.raises(InputError, match=BUSY):
        greeting_wav(warmup, voice)


def test_short_work_gives_its_result_or_its_error_in_turn(warmup):
    assert warmup.in_turn("Measuring", lambda: threading.current_thread().name) == "melisma-worker"
    with pytest.raises(InputError, match="no voice called"):
        warmup.in_turn("Listening", lambda: studio.find_voice("nobody"))


@pytest.mark.parametrize("endless", [yielding, reporting])
def test_endless_jobs_let_a_short_one_through(warmup, endless):
    with running(endless, 3 * AT_ONCE) as others:
        short = Job("Short", (step / 4 for step in range(5)))
        short.join(30)
        assert (short.is_alive(), short.progress) == (False, 1)
        assert all(job.is_alive() for job in others)
    assert not any(job.error for job in others)


def test_many_jobs_share_a_few_threads_and_only_some_run_at_once(warmup):
    threads, inside, most = set(), [], []

    def steps():
        for _ in range(5):
            inside.append(threads.add(threading.current_thread()))
            time.sleep(0.001)
            most.append(len(inside))
            inside.pop()
            yield 0.0

    for job in [Job("Working", steps()) for _ in range(20)]:
        job.join()
    assert len(most) == 100 and max(most) <= AT_ONCE
    assert len(threads) <= AT_ONCE


def test_a_job_waits_for_the_one_before_to_clear_up(warmup):
    order, begun = [], threading.Event()

    def first():
        try:
            begun.set()
            yield from yielding()
        finally:
            order.append("cleared")

    earlier = Job("First", first())
    later = Job("Second", (order.append("second") or 1.0 for _ in "x"), earlier)
    begun.wait()
    earlier.stop()
    later.join()
    assert order == ["cleared", "second"]


def test_a_full_studio_tells_the_page_and_the_api_and_still_tidies(warmup, http, monkeypatch):
    monkeypatch.setattr(work, "MOST_JOBS", 3)
    with running(yielding, 3):
        page, tidying = Job("Speaking", warmup.wait()), Job("Clearing", (1.0 for _ in "x"))
        page.join(), tidying.join()
        assert (page.error, tidying.error, tidying.progress) == (BUSY, "", 1)
        reply = http.post("/v1/audio/speech", json={"input": "Hello."})
        assert (reply.status_code, reply.headers["retry-after"]) == (503, "2")
        assert reply.json()["error"] == {
            "message": BUSY,
            "type": "server_error",
            "param": None,
            "code": "busy",
        }
    assert not work.is_full()


def test_a_reader_who_stalls_holds_no_turn_and_one_who_leaves_ends_the_work(warmup):
    async def stall_and_leave():
        made, left, stalled = [0] * (AT_ONCE + 1), asyncio.Event(), asyncio.Semaphore(0)

        def chunks(reader):
            for made[reader] in count(1):
                yield b"sound"

        async def receive():
            await left.wait()
            return {"type": "http.disconnect"}

        async def send(message):
            stalled.release()
            await asyncio.Future()

        readers = [Call("Speaking", chunks(reader), warmup) for reader in range(len(made))]
        replies = asyncio.gather(*(Relay(call, "audio/pcm", {})({}, receive, send) for call in readers))
        for _ in readers:
            await stalled.acquire()
        assert [data async for data in Call("Other", (b"x" for _ in range(50)), warmup)] == [b"x"] * 50
        assert max(made) <= AHEAD + 1
        left.set()
        await replies
        return readers

    for call in asyncio.run(stall_and_leave()):
        call.job.join(30)
        assert not call.job.is_alive()


def test_a_late_error_is_an_event_and_a_fault_is_not_shown(http, monkeypatch):
    monkeypatch.setattr(calls, "LONGEST_SOUND", 1)
    monkeypatch.setattr(studio, "stream", lambda *_, **__: [made_up(["word"])] * 20)
    reply = http.post(
        "/v1/audio/speech", json={"input": "a", "stream_format": "sse", "response_format": "pcm"}
    )
    assert reply.text.startswith('data: {"type": "speech.audio.delta"')
    assert reply.text.splitlines()[-2].startswith('data: {"type": "error", "error": {"message": "One call')
    monkeypatch.setattr(studio, "stream", lambda *_, **__: open("/secret/missing"))  # noqa: PTH123, SIM115
    reply = http.post("/v1/audio/speech", json={"input": "a"})
    assert reply.status_code == 500 and "secret" not in reply.text


def test_results_and_uploads_are_bounded_and_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    monkeypatch.setattr(parcels, "MOST_RESULTS", 3)
    held, upload = parcels.Parcels(), tmp_path / "hash" / "me.wav"
    upload.parent.mkdir()
    upload.write_text("sound")
    assert held.take_in({"path": str(upload)}, "It") == upload
    for number in range(5):
        with held.result(f"{number}.wav") as path:
            path.write_text("sound")
    with pytest.raises(InputError), held.result("broken.wav"):
        raise InputError
    held.tidy(time.time())
    assert sorted(path.name for path in tmp_path.glob("*/*")) == ["2.wav", "3.wav", "4.wav", "me.wav"]
    held.tidy(time.time() + parcels.KEPT + 1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("instructions", "understood"),
    [
        ("Speak in a cheerful and positive tone.", "happy:1"),
        ("Don’t sound angry or sad; whisper, very slowly", "whisper:1, rate:0.80"),
        ("Not happy but slightly annoyed", "angry:0.5"),
        ("sad:0.5+angry:0.3", "angry:0.3, sad:0.5"),
        ("Like a pirate at breakfast", "none"),
        ("", "none"),
    ],
)
def test_instructions_are_read_for_emotion_and_pace(instructions, understood):
    assert str(delivery_of(instructions)) == understood


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.sampled_from(["very", "sad", "happy", "furious", "a bit", "not", ","]) | st.text(max_size=4))
)
def test_any_instructions_give_an_emotion_that_the_engine_takes(words):
    delivery = delivery_of(" ".join(words))
    feeling_of(delivery.emotion)
    assert str(delivery).isascii()


def test_files_are_counted_while_another_request_removes_their_folder(tmp_path, monkeypatch):
    for name in ("gone", "kept"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "sound.wav").write_bytes(bytes(100))
    listed = os.scandir

    def vanishing(folder):
        if str(folder).endswith("gone"):
            (tmp_path / "gone").rename(tmp_path / "gone-away")
        return listed(folder)

    monkeypatch.setattr(os, "scandir", vanishing)
    assert bytes_under(tmp_path, "*/*") == 100
