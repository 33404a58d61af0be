import io
import json
import re
import zipfile
from pathlib import Path
from urllib.parse import unquote

import httpx
import numpy as np
import pytest
import soundfile
from browsing import choose, finish, press, reload, samples, slide, speak
from playwright.sync_api import expect
from test_harmony import HYMN

from studio.audio.output import wav_bytes
from studio.score.model import Note, Score
from studio.score.project import open_project, save_project
from studio.score.reading import read_score

FIRST_PROJECT = Path(__file__).with_name("version-1.melisma")  # never to be saved again


@pytest.fixture
def roll(page):
    """The Sing tab's piano roll."""
    page.get_by_role("tab", name="Sing").click()
    expect(page.locator(".note").first).to_be_visible()
    return page.get_by_role("listbox", name="Piano roll")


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
    expect(page.locator("#score .roll .playhead")).to_be_visible()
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

    def sliding(name, value):
        return lambda: slide(page, name, value)

    def take_advice():
        page.locator("#octave button").click()
        expect(page.locator("#octave")).to_have_text(re.compile("This octave suits Silas"))

    changes = [
        take_advice,
        sliding("Vibrato", "2"),
        sliding("Breathiness", "0.5"),
        sliding("Expression", "0"),
        sliding("Tempo", "2"),
        lambda: choose(page, "Language", "Spanish"),
        page.get_by_label("Accompaniment").uncheck,
        lambda: choose(page, "Emotion", "Sad"),
        sliding("Strength", "0.5"),
        lambda: choose(page, "Singer", "By rules"),
    ]
    page.get_by_role("button", name="Emotion and singer").click()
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
    assert [settings[name] for name in ("emotion", "emotion_strength", "singer")] == ["sad", 0.5, "rules"]
    choose(page, "Emotion", "Angry")
    open_score(page, path.name, path.read_bytes())
    expect(page.get_by_role("combobox", name="Emotion")).to_have_value("Sad")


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
    page.get_by_role("combobox", name="Part", exact=True).select_option("2")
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


def test_parts_are_sung_together_over_a_track_and_come_back_as_stems_and_a_project(page, roll, tmp_path):
    def stems():
        with zipfile.ZipFile(saved(page, "Stems", tmp_path)) as archive:
            return {name: soundfile.read(io.BytesIO(archive.read(name)))[0] for name in archive.namelist()}

    def upload(name, data):
        page.set_input_files("#backing [type=file]", {"name": name, "mimeType": "audio/wav", "buffer": data})

    parts, notice = (
        page.get_by_role("group", name="Sung parts").get_by_role("button"),
        page.locator("#notice p"),
    )
    open_score(page, "hymn.abc", HYMN.encode())
    expect(page.get_by_label("Lyrics")).to_have_value("sun-rise")
    for keys in ["End", "ArrowUp"]:
        roll.press(keys)
    page.get_by_label("Add a part").select_option(label="Every vocal part")
    expect(parts).to_have_text(["Soprano", "Alto", "Bass"])
    expect(roll.get_by_role("option", name="rise, B♭4")).to_be_visible()
    page.get_by_label("Add a part").select_option(label="A copy of this part")
    expect(parts).to_have_count(4)
    page.keyboard.press("Shift+ArrowDown")
    press(page, "Alto")
    press(page, "Remove part")
    press(page, "Bass")
    page.get_by_label("Sung by").select_option("silas")
    page.get_by_role("button", name="Backing track").click()
    upload("band.wav", wav_bytes(np.sin(np.arange(6 * 24000) / 20, dtype=np.float32) / 2, 24000))
    expect(page.get_by_label("Track", exact=True)).to_have_value("band.wav")
    upload("notes.wav", b"not a sound")
    expect(notice).to_contain_text("'notes.wav'")
    page.get_by_label("First bar at").fill("1")

    assert np.median(sing(page)[1][200:280]) == pytest.approx(53, abs=0.3)
    expect(page.locator("#sing-player .status")).to_contain_text("Wren, Silas")
    tracks = stems()
    assert [name[:-4] for name in tracks] == [
        "1-Soprano",
        "2-Bass",
        "3-Harmony-1",
        "accompaniment",
        "backing",
    ]
    assert {len(track) for track in tracks.values()} == {5 * 24000}
    assert np.abs(sum(tracks.values()) - samples(page))[99:-99].max() < 2e-4
    scores, settings = open_project(path := saved(page, "Save project", tmp_path))
    assert [score.notes[-1].pitch for score in scores] == [70, 53, 58]
    assert [len(score.accompaniment) for score in scores] == [4, 0, 0]

    reload(page)
    expect(parts).to_have_text(["Soprano", "Bass", "Harmony 1"])
    press(page.locator("#backing"), "Remove")
    expect(page.get_by_label("Track", exact=True)).to_have_value("")
    press(page, "New")
    open_score(page, path.name, path.read_bytes())
    expect(notice).to_contain_text("open 'band.wav' again")
    assert open_project(saved(page, "Save project", tmp_path)) == (scores, settings)
    assert (settings["voice 2"], settings["backing_offset"]) == ("silas", 1)


def test_a_project_from_the_first_release_opens_whole(page, roll, tmp_path):
    open_score(page, FIRST_PROJECT.name, FIRST_PROJECT.read_bytes())
    expect(page.get_by_label("number input for Vibrato")).to_have_value("0.5")
    before, after = open_project(FIRST_PROJECT), open_project(saved(page, "Save project", tmp_path))
    assert after.scores == before.scores and after.settings.items() >= before.settings.items()


def test_a_project_s_script_is_saved_with_its_song_but_not_with_another(page, roll, tmp_path):
    script = {"text": "[sad] Goodbye."}
    both = json.loads(FIRST_PROJECT.read_bytes()) | {"version": 2, "script": script}
    open_score(page, "both.melisma", json.dumps(both).encode())
    expect(page.get_by_label("number input for Vibrato")).to_have_value("0.5")
    reload(page)
    kept = json.loads(saved(page, "Save project", tmp_path).read_bytes())
    assert (kept["version"], kept["script"]) == (2, script)
    open_score(page, "hymn.abc", HYMN.encode())
    expect(page.get_by_label("Lyrics")).to_have_value("sun-rise")
    assert "script" not in json.loads(saved(page, "Save project", tmp_path).read_bytes())


def test_the_roll_follows_a_note_no_further_than_it_must(page, roll):
    page.locator(".note").first.click()
    row, tops = page.locator(".note").first.bounding_box()["height"], []
    for _ in range(14):
        page.keyboard.press("ArrowDown")
        tops.append(page.locator("#score .roll").evaluate("roll => roll.scrollTop"))
    assert 0 < np.diff(tops).max() < 1.5 * row
