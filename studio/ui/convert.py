"""The Convert tab."""

from collections.abc import Iterator
from typing import Any

import gradio as gr

import studio
from studio.converting import MOST_STEPS, WIDEST_SHIFT
from studio.errors import InputError
from studio.library import DEFAULTS, named_voice
from studio.ui import clips, drafts, jobs
from studio.ui.clips import Clip, clip_input
from studio.ui.desks import Desk, Desks
from studio.ui.examples import TO_CONVERT
from studio.ui.voices import preview_of, voice_list
from studio.ui.warmup import Warmup
from studio.ui.widgets import Notice, Values, bench, go_button, news, widget
from studio.work import Steps, report

TAB = "convert"
PREFIX = f"{TAB}-"
PITCHES = [("Suit the voice", "voice"), ("Keep it", "keep"), ("Shift it", "shift")]


class ConvertTab:
    def __init__(self, desks: Desks, warmup: Warmup, notice: Notice) -> None:
        self._desks, self._warmup = desks, warmup
        with bench(TAB):
            with gr.Column(elem_classes="controls"):
                hint = "Audio or video of one person speaking or singing, up to an hour."
                clip_input("source", "source-", "Recording to convert", hint)
                self._lay_out_target()
                self._lay_out_manner()
                self.button = go_button("Convert", TAB)
            with gr.Column(elem_classes="results"):
                self.before = widget("before")
                with gr.Column(elem_id="after", elem_classes="card"):
                    self.player = widget("player", PREFIX)
                    widget("plot", PREFIX)
                widget("prompt")
        controls = {self.by, self.voice, self.consent, self.pitch, self.semitones, self.steps}
        notice.on([self.button.click], self._convert, controls, {self.player})
        notice.on([self.before.submit], self._example, set(), {self.before})
        notice.on([self.preview.play], self._preview, {self.voice}, {self.preview})

    def _lay_out_target(self) -> None:
        """The style sheet shows the part that goes with the choice."""
        with gr.Column(elem_id="target"):
            ways = [("A named voice", "name"), ("The voice in a recording", "clips")]
            self.by = gr.Radio(ways, value="name", label="Convert it to")
            with gr.Row(elem_classes=["line", "by-name"]):
                self.voice = voice_list("Voice", DEFAULTS["en-us"], leads=True)
                self.preview = widget("preview", PREFIX)
            with gr.Column(elem_classes="by-clips"):
                hint = "Three to thirty seconds of that person talking, in a quiet room."
                clip_input("speaker", "target-", "Clips of the voice", hint)
                self.consent = gr.Checkbox(False, label=drafts.CONSENT, elem_classes="consent")
                widget("saver", PREFIX)

    def _lay_out_manner(self) -> None:
        with gr.Row(elem_classes="line"):
            self.pitch = gr.Dropdown(PITCHES, value="voice", label="Pitch", filterable=False)
            self.semitones = gr.Slider(-WIDEST_SHIFT, WIDEST_SHIFT, 0, step=1, label="Semitones")
        self.semitones.input(None, None, self.pitch, js="() => 'shift'")
        info = "Of the flow decoder, which brings a cloned voice closer. More take longer."
        self.steps = gr.Slider(1, MOST_STEPS, 1, step=1, label="Steps", info=info)

    def _preview(self, values: Values) -> Values:
        return {self.preview: preview_of(self._warmup, values[self.voice] or "")}

    def _example(self, _: Values, request: gr.Request) -> Values:
        desk = self._desks.of(request.session_hash, TAB)
        if not desk.busy:
            desk.start("Making an example", _example(desk, self._warmup))
        return {self.before: news(desk=desk.token)}

    def _convert(self, values: Values, request: gr.Request) -> Values:
        desk = self._desks.of(request.session_hash, TAB)
        if not (sources := clips.held(desk, "source")):
            raise InputError("Record or upload something to convert first.")
        pitch = values[self.semitones] if values[self.pitch] == "shift" else values[self.pitch]
        pieces = _pieces(sources[0], self._target(values, desk), pitch=pitch, steps=values[self.steps])
        desk.start("Converting", jobs.record_conversion(desk, self._warmup, sources[0], pieces))
        return {self.player: news(desk=desk.token)}

    def _target(self, values: Values, desk: Desk) -> drafts.Maker:
        if values[self.by] == "clips":
            return drafts.cloner(desk, values[self.consent], "en-us", True)
        voice = named_voice(values[self.voice] or "")
        return lambda: voice


def _pieces(source: Clip, target: drafts.Maker, **options: Any) -> Iterator[studio.Take]:
    drafts.fetch_listener()
    voice = target()
    report(0, "Converting")
    with clips.paths_of([source]) as (path,):
        yield from studio.stream_conversion(path, voice, **options)


def _example(desk: Desk, warmup: Warmup) -> Steps:
    """It never takes the place of the user's own."""
    yield from warmup.wait()
    take = studio.say(TO_CONVERT.text, TO_CONVERT.voice)
    if not clips.held(desk, "source"):
        desk.fill("source", [Clip(desk.folder, TO_CONVERT.label, take.audio)])
