"""Choosing a voice or a blend, and hearing it. Every list follows the shelf of whoever is looking."""

import base64
import json
from contextlib import suppress
from typing import Any

import gradio as gr

import studio
from studio.audio.output import wav_bytes
from studio.errors import InputError
from studio.library import BUILT_IN, DEFAULTS, KOKORO, cached_voice, name_key, named_voice, voice_files
from studio.text.reading import main_language
from studio.text.script import LANGUAGES
from studio.ui.examples import GREETINGS
from studio.ui.warmup import Warmup
from studio.ui.widgets import Notice, Values, news, widget
from studio.voice import Voice

AUTOMATIC = NONE = "-"
AUTO = "auto"
_LISTS, _LEADS = (
    "voice-list",
    "leads",
)  # classes of all the lists, and of those that show the one chosen voice

Choices = list[tuple[str, str]]


class VoicePicker:
    """With the language, which the automatic voice follows."""

    def __init__(self, prefix: str = "") -> None:
        with gr.Row(elem_classes="line"):
            self.first = voice_list("Voice", AUTOMATIC, "Automatic: suits the language", leads=True)
            self.preview = widget("preview", prefix)
        languages = [("Auto", AUTO), *((name, code) for code, name in LANGUAGES.items())]
        self.language = gr.Dropdown(languages, value=AUTO, label="Language")

    def add_blend(self) -> None:
        self.second, self.share = blend_list()

    @property
    def inputs(self) -> set[object]:
        return {self.first, self.second, self.share, self.language}

    def chosen_language(self, values: Values) -> str | None:
        return None if values[self.language] == AUTO else values[self.language]

    def recipe(self, values: Values, text: str, language: str | None = None) -> str:
        """For `named_voice`, which never reads a path. `language` is the text's, if that is known."""
        automatic = (
            DEFAULTS.get(self.chosen_language(values) or language or "") or DEFAULTS[main_language(text)]
        )
        first = automatic if values[self.first] in (AUTOMATIC, None) else values[self.first]
        second, share = values[self.second], values[self.share]
        return first if second in (NONE, None) else f"{first}:{100 - share}+{second}:{share}"


def voice_list(label: str, value: str, blank: str | None = None, leads: bool = False) -> gr.Dropdown:
    """The page that every visitor is sent holds nobody's own voices: `follow_shelf` adds them."""
    listed = [(blank, NONE)] if blank else []
    classes = [_LISTS, _LEADS] if leads else [_LISTS]
    return gr.Dropdown(listed + _common(), value=value, label=label, elem_classes=classes)


def blend_list() -> tuple[gr.Dropdown, gr.Slider]:
    with gr.Row(elem_classes="line"):
        second = voice_list("Blend with", NONE, "No other voice")
        return second, gr.Slider(5, 95, 50, step=5, label="Its share, %")


def offered(control: gr.Dropdown | gr.Radio) -> list:
    """What any list offers to this visitor."""
    if _LISTS not in (control.elem_classes or []):
        return list(control.choices)
    return [*(choice for choice in control.choices if choice[1] == NONE), *choices()]


def can_hold(control: Any, value: object) -> bool:
    """For a value that comes from a file or from the browser's storage."""
    if isinstance(control, gr.Slider):
        return isinstance(value, int | float) and control.minimum <= value <= control.maximum
    if isinstance(control, gr.Dropdown | gr.Radio):
        return value in [choice for _, choice in offered(control)]
    kinds = {gr.Number: (int, float), gr.Checkbox: (bool,), gr.Textbox: (str,), gr.HTML: (dict,)}
    return any(isinstance(control, kind) and isinstance(value, types) for kind, types in kinds.items())


def voice_lists(blocks: gr.Blocks, kind: str = _LISTS) -> list[gr.Dropdown]:
    dropdowns = (one for one in blocks.blocks.values() if isinstance(one, gr.Dropdown))
    return [one for one in dropdowns if kind in (one.elem_classes or [])]


def follow_shelf(blocks: gr.Blocks, notice: Notice) -> None:
    """The browser tells of each change to the shelf, with any new name and any voice to be used."""
    lists = voice_lists(blocks)

    def update(control: gr.Dropdown, value: str, event: gr.EventData) -> dict:
        wanted = event.use if event.use and _LEADS in (control.elem_classes or []) else value
        wanted, now = event.renamed.get(wanted, wanted), offered(control)
        same = (name for _, name in now if name_key(name) == name_key(wanted or ""))
        chosen = next(same, control.value)
        return gr.update(choices=now) if chosen == value else gr.update(choices=now, value=chosen)

    def refresh(values: Values, event: gr.EventData) -> Values:
        return {control: update(control, values[control], event) for control in lists}

    notice.on([notice.visit.apply], refresh, set(lists), set(lists))
    _choose_together(voice_lists(blocks, _LEADS))


def _choose_together(leads: list[gr.Dropdown]) -> None:
    """In the browser. Under the automatic voice, a list that has none shows its own first one.

    Gradio takes leaving a list for an input too, which must change nothing.
    """
    firsts = json.dumps([control.value for control in leads])
    for index, control in enumerate(leads):
        script = f"""(...now) => {{
            const shown = (name) => {firsts}.map((first) => (name && name !== "{AUTOMATIC}" ? name : first));
            const isAsBefore = {index} && now[{index}] === shown(now[0])[{index}];
            return isAsBefore ? now : shown(now[{index}]);
        }}"""
        control.input(None, leads, leads, js=script, show_progress="hidden")


def choices() -> Choices:
    """Those on the visible shelf come first."""
    built_in, own = voice_files(BUILT_IN), {}
    for name in studio.voices():
        with suppress(InputError):  # the library says what is wrong with a damaged file
            if name_key(name) not in built_in:
                own[name] = f"{name} · {described(named_voice(name))}"
    return [(label, name) for name, label in own.items()] + [one for one in _common() if one[1] not in own]


def _common() -> Choices:
    voices = {name: cached_voice(path) for name, path in voice_files(BUILT_IN).items()}
    ordered = sorted(voices, key=lambda name: list(LANGUAGES).index(voices[name].language))
    return [
        *((f"{name.title()} · {described(voices[name])}", name) for name in ordered),
        *((f"{name} · Kokoro pack", name) for name in KOKORO),
    ]


def described(voice: Voice) -> str:
    return " · ".join(filter(None, [LANGUAGES[voice.language], voice.description[:100]]))


def greeting(voice: Voice) -> studio.Take:
    """A line in the voice's own language. It is never cached, since a name is not the same voice to all."""
    return studio.say(GREETINGS[voice.language], voice)


def greeting_wav(warmup: Warmup, voice: Voice) -> bytes:
    take = warmup.in_turn("Speaking", lambda: greeting(voice))
    return wav_bytes(take.audio, take.sample_rate)


def preview_of(warmup: Warmup, recipe: str) -> Values:
    """The value for a preview button."""
    sound = greeting_wav(warmup, named_voice(recipe))
    return news(audio="data:audio/wav;base64," + base64.b64encode(sound).decode())
