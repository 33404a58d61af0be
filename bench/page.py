"""The page in headless Chromium, timed from the click until the whole result is known to it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from bench.common import settle

TABS = {
    "timeline": "Direct",
    "sing": "Sing",
    "convert": "Convert",
    "clone": "Voices",
}  # the rest are in Speak
UPLOADS = {"sing": "#score", "convert": "#source-clips", "clone": "#makers .clips"}
CLICK = """button => new Promise(done => {
    const began = performance.now();
    document.addEventListener('melisma-made', () => done((performance.now() - began) / 1000), { once: true });
    button.click();
})"""


class Visitor:
    def __init__(self, page: Page) -> None:
        self._page, self._tab = page, ""

    def timed(self, job: str, given: Path) -> float:
        page, tab = self._page, TABS.get(job, "Speak")
        if tab != self._tab:
            page.get_by_role("tab", name=tab, exact=True).click()
            settle(3)  # for its example
        if job == "clone":
            page.get_by_label("This is my own voice").locator("visible=true").check()
            for remove in page.locator(UPLOADS[job]).get_by_role("button", name="Remove").all():
                remove.click()
        if job in UPLOADS:
            page.set_input_files(f"{UPLOADS[job]} [type=file]", given)
        else:
            name = "Script" if job == "timeline" else "Text"
            page.get_by_role("textbox", name=name, exact=True).fill(given.read_text("utf-8"))
        button = page.locator(".go:visible").element_handle()  # now, since the search would take a core
        settle()
        self._tab, seconds = tab, button.evaluate(CLICK)
        for pause in page.get_by_role("button", name="Pause", exact=True).all():
            pause.click()
        settle()
        return seconds


@contextmanager
def opened(address: str) -> Iterator[Visitor]:
    with sync_playwright() as playwright:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(address)
        expect(page.locator(".models")).to_have_text("Ready", timeout=600_000)
        yield Visitor(page)
