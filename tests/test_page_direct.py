"""The Direct tab, in Chromium."""

import json
from pathlib import Path

import numpy as np
import pytest
from browsing import finish, press, samples, turn_to, upload, wav
from playwright.sync_api import expect

import studio
from studio.score.project import open_project

PROJECT = Path(__file__).with_name("version-2.melisma")


@pytest.fixture
def box(page):
    """The markup box, once the example has been spoken."""
    finish(page, lambda: turn_to(page, "Direct"))
    return page.get_by_role("textbox", name="Script")


def write(page, box, text, count):
    box.fill(text)
    expect(page.locator("#timeline .word")).to_have_count(count)


def drag(page, lane, first, last, height=0.5):
    for index, action in ((first, page.mouse.down), (last, page.mouse.up)):
        area = page.locator(f"#timeline .word .{lane}").nth(index).bounding_box()
        page.mouse.move(area["x"] + area["width"] / 2, area["y"] + area["height"] * (1 - height), steps=2)
        action()


def saved(page, tmp_path):
    with page.expect_download() as started:
        press(page, "Save project")
    started.value.save_as(path := tmp_path / "saved.melisma")
    return path


def open_in(page, card, path):
    page.set_input_files(f"{card} [type=file]", path)


def test_the_example_stays_out_of_the_history(page, box):
    finish(page, page.locator("#perform").click)
    press(page, "History")
    expect(page.locator(".history .small-player")).to_have_count(1)


def test_it_opens_with_a_take_that_is_lit_and_measured(page, box):
    expect(page.locator("#timeline .sound svg")).to_have_count(page.locator("#timeline .word").count())
    assert not page.evaluate("heard.length")
    slow = page.locator("#direct-plots .rates li", has_text="and then I saw")
    assert float(slow.locator(".measured").last.inner_text()[:-1]) == pytest.approx(0.8, abs=0.12)
    expect(page.locator("#direct-plots .emotions li").first).to_contain_text("[happy]")
    page.get_by_role("option", name="letter").click()
    page.keyboard.press("Space")
    expect(page.locator("#timeline .now")).to_contain_text("morning")


def test_no_key_reaches_a_control_before_its_widget_works(page):
    held = []
    page.route("**/direct-text.js", lambda route: held.append(route))
    turn_to(page, "Direct")
    expect(page.locator("#direct-text [data-mounting]")).to_have_attribute("inert", "")
    page.evaluate("document.querySelector('#perform').addEventListener('click', () => (window.pressed = 1))")
    page.locator("#perform").press("Enter")
    assert not page.evaluate("window.pressed")
    finish(page, lambda: [route.continue_() for route in held])
    expect(page.locator("[data-mounting]")).to_have_count(0)
    finish(page, lambda: page.locator("#perform").press("Enter"))
    assert page.evaluate("window.pressed")


def test_the_pointer_and_the_markup_follow_each_other(page, box):
    write(page, box, "It cost $25 <script> 今天很好。", 7)
    drag(page, "text", 1, 2)
    press(page, "Sad")
    expect(box).to_have_value("It [sad] cost $25 [emotion:default] <script> 今天很好。")
    drag(page, "strength", 1, 1, 0.25)
    drag(page, "rate", 4, 6, 0.999)
    expect(box).to_have_value("It [sad:0.5] cost $25 [emotion:default] <script> [rate:2] 今天很好。")
    page.get_by_label("Brush").check()
    press(page, "Angry")
    drag(page, "text", 0, 3)
    page.get_by_label("Speaker").select_option("silas")
    page.get_by_label("Pause after").fill("0.3")
    page.keyboard.press("Enter")
    expect(page.get_by_role("option", name="script>, angry, silas, pause 0.3 s")).to_be_visible()
    assert box.input_value().startswith("[angry] [voice:silas] It cost $25 <script> [")
    for _ in range(6):
        press(page, "Undo")
    expect(box).to_have_value("It cost $25 <script> 今天很好。")


def test_the_keyboard_does_it_all_and_a_reload_keeps_it(page, box):
    write(page, box, "Go home now. I love it!", 6)
    page.get_by_role("listbox", name="Words").focus()
    for key in ["Home", "ArrowRight", "Shift+ArrowRight", "4", "ArrowDown", *"ffhep2", "Control+z"]:
        page.keyboard.press(key)
    told = "now., angry:0.9, rate 1.2, pitch 1, emphasis 1, pause 0.5 s"
    press(page, "Suggest")
    expect(page.get_by_role("option", name="love, happy")).to_be_visible()
    expect(page.get_by_role("option", name=told)).to_be_visible()
    page.reload()
    expect(page.get_by_role("option", name=told)).to_be_visible()


def test_a_mistake_is_shown_where_it_is(page, box):
    box.fill("🎉 Go\non [rate:fast] now")
    expect(page.locator("#direct-problem")).to_contain_text("[rate:fast] at line 2, column 4")
    press(page, "Show me")
    assert box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == "[rate:fast]"


def test_an_edit_leaves_the_other_sentences_and_plays_from_its_own(page, box):
    write(page, box, "The kettle is on. Tea is ready.", 7)
    finish(page, page.locator("#perform").click)
    before = samples(page)
    page.get_by_role("option", name="ready").click(position={"x": 9, "y": 30})
    press(page, "Happy")
    expect(page.locator("#timeline .stale")).to_have_count(3)
    page.evaluate("heard.length = 0")
    finish(page, lambda: page.keyboard.press("Control+Enter"))
    expect(page.locator("#timeline .stale")).to_have_count(0)
    after = samples(page)
    assert np.array_equal(before[:24000], after[:24000]) and not np.array_equal(before, after)
    page.wait_for_function("heard.length")
    assert page.evaluate("heard[0].samples.length") < len(after) - 20000


def test_a_project_keeps_its_song_its_settings_and_a_new_clip(page, box, tmp_path):
    open_in(page, "#timeline", PROJECT)
    expect(page.get_by_role("option", name="Is, like:Anna:0.5, silas")).to_be_visible()
    expect(page.get_by_role("combobox", name="Transitions")).to_have_value("Cross-fade")
    assert json.loads(saved(page, tmp_path).read_text()) == json.loads(PROJECT.read_text())
    finish(page, page.locator("#perform").click)
    assert np.allclose(samples(page), studio.open_script(PROJECT).say().audio, atol=2e-3)
    upload(page, "#script-clips", "My [take].wav", wav(studio.say("[sad] It is all over now.").audio))
    expect(page.locator("#direct-clips")).to_contain_text("[like:my-take]")
    page.get_by_role("option", name="Good").click(position={"x": 9, "y": 30})
    page.get_by_label("Like a clip").select_option("my-take")
    script = studio.open_script(path := saved(page, tmp_path))
    assert script.words[0].direction.clip == "my-take" and script.clips["my-take"]
    assert open_project(path) == open_project(PROJECT)


def test_the_sing_tab_keeps_the_script_of_a_project(page, tmp_path):
    turn_to(page, "Sing")
    expect(page.locator("[data-mounted=score]")).to_be_visible()
    open_in(page, "#score", PROJECT)
    expect(page.locator("#score .title")).to_have_value("Day")
    assert studio.open_script(saved(page, tmp_path)).text == studio.open_script(PROJECT).text
