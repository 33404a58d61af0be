import io
import json
import os
import time
from pathlib import Path

import httpx
import numpy as np
import pytest
import soundfile
from browsing import BOOK, SHORT, choose, desk, download, finish, open_file, samples, speak, words
from playwright.sync_api import expect

from studio.library import named_voice


def test_a_take_is_played_whole_with_its_words_and_plot(page):
    page.get_by_role("textbox", name="Text", exact=True).fill(SHORT)
    finish(page, lambda: page.keyboard.press("Control+Enter"))
    expect(page.locator(".transcript")).to_have_text(SHORT)
    expect(page.locator(".word.now")).to_have_count(1)
    page.wait_for_function("document.querySelector('.chart').data")
    expect(page.locator(".chart .bars .point").first).to_have_css("translate", "none")  # not a map's dot
    traces = {trace["name"]: trace for trace in page.evaluate("document.querySelector('.chart').data")}
    assert traces["words labels"]["text"][:4] == ["The", "kettle", "is", "on"]
    assert {"spectrogram", "pitch", "phonemes"} < set(traces)

    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    audio, timed = samples(page), words(page)
    assert [word["text"] for word in timed] == SHORT.replace(".", "").split()
    assert 3 < timed[-1]["end"] < len(audio) / 24000 < timed[-1]["end"] + 0.5 < 7
    blocks = page.evaluate("heard.map(({ time, samples }) => [time, samples.length])")
    played = json.loads(page.evaluate("JSON.stringify(heard.flatMap(({ samples }) => [...samples]))"))
    np.testing.assert_allclose(played, audio, atol=0.002)
    times, lengths = np.array(blocks).T
    assert (np.diff(times) * 24000 > lengths[:-1] - 0.01).all()  # a busy machine may leave a gap, no overlap

    page.locator(".word", has_text="minutes").click()
    expect(page.locator(".word.now")).to_have_text("minutes.")
    page.get_by_label("Position").press("ArrowLeft")
    expect(page.locator(".sentence.now")).to_contain_text("kettle")

    for form, rate, hertz in [
        ("FLAC", "48 kHz", 48000),
        ("MP3", "44.1 kHz", 44100),
        ("Ogg", "24 kHz", 24000),
    ]:
        about = soundfile.info(io.BytesIO(download(page, form, rate)))
        assert (about.format, about.samplerate) == (form.upper(), hertz)
        assert about.duration == pytest.approx(len(audio) / 24000, abs=0.1)
    assert b"Tea will be ready" in download(page, "SRT")
    assert download(page, "VTT").startswith(b"WEBVTT")


def test_a_book_sounds_at_once_and_stop_keeps_what_was_made(page):
    open_file(page, "book.txt", BOOK.encode())
    assert len(page.locator("#document .opening").inner_text()) < 2000
    page.click("#speak")
    page.wait_for_function("heard.length")
    expect(page.locator(".status")).to_have_text("Speaking…")
    page.click(".stop")
    expect(page.locator(".status")).to_contain_text("Stopped")
    state = httpx.get(f"{desk(page)}/state").json()
    assert not state["busy"]
    assert len(samples(page)) == state["take"]["samples"] > 24000

    page.click("#speak")
    expect(page.locator(".status")).to_have_text("Speaking…")
    page.close()
    deadline = time.monotonic() + 30
    while (state := httpx.get(f"{desk(page)}/state").json())["busy"] and time.monotonic() < deadline:
        time.sleep(0.2)
    assert state["job"]["stopped"]


def test_text_stays_text_and_a_mistake_loses_nothing(page, tmp_path):
    trap = "<img src=x onerror=window.ran=1> ${window.ran=2} {{ran}}"
    speak(page, "Say ${window.ran=2} <u onclick=x>now</u> & {{ran}}.")
    expect(page.locator(".transcript")).to_contain_text("${window.ran=2}")
    before = samples(page)

    named_voice("wren").save(path := tmp_path / "w.safetensors")
    for text, sentence in [
        (" ", "There is nothing to say"),
        (f"[voice:{trap}] Hello.", "<img src=x"),
        (f"[voice:{os.path.relpath(path, Path(__file__).parents[1])}] Hello.", "There is no voice called"),
    ]:
        page.get_by_role("textbox", name="Text", exact=True).fill(text)
        page.click("#speak")
        expect(page.locator("#notice p")).to_contain_text(sentence)
        expect(page.locator("#text textarea")).to_have_value(text)
    assert np.array_equal(samples(page), before)
    page.route("**/run/*", lambda route: route.fulfill(status=500, json={"error": None}), times=1)
    page.click("#speak")
    expect(page.locator("#notice p")).to_contain_text("That did not work")

    open_file(page, "trap.txt", trap.encode())
    expect(page.locator("#document .opening")).to_have_text(trap)
    page.get_by_role("tab", name="How it will be read").click()
    expect(page.locator("#reading ol")).to_contain_text("window")
    assert page.evaluate("[window.ran, document.querySelector('img[src=x], u')]") == [None, None]


def test_a_request_cannot_name_a_file_as_its_voice(page, tmp_path):
    named_voice("wren").save(path := tmp_path / "w.safetensors")
    choose(page, "Voice", "Silas")
    with page.expect_request(lambda request: "silas" in (request.post_data or "")) as sent:
        speak(page, "Hello.")
    expect(page.locator(".status")).to_have_text("Silas · 1 sentence")
    body = json.loads(sent.value.post_data.replace('"silas"', json.dumps(str(path))))
    reply = httpx.post(sent.value.url, json=body)
    assert "not in the list of choices" in reply.text
    assert "desk" not in reply.text


def test_every_control_changes_the_sound(page):
    for drawer in page.locator(".drawer > button").all():
        drawer.click()
    changes = [
        lambda: None,
        lambda: choose(page, "Voice", "Imogen"),
        lambda: choose(page, "Blend with", "Boone"),
        lambda: page.get_by_label("number input for Its share").fill("20"),
        lambda: page.get_by_label("number input for Speed").fill("1.5"),
        lambda: page.get_by_label("number input for Pitch").fill("3"),
        lambda: page.get_by_label("Your pronunciations").fill("tomato = potato"),
        lambda: choose(page, "Language", "Italian"),
        lambda: choose(page, "Loudness", "Podcast"),
        lambda: page.get_by_label("Seed").fill("4"),
        lambda: page.get_by_label("Fit to seconds").fill("1.25"),
    ]
    takes = []
    for change in changes:
        change()
        speak(page, "A tomato.")
        name = httpx.get(f"{desk(page)}/state").json()["take"]["name"]
        takes.append(httpx.get(f"{desk(page)}/{name}/audio?first=0&count=99999").content)
    assert len(set(takes)) == len(changes)
    assert len(takes[-1]) == 2 * 1.25 * 24000

    page.get_by_label("number input for Speed").fill("9")
    finish(page, lambda: page.keyboard.press("Control+Enter"))
    expect(page.get_by_label("number input for Speed")).to_have_value("2")

    with page.expect_response(lambda reply: "/run/" in reply.url and "data:audio/wav" in reply.text()):
        page.get_by_label("Preview the voice").click()


def test_a_reading_is_shown_and_the_voice_follows_the_script(page):
    page.get_by_role("tab", name="How it will be read").click()
    page.get_by_role("button", name="Numbers").click()
    cell = page.locator("#reading .cell", has_text="$48.50")
    expect(cell.locator(".spoken")).to_have_text("forty eight dollars and fifty cents")
    expect(cell.locator(".ipa")).to_contain_text("eɪt")
    speak(page, "안녕하세요")
    expect(page.locator(".status")).to_contain_text("Seoyeon")
    expect(page.locator("#reading .language")).to_have_text(["Korean"])
    page.reload()
    expect(page.locator("#text textarea")).to_have_value("안녕하세요")


def test_subtitles_in_another_encoding_are_dubbed_and_retaken_in_step(page):
    lines = (
        "1\n00:00:01,000 --> 00:00:03,000\nThe café is open.\n\n2\n00:00:05,000 --> 00:00:07,000\nCome in.\n"
    )
    open_file(page, "film.srt", lines.encode("windows-1252"))
    expect(page.locator("#document .problem")).to_contain_text("'film.srt' is not UTF-8")
    page.get_by_label("Encoding").select_option("windows-1252")
    expect(page.locator("#document .about")).to_contain_text("2 subtitles")
    speak(page)
    before = samples(page)
    assert [round(word["start"]) for word in words(page) if word["text"] in ("The", "Come")] == [1, 5]

    page.locator(".word", has_text="café").click()
    page.get_by_role("button", name="Retake sentence 1").click()
    page.get_by_label("Words of the retake").fill("The bar is shut.")
    finish(page, page.get_by_role("button", name="Say it again").click)
    expect(page.locator(".transcript")).to_have_text("The bar is shut. Come in.")
    after = samples(page)
    assert np.array_equal(after[4 * 24000 :], before[4 * 24000 :])

    page.get_by_role("button", name="Close", exact=True).click()
    expect(page.locator("#text textarea")).to_be_visible()
    assert "lighthouse" in page.locator("#text textarea").input_value()
