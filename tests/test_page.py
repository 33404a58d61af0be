"""The page, in real Chromium, on one real server with the real weights."""

import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import unquote

import httpx
import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

from studio.library import named_voice
from studio.score.model import Note, Score
from studio.score.project import open_project, save_project
from studio.score.reading import read_score

ROOT = Path(__file__).parent.parent
FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)
SHORT = "The kettle is on the stove already. Tea will be ready in four minutes."
BOOK = "The old grey horse walked slowly down the lane. " * 20_000
LISTENER = """
    window.heard = [];
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (time) {
        heard.push({ time, samples: this.buffer.getChannelData(0) });
        start.call(this, time);
    };
"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("There is no Chromium: put it on PATH, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    temporary = tmp_path_factory.mktemp("server")
    settings = {"GRADIO_SERVER_NAME": "", "GRADIO_SERVER_PORT": str(port), "TMPDIR": str(temporary)}
    command = [sys.executable, "app.py"]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | settings, stdout=subprocess.PIPE) as server:
        try:
            assert f"http://127.0.0.1:{port}/".encode() in server.stdout.readline()
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()
    assert not list(temporary.glob("melisma-*"))


@pytest.fixture(scope="module")
def context(browser, address):
    context = browser.new_context(viewport={"width": 1366, "height": 850})
    context.add_init_script(LISTENER)
    yield context
    context.close()


@pytest.fixture
def page(context, address):
    """Every test also shows that the page raises no error and asks nothing of another host."""
    page = context.new_page()
    page.asked, errors = [], []
    page.on("request", lambda request: page.asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    expect(page.locator("[data-mounted=player]")).to_be_visible()
    expect(page.locator(".models")).to_have_text("Ready", timeout=600_000)  # a first run downloads the model
    yield page
    page.close()
    assert not errors
    assert not [url for url in page.asked if not url.startswith((address, "data:", "blob:"))]


def speak(page, text=None):
    """Press Speak, and wait for the whole of the new take."""
    if text:
        page.get_by_role("textbox", name="Text", exact=True).fill(text)
    finish(page, page.locator("#speak").click)


def finish(page, action):
    with page.expect_response(lambda reply: "/state" in reply.url and not reply.json()["busy"]):
        action()
    expect(page.locator(".download:visible")).to_be_enabled()


def download(page, form, rate=None):
    page.get_by_role("combobox", name="Format").select_option(label=form)
    if rate:
        page.get_by_role("combobox", name="Sample rate").select_option(label=rate)
    with page.expect_download() as started:
        page.locator(".download:visible").click()
    return Path(started.value.path()).read_bytes()


def samples(page):
    return soundfile.read(io.BytesIO(download(page, "WAV", "24 kHz")), dtype="float32")[0]


def words(page):
    return json.loads(download(page, "JSON"))["words"]


def open_file(page, name, data):
    page.set_input_files("#editor [type=file]", {"name": name, "mimeType": "text/plain", "buffer": data})
    expect(page.locator("#document .name")).to_have_text(name)


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option).click()


def desk(page):
    return next(url for url in page.asked if "/state" in url).partition("/state")[0]


def test_a_take_is_played_whole_with_its_words_and_plot(page):
    page.get_by_role("textbox", name="Text", exact=True).fill(SHORT)
    finish(page, lambda: page.keyboard.press("Control+Enter"))
    expect(page.locator(".transcript")).to_have_text(SHORT)
    expect(page.locator(".word.now")).to_have_count(1)
    page.wait_for_function("document.querySelector('.chart').data")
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
        (f"[voice:{os.path.relpath(path, ROOT)}] Hello.", "There is no voice called"),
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


@pytest.fixture
def roll(page):
    """The Sing tab's piano roll."""
    page.get_by_role("tab", name="Sing").click()
    expect(page.locator(".note").first).to_be_visible()
    return page.get_by_role("listbox", name="Piano roll")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def saved(page, button, folder):
    with page.expect_download() as started:
        press(page, button)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def open_score(page, name, data):
    page.set_input_files("#score [type=file]", {"name": name, "mimeType": "text/plain", "buffer": data})


def expect_notes(roll, *labels):
    for index, label in enumerate(labels):
        expect(roll.get_by_role("option").nth(index)).to_have_attribute("aria-label", label)
    expect(roll.get_by_role("option")).to_have_count(len(labels))


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def sing(page):
    """Press Sing, and return the take's sound and its pitch as MIDI numbers."""
    with page.expect_request("**/state?*") as asked:
        finish(page, page.locator("#sing").click)
    address = asked.value.url.partition("/state")[0]
    state = httpx.get(f"{address}/state").json()
    assert not state["job"]["error"]
    take = f"{address}/{state['take']['name']}"
    hertz = np.frombuffer(httpx.get(f"{take}/pitch?first=0&count=9999").content, "<f4")
    return httpx.get(f"{take}/audio?first=0&count=720000").content, 69 + 12 * np.log2(hertz / 440 + 1e-9)


def test_the_first_click_sings_and_leaves_the_spoken_take(page, roll):
    page.get_by_role("tab", name="Speak").click()
    speak(page, "Hello.")
    page.get_by_role("tab", name="Sing").click()
    _, pitch = sing(page)
    assert np.median(pitch[-130:-60]) == pytest.approx(60, abs=0.5)
    expect(page.locator("#sing-player .transcript")).to_contain_text("Little paper boat")
    expect(page.locator("#sing-player .open-retake")).to_be_hidden()
    expect(page.locator("#score .playhead")).to_be_visible()
    page.wait_for_function("document.querySelector('.sung').getBBox().width > 500")
    curve, first, last = (
        roll.locator(part).bounding_box() for part in (".sung", ".note >> nth=0", ".note >> nth=-1")
    )
    assert curve["x"] == pytest.approx(first["x"], abs=12)
    assert curve["x"] + curve["width"] == pytest.approx(last["x"] + last["width"], abs=12)
    assert 9.9 < len(samples(page)) / 24000 < 11
    ids = page.locator("[id]:not([id=''])").evaluate_all("(nodes) => nodes.map(({ id }) => id)")
    assert {name for name in ids if ids.count(name) > 1} == set()
    page.get_by_role("tab", name="Speak").click()
    assert len(samples(page)) < 2 * 24000


def test_a_tune_is_made_with_the_mouse_and_the_keys(page, roll, tmp_path):
    press(page, "New")
    expect_notes(roll)
    left, key = roll.bounding_box()["x"], page.locator(".keys span", has_text="E4").bounding_box()
    beat = int(roll.evaluate("(sheet) => parseInt(getComputedStyle(sheet).getPropertyValue('--beat'))"))

    def at(beats, above=0):
        return left + beats * beat, key["y"] + (0.5 - above) * key["height"]

    page.mouse.click(*at(0.2))
    drag(page, at(2.1, 3), at(3.9, 3))
    expect_notes(roll, "la, E4, bar 1 beat 1, 1 beat", "la, G4, bar 1 beat 3, 2 beats")
    drag(page, at(0.94), at(1.44))
    drag(page, at(2.5, 3), at(1.5, 5))
    expect_notes(roll, "la, E4, bar 1 beat 1, 1 beat", "la, A4, bar 1 beat 2, 2 beats")
    page.keyboard.press("Control+z")
    expect_notes(roll, "la, E4, bar 1 beat 1, 1.5 beats", "la, G4, bar 1 beat 3, 2 beats")
    press(page, "Redo")

    page.mouse.dblclick(*at(0.4))
    page.keyboard.type("sun-ny ")
    for keys in ["n", "ArrowDown", "Control+Shift+ArrowLeft", "Enter", "Backspace", "Enter", "n", "Delete"]:
        page.keyboard.press(keys)
    tune = (
        "sun-, E4, bar 1 beat 1, 1 beat",
        "ny, A4, bar 1 beat 2, 2 beats",
        "held, A♭4, bar 1 beat 4, 1.5 beats",
    )
    expect_notes(roll, *tune)
    expect(page.get_by_label("Lyrics")).to_have_value("sun-ny _")

    press(page, "Draw pitch")
    page.get_by_label("Lyrics").fill("hello moon")
    drag(page, at(1.02, 7), at(2.98, 7))  # the words come back from the server during this drag
    expect(roll.get_by_role("option", name="moon")).to_be_visible()
    page.get_by_label("Pronunciation in IPA").fill("/lu/")
    _, pitch = sing(page)
    assert np.median(pitch[120:260]) == pytest.approx(71, abs=0.2)
    notes = open_project(saved(page, "Save project", tmp_path)).scores[0].notes
    assert [(note.syllable, note.ipa) for note in notes] == [("hel", None), ("lo", "lu"), ("moon", None)]
    press(page, "Clear drawn pitch")
    assert np.median(sing(page)[1][120:260]) == pytest.approx(69, abs=0.3)

    page.reload()
    page.get_by_role("tab", name="Sing").click()
    expect(page.get_by_label("Lyrics")).to_have_value("hel-lo moon")


def test_every_control_changes_the_song_and_is_kept_in_its_project(page, roll, tmp_path):
    score = Score((Note("taxi", 76, 0.25, 1),), "A cab", accompaniment=(Note(None, 48, 0, 1),))
    save_project(path := tmp_path / "cab.melisma", [score], {"voice": "silas", "vibrato": 9})
    open_score(page, path.name, path.read_bytes())
    expect(page.locator("#notice p")).to_contain_text("not available: vibrato 9")
    expect(page.locator("#octave")).to_contain_text("Silas would sing it best")
    page.get_by_label("BPM").fill("100")

    def slide(name, value):
        return lambda: page.get_by_label(f"number input for {name}").fill(value)

    def take_advice():
        page.locator("#octave button").click()
        expect(page.locator("#octave")).to_have_text(re.compile("This octave suits Silas"))

    changes = [
        take_advice,
        slide("Vibrato", "2"),
        slide("Breathiness", "0.5"),
        slide("Expression", "0"),
        slide("Tempo", "2"),
        lambda: choose(page, "Language", "Spanish"),
        page.get_by_label("Accompaniment").uncheck,
    ]
    takes = [change() or sing(page) for change in changes]
    assert len({audio for audio, _ in takes}) == len(changes)
    (_, settings) = open_project(path := saved(page, "Save project", tmp_path))
    assert path.name == "A-cab.melisma"
    assert settings["transpose"] in (-12, -24)
    assert np.median(takes[-1][1][40:100]) == pytest.approx(76 + settings["transpose"], abs=0.5)
    assert [settings[name] for name in ("voice", "language", "tempo", "accompaniment")] == [
        "silas",
        "es",
        2,
        False,
    ]


def test_a_score_file_is_opened_by_part_and_verse_and_a_broken_one_loses_nothing(page, roll, tmp_path):
    tune = (
        "X:1\nT:Duet\nM:4/4\nL:1/4\nK:C\n"
        "V:1 name=High\nc d e2|\nw:ca-fé noir\nw:thé au lait\nV:2 name=Low\nC D E2|\nw:one two three\n"
    )
    lyrics, problem = page.get_by_label("Lyrics"), page.locator("#score .source .problem")
    for name, data, sentence in [
        ("cut.musicxml", b"<score-partwise><part", "'cut.musicxml'"),
        ("song.pdf", b"%PDF", "must end in one of"),
        ("duet.abc", tune.encode("windows-1252"), "'duet.abc'"),
    ]:
        open_score(page, name, data)
        expect(problem).to_contain_text(sentence)
        expect(lyrics).to_have_value(re.compile("Lit-tle"))
    page.locator("#score").get_by_label("Encoding").select_option("windows-1252")
    expect(lyrics).to_have_value(re.compile("ca-fé noir"))
    page.get_by_label("Verse").select_option("2")
    expect(lyrics).to_have_value("thé au lait")
    for button in ("Export MusicXML", "Export MIDI"):
        notes = read_score(saved(page, button, tmp_path)).notes
        assert [(note.syllable, note.pitch) for note in notes] == [("thé", 72), ("au", 74), ("lait", 76)]
    page.get_by_role("combobox", name="Part").select_option("2")
    expect(lyrics).to_have_value("one two three")
    press(page, "Undo")
    expect(lyrics).to_have_value("thé au lait")


def test_a_long_song_draws_only_what_is_near_and_its_text_stays_text(page, roll, tmp_path):
    trap = "<img src=x onerror=window.ran=1>${window.ran=2}"
    notes = tuple(Note("la" if n else trap, 60 + n % 12, n / 2, 0.5) for n in range(1000))
    save_project(path := tmp_path / "long.melisma", [Score(notes, trap, warnings=(trap,))], {})
    open_score(page, path.name, path.read_bytes())
    expect(page.locator("#score .about")).to_have_text("1,000 notes")
    expect(page.locator(".warnings")).to_have_text(trap)
    expect(roll.locator(".note").first).to_have_text(trap)
    roll.press("End")
    roll.press("ArrowUp")
    expect(roll.get_by_role("option", name="la, E4, bar 250 beat 4")).to_be_in_viewport()
    assert roll.locator(".note").count() < 60
    for keys in ["Home", "ArrowRight", "Shift+End", "Delete"]:
        roll.press(keys)
    assert not [url for url in page.asked if url.endswith("/notation")]
    press(page, "Notation")
    page.wait_for_function("document.querySelector('.notation img')?.naturalWidth")
    assert "&lt;img" in unquote(page.locator(".notation img").get_attribute("src"))
    assert page.evaluate("[window.ran, document.querySelector('img[src=x]')]") == [None, None]
