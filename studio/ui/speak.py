"""The Speak tab."""

from collections.abc import Iterable
from typing import Any

import gradio as gr

import studio
from studio.audio.loudness import PRESETS
from studio.errors import InputError
from studio.library import named_voice
from studio.settings import (
    FASTEST,
    MOST_VARIED,
    SLOWEST,
    VARY_PROSODY,
    VARY_TIMBRE,
    WIDEST_SHIFT,
    check_range,
)
from studio.text.pronunciations import parse_pronunciations
from studio.ui import jobs, sending, takes, views
from studio.ui.desks import Desks
from studio.ui.editor import Editor
from studio.ui.examples import EXAMPLES, Example
from studio.ui.feelings import EmotionPicker
from studio.ui.sources import Source
from studio.ui.voices import AUTO, VoicePicker, preview_of
from studio.ui.warmup import Warmup
from studio.ui.widgets import Notice, Values, announce, bench, fragment, go_button, news, widget

LONGEST_FIT = 120  # seconds: a fit cannot be stopped halfway


class SpeakTab:
    def __init__(self, desks: Desks, warmup: Warmup, notice: Notice) -> None:
        self._desks, self._warmup, self._notice = desks, warmup, notice
        with bench("speak"):
            with gr.Column(elem_classes="controls"):
                self._lay_out_script()
                self._lay_out_delivery()
                self.button = go_button("Speak", "speak")
                self._lay_out_extras()
            with gr.Column(elem_classes="results"):
                self._lay_out_results()
        self._connect()

    def _lay_out_script(self) -> None:
        self.editor = Editor(self._desks, self._notice)
        with gr.Row(elem_id="examples"):
            self.examples = {gr.Button(example.label, size="sm"): example for example in EXAMPLES}

    def _lay_out_delivery(self) -> None:
        self.voices = VoicePicker()
        self.emotion = EmotionPicker()
        with gr.Row(elem_classes="line"):
            self.speed = gr.Slider(SLOWEST, FASTEST, 1, step=0.05, label="Speed")
            self.pitch = gr.Slider(-WIDEST_SHIFT, WIDEST_SHIFT, 0, step=0.5, label="Pitch")

    def _lay_out_extras(self) -> None:
        with gr.Accordion("Blend two voices", open=False, elem_classes="drawer"):
            self.voices.add_blend()
        with gr.Accordion("Pronunciations and markup", open=False, elem_classes="drawer"):
            self.pronunciations = gr.Textbox(
                label="Your pronunciations, one a line",
                placeholder="Siobhan = shiv awn\nLa Jolla = /lə ˈhɔɪə/",
                lines=3,
                max_lines=8,
            )
            fragment("markup")
        with gr.Accordion("Engine, loudness and length", open=False, elem_classes="drawer"):
            with gr.Row(elem_classes="line"):
                engines = [("Fast", "fast"), ("Full: Kokoro's own, slow", "full")]
                self.engine = gr.Dropdown(engines, value="fast", label="Engine", filterable=False)
                levels = [(f"{name.title()}, {level.lufs:g} LUFS", name) for name, level in PRESETS.items()]
                self.loudness = gr.Dropdown(levels, value="standard", label="Loudness", filterable=False)
            with gr.Row(elem_classes="line"):
                self.seed = gr.Number(0, label="Seed", precision=0, info="0 is the voice's own reading")
                self.duration = gr.Number(0, label="Fit to seconds", info="0 keeps its own length")

    def _lay_out_results(self) -> None:
        self.player = widget("player")
        with gr.Tabs(elem_id="views"):
            with gr.Tab("Sound"):
                widget("plot")
            with gr.Tab("How it will be read"):
                self.reading = widget("reading")
            with gr.Tab("Several takes"):
                self._lay_out_takes()

    def _lay_out_takes(self) -> None:
        self.takes = widget("takes")
        with gr.Row(elem_classes=["line", "controls"]):
            self.timbre, self.prosody = (
                gr.Slider(0, MOST_VARIED, usual, step=0.05, label=label, info=info)
                for label, usual, info in [
                    ("Vary timbre", VARY_TIMBRE, "How far a take's tone may stray"),
                    ("Vary prosody", VARY_PROSODY, "The same for its melody and timing"),
                ]
            )

    def _connect(self) -> None:
        script = {*self.editor.inputs, *self.voices.inputs, self.pronunciations}
        sound = {self.speed, self.pitch, self.engine, self.loudness, self.seed, self.duration}
        sound |= {self.timbre, self.prosody, *self.emotion.controls.values()}
        on = self._notice.on
        on([self.takes.submit], self._try_out, script | sound, {self.player})
        on([self.takes.apply], self._keep, set(), {self.player, self.seed})
        on([self.button.click], self._speak, script | sound, {self.player})
        on([self.voices.preview.play], self._preview, script, {self.voices.preview})
        on([self.reading.submit], self._read, script, {self.reading})
        examples = [button.click for button in self.examples]
        on(examples, self._example, {self.voices.language}, {*self.editor.outputs, self.voices.language})
        changes = [component.change for component in script]  # type: ignore[attr-defined]
        announce(changes, "script")
        sending.accept_text(self._notice, "Speak", self.editor.outputs, self.editor.showing)

    def _example(self, _: Values, event: gr.EventData) -> Values:
        example: Example = self.examples[event.target]  # type: ignore[index]
        return self.editor.showing(example.text) | {self.voices.language: example.language or AUTO}

    def _reader(self, values: Values, source: Source) -> takes.Reader:
        options = self._reading_options(values, source) | {
            "emotion": self.emotion.chosen(values),
            "speed": values[self.speed],
            "pitch": values[self.pitch],
            "engine": values[self.engine],
            "loudness": values[self.loudness] or "standard",
            "vary_timbre": values[self.timbre],
            "vary_prosody": values[self.prosody],
        }
        return lambda seed: _pieces(source, values[self.duration], options | {"seed": seed})

    def _speak(self, values: Values, request: gr.Request) -> Values:
        source = self.editor.source(values, request)
        pieces = self._reader(values, source)(values[self.seed] or 0)
        desk = self._desks.of(request.session_hash)
        desk.start("Speaking", jobs.record(desk, self._warmup, source, pieces))
        return {self.player: news(desk=desk.token)}

    def _try_out(self, values: Values, request: gr.Request) -> Values:
        source, desk = self.editor.source(values, request), self._desks.of(request.session_hash)
        read, seed = self._reader(values, source), values[self.seed] or 0
        desk.start("Making takes", takes.try_out(desk, self._warmup, source, read, seed))
        return {self.player: news(desk=desk.token)}

    def _keep(self, _: Values, request: gr.Request, event: gr.EventData) -> Values:
        desk = self._desks.of(request.session_hash)
        return {self.seed: takes.keep(desk, self._warmup, event.name), self.player: news(desk=desk.token)}

    def _preview(self, values: Values, request: gr.Request) -> Values:
        recipe = self.voices.recipe(values, self.editor.source(values, request).text)
        return {self.voices.preview: preview_of(self._warmup, recipe)}

    def _read(self, values: Values, request: gr.Request, event: gr.EventData) -> Values:
        """A mistake shows in the view itself, since the text may be half typed."""
        try:
            source = self.editor.source(values, request)
            sentences = studio.phonemes(source.text, **self._reading_options(values, source))
            return {self.reading: news(**views.reading(sentences, event.page))}
        except InputError as error:
            return {self.reading: news(problem=str(error))}

    def _reading_options(self, values: Values, source: Source) -> dict[str, Any]:
        """The API would take a string for a path, so the voice and the list reach it as objects."""
        return {
            "voice": named_voice(self.voices.recipe(values, source.text)),
            "language": self.voices.chosen_language(values),
            "pronunciations": parse_pronunciations(values[self.pronunciations] or ""),
        }


def _pieces(source: Source, duration: float | None, options: dict[str, Any]) -> Iterable[studio.Take]:
    """Mistakes are raised now, and nothing is rendered until the pieces are asked for."""
    if source.cues and duration:
        raise InputError("Subtitles set their own times: set “Fit to seconds” to 0.")
    if source.cues:
        return studio.stream_dub(source.cues, **options)
    pieces = studio.stream(source.text, **options)
    if not duration:
        return pieces
    check_range("length to fit, in seconds,", duration, 0.1, LONGEST_FIT)
    return (studio.say(source.text, duration=seconds, **options) for seconds in [duration])
