"""Choosing a voice or a blend, and hearing it."""

import base64
from contextlib import suppress
from functools import lru_cache

import gradio as gr

import studio
from studio.audio.output import wav_bytes
from studio.errors import InputError
from studio.library import DEFAULTS, KOKORO, named_voice
from studio.text.reading import main_language
from studio.text.script import LANGUAGES
from studio.ui.examples import GREETINGS
from studio.ui.widgets import Values, widget

AUTOMATIC = NONE = "-"
AUTO = "auto"


class VoicePicker:
    """With the language, which the automatic voice follows."""

    def __init__(self, prefix: str = "") -> None:
        self.choices = _choices()
        with gr.Row(elem_classes="line"):
            choices = [("Automatic: suits the language", AUTOMATIC), *self.choices]
            self.first = gr.Dropdown(choices, value=AUTOMATIC, label="Voice", elem_id=f"{prefix}voice")
            self.preview = widget("preview", prefix)
        languages = [("Auto", AUTO), *((name, code) for code, name in LANGUAGES.items())]
        self.language = gr.Dropdown(languages, value=AUTO, label="Language")

    def add_blend(self) -> None:
        with gr.Row(elem_classes="line"):
            self.second = gr.Dropdown(
                [("No other voice", NONE), *self.choices], value=NONE, label="Blend with"
            )
            self.share = gr.Slider(5, 95, 50, step=5, label="Its share, %")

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


def _choices() -> list[tuple[str, str]]:
    found = {}
    for name in studio.voices():
        with suppress(InputError):  # `melisma voices` says what is wrong with a damaged file
            found[name] = named_voice(name)
    ordered = sorted(found.items(), key=lambda item: list(LANGUAGES).index(item[1].language))
    return [
        *(
            (" · ".join(filter(None, [name.title(), LANGUAGES[voice.language], voice.description])), name)
            for name, voice in ordered
        ),
        *((f"{name} · Kokoro pack", name) for name in KOKORO if name not in found),
    ]


@lru_cache(maxsize=64)
def greeting(recipe: str) -> str:
    """A line in the voice's own language, as a data URL."""
    voice = named_voice(recipe)
    take = studio.say(GREETINGS[voice.language], voice)
    return "data:audio/wav;base64," + base64.b64encode(wav_bytes(take.audio, take.sample_rate)).decode()
